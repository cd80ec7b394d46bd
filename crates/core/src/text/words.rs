//! Divides a text into words. The boundaries are Unicode's (UAX #29, with ICU's dictionary for Chinese
//! and Japanese). We add more, so that an aspect term can start and end wherever people's labels do.

use icu_segmenter::WordSegmenter;

use super::word::Word;
use super::{
    clitics,
    lexicon::{is_invisible, is_line_break},
    plain::Plain,
};
use crate::span::Span;

/// The French and Italian words that lose their vowel and attach to the next word.
const ELIDED: [&str; 21] = [
    "c", "d", "j", "l", "m", "n", "s", "t", "qu", "jusqu", "lorsqu", "puisqu", "quoiqu", "quelqu", "un",
    "all", "dall", "dell", "nell", "sull", "quest",
];

/// A longer run of letters is read as several words, which bounds the size of a sentence.
const MAX_WORD_LENGTH: usize = 100;

/// What stands before a word in the plain text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gap {
    None,
    Space,
    Line,
    Paragraph,
}

impl Gap {
    fn of(blanks: &str) -> Self {
        if blanks.is_empty() {
            return Self::None;
        }
        let line_breaks = blanks.matches(is_line_break).count() - blanks.matches("\r\n").count();
        match line_breaks {
            0 => Self::Space,
            1 => Self::Line,
            _ => Self::Paragraph,
        }
    }
}

/// A word, with what the rules for sentences need to know of it.
pub(super) struct Token {
    pub word: Word,
    pub gap: Gap,
}

impl Token {
    pub fn text(&self) -> &str {
        self.word.plain_text()
    }
}

/// The words and punctuation marks of a text. Every character belongs to a word, except for HTML tags and
/// blank or invisible characters.
pub fn words(text: &str) -> Vec<Word> {
    tokens(text).into_iter().map(|token| token.word).collect()
}

pub(super) fn tokens(input: &str) -> Vec<Token> {
    let plain = Plain::of(input);
    let code_points = Vec::from_iter(input.chars());
    let boundaries = Vec::from_iter(WordSegmenter::new_auto(Default::default()).segment_str(&plain.text));
    let mut origins = plain.origins.into_iter();
    let mut tokens: Vec<Token> = Vec::new();
    let mut blanks = String::new();
    for part in boundaries.windows(2).flat_map(|pair| refine(&plain.text[pair[0]..pair[1]])) {
        let span = origins.by_ref().take(part.chars().count()).reduce(Span::to).expect("no part is empty");
        if part.chars().all(|c| c.is_whitespace() || is_invisible(c)) {
            blanks += part;
            continue;
        }
        let text = String::from_iter(&code_points[span.start..span.end]);
        let gap = Gap::of(&blanks);
        let is_joined = gap == Gap::None && tokens.last().is_some_and(|last| last.word.span.end < span.start);
        let plain = if text == part { None } else { Some(part.into()) };
        tokens.push(Token { word: Word { text, span, plain, is_joined, dependency: None }, gap });
        blanks.clear();
    }
    tokens
}

/// Whether the word has a letter or a digit, unlike a punctuation mark or an emoji.
pub fn is_word_like(word: &str) -> bool {
    word.chars().any(char::is_alphanumeric)
}

/// Whether the word is an elided one with its apostrophe, such as `l'`.
pub fn is_elision(word: &str) -> bool {
    word.strip_suffix(is_apostrophe)
        .is_some_and(|stem| ELIDED.iter().any(|elided| stem.eq_ignore_ascii_case(elided)))
}

fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '‘' | '＇')
}

/// Splits what Unicode holds together: `l'` `accueil`, `chef` `'s`, `was` `n't`, `good` `.` `Bad`,
/// Arabic and Korean clitics, and words joined by a narrow space or by a byte-order mark.
fn refine(segment: &str) -> Vec<&str> {
    let mut cuts = vec![0];
    for (at, c) in segment.char_indices() {
        let start = cuts[cuts.len() - 1];
        let after = at + c.len_utf8();
        let stem = &segment[start..at];
        let rest = &segment[after..];
        if is_apostrophe(c) {
            if is_elision(&segment[start..after]) && !rest.eq_ignore_ascii_case("s") {
                cuts.push(after);
            } else if stem.ends_with(['n', 'N']) && rest.eq_ignore_ascii_case("t") {
                cuts.push(at - 1);
            } else {
                cuts.push(at);
            }
        } else if c.is_whitespace() || c == '\u{feff}' || (c == '.' && rest.starts_with(char::is_alphabetic))
        {
            cuts.extend([at, after]);
        }
    }
    if let Some(cut) = clitics::cut(segment) {
        cuts.push(cut);
    }
    cuts.extend(segment.char_indices().step_by(MAX_WORD_LENGTH).map(|(at, _)| at));
    cuts.push(segment.len());
    cuts.sort_unstable();
    cuts.dedup();
    cuts.windows(2).map(|cut| &segment[cut[0]..cut[1]]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_where_a_term_can_start_or_end() {
        for (text, expected) in [
            ("L'accueil, jusqu’au bout", "L'|accueil|,|jusqu’|au|bout"),
            ("the chef's soup wasn't hot", "the|chef|'s|soup|was|n't|hot"),
            ("good.Bad 3.50", "good|.|Bad|3.50"),
            ("服务员很热情", "服务|员|很|热情"),
            ("cafe\u{301}\u{202f}! \u{200b} 👨‍👩‍👧", "cafe\u{301}|!|👨‍👩‍👧"),
            (" \t\r\n\u{feff}", ""),
            ("El caf&eacute; <b>no</b> wasn&#39;t", "El|caf&eacute;|no|was|n&#39;t"),
            ("I <3 B&B; <a bit slow> &nosuch;", "I|<|3|B|&|B|;|<|a|bit|slow|>|&|nosuch|;"),
            ("部屋は広いです", "部屋|は|広い|です"),
            ("음식이 맛있고 서비스는 별로 식당에서 사이", "음식|이|맛있고|서비스|는|별로|식당|에서|사이"),
            ("الفندق والغرفة وبالمطعم والد", "الفندق|و|الغرفة|وب|المطعم|والد"),
            ("बैटरी अच्छी है।", "बैटरी|अच्छी|है|।"),
        ] {
            let found: Vec<_> = words(text).into_iter().map(|word| word.text).collect();
            assert_eq!(found.join("|"), expected);
        }
    }
}
