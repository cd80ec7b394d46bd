//! The rounds of a student's training. Each has its own rise and fall of the learning rates, and its own
//! checkpoint.

use crate::{
    recipe::Training,
    train::{
        dataset::Epochs,
        run::{Run, STUDENT_ROUNDS},
        sample::{Sample, draw_samples},
        teacher::TeacherLogits,
    },
};

pub struct Round {
    /// Whether it is the second round, which refines the weights of the first.
    pub is_refining: bool,
    pub training: Training,
    pub samples: Epochs<Sample>,
}

impl Round {
    /// The name of its checkpoint and its log.
    pub fn name(&self) -> &'static str {
        STUDENT_ROUNDS[usize::from(self.is_refining)]
    }
}

/// The rounds of a run's student, with their samples.
pub fn draw_rounds(run: &Run, teacher_logits: Option<&TeacherLogits>) -> Vec<Round> {
    let round = |training: Training, earlier: Option<&Training>| Round {
        is_refining: earlier.is_some(),
        samples: draw_samples(run, &training, earlier, teacher_logits),
        training,
    };
    let mut rounds = vec![round(run.recipe.student.clone(), None)];
    rounds.extend(run.recipe.refining().map(|training| round(training, Some(&run.recipe.student))));
    rounds
}
