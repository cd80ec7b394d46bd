//! A training sentence with all that the student should say of it, and the joining of two.
//!
//! Few sentences of a corpus praise one thing and fault another, so a student can do well by giving
//! every aspect the mood of the whole sentence. Joined sentences take that short cut away.

use std::{collections::BTreeSet, ops::Range};

use polyaspect_model::{
    analysis::{Logits, Polarity, Span},
    rtcld::Target,
    text,
};

use crate::train::source::{Source, Subject};

/// A term of a [`Sample`].
#[derive(Clone, Debug)]
pub struct SampleTerm {
    pub span: Span,
    pub category: usize,
    /// Its words in the English sentence.
    pub english: String,
}

/// A training sentence in one language.
#[derive(Clone, Debug)]
pub struct Sample {
    /// 0 for English, then the translations in the recipe's order.
    pub language: usize,
    pub text: String,
    /// `None` where the terms are not known.
    pub terms: Option<Vec<SampleTerm>>,
    pub categories: BTreeSet<usize>,
    pub targets: Vec<(Subject, Target)>,
    /// Whether it was made of two sentences.
    pub is_joined: bool,
}

impl Sample {
    /// The versions of a source that have words. `teacher_logits` follows its questions.
    pub fn all_of(source: &Source, teacher_logits: Option<&[Logits]>) -> Vec<Self> {
        let targets: Vec<_> = (source.questions.iter().enumerate())
            .map(|(at, question)| {
                let teacher_logits = teacher_logits.map(|all| all[at]);
                (question.subject, Target { polarity: question.polarity, teacher_logits })
            })
            .collect();
        let term = |(at, &span)| SampleTerm {
            span,
            category: source.term_categories[at],
            english: source.term_text(at),
        };
        let versions =
            source.versions.iter().enumerate().filter(|(_, version)| !text::words(&version.text).is_empty());
        versions
            .map(|(language, version)| Self {
                language,
                text: version.text.clone(),
                terms: version.terms.as_ref().map(|spans| spans.iter().enumerate().map(term).collect()),
                categories: source.categories.clone(),
                targets: targets.clone(),
                is_joined: false,
            })
            .collect()
    }

    /// The words of each term, where the terms are known.
    pub fn term_words(&self) -> Option<Vec<Range<usize>>> {
        let words = text::words(&self.text);
        Some(self.terms.as_ref()?.iter().map(|term| text::words_in(&words, term.span)).collect())
    }

    /// What the student should say of each category.
    pub fn category_targets(&self) -> impl Iterator<Item = (usize, Target)> {
        self.targets.iter().filter_map(|&(subject, target)| match subject {
            Subject::Category(category) => Some((category, target)),
            Subject::Term(_) => None,
        })
    }

    /// The polarity of all its labels, if they agree.
    pub fn mood(&self) -> Option<Polarity> {
        let first = self.targets.first()?.1.polarity;
        self.targets.iter().all(|(_, target)| target.polarity == first).then_some(first)
    }

    /// This sentence, a conjunction and another sentence, as one. `None` unless both know their
    /// terms. A category that both discuss loses its polarity, which is now ambiguous.
    pub fn joined(&self, conjunction: &str, second: &Sample) -> Option<Sample> {
        let (first_terms, second_terms) = (self.terms.as_ref()?, second.terms.as_ref()?);
        let opening = self.text.trim_end_matches(|c: char| c.is_whitespace() || ".!?…".contains(c));
        let opening_length = opening.chars().count();
        if first_terms.iter().any(|term| term.span.end > opening_length) {
            return None;
        }
        let mut rest = second.text.chars();
        let initial = rest.next()?.to_lowercase().next()?;
        let shift = opening_length + conjunction.chars().count();

        let moved = second_terms.iter().map(|term| SampleTerm {
            span: Span { start: term.span.start + shift, end: term.span.end + shift },
            ..term.clone()
        });
        let renumbered = second.targets.iter().map(|&(subject, target)| match subject {
            Subject::Term(at) => (Subject::Term(first_terms.len() + at), target),
            Subject::Category(_) => (subject, target),
        });
        let shared = &self.categories & &second.categories;
        let is_clear = |(subject, _): &(Subject, Target)| !matches!(subject, Subject::Category(category) if shared.contains(category));
        Some(Sample {
            language: self.language,
            text: format!("{opening}{conjunction}{initial}{}", rest.as_str()),
            terms: Some(first_terms.iter().cloned().chain(moved).collect()),
            categories: &self.categories | &second.categories,
            targets: self.targets.iter().copied().chain(renumbered).filter(is_clear).collect(),
            is_joined: true,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Polarity::{Negative, Positive};

    fn sample(text: &str, term: Span, categories: [usize; 2], polarity: Polarity) -> Sample {
        let subjects = categories.map(Subject::Category).into_iter().chain([Subject::Term(0)]);
        Sample {
            language: 0,
            text: text.into(),
            terms: Some(vec![SampleTerm { span: term, category: categories[0], english: String::new() }]),
            categories: categories.into(),
            targets: subjects.map(|subject| (subject, Target { polarity, teacher_logits: None })).collect(),
            is_joined: false,
        }
    }

    #[test]
    fn a_joined_sentence_keeps_each_label_with_its_own_words() {
        let praise = sample("Qué café! ", Span { start: 4, end: 8 }, [0, 1], Positive);
        let complaint = sample("Mal servicio.", Span { start: 4, end: 12 }, [2, 1], Negative);
        let joined = praise.joined(", pero ", &complaint).unwrap();
        assert_eq!(joined.text, "Qué café, pero mal servicio.");
        assert_eq!(
            joined.terms.iter().flatten().map(|term| term.span.of(&joined.text)).collect::<Vec<_>>(),
            ["café", "servicio"]
        );
        assert_eq!(joined.categories, [0, 1, 2].into());
        let labels: Vec<_> =
            joined.targets.iter().map(|(subject, target)| (*subject, target.polarity)).collect();
        assert_eq!(
            labels,
            [
                (Subject::Category(0), Positive),
                (Subject::Term(0), Positive),
                (Subject::Category(2), Negative),
                (Subject::Term(1), Negative)
            ]
        );
        assert_eq!((praise.mood(), joined.mood()), (Some(Positive), None));
    }
}
