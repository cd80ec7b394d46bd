//! What the labeller says of a sentence.

use polyaspect_model::{
    analysis::{Analysis, Logits, Polarity, Span},
    labels::Labels,
    rtcld::Target,
    tan::ActionProbabilities,
    text,
};
use serde::{Deserialize, Serialize};

/// A category with a lower score than this is taken to have 0, and is not stored.
const NEGLIGIBLE_SCORE: f32 = 0.005;

/// A category as the labeller judged it, or a term with its category.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PseudoLabel {
    /// The index of the category among the student's.
    pub category: usize,
    /// The probability that the category or the term is there.
    pub score: f32,
    /// The logits of its polarity.
    pub logits: Logits,
}

impl PseudoLabel {
    /// The labeller stands in for both the label and the teacher.
    pub fn target(self) -> Target {
        Target { polarity: self.logits.softened(1.0).best(), teacher_logits: Some(self.logits) }
    }
}

/// The labeller's labels for one sentence.
#[derive(Serialize, Deserialize)]
pub struct PseudoLabels {
    pub terms: Vec<(Span, PseudoLabel)>,
    /// The probabilities at each of TAN's steps. It is empty if they do not fit the words that training sees.
    #[serde(rename = "steps")]
    pub actions: Vec<ActionProbabilities>,
    pub categories: Vec<PseudoLabel>,
}

impl PseudoLabels {
    /// Reads them off an analysis with its trace. `calibration` is the labeller's temperature.
    pub fn of(analysis: &Analysis, calibration: f32, student_labels: &Labels) -> Self {
        let category =
            |name| student_labels.category(name).expect("the student has all the labeller's categories");
        let sentences = analysis.sentences.as_deref().unwrap_or_default();

        let judgements = sentences.iter().flat_map(|sentence| &sentence.judgements);
        let of_terms = judgements.filter(|judgement| judgement.term.is_some());
        let terms = analysis.terms.iter().zip(of_terms).map(|(term, judgement)| {
            let logits = Logits(judgement.logits.0.map(|logit| logit / calibration));
            (term.span, PseudoLabel { category: category(&term.category), score: term.score, logits })
        });
        let categories =
            analysis.aspects.iter().filter(|aspect| aspect.score > NEGLIGIBLE_SCORE).map(|aspect| {
                let logits =
                    Logits(Polarity::ALL.map(|polarity| aspect.probabilities.of(polarity).max(1e-9).ln()));
                PseudoLabel { category: category(&aspect.aspect), score: aspect.score, logits }
            });

        // Training reads the text as one sentence, so the actions hold only if it finds the same words.
        let mut actions = Vec::new();
        let words = sentences.iter().flat_map(|sentence| &sentence.words).map(|word| word.span);
        if words.eq(text::words(&analysis.text).iter().map(|word| word.span)) {
            actions
                .extend(sentences.iter().flat_map(|sentence| &sentence.steps).map(|step| step.probabilities));
        }
        Self { terms: terms.collect(), actions, categories: categories.collect() }
    }

    /// A category whose logits are averaged with those of its terms. In a mixed sentence the labeller
    /// tells terms apart better than categories.
    pub fn averaged_with_its_terms(&self, category: PseudoLabel) -> PseudoLabel {
        let terms = self.terms.iter().map(|(_, term)| term).filter(|term| term.category == category.category);
        let all = Vec::from_iter(terms.chain([&category]));
        let mean =
            |class: usize| all.iter().map(|label| label.logits.0[class]).sum::<f32>() / all.len() as f32;
        PseudoLabel { logits: Logits([0, 1, 2].map(mean)), ..category }
    }
}
