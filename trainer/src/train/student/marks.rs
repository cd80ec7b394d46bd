//! What the labeller says of a sentence, and how that fills the gaps in a sample's labels.

use polyaspect_model::{
    Model,
    analysis::{Analysis, DISCUSSED, Logits, Polarity, Span},
    rtcld::Target,
    text,
    trace::ActionProbabilities,
};
use serde::{Deserialize, Serialize};

use super::sample::{Sample, SampleTerm, Wording};
use crate::train::dataset::Subject;

/// A sentence's likeliest category has its polarity taught from this score on.
const LIKELIEST_DISCUSSED: f32 = 0.1;
/// A lower score is taken for 0.
const NEGLIGIBLE: f32 = 0.005;

/// A category, as the labeller judged it, or a term with its category.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Mark {
    category: usize,
    score: f32,
    logits: Logits,
}

impl Mark {
    fn target(self) -> Target {
        Target { polarity: self.logits.softened(1.0).best(), teacher_logits: Some(self.logits) }
    }
}

/// The labeller's reading of one sentence.
#[derive(Serialize, Deserialize)]
pub struct Marks {
    terms: Vec<(Span, Mark)>,
    steps: Vec<ActionProbabilities>,
    categories: Vec<Mark>,
}

impl Marks {
    /// From an analysis with its trace.
    pub fn of(analysis: &Analysis, labeller: &Model) -> Self {
        let category =
            |name| labeller.labels.category(name).expect("the labeller was asked about its own categories");
        let sentences = || analysis.sentences.iter().flatten();
        let judged_terms = sentences().flat_map(|own| &own.judgements).filter(|own| own.term.is_some());
        let terms = analysis.terms.iter().zip(judged_terms).map(|(term, judgement)| {
            let logits = Logits(judgement.logits.0.map(|logit| logit / labeller.config.calibration));
            (term.span, Mark { category: category(&term.category), score: term.score, logits })
        });
        let categories =
            analysis.aspects.iter().filter(|aspect| aspect.score > NEGLIGIBLE).map(|aspect| Mark {
                category: category(&aspect.aspect),
                score: aspect.score,
                logits: Logits(
                    Polarity::ALL.map(|polarity| aspect.probabilities.of(polarity).max(1e-9).ln()),
                ),
            });
        // Training reads the text as one sentence, so the steps hold only if its words are the same.
        let words = sentences().flat_map(|own| &own.words).map(|word| word.span);
        let steps_hold = words.eq(text::words(&analysis.text).iter().map(|word| word.span));
        let steps =
            sentences().flat_map(|own| &own.steps).filter(|_| steps_hold).map(|step| step.probabilities);
        Self { terms: terms.collect(), steps: steps.collect(), categories: categories.collect() }
    }

    /// A category with the mean of its own logits and its terms'. In a mixed sentence the labeller
    /// tells terms apart better than categories.
    fn with_its_terms(&self, category: Mark) -> Mark {
        let terms = self.terms.iter().map(|(_, term)| term).filter(|term| term.category == category.category);
        let all = Vec::from_iter(terms.chain([&category]));
        let mean = |class: usize| all.iter().map(|mark| mark.logits.0[class]).sum::<f32>() / all.len() as f32;
        Mark { logits: Logits([0, 1, 2].map(mean)), ..category }
    }
}

impl Sample {
    /// A translation's projected terms are noisy, so they are marked anew, unless it can have none.
    pub fn needs_marks(&self) -> bool {
        match self.wording {
            Wording::Translated(count) => count != Some(0) || self.aspects.is_none(),
            _ => self.terms.is_none() || self.aspects.is_none(),
        }
    }

