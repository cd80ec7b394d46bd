//! Clitics: the small words that Arabic and Korean attach to a noun. They are not part of an aspect term,
//! so they are cut off.
//!
//! A cut in the wrong place does little harm: the tokenizer sees the same text, and a term can span both
//! parts.

use super::lexicon::is_hangul;

/// The prefixes that mean "and", "so", "with" and "like". They are cut off only before the article, where
/// they cannot be a noun's first letter.
const ARABIC_PREFIXES: [char; 4] = ['و', 'ف', 'ب', 'ك'];
const ARABIC_ARTICLE: &str = "ال";

/// Korean particles, longest first. Some have one form after a consonant and another after a vowel.
const AFTER_ANY: [&str; 14] = [
    "에서는",
    "에서도",
    "에서",
    "에는",
    "에도",
    "에게",
    "까지",
    "부터",
    "보다",
    "처럼",
    "에",
    "의",
    "도",
    "만",
];
const AFTER_CONSONANT: [&str; 6] = ["으로", "이랑", "이", "은", "을", "과"];
const AFTER_VOWEL: [&str; 6] = ["로", "랑", "가", "는", "를", "와"];

/// The byte offset between a word and its clitic, or `None` if the word has no clitic.
pub fn cut(word: &str) -> Option<usize> {
    if word.ends_with(is_hangul) { korean_particle(word) } else { arabic_prefix(word) }
}

fn arabic_prefix(word: &str) -> Option<usize> {
    let mut rest = word.strip_prefix(ARABIC_PREFIXES)?;
    // The prefix "and" may stand before a second prefix.
    if word.starts_with('و') {
        rest = rest.trim_prefix(['ب', 'ك']);
    }
    let noun = rest.strip_prefix(ARABIC_ARTICLE)?;
    if noun.chars().count() < 3 {
        return None;
    }
    Some(word.len() - rest.len())
}

fn korean_particle(word: &str) -> Option<usize> {
    let stem_before = |particles: &[&str]| particles.iter().find_map(|particle| word.strip_suffix(particle));
    // Unicode orders the syllables so that every 28th has no final consonant.
    let ends_in_vowel =
        |stem: &&str| stem.ends_with(|c| is_hangul(c) && (c as u32 - '가' as u32).is_multiple_of(28));
    let stem = stem_before(&AFTER_ANY)
        .or(stem_before(&AFTER_CONSONANT).filter(|stem| !ends_in_vowel(stem)))
        .or(stem_before(&AFTER_VOWEL).filter(ends_in_vowel))?;
    if stem.is_empty() { None } else { Some(stem.len()) }
}
