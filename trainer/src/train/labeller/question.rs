//! What the labeller is asked about a text.

use polyaspect_model::{Request, recording::ExamplePair};
use serde::Serialize;

use super::gaps::has_gaps;
use crate::{
    files,
    train::{
        dataset::{Subject, TrainingSentence},
        run::Run,
        sample::{Sample, TextOrigin},
    },
};

/// A category with a lower score than this is taken to have 0, and is not judged.
const NEGLIGIBLE_SCORE: f32 = 0.02;
/// A key has this many hexadecimal digits. Among a million questions, two share one in one run of 500.
const KEY_DIGITS: usize = 12;

/// Every question asks for the terms of its text.
#[derive(Serialize)]
pub struct Question {
    text: String,
    /// With none, the labeller finds the domain.
    domain: Option<String>,
    /// Whether it also asks which categories the text discusses.
    pub asks_for_categories: bool,
    /// The aspects whose polarity it asks for, as the teacher's question does.
    aspects: Vec<String>,
}

impl Question {
    /// The question whose answer fills the gaps in a sample's labels, if it has any.
    pub fn for_gaps(run: &Run, sample: &Sample) -> Option<Self> {
        if !has_gaps(sample) {
            return None;
        }
        // One reading of an English sentence serves both the gaps and the teacher.
        let for_teacher = Self::for_teacher(run, sample).filter(|_| sample.origin == TextOrigin::Original);
        Some(for_teacher.unwrap_or_else(|| Self {
            text: sample.text.clone(),
            domain: Some(run.dataset.inventory.labels.domains[sample.domain].name.clone()),
            asks_for_categories: sample.aspects.is_none(),
            aspects: vec![],
        }))
    }

    /// The teacher's question about the English original of a sample, if the labeller is the teacher and
    /// the sentence has polarities to teach.
    pub fn for_teacher(run: &Run, sample: &Sample) -> Option<Self> {
        let inventory = &run.dataset.inventory;
        let sentence = &run.dataset.train[sample.sentence];
        (run.recipe.labelling.is_teacher && !sentence.questions.is_empty()).then(|| Self {
            text: sentence.english().text.clone(),
            domain: Some(inventory.labels.domains[sentence.domain].name.clone()),
            asks_for_categories: sentence.aspects.is_none(),
            aspects: judged_aspects(sentence)
                .into_iter()
                .map(|aspect| inventory.label(aspect).clone())
                .collect(),
        })
    }

    /// The teacher's question about one of the page's examples.
    pub fn for_example(example: &ExamplePair) -> Self {
        let aspects = vec![example.aspect.clone()];
        Self { text: example.english.clone(), domain: None, asks_for_categories: false, aspects }
    }

    /// What the answer is stored under. It is a digest, so that stored answers hold no text.
    pub fn key(&self) -> String {
        files::digest(self)[..KEY_DIGITS].into()
    }

    pub fn request(&self) -> Request<'_> {
        Request {
            text: &self.text,
            aspects: &self.aspects,
            also_detect: self.asks_for_categories,
            domain: self.domain.as_deref(),
            trace: true,
            threshold: Some(NEGLIGIBLE_SCORE),
        }
    }
}

/// The distinct categories and phrases that a sentence's labels give a polarity, in order.
pub fn judged_aspects(sentence: &TrainingSentence) -> Vec<usize> {
    let mut aspects = Vec::new();
    for question in &sentence.questions {
        if let Subject::Category(aspect) = question.subject {
            aspects.push(aspect);
        }
    }
    aspects.dedup();
    aspects
}
