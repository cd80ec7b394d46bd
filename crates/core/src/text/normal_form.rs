//! The text that the tokenizer sees. It is rebuilt from the words, so that differences in encoding
//! and spacing that mean nothing to a reader mean nothing to the model.

use std::ops::Range;

use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};

use super::word::Word;
use super::{
    lexicon::{is_comma, is_invisible, is_terminal_mark, is_unspaced},
    words::is_elision,
};

/// A sentence in normal form.
pub struct NormalForm {
    /// The text that the tokenizer reads.
    pub text: String,
    /// The bytes of `text` that each word became.
    pub word_bytes: Vec<Range<usize>>,
}

impl NormalForm {
    /// Normalises each word of a sentence, and joins the words again.
    pub fn new(words: &[Word]) -> Self {
        let mut text = String::new();
        let mut word_bytes: Vec<Range<usize>> = Vec::with_capacity(words.len());
        for (index, word) in words.iter().enumerate() {
            let normal = normalise(word.plain_text());
            let was_spaced = index > 0 && word.is_spaced_from(&words[index - 1]);
            if was_spaced && keeps_space(&text, &normal) {
                text.push(' ');
            }
            word_bytes.push(text.len()..text.len() + normal.len());
            text += &normal;
        }
        Self { text, word_bytes }
    }
}

/// Applies Unicode's NFKC to a word, and straightens its quotation marks. A word in capitals is
/// lower-cased, because a cased vocabulary would break it into letters. Arabic loses its vowel marks,
/// which few writers type, and the stroke that stretches a word.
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
    let is_in_capitals = capitals > 1 && !normal.chars().any(char::is_lowercase);
    if is_in_capitals { normal.to_lowercase() } else { normal }
}

/// A Latin letter as it is typed on a keyboard without accents. Any other character stays.
pub fn without_accent(c: char) -> char {
    let base = DecomposingNormalizer::new_nfd().normalize_iter([c].into_iter()).next();
    match base {
        Some(letter) if letter.is_ascii_alphabetic() => letter,
        // Turkish has a dotless i, which Unicode does not decompose.
        _ if c == 'ı' => 'i',
        _ => c,
    }
}

/// Whether a space that the input has between `before` and `after` is kept. French typography, and
/// corpora that are split into words, put spaces where other text has none.
fn keeps_space(before: &str, after: &str) -> bool {
    let attaches_left =
        after.starts_with(|c| is_terminal_mark(c) || is_comma(c) || ".:)%".contains(c)) || after == "n't";
    let attaches_right = || before.ends_with('(') || before.rsplit(' ').next().is_some_and(is_elision);
    let is_in_unspaced_script = before.ends_with(is_unspaced) && after.starts_with(is_unspaced);
    !(attaches_left || attaches_right() || is_in_unspaced_script)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::words::words;

    #[test]
    fn different_ways_of_typing_a_sentence_give_one_form() {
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
