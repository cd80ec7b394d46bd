//! What the labeller says of a sentence.
//!
//! Hundreds of thousands of these are stored. So their numbers are rounded to small integers, and their
//! fields are written as lists, without names.

use polyaspect_model::{
    analysis::{Analysis, Aspect, Logits, Polarity, Span},
    labels::Labels,
    rtcld::Target,
    tan::Action,
    text,
};
use serde::{Deserialize, Serialize, Serializer};

/// A probability, in hundredths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Percent(u8);

impl Percent {
    pub fn of(probability: f32) -> Self {
        Self((100.0 * probability).round() as u8)
    }

    pub fn probability(self) -> f32 {
        f32::from(self.0) / 100.0
    }
}

/// The logits of the polarities, as how many tenths each lies below the highest.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RoundedLogits([u8; 3]);

impl RoundedLogits {
    pub fn of(Logits(logits): Logits) -> Self {
        let highest = logits.into_iter().fold(f32::MIN, f32::max);
        Self(logits.map(|logit| (10.0 * (highest - logit)).round() as u8))
    }

    fn of_aspect(aspect: &Aspect) -> Self {
        Self::of(Logits(Polarity::ALL.map(|polarity| aspect.probabilities.of(polarity).ln())))
    }

    pub fn logits(self) -> Logits {
        Logits(self.0.map(|tenths| -f32::from(tenths) / 10.0))
    }
}

/// A category as the labeller judged it, or a term with its category.
#[derive(Clone, Copy, Deserialize)]
pub struct PseudoLabel {
    /// The index of the category among the student's.
    pub category: usize,
    /// The probability that the category or the term is there.
    pub score: Percent,
    pub polarity: RoundedLogits,
}

impl Serialize for PseudoLabel {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.category, self.score, self.polarity).serialize(serializer)
    }
}

impl PseudoLabel {
    /// The labeller stands in for both the label and the teacher.
    pub fn target(self) -> Target {
        let logits = self.polarity.logits();
        Target { polarity: logits.softened(1.0).best(), teacher_logits: Some(logits) }
    }
}

/// The labeller's answer to one question.
#[derive(Clone, Default, Deserialize)]
pub struct PseudoLabels {
    pub terms: Vec<(Span, PseudoLabel)>,
    /// The number of TAN's steps, or 0 if the labeller did not read the words that training sees.
    pub steps: usize,
    /// The steps at which TAN was not sure, each with the probability of every action.
    pub doubts: Vec<(usize, [Percent; 3])>,
    /// The categories that the text may discuss, if the question asks for them.
    pub categories: Vec<PseudoLabel>,
    /// The polarity of each aspect that the question names.
    pub named: Vec<RoundedLogits>,
}

impl Serialize for PseudoLabels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let terms = Vec::from_iter(self.terms.iter().map(|(span, label)| ([span.start, span.end], label)));
        (terms, self.steps, &self.doubts, &self.categories, &self.named).serialize(serializer)
    }
}

impl PseudoLabels {
    /// Reads them off an analysis with its trace. `calibration` is the labeller's temperature.
    pub fn of(analysis: &Analysis, with_categories: bool, calibration: f32, student_labels: &Labels) -> Self {
        let category =
            |name| student_labels.category(name).expect("the student has all the labeller's categories");
        let sentences = analysis.sentences.as_deref().unwrap_or_default();
        let mut labels = Self::default();

        let judgements = sentences.iter().flat_map(|sentence| &sentence.judgements);
        for (term, judgement) in
            analysis.terms.iter().zip(judgements.filter(|judgement| judgement.term.is_some()))
        {
            let polarity = RoundedLogits::of(Logits(judgement.logits.0.map(|logit| logit / calibration)));
            let label =
                PseudoLabel { category: category(&term.category), score: Percent::of(term.score), polarity };
            labels.terms.push((term.span, label));
        }

        // Training reads the text as one sentence, so the steps hold only if it finds the same words.
        let words = sentences.iter().flat_map(|sentence| &sentence.words).map(|word| word.span);
        if words.eq(text::words(&analysis.text).iter().map(|word| word.span)) {
            for step in sentences.iter().flat_map(|sentence| &sentence.steps) {
                let probabilities = Action::ALL.map(|action| Percent::of(step.probabilities.of(action)));
                if !probabilities.contains(&Percent::of(1.0)) {
                    labels.doubts.push((labels.steps, probabilities));
                }
                labels.steps += 1;
            }
        }

        let (named, detected): (Vec<_>, Vec<_>) =
            analysis.aspects.iter().partition(|aspect| aspect.mentions.is_some());
        labels.named = named.into_iter().map(RoundedLogits::of_aspect).collect();
        if with_categories {
            for aspect in detected {
                let polarity = RoundedLogits::of_aspect(aspect);
                let score = Percent::of(aspect.score);
                labels.categories.push(PseudoLabel { category: category(&aspect.aspect), score, polarity });
            }
            // If several sentences discuss a category, the surest one counts.
            labels.categories.sort_by_key(|label| (label.category, std::cmp::Reverse(label.score)));
            labels.categories.dedup_by_key(|label| label.category);
        }
        labels
    }

    /// A category whose logits are averaged with those of its terms. In a mixed sentence the labeller
    /// tells terms apart better than categories.
    pub fn averaged_with_its_terms(&self, category: PseudoLabel) -> PseudoLabel {
        let terms = self.terms.iter().map(|(_, term)| term).filter(|term| term.category == category.category);
        let all = Vec::from_iter(terms.chain([&category]).map(|label| label.polarity.logits()));
        let mean = |class: usize| all.iter().map(|logits| logits.0[class]).sum::<f32>() / all.len() as f32;
        PseudoLabel { polarity: RoundedLogits::of(Logits([0, 1, 2].map(mean))), ..category }
    }
}
