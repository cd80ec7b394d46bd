//! The labeller in the role of RTCLD's teacher: it reads the English sentence, and its logits are the
//! soft labels of equation (6) for that sentence and for all its translations.

use super::{pseudo_labels::PseudoLabels, question::judged_aspects};
use crate::train::{
    dataset::{Subject, TrainingSentence},
    sample::Sample,
};

/// Gives the teacher's logits to each label of a sample. `answer` is about `sentence`, the sample's original.
///
/// A labelled term gets those of the term that the labeller found in its place, or none if it found none.
pub fn add_teacher_logits(sample: &mut Sample, sentence: &TrainingSentence, answer: &PseudoLabels) {
    let aspects = judged_aspects(sentence);
    for (subject, target) in &mut sample.targets {
        let logits = match *subject {
            Subject::Category(aspect) => {
                aspects.binary_search(&aspect).ok().and_then(|at| answer.named.get(at))
            }
            Subject::Term(number) => {
                let labelled =
                    sentence.english().terms.as_ref().expect("a sentence with a term has terms")[number];
                answer
                    .terms
                    .iter()
                    .find(|(found, _)| found.overlaps(labelled))
                    .map(|(_, label)| &label.polarity)
            }
        };
        target.teacher_logits = logits.map(|rounded| rounded.logits());
    }
}
