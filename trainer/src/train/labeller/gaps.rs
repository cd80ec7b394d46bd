//! Fills the gaps in a sample's labels with the labeller's. Where there is an English label, it wins.

use polyaspect_model::{
    analysis::{DISCUSSED, Span},
    rtcld::Target,
    text,
};

use super::pseudo_labels::{PseudoLabel, PseudoLabels};
use crate::train::{
    dataset::Subject,
    sample::{Sample, SampleTerm, TextOrigin},
};

/// If no category is discussed, the likeliest one still teaches its polarity, from this score on.
const LOWEST_TAUGHT_SCORE: f32 = 0.1;

/// Whether the labeller has to read a sample. The projected terms of a translation are noisy, so they
/// count as a gap, unless the English sentence has no terms.
pub fn has_gaps(sample: &Sample) -> bool {
    let lacks_terms = match sample.origin {
        TextOrigin::Translated { english_terms } => english_terms != Some(0),
        _ => sample.terms.is_none(),
    };
    lacks_terms || sample.aspects.is_none()
}

/// `pseudo` is `None` for a sample that the labeller did not have to read.
pub fn fill_gaps(sample: &mut Sample, pseudo: Option<&PseudoLabels>) {
    if sample.origin == (TextOrigin::Translated { english_terms: Some(0) }) {
        sample.terms = Some(vec![]);
    } else if let Some(pseudo) = pseudo {
        fill_terms(sample, pseudo);
    }
    if let Some(pseudo) = pseudo
        && sample.aspects.is_none()
    {
        fill_aspects(sample, pseudo);
    }
}

fn fill_terms(sample: &mut Sample, pseudo: &PseudoLabels) {
    if let TextOrigin::Translated { english_terms: Some(count) } = sample.origin {
        // A translation has as many terms as its original, so fewer would teach the student to miss some.
        if pseudo.terms.len() >= count {
            let mut terms = pseudo.terms.clone();
            terms.sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));
            terms.truncate(count);
            terms.sort_by_key(|(span, _)| *span);
            set_terms(sample, &terms);
        }
    } else if sample.terms.is_none() {
        set_terms(sample, &pseudo.terms);
        // TAN takes one step for each word and each term. Labels that an earlier release stored may be of other words.
        if pseudo.actions.len() == text::words(&sample.text).len() + pseudo.terms.len() {
            sample.soft_actions = pseudo.actions.clone();
        }
    }
}

/// A term takes the polarity of its category's labels if they agree, or else that of all the sentence's
/// labels if those agree. Only otherwise does it take the labeller's.
fn set_terms(sample: &mut Sample, terms: &[(Span, PseudoLabel)]) {
    sample.targets.retain(|(subject, _)| matches!(subject, Subject::Category(_)));
    let english: Vec<_> = sample.category_targets().collect();
    let of_sentence = agreed(english.iter().map(|&(_, target)| target));
    let mut new_terms = Vec::new();
    for (number, &(span, pseudo)) in terms.iter().enumerate() {
        let of_category = english.iter().filter(|(category, _)| *category == pseudo.category);
        let of_category = agreed(of_category.map(|&(_, target)| target));
        sample.targets.push((Subject::Term(number), of_category.or(of_sentence).unwrap_or(pseudo.target())));
        new_terms.push(SampleTerm { span, category: Some(pseudo.category), english: None });
    }
    sample.terms = Some(new_terms);
}

/// The first of some targets, if they all have one polarity.
fn agreed(mut targets: impl Iterator<Item = Target>) -> Option<Target> {
    let first = targets.next()?;
    targets.all(|other| other.polarity == first.polarity).then_some(first)
}

fn fill_aspects(sample: &mut Sample, pseudo: &PseudoLabels) {
    let english: Vec<_> = sample.category_targets().map(|(category, _)| (category, 1.0)).collect();
    if english.is_empty() {
        let scores = pseudo.categories.iter().map(|label| label.score);
        let threshold = scores.fold(LOWEST_TAUGHT_SCORE, f32::max).min(DISCUSSED);
        for &label in pseudo.categories.iter().filter(|label| label.score >= threshold) {
            let target = pseudo.averaged_with_its_terms(label).target();
            sample.targets.push((Subject::Category(label.category), target));
        }
    }
    let scores = pseudo.categories.iter().map(|label| (label.category, label.score));
    sample.aspects = Some(scores.chain(english).collect());
}

#[cfg(test)]
mod tests {
    use polyaspect_model::analysis::{
        Logits,
        Polarity::{self, Negative, Positive},
    };

    use super::*;

    /// Two terms of category 0, which the labeller takes for praise.
    fn pseudo_labels() -> PseudoLabels {
        let label = |score| PseudoLabel { category: 0, score, logits: Logits([2.0, 0.0, 0.0]) };
        let terms = vec![(Span { start: 0, end: 1 }, label(0.6)), (Span { start: 2, end: 3 }, label(0.9))];
        PseudoLabels { terms, actions: vec![], categories: vec![label(0.8)] }
    }

    fn polarities(sample: &Sample) -> Vec<(Subject, Polarity)> {
        sample.targets.iter().map(|(subject, target)| (*subject, target.polarity)).collect()
    }

    #[test]
    fn a_translation_keeps_its_english_polarity_and_number_of_terms() {
        let filled = |count| {
            let mut sample = Sample {
                origin: TextOrigin::Translated { english_terms: Some(count) },
                aspects: Some([(0, 1.0)].into()),
                targets: vec![(Subject::Category(0), Target { polarity: Negative, teacher_logits: None })],
                ..Sample::default()
            };
            fill_gaps(&mut sample, Some(&pseudo_labels()));
            sample
        };
        assert_eq!(polarities(&filled(1)), [(Subject::Category(0), Negative), (Subject::Term(0), Negative)]);
        assert_eq!(filled(1).terms.unwrap()[0].span.start, 2);
        assert!(filled(3).terms.is_none());
    }

    #[test]
    fn unlabelled_text_takes_all_from_the_labeller() {
        let mut sample = Sample::default();
        fill_gaps(&mut sample, Some(&pseudo_labels()));
        let subjects = [Subject::Term(0), Subject::Term(1), Subject::Category(0)];
        assert_eq!(polarities(&sample), subjects.map(|subject| (subject, Positive)));
        assert_eq!([sample.discusses(0), sample.discusses(1)], [Some(0.8), Some(0.0)]);
    }
}
