//! RTCLD's loss, from section 3:
//!
//! ```text
//! J = J_T + J_D    equation (9), for the encoder, the classifier and the discriminator
//! J_R              equation (8), for RATS alone
//! ```

use burn::tensor::{
    Tensor,
    activation::{log_sigmoid, log_softmax},
};
use fastrand::Rng;
use polyaspect_core::{analysis::Polarity, rtcld::reward};

use super::{
    batch::{PolarityBatch, Target},
    rats::{Mask, Rats},
    schedule::Phase,
    student::Student,
};
use crate::{
    adversary::Adversary,
    loss::Loss,
    packed::{Packed, cross_entropy, matrix, rows, values},
};

/// The settings of the loss.
#[derive(Clone, Copy, Debug)]
pub struct Objective {
    /// The temperature T of distillation, in equation (5).
    pub temperature: f32,
    /// The penalty γ of equation (2) for keeping every word.
    pub gamma: f32,
    /// The strength λ of the discriminator's reversed gradient.
    pub lambda: f32,
    /// The number of masks that are sampled for each aspect, the D of equation (8). It is at least 2.
    pub samples: usize,
}

/// The masks that RATS sampled for a batch, and how the student fared with each.
pub struct Episodes {
    /// For each aspect, the logit of keeping each word of its sentence.
    pub keep_logits: Packed,
    /// [`Objective::samples`] masks for each aspect.
    pub masks: Vec<Mask>,
    /// The student's loss under each mask.
    pub student_losses: Vec<f32>,
}

impl Episodes {
    /// Adds a further loss to the student's under each mask, which lowers that mask's reward.
    pub fn add_losses(&mut self, weight: f32, losses: &[f32]) {
        for (student_loss, loss) in self.student_losses.iter_mut().zip(losses) {
            *student_loss += weight * loss;
        }
    }
}

/// The two terms of equation (6), each as `[masks, 1]`.
pub struct StudentLosses {
    /// The cross-entropy against the label.
    pub task: Tensor<2>,
    /// The cross-entropy against the teacher, less the teacher's entropy. Subtracting that changes no
    /// gradient, and makes a perfect student's loss 0.
    pub distillation: Tensor<2>,
}

impl StudentLosses {
    /// The sum of the two terms.
    pub fn total(&self) -> Tensor<2> {
        self.task.clone() + self.distillation.clone()
    }
}

impl Objective {
    /// Equation (9), `J_T + J_D`. After the warm-up it also returns the episodes for [`Self::policy_loss`].
    ///
    /// `discriminator_loss` is what [`Self::discriminator_loss`] gave for the same step.
    pub fn loss(
        &self,
        student: &dyn Student,
        batch: &PolarityBatch,
        discriminator_loss: Loss,
        phase: Phase,
        random: &mut Rng,
    ) -> (Loss, Option<Episodes>) {
        // Equations (1) and (3): RATS samples masks for each aspect. In the warm-up every word is kept.
        let keep_logits = (phase == Phase::Joint).then(|| student.keep_logits(&batch.aspects));
        let masks = match &keep_logits {
            Some(keep_logits) => self.sample_masks(keep_logits, random),
            None => batch.aspects.sentence_lengths().map(Mask::full).collect(),
        };

        // Equation (4): the classifier judges each aspect on the words that each mask keeps.
        let logits = student.polarity_logits(&batch.aspects, &masks);

        // Equations (5) and (6): J_T compares that with the label and with the teacher.
        let by_mask = self.student_losses(logits, batch);

        // Equation (9)
        let mut loss = discriminator_loss;
        loss.add("polarity", 1.0, by_mask.task.clone().mean());
        if batch.targets.iter().any(|target| target.teacher_logits.is_some()) {
            loss.add("distillation", 1.0, by_mask.distillation.clone().mean());
        }
        let keep_rate = masks.iter().map(Mask::keep_rate).sum::<f32>() / masks.len() as f32;
        loss.record("keep_rate", keep_rate.into());

        let episodes = keep_logits.map(|keep_logits| {
            let student_losses = values(by_mask.total());
            Episodes { keep_logits, masks, student_losses }
        });
        (loss, episodes)
    }

