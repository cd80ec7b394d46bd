//! A training sentence in one language, with all that the student should say of it.

use std::{collections::BTreeMap, iter::repeat_n};

use polyaspect_model::{
    analysis::{Logits, Polarity, Span},
    rtcld::Target,
    tan::TermLabels,
    text::{self, MAX_SENTENCE_WORDS},
};

use super::{
    dataset::{Epochs, Subject, TrainingSentence},
    run::Run,
    teacher::TeacherLogits,
};

/// Where a recipe draws a set number of sentences, the original gets one more turn for each this many
/// of its translations.
const TRANSLATIONS_PER_ORIGINAL: usize = 3;

/// A term of a [`Sample`].
#[derive(Clone, Debug)]
pub struct SampleTerm {
    pub span: Span,
    pub category: Option<usize>,
    /// The term's words in the English sentence, if they are known.
    pub english: Option<String>,
}

/// Where a sample's text came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TextOrigin {
    /// It stands in a corpus as its author wrote it.
    #[default]
    Original,
    /// A machine translated it.
    Translated {
        /// The number of terms in the English sentence, if that is known.
        english_terms: Option<usize>,
    },
    /// It was joined or varied for training.
    Augmented,
}

/// A training sentence in one language.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    /// The index of the training sentence that it is a version of.
    pub sentence: usize,
    pub domain: usize,
    /// 0 for English, then the others in the recipe's order.
    pub language: usize,
    pub origin: TextOrigin,
    pub text: String,
    /// The terms, or `None` where they are not known.
    pub terms: Option<Vec<SampleTerm>>,
    /// The convention that they follow, unless that is the main corpus's.
    pub convention: Option<usize>,
    /// If the labeller found those terms, TAN's steps at which it was not sure, with its probability of each action.
    pub soft_actions: Vec<(usize, [f32; 3])>,
    /// The probability that the sentence discusses each aspect, or `None` where that is not known. An
    /// aspect that is missing from the map has 0.
    pub aspects: Option<BTreeMap<usize, f32>>,
    /// The polarity of each category and term.
    pub targets: Vec<(Subject, Target)>,
}

/// The samples of every epoch of a run's student.
pub fn draw_samples(
    Run { dataset, recipe, .. }: &Run,
    teacher_logits: Option<&TeacherLogits>,
) -> Epochs<Sample> {
    dataset.draw(&recipe.student, recipe.seed, |at, sentence| {
        let mut versions = versions_of(at, sentence, teacher_logits.and_then(|all| all.get(&at)));
        versions.retain(|sample| recipe.data.learn_from.includes(sample.language));
        if !recipe.student.sentences.is_empty() {
            if let Some(original) = versions.first().filter(|first| first.origin == TextOrigin::Original) {
                let copies = versions.len().saturating_sub(2) / TRANSLATIONS_PER_ORIGINAL;
                versions.extend(repeat_n(original.clone(), copies));
            }
            // A model never reads a longer sentence at once, and it would take the time of several.
            versions.retain(|sample| text::words(&sample.text).len() <= MAX_SENTENCE_WORDS);
        }
        versions
    })
}

/// A sample for each version of a sentence that has words. `teacher_logits` follows the sentence's questions.
fn versions_of(
    index: usize,
    sentence: &TrainingSentence,
    teacher_logits: Option<&Vec<Logits>>,
) -> Vec<Sample> {
    let mut targets = Vec::new();
    for (at, question) in sentence.questions.iter().enumerate() {
        let teacher_logits = teacher_logits.map(|by_question| by_question[at]);
        targets.push((question.subject, Target { polarity: question.polarity, teacher_logits }));
    }
    let term = |(at, &span)| SampleTerm {
        span,
        category: sentence.term_categories[at],
        english: Some(sentence.term_text(at)),
    };
    let english_terms = sentence.english().terms.as_ref().map(Vec::len);
    let aspects = sentence.aspects.as_ref().map(|gold| gold.iter().map(|&aspect| (aspect, 1.0)).collect());
    (sentence.versions.iter().enumerate())
        .filter(|(_, version)| !text::words(&version.text).is_empty())
        .map(|(at, version)| Sample {
            sentence: index,
            domain: sentence.domain,
            language: version.language,
            origin: if at == 0 { TextOrigin::Original } else { TextOrigin::Translated { english_terms } },
            text: version.text.clone(),
            terms: version.terms.as_ref().map(|spans| spans.iter().enumerate().map(term).collect()),
            convention: sentence.convention,
            soft_actions: vec![],
            aspects: aspects.clone(),
            targets: targets.clone(),
        })
        .collect()
}

impl Sample {
    /// Whether its author wrote it in a target language.
    pub fn is_native(&self) -> bool {
        self.language > 0 && self.origin == TextOrigin::Original
    }

    /// The probability that it discusses an aspect, where that is known.
    pub fn discusses(&self, aspect: usize) -> Option<f32> {
        Some(self.aspects.as_ref()?.get(&aspect).copied().unwrap_or(0.0))
    }

    /// What a tagger should find, where the terms are known. The labeller's probabilities, if there are
    /// any, take the place of the oracle's actions.
    pub fn term_labels(&self) -> Option<TermLabels> {
        let words = text::words(&self.text);
        let terms = self.terms.as_ref()?.iter().map(|term| text::words_in(&words, term.span)).collect();
        let mut labels = TermLabels::new(words.len(), terms);
        for &(step, probabilities) in &self.soft_actions {
            if let Some(target) = labels.actions.get_mut(step) {
                *target = probabilities;
            }
        }
        Some(labels)
    }

    /// What the student should say of each category.
    pub fn category_targets(&self) -> impl Iterator<Item = (usize, Target)> {
        self.targets.iter().filter_map(|&(subject, target)| match subject {
            Subject::Category(category) => Some((category, target)),
            Subject::Term(_) => None,
        })
    }

    /// The polarity of all its labels, if they agree.
    pub fn sole_polarity(&self) -> Option<Polarity> {
        let (_, first) = self.targets.first()?;
        self.targets.iter().all(|(_, target)| target.polarity == first.polarity).then_some(first.polarity)
    }
}
