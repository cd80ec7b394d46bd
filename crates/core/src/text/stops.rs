//! Whether a sentence ends at a mark.
//!
//! Unicode's rules (UAX #29) are made for edited text. They end a sentence at "St. Regis" and at
//! "im 3. Stock", but not at "great.The" or at "great. the". Reviews are full of all four cases.

use super::{
    lexicon::{
        ABBREVIATIONS, AFTER_ORDINALS, BEFORE_ORDINALS, CLOSING_ABBREVIATIONS, OPENERS, SUFFIXES,
        WORD_LIKE_SUFFIXES, has_final_ending, is_comma, is_hangul, is_terminal_mark,
    },
    words::{Gap, Token, is_word_like},
};

/// Whether a new sentence starts with the first token of `rest`. `before` is the sentence so far.
pub fn starts_sentence(before: &[Token], rest: &[Token]) -> bool {
    let next = &rest[0];
    if next.gap == Gap::Paragraph {
        return true;
    }
    let last_word_index = before.iter().rposition(|token| is_word_like(token.text()));
    let (words, marks) = before.split_at(last_word_index.map_or(0, |index| index + 1));
    let is_lone_full_stop = matches!(marks, [only] if only.text() == "." && only.gap == Gap::None);
    let next_word = rest.iter().take(4).map(Token::text).find(|text| is_word_like(text)).unwrap_or("");
    if next.gap == Gap::Line {
        return !(is_lone_full_stop && is_shortened(words, next_word));
    }
    let Some(last_word) = words.last().map(Token::text) else { return false };
    let follows_comma = marks.last().is_some_and(|mark| mark.text().starts_with(is_comma));
    if !may_open(rest) || is_in_address(before, next) || follows_comma {
        return false;
    }
    // Hindi's full stop, the danda, is often typed as a bar.
    let is_danda = |mark: &str| mark == "|" && last_word.starts_with(|c| matches!(c, '\u{900}'..='\u{97f}'));
    let is_terminal = |mark: &str| mark.starts_with(is_terminal_mark) || is_danda(mark);
    if marks.iter().any(|mark| is_terminal(mark.text())) {
        // In Japanese, these particles continue the sentence after a quotation: 「おいしい！」と言った.
        let closes_quotation = marks.iter().any(|mark| mark.text() == "」");
        return !(closes_quotation && next_word.starts_with(['と', 'っ']));
    }
    let full_stops = marks.iter().filter(|mark| mark.text() == ".").count();
    match full_stops {
        0 => next.gap == Gap::Space && last_word.ends_with(is_hangul) && has_final_ending(last_word),
        1 if marks[0].text() == "." && marks[0].gap == Gap::None => {
            ends_at_full_stop(words, next.gap, next_word)
        }
        1 => next.gap == Gap::Space || !next_word.starts_with(char::is_numeric),
        // Several full stops are an ellipsis, which does not end a sentence before lower case.
        _ => next_word.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase()),
    }
}

/// Whether a sentence may start with the first token of `rest`. Closing quotation marks and emoji may not
/// start one, so they stay with the sentence that they follow.
fn may_open(rest: &[Token]) -> bool {
    let text = rest[0].text();
    let touches_word = rest.get(1).is_some_and(|next| next.gap == Gap::None && is_word_like(next.text()));
    let is_opening_mark = text.starts_with(|c| "«„¿¡([（「『【-–—•*+".contains(c));
    let is_mark_before_word = touches_word && text.starts_with(|c| "\"'“‘《$€£#@".contains(c));
    is_word_like(text) || is_opening_mark || is_mark_before_word
}

/// Whether `next` continues a web or e-mail address.
fn is_in_address(before: &[Token], next: &Token) -> bool {
    let start = before.iter().rposition(|token| token.gap != Gap::None).unwrap_or(0);
    let is_sign = |token: &Token| matches!(token.text(), "http" | "https" | "www" | "@");
    next.gap == Gap::None && next.text().is_ascii() && before[start..].iter().any(is_sign)
}

/// Whether a full stop directly after a word ends the sentence. `words` is the sentence up to the full
/// stop, and `gap` is what follows the full stop.
fn ends_at_full_stop(words: &[Token], gap: Gap, next_word: &str) -> bool {
    let word = words[words.len() - 1].text();
    let is_capitalised = |word: &str| word.starts_with(char::is_uppercase);
    let is_name = (is_capitalised(word) && words.len() > 1) || word == "amazon";
    let is_word_like_suffix = is_name && WORD_LIKE_SUFFIXES.has(next_word) && !is_capitalised(next_word);
    let is_web_address = gap == Gap::None && (SUFFIXES.has(next_word) || is_word_like_suffix);
    if is_shortened(words, next_word) || is_web_address {
        return false;
    }
    if next_word.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase()) {
        return true;
    }
    // Where a writer uses capitals and none follows, a short word is likely an abbreviation that we do
    // not know.
    let is_short = word.chars().count() <= 3 && word.starts_with(char::is_alphabetic);
    let may_be_shortened = is_short && is_capitalised(words[0].text()) && !OPENERS.has(next_word);
    !(may_be_shortened || CLOSING_ABBREVIATIONS.has(word))
}

/// Whether the word before a full stop is an abbreviation or an ordinal in the middle of a sentence. That
/// word is the last of `words`.
fn is_shortened(words: &[Token], next_word: &str) -> bool {
    let Some((last, earlier)) = words.split_last() else { return false };
    let word = last.text();
    let previous = earlier.last().map_or("", Token::text);
    let next_is_opener = next_word.starts_with(char::is_uppercase) && OPENERS.has(next_word);
    if word.len() <= 2 && word.bytes().all(|byte| byte.is_ascii_digit()) {
        let is_list_number = earlier.is_empty();
        let stands_alone = last.gap != Gap::None;
        let is_german_ordinal =
            (BEFORE_ORDINALS.has(previous) && !next_is_opener) || AFTER_ORDINALS.has(next_word);
        let goes_on =
            next_word.starts_with(|c: char| c.is_lowercase() || c.is_numeric()) && !OPENERS.has(next_word);
        return is_list_number || (stands_alone && (is_german_ordinal || goes_on));
    }
    let is_letter =
        word.chars().count() == 1 && word.starts_with(|c: char| c.is_uppercase() || c.is_lowercase());
    // "I" ends sentences, and so do "p.m." and "т.д.".
    let is_initial = is_letter && word != "I" && !(previous == "." && matches!(word, "m" | "д" | "п"));
    let is_number_sign = word.eq_ignore_ascii_case("no") && next_word.starts_with(char::is_numeric);
    // In German, a capital after "10 Min." usually starts a noun and not a sentence.
    let is_abbreviation = is_initial || ABBREVIATIONS.has(word) || word == "Min" || is_number_sign;
    let is_inside_initials = is_letter && next_word.chars().count() == 1 && next_word != "I";
    (is_abbreviation && !next_is_opener) || is_inside_initials
}