    /// Equation (3): draws [`Self::samples`] masks for each aspect.
    fn sample_masks(&self, keep_logits: &Packed, random: &mut Rng) -> Vec<Mask> {
        let mut masks = Vec::new();
        for keep_probabilities in Rats::keep_probabilities(keep_logits) {
            masks.extend((0..self.samples).map(|_| Mask::sampled(&keep_probabilities, random)));
        }
        masks
    }

    /// Equations (5) and (6), for the `[masks, 3]` logits of a batch.
    ///
    /// As printed, equation (6) only reweights the gold class. We follow the prose of section 3.2: the
    /// task's cross-entropy at T = 1, plus the cross-entropy between teacher and student at temperature
    /// T. The latter is multiplied by T², so that its gradient keeps its size (Hinton et al. 2015).
    pub fn student_losses(&self, student_logits: Tensor<2>, batch: &PolarityBatch) -> StudentLosses {
        let device = student_logits.device();
        let [masks, _] = student_logits.dims();
        let targets: Vec<Target> =
            batch.aspects.aspects_of_masks(masks).map(|aspect| batch.targets[aspect]).collect();

        // Equation (5), as logarithms.
        let soften = |logits: Tensor<2>| log_softmax(logits / self.temperature, 1);
        let teacher_logits = targets.iter().flat_map(|target| target.teacher_logits.unwrap_or_default().0);
        let teacher = soften(matrix(teacher_logits.collect(), Polarity::ALL.len(), &device));
        let student = soften(student_logits.clone());

        // Equation (6). An aspect that the teacher has not read gets the weight 0.
        let weight = |target: &Target| target.teacher_logits.map_or(0.0, |_| self.temperature.powi(2));
        let weights = matrix(targets.iter().map(weight).collect(), 1, &device);
        StudentLosses {
            task: cross_entropy(student_logits, targets.iter().map(|target| target.polarity as usize)),
            distillation: (teacher.clone().exp() * (teacher - student)).sum_dim(1) * weights,
        }
    }

    /// Equation (7), `J_D`: the discriminator tells translated from native sentences by the mean of their
    /// word states. The gradient reversal makes the encoder hide the difference.
    pub fn discriminator_loss(&self, word_states: &Packed, adversary: Adversary) -> Loss {
        let Adversary { discriminator, labelled: translated, native } = adversary;
        let sentence_vectors = word_states.means();
        let classes = [translated, native].map(|sentences| rows(sentence_vectors.clone(), sentences));
        let outcome = discriminator.discriminate(classes, self.lambda);
        let mut loss = Loss::default();
        loss.add("translation_discriminator", 1.0, outcome.loss);
        loss.record("translation_discriminator_accuracy", outcome.accuracy);
        loss
    }

    /// Equations (2) and (8): a loss whose gradient is that of REINFORCE.
    ///
    /// We subtract a baseline from each reward, which the paper does without. It is the mean reward of
    /// the aspect's other masks, so it leaves the gradient unbiased and cancels how hard the aspect is.
    pub fn policy_loss(&self, Episodes { keep_logits, masks, student_losses }: &Episodes) -> Tensor<1> {
        // Equation (2)
        let rewards: Vec<f32> = (student_losses.iter().zip(masks))
            .map(|(&student_loss, mask)| reward(student_loss, mask.keep_rate(), self.gamma))
            .collect();

        // These have one entry for each word of each mask.
        let mut logit_rows = Vec::new();
        let mut signs = Vec::new();
        let mut advantages = Vec::new();
        let by_aspect = masks.chunks(self.samples).zip(rewards.chunks(self.samples));
        for (words, (masks, rewards)) in keep_logits.packing.ranges().iter().zip(by_aspect) {
            let total: f32 = rewards.iter().sum();
            for (mask, reward) in masks.iter().zip(rewards) {
                let baseline = (total - reward) / (self.samples - 1) as f32;
                logit_rows.extend(words.clone());
                signs.extend(mask.0.iter().map(|&is_kept| if is_kept { 1.0 } else { -1.0 }));
                advantages.extend(words.clone().map(|_| reward - baseline));
            }
        }

        // Equation (8). The probability of keeping a word is σ(logit), and that of dropping it σ(−logit).
        let device = keep_logits.vectors.device();
        let logits = rows(keep_logits.vectors.clone(), logit_rows);
        let log_probabilities = log_sigmoid(logits * matrix(signs, 1, &device));
        -(log_probabilities * matrix(advantages, 1, &device)).sum() / masks.len() as f32
    }
}
