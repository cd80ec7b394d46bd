//! TAN finds terms and the detector finds categories, each without the other. So a sentence may get a term
//! and no aspect, or a term and a category that contradict each other. Here the terms settle that, because
//! a term's polarity is the surer of the two.

use std::{collections::BTreeSet, ops::Range};

use polyaspect_core::{
    analysis::{DISCUSSED, Polarity},
    text::{NormalForm, Word, without_accent},
    trace::Judgement,
};

/// The judgements of a sentence's terms, each with the term's category.
pub struct JudgedTerms<'a>(pub Vec<(&'a Judgement, &'a str)>);

impl JudgedTerms<'_> {
    /// The detected categories, changed so that each term has an aspect of its category and its polarity.
    /// A category with terms has no other polarity than theirs.
    pub fn reconcile_detected(&self, detected: &[Judgement]) -> Vec<Judgement> {
        let of_terms = self.0.iter().map(|&(_, category)| category);
        let categories =
            BTreeSet::from_iter(detected.iter().map(|aspect| &aspect.aspect[..]).chain(of_terms));
        let mut aspects = Vec::new();
        for category in categories {
            let judged = detected.iter().find(|aspect| aspect.aspect == category);
            let terms = self.surest_of_each_polarity(category);
            if terms.is_empty() {
                aspects.extend(judged.cloned());
            }
            for term in terms {
                let agreeing = judged.filter(|aspect| polarity_of(aspect) == polarity_of(term));
                aspects.push(agreeing.cloned().unwrap_or_else(|| standing_in(term, category)));
            }
        }
        aspects
    }

    /// A category that the caller named. If it has terms, it is discussed, and has the polarity of one of them.
    pub fn reconcile_named(&self, judged: Judgement, category: &str) -> Judgement {
        let terms = self.surest_of_each_polarity(category);
        let agreeing = terms.iter().find(|term| polarity_of(term) == polarity_of(&judged));
        match (agreeing, terms.first()) {
            (Some(_), _) if judged.score >= DISCUSSED => judged,
            (Some(term), _) | (None, Some(term)) => standing_in(term, &judged.aspect),
            (None, None) => judged,
        }
    }

    /// One term of a category for each polarity that its terms have, the surest first.
    fn surest_of_each_polarity(&self, category: &str) -> Vec<&Judgement> {
        let mut terms =
            Vec::from_iter(self.0.iter().filter(|(_, of)| *of == category).map(|&(term, _)| term));
        terms.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut polarities = BTreeSet::new();
        terms.retain(|term| polarities.insert(polarity_of(term)));
        terms
    }
}

fn polarity_of(judgement: &Judgement) -> Polarity {
    judgement.logits.softened(1.0).best()
}

/// A term's mask and polarity, as those of an aspect. The term was found, so the aspect is discussed.
fn standing_in(term: &Judgement, aspect: &str) -> Judgement {
    Judgement {
        aspect: aspect.into(),
        term: None,
        stand_in: term.term.clone(),
        score: term.score.max(DISCUSSED),
        ..term.clone()
    }
}

/// Some words in normal form, in lower case and without accents.
#[derive(Clone)]
pub struct Spelling(Vec<String>);

impl Spelling {
    pub fn of(words: &[Word]) -> Self {
        let NormalForm { text, word_bytes } = NormalForm::new(words);
        let plain = |bytes: Range<usize>| text[bytes].to_lowercase().chars().map(without_accent).collect();
        Self(word_bytes.into_iter().map(plain).collect())
    }

    /// The first words of this sentence that spell a phrase, in any spacing.
    pub fn find(&self, phrase: &Self) -> Option<Range<usize>> {
        let phrase = phrase.0.concat();
        (0..self.0.len()).find_map(|start| {
            let mut rest = &phrase[..];
            for (at, word) in self.0.iter().enumerate().skip(start) {
                rest = rest.strip_prefix(word)?;
                if rest.is_empty() {
                    return Some(start..at + 1);
                }
            }
            None
        })
    }
}

#[cfg(test)]
mod tests {
    use polyaspect_core::{analysis::Logits, text::words};

    use super::*;
    use Polarity::{Negative, Positive};

    fn judgement(aspect: &str, term: Option<usize>, score: f32, polarity: Polarity) -> Judgement {
        Judgement {
            aspect: aspect.into(),
            term: term.map(|word| word..word + 1),
            stand_in: None,
            score,
            keep_probabilities: vec![],
            kept: vec![],
            logits: Logits(Polarity::ALL.map(|other| f32::from(other == polarity))),
        }
    }

    /// The aspect, its polarity, its score, and the word that stood in for it.
    fn summary(judgement: &Judgement) -> (&str, Polarity, f32, Option<usize>) {
        let stand_in = judgement.stand_in.as_ref().map(|words| words.start);
        (&judgement.aspect, polarity_of(judgement), judgement.score, stand_in)
    }

    #[test]
    fn each_term_gets_an_aspect_of_its_polarity_and_none_is_contradicted() {
        let terms = [
            (0, 0.9, Positive),
            (1, 0.6, Negative),
            (2, 0.7, Negative),
            (3, 0.4, Negative),
            (4, 0.8, Negative),
        ]
        .map(|(word, score, polarity)| judgement("", Some(word), score, polarity));
        let terms = JudgedTerms(terms.iter().zip(["FOOD", "FOOD", "FOOD", "DRINKS", "SERVICE"]).collect());
        let detected =
            ["FOOD", "PRICES", "SERVICE"].map(|category| judgement(category, None, 0.95, Positive));
        let expected = [
            ("DRINKS", Negative, 0.5, Some(3)),
            ("FOOD", Positive, 0.95, None),
            ("FOOD", Negative, 0.7, Some(2)),
            ("PRICES", Positive, 0.95, None),
            ("SERVICE", Negative, 0.8, Some(4)),
        ];
        assert_eq!(Vec::from_iter(terms.reconcile_detected(&detected).iter().map(summary)), expected);

        for (category, score, expected) in [
            ("FOOD", 0.95, ("x", Positive, 0.95, None)),
            ("FOOD", 0.2, ("x", Positive, 0.9, Some(0))),
            ("SERVICE", 0.95, ("x", Negative, 0.8, Some(4))),
            ("PRICES", 0.2, ("x", Positive, 0.2, None)),
        ] {
            assert_eq!(
                summary(&terms.reconcile_named(judgement("x", None, score, Positive), category)),
                expected
            );
        }
    }

    #[test]
    fn a_phrase_is_spelt_by_whole_words_only() {
        let find = |phrase, sentence| Spelling::of(&words(sentence)).find(&Spelling::of(&words(phrase)));
        assert_eq!(find("cafe con leche", "El CAFÉ con leche, frío."), Some(1..4));
        assert_eq!(find("hot tub", "The hot water and the hottub"), Some(5..6));
        assert_eq!([find("tea", "The steak was tough"), find("tea pot", "Nice tea")], [None, None]);
    }
}
