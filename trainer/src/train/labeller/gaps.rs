//! Fills the gaps in a sample's labels with the labeller's. Where there is an English label, it wins.

use std::cmp::Reverse;

use polyaspect_model::{
    analysis::{DISCUSSED, Span},
    rtcld::Target,
    text,
};

use super::pseudo_labels::{Percent, PseudoLabel, PseudoLabels};
use crate::train::{
    dataset::{Subject, TrainingSentence},
    sample::{Sample, SampleTerm, TextOrigin},
};

/// If no category is discussed, the likeliest one still teaches its polarity, from this score on.
const LOWEST_TAUGHT_SCORE: f32 = 0.1;

/// Whether the labeller has to read a sample. The projected terms of a translation are noisy, so they
/// count as a gap, unless the English sentence has no terms. So do terms of another convention.
pub fn has_gaps(sample: &Sample) -> bool {
    let lacks_terms = match sample.origin {
        TextOrigin::Translated { english_terms } => english_terms != Some(0),
        _ => sample.terms.is_none(),
    };
    lacks_terms || sample.convention.is_some() || sample.aspects.is_none()
}

/// `pseudo` is `None` for a sample that the labeller did not have to read.
pub fn fill_gaps(sample: &mut Sample, pseudo: Option<&PseudoLabels>) {
    // The labeller marks terms in the main convention, so the student has only that one to learn.
    let has_other_convention = sample.convention.take().is_some();
    let no_answer = PseudoLabels::default();
    let pseudo = pseudo.unwrap_or(&no_answer);
    match sample.origin {
        _ if has_other_convention => take_all_terms(sample, pseudo),
        TextOrigin::Translated { english_terms: Some(count) } => take_surest_terms(sample, pseudo, count),
        _ if sample.terms.is_none() => take_all_terms(sample, pseudo),
        _ => {}
    }
    if sample.aspects.is_none() {
        fill_aspects(sample, pseudo);
    }
}

/// If a translation and its original each have one term, those mean the same. The English one then
/// teaches the student to find a phrase across languages.
pub fn pair_sole_terms(translation: &mut Sample, original: &TrainingSentence) {
    if let (Some([term]), Some([_])) = (translation.terms.as_deref_mut(), original.english().terms.as_deref())
    {
        term.english.get_or_insert_with(|| original.term_text(0));
    }
}

/// Takes the labeller's terms as they are, with its polarities and its doubts.
fn take_all_terms(sample: &mut Sample, pseudo: &PseudoLabels) {
    set_terms(sample, &pseudo.terms, PseudoLabel::target);
    // TAN takes one step for each word and each term. Answers that an earlier release stored may be of other words.
    if pseudo.steps == text::words(&sample.text).len() + pseudo.terms.len() {
        let doubts = pseudo.doubts.iter();
        sample.soft_actions =
            doubts.map(|&(step, actions)| (step, actions.map(Percent::probability))).collect();
    }
}

/// A translation has as many terms as its original, so it takes that many of the labeller's. If there are
/// fewer it takes none, since they would teach the student to miss some.
///
/// A term takes the polarity of its category's labels if they agree, or else that of all the sentence's
/// labels if those agree. Only otherwise does it take the labeller's.
fn take_surest_terms(sample: &mut Sample, pseudo: &PseudoLabels, count: usize) {
    if pseudo.terms.len() < count {
        return;
    }
    let mut terms = pseudo.terms.clone();
    terms.sort_by_key(|(_, label)| Reverse(label.score));
    terms.truncate(count);
    terms.sort_by_key(|(span, _)| *span);

    let english: Vec<_> = sample.category_targets().collect();
    let of_sentence = agreed(english.iter().map(|&(_, target)| target));
    set_terms(sample, &terms, |pseudo| {
        let of_category = english.iter().filter(|(category, _)| *category == pseudo.category);
        agreed(of_category.map(|&(_, target)| target)).or(of_sentence).unwrap_or(pseudo.target())
    });
}

fn set_terms(sample: &mut Sample, terms: &[(Span, PseudoLabel)], target_of: impl Fn(PseudoLabel) -> Target) {
    sample.targets.retain(|(subject, _)| matches!(subject, Subject::Category(_)));
    let mut new_terms = Vec::new();
    for (number, &(span, pseudo)) in terms.iter().enumerate() {
        sample.targets.push((Subject::Term(number), target_of(pseudo)));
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
    let scores = pseudo.categories.iter().map(|label| (label.category, label.score.probability()));
    if english.is_empty() {
        let threshold =
            scores.clone().map(|(_, score)| score).fold(LOWEST_TAUGHT_SCORE, f32::max).min(DISCUSSED);
        for &label in pseudo.categories.iter().filter(|label| label.score.probability() >= threshold) {
            let target = pseudo.averaged_with_its_terms(label).target();
            sample.targets.push((Subject::Category(label.category), target));
        }
    }
    sample.aspects = Some(scores.chain(english).collect());
}

#[cfg(test)]
mod tests {
    use polyaspect_model::analysis::{
        Logits,
        Polarity::{self, Negative, Positive},
    };

    use super::{super::pseudo_labels::RoundedLogits, *};

    /// Two terms of category 0, which the labeller takes for praise.
    fn pseudo_labels() -> PseudoLabels {
        let polarity = RoundedLogits::of(Logits([2.0, 0.0, 0.0]));
        let label = |score| PseudoLabel { category: 0, score: Percent::of(score), polarity };
        let terms = vec![(Span { start: 0, end: 1 }, label(0.6)), (Span { start: 2, end: 3 }, label(0.9))];
        let doubts = vec![(1, [0.0, 0.4, 0.6].map(Percent::of))];
        PseudoLabels { terms, steps: 4, doubts, categories: vec![label(0.8)], named: vec![] }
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
        let mut sample = Sample { text: "a b".into(), ..Sample::default() };
        fill_gaps(&mut sample, Some(&pseudo_labels()));
        let subjects = [Subject::Term(0), Subject::Term(1), Subject::Category(0)];
        assert_eq!(polarities(&sample), subjects.map(|subject| (subject, Positive)));
        assert_eq!([sample.discusses(0), sample.discusses(1)], [Some(0.8), Some(0.0)]);
        assert_eq!(sample.term_labels().unwrap().actions[..2], [[0.0, 1.0, 0.0], [0.0, 0.4, 0.6]]);
    }

    #[test]
    fn terms_of_another_convention_give_way_to_the_labellers_and_the_categories_stay() {
        let target = Target { polarity: Negative, teacher_logits: None };
        let mut sample = Sample {
            convention: Some(0),
            terms: Some(vec![SampleTerm { span: Span { start: 0, end: 3 }, category: None, english: None }]),
            aspects: Some([(1, 1.0)].into()),
            targets: vec![(Subject::Category(1), target), (Subject::Term(0), target)],
            ..Sample::default()
        };
        assert!(has_gaps(&sample));
        fill_gaps(&mut sample, Some(&pseudo_labels()));
        let expected =
            [(Subject::Category(1), Negative), (Subject::Term(0), Positive), (Subject::Term(1), Positive)];
        assert_eq!(polarities(&sample), expected);
        assert_eq!((sample.convention, sample.discusses(0)), (None, Some(0.0)));
    }
}
