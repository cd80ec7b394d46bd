//! The text that the tokenizer sees. It is rebuilt from the words, so that differences in encoding
//! and spacing that mean nothing to a reader mean nothing to the model.

use std::ops::Range;

use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};

use super::{
    lexicon::{is_comma, is_terminal_mark, is_unspaced},
    words::is_elision,
};
use crate::trace::Word;

/// A sentence in normal form.
pub(crate) struct NormalForm {
    pub text: String,
    /// The bytes of `text` that each word became.
    pub word_bytes: Vec<Range<usize>>,
}

impl NormalForm {
    pub fn new(words: &[Word]) -> Self {
        let mut text = String::new();
        let mut word_bytes: Vec<Range<usize>> = Vec::with_capacity(words.len());
        for (index, word) in words.iter().enumerate() {
            let normal = normalise(word.plain_text());
            let was_spaced = index > 0 && word.is_spaced_from(&words[index - 1]);
            if was_spaced && takes_space(&text, &normal) {
                text.push(' ');
            }
            word_bytes.push(text.len()..text.len() + normal.len());
            text += &normal;
        }
        Self { text, word_bytes }
    }
}

/// Control characters, zero-width and direction marks, soft hyphens and variation selectors.
pub(super) fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

/// NFKC with straight quotes. A word in capitals is lower-cased, because a cased vocabulary would
/// break it into letters. Arabic loses its vowel marks, which few writers type, and the stroke that stretches a word.
fn normalise(word: &str) -> String {
    let straighten = |c| match c {
        '’' | '‘' | '´' | '`' => '\'',
        '“' | '”' | '„' => '"',
        other => other,
    };
    let is_arabic_ornament = |c| matches!(c, '\u{640}' | '\u{64b}'..='\u{652}');
    let visible = word.chars().filter(|&c| !is_invisible(c) && !is_arabic_ornament(c)).map(straighten);
    let normal: String = ComposingNormalizer::new_nfkc().normalize_iter(visible).collect();
    let capitals = normal.chars().filter(|c| c.is_uppercase()).count();
    if capitals > 1 && !normal.chars().any(char::is_lowercase) { normal.to_lowercase() } else { normal }
}

/// A Latin letter as it is typed on a keyboard without accents. Any other character stays.
pub fn without_accent(c: char) -> char {
    let base = DecomposingNormalizer::new_nfd().normalize_iter([c].into_iter()).next();
    base.filter(char::is_ascii_alphabetic).unwrap_or(if c == 'ı' { 'i' } else { c })
}

/// French typography and word-split corpora put spaces where other text has none.
fn takes_space(before: &str, after: &str) -> bool {
    let closes = after.starts_with(|c| is_terminal_mark(c) || is_comma(c) || ".:)%".contains(c))
        || matches!(after, "n't");
    !(closes
        || before.ends_with('(')
        || before.rsplit(' ').next().is_some_and(is_elision)
        || before.ends_with(is_unspaced) && after.starts_with(is_unspaced))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::words;

    #[test]
    fn ways_of_typing_one_sentence_meet_in_one_form() {
        for (text, expected) in [
            ("  L’ accueil\u{a0}  est   GÉNIAL !", "L'accueil est génial!"),
            ("cafe\u{301} ( ｇｏｏｄ ) , I sw\u{ad}ear", "café (good), I swear"),
            ("菜 很 好 ，", "菜很好,"),
        ] {
            let words = words(text);
            let form = NormalForm::new(&words);
            assert_eq!(form.text, expected);
            assert_eq!(form.word_bytes.len(), words.len());
        }
    }
}
