//! Hard wraps: the line breaks that an e-mail or a narrow form put in the middle of a sentence.
//!
//! Writers also end their sentences with nothing but a line break, so a line break is removed only if
//! there is a sign that the sentence goes on.

use std::ops::Range;

use super::{
    edit::Edit,
    lexicon::{NON_FINAL_WORDS, OPENERS, has_final_ending, is_comma, is_terminal_mark, is_unspaced},
};

/// Programs do not wrap text at fewer characters than this.
const NARROWEST_WRAP: usize = 30;

/// A line without the blanks around it.
struct Line<'a> {
    text: &'a str,
    bytes: Range<usize>,
}

/// Each hard wrap becomes a space, or nothing where the script has no spaces.
pub fn hard_wraps(text: &str) -> Vec<Edit> {
    let mut lines = Vec::new();
    let mut start = 0;
    // Text from an old Macintosh ends its lines with CR alone.
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    for line in text.split(line_end) {
        let end = start + line.trim_end().len();
        lines.push(Line { text: line.trim(), bytes: end - line.trim().len()..end });
        start += line.len() + 1;
    }
    lines
        .split(|line| line.text.is_empty())
        .filter(|lines| lines.len() > 1)
        .flat_map(wraps_in_paragraph)
        .collect()
}

fn wraps_in_paragraph(lines: &[Line]) -> Vec<Edit> {
    let width = lines.iter().map(|line| line.text.chars().count()).max().unwrap_or(0);
    let last_with_stop =
        lines.iter().rposition(|line| line.text.contains(|c| c == '.' || is_terminal_mark(c)));
    let uses_capitals = lines[0].text.starts_with(char::is_uppercase);
    let goes_on_in_lower_case =
        lines.windows(2).any(|pair| !is_closed(pair[0].text) && pair[1].text.starts_with(char::is_lowercase));

    let is_wrap = |at: usize| {
        let line = lines[at].text;
        let next = lines[at + 1].text;
        let next_word = next.split(|c: char| c.is_whitespace() || is_unspaced(c)).next().unwrap_or(next);
        // A line is full if the next word would not have fitted on it.
        let is_full = line.chars().count() + 1 + next_word.chars().count() > width;
        let is_wide = width >= NARROWEST_WRAP;
        let stop_follows = last_with_stop.is_some_and(|last| last > at);
        if is_closed(line) || is_list_item(next) {
            return false;
        }
        if is_unfinished(line) {
            return true;
        }
        match next.chars().find(|c| c.is_alphanumeric()) {
            Some(first) if first.is_lowercase() => stop_follows || uses_capitals || (is_full && is_wide),
            // A capital does not prove that a sentence starts: names and German nouns have one too.
            Some(first) if first.is_uppercase() || first.is_numeric() => {
                is_full && stop_follows && (goes_on_in_lower_case || (is_wide && !OPENERS.has(next_word)))
            }
            // In a script without capitals, the only signs are the line's length and a stop further on.
            Some(_) if lines.len() == 2 => stop_follows,
            Some(_) => is_full && (stop_follows || is_wide),
            None => false,
        }
    };
    let edit = |at: usize| {
        let line = &lines[at];
        let next = &lines[at + 1];
        let is_hyphenated =
            line.text.strip_suffix('-').is_some_and(|stem| stem.ends_with(char::is_alphabetic));
        let needs_no_space =
            is_hyphenated || line.text.ends_with(is_unspaced) || next.text.starts_with(is_unspaced);
        let replacement = if needs_no_space { "" } else { " " };
        Edit { bytes: line.bytes.end..next.bytes.start, replacement: replacement.into() }
    };
    (0..lines.len() - 1).filter(|&at| is_wrap(at)).map(edit).collect()
}

/// Whether a line ends as a sentence or a heading does: in a stop, a colon, an emoji or a final verb.
fn is_closed(line: &str) -> bool {
    let line = line.trim_end_matches(['"', '\'', '’', '”', '»', '」', ')', '）']);
    let is_open =
        |c: char| c.is_alphanumeric() || is_comma(c) || "-–—%€$£&/\u{93c}\u{94d}\u{301}".contains(c);
    !line.ends_with(is_open) || has_final_ending(line)
}

/// Whether a line ends in a comma, or in a word that cannot end a sentence.
fn is_unfinished(line: &str) -> bool {
    let last_word = line.rsplit(char::is_whitespace).next().unwrap_or(line);
    let is_negated_verb = last_word.ends_with("n't") || last_word.ends_with("n’t");
    // "Plan A" does not end in an article, and "Parking: no" is complete.
    let is_function_word = !last_word.starts_with(char::is_uppercase)
        && NON_FINAL_WORDS.has(last_word)
        && !line[..line.len() - last_word.len()].trim_end().ends_with([':', '?']);
    line.ends_with(is_comma) || is_negated_verb || is_function_word
}

/// Whether a line starts with a bullet, or with a number such as `2.` or `2)`.
fn is_list_item(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let has_number = after_number.len() < line.len();
    // A digit after the mark makes a decimal number, such as 2.5.
    let is_numbered = has_number
        && after_number
            .strip_prefix(['.', ')', '、'])
            .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
    let is_text =
        |c: char| c.is_alphanumeric() || is_comma(c) || is_terminal_mark(c) || "\"'“„«(「$€£".contains(c);
    !line.starts_with(is_text) || is_numbered
}