    /// Wherever the English labels speak, they have the last word.
    pub fn fill(&mut self, marks: Option<&Marks>) {
        match (self.wording, marks) {
            (Wording::Translated(Some(0)), _) => self.terms = Some(vec![]),
            // The translation has as many terms as its original, so fewer would teach a miss.
            (Wording::Translated(Some(count)), Some(marks)) if marks.terms.len() >= count => {
                let mut terms = marks.terms.clone();
                terms.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
                terms.truncate(count);
                terms.sort_by_key(|term| term.0);
                self.set_terms(&terms);
            }
            (Wording::Original | Wording::Translated(None), Some(marks)) if self.terms.is_none() => {
                self.set_terms(&marks.terms);
                // Marks that an earlier release stored may be of other words, and each word and term has one step.
                if marks.steps.len() == text::words(&self.text).len() + marks.terms.len() {
                    self.steps = marks.steps.clone();
                }
            }
            _ => {}
        }
        if let (None, Some(marks @ Marks { categories, .. })) = (&self.aspects, marks) {
            let labelled: Vec<_> = self.category_targets().map(|(category, _)| (category, 1.0)).collect();
            if labelled.is_empty() {
                let least = categories
                    .iter()
                    .map(|mark| mark.score)
                    .fold(LIKELIEST_DISCUSSED, f32::max)
                    .min(DISCUSSED);
                let discussed = categories.iter().filter(|mark| mark.score >= least);
                self.targets
                    .extend(discussed.map(|mark| {
                        (Subject::Category(mark.category), marks.with_its_terms(*mark).target())
                    }));
            }
            self.aspects =
                Some(categories.iter().map(|mark| (mark.category, mark.score)).chain(labelled).collect());
        }
    }

    /// A term takes the polarity of its category's label, or else of the whole sentence's, where that is one.
    fn set_terms(&mut self, terms: &[(Span, Mark)]) {
        self.targets.retain(|(subject, _)| matches!(subject, Subject::Category(_)));
        let labels: Vec<_> = self.category_targets().collect();
        let agreed = |category: Option<usize>| {
            let mut own = labels
                .iter()
                .filter(|label| category.is_none_or(|category| label.0 == category))
                .map(|label| label.1);
            own.next().filter(|first| own.all(|other| other.polarity == first.polarity))
        };
        for (at, (_, mark)) in terms.iter().enumerate() {
            self.targets.push((
                Subject::Term(at),
                agreed(Some(mark.category)).or(agreed(None)).unwrap_or(mark.target()),
            ));
        }
        self.terms = Some(
            terms
                .iter()
                .map(|&(span, mark)| SampleTerm { span, category: Some(mark.category), english: None })
                .collect(),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Polarity::{Negative, Positive};

    /// Two terms of category 0, which the labeller takes for praise.
    fn marks() -> Marks {
        let mark = |score| Mark { category: 0, score, logits: Logits([2.0, 0.0, 0.0]) };
        let terms = vec![(Span { start: 0, end: 1 }, mark(0.6)), (Span { start: 2, end: 3 }, mark(0.9))];
        Marks { terms, steps: vec![], categories: vec![mark(0.8)] }
    }

    fn labels(sample: &Sample) -> Vec<(Subject, Polarity)> {
        sample.targets.iter().map(|(subject, target)| (*subject, target.polarity)).collect()
    }

    #[test]
    fn a_translation_keeps_its_english_polarity_and_number_of_terms() {
        let filled = |count| {
            let targets = vec![(Subject::Category(0), Target { polarity: Negative, teacher_logits: None })];
            let mut sample = Sample {
                wording: Wording::Translated(Some(count)),
                aspects: Some([(0, 1.0)].into()),
                targets,
                ..Sample::default()
            };
            sample.fill(Some(&marks()));
            sample
        };
        assert_eq!(labels(&filled(1)), [(Subject::Category(0), Negative), (Subject::Term(0), Negative)]);
        assert_eq!(filled(1).terms.unwrap()[0].span.start, 2);
        assert!(filled(3).terms.is_none());
    }

    #[test]
    fn unlabelled_text_takes_all_from_the_labeller() {
        let mut sample = Sample::default();
        sample.fill(Some(&marks()));
        assert_eq!(
            labels(&sample),
            [Subject::Term(0), Subject::Term(1), Subject::Category(0)].map(|own| (own, Positive))
        );
        assert_eq!((sample.discusses(0), sample.discusses(1)), (Some(0.8), Some(0.0)));
    }
}
