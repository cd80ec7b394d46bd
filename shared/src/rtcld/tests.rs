//! Tests of the whole of RTCLD: its loss, and where the gradients go.

use burn::{
    module::Module,
    tensor::{Gradients, Tensor},
};
use fastrand::Rng;
use polyaspect_core::{
    analysis::{Logits, Polarity},
    rtcld::{LossTerm, reward},
};

use super::*;
use crate::{
    adversary::{Adversary, Discriminator},
    loss::Loss,
    packed::{Packed, Packing, matrix, values},
    testing::{
        assert_close, fields_reached, gradient_of, random_matrix, training_device, with_seeded_weights,
    },
    transformer::TransformerConfig,
};

pub const WIDTH: usize = 8;
pub const OBJECTIVE: Objective = Objective { temperature: 3.0, gamma: 0.6, lambda: 1.0, samples: 2 };

#[derive(Module, Debug)]
pub struct Networks {
    pub rats: Rats,
    pub classifier: Classifier,
    pub discriminator: Discriminator,
}

impl Networks {
    /// All weights are random and seeded. RATS's last layer would otherwise start at zero.
    pub fn new() -> Self {
        let device = training_device();
        let blocks = TransformerConfig {
            layers: 1,
            width: 8,
            heads: 2,
            intermediate: 8,
            norm_epsilon: 1e-5,
            dropout: 0.0,
        };
        with_seeded_weights(Self {
            rats: Rats::new(WIDTH, 4, &device),
            classifier: Classifier::new(WIDTH, &blocks, &device),
            discriminator: Discriminator::new(WIDTH, 4, &device),
        })
    }

    pub fn student(&self) -> PaperStudent<'_> {
        PaperStudent { rats: &self.rats, classifier: &self.classifier }
    }

    fn discriminator_loss(&self, objective: Objective, batch: &PolarityBatch) -> Loss {
        let adversary =
            Adversary { discriminator: &self.discriminator, labelled: vec![0, 1], native: vec![2] };
        objective.discriminator_loss(&batch.aspects.word_states, adversary)
    }

    /// `J_T`, and the episodes behind it.
    pub fn student_loss(&self, batch: &PolarityBatch) -> (Loss, Episodes) {
        let (loss, episodes) =
            OBJECTIVE.loss(&self.student(), batch, Loss::default(), Phase::Joint, &mut Rng::with_seed(3));
        (loss, episodes.unwrap())
    }

    /// The networks and the inputs that have a gradient.
    pub fn reached(&self, batch: &PolarityBatch, gradients: &Gradients) -> Vec<String> {
        let mut reached = fields_reached(self, gradients);
        for (name, input) in
            [("words", &batch.aspects.word_states.vectors), ("aspects", &batch.aspects.vectors)]
        {
            if gradient_of(input, gradients).iter().any(|&entry| entry != 0.0) {
                reached.push(name.into());
            }
        }
        reached
    }
}

/// Two translated sentences with an aspect each, and a native sentence. The teacher has read the first.
pub fn example_batch() -> PolarityBatch {
    let mut random = Rng::with_seed(1);
    let word_states =
        Packed { vectors: random_matrix(12, WIDTH, &mut random), packing: Packing::new([5, 4, 3]) };
    PolarityBatch {
        aspects: AspectBatch {
            word_states,
            vectors: random_matrix(2, WIDTH, &mut random),
            sentences: vec![0, 1],
        },
        targets: vec![
            Target { polarity: Polarity::Negative, teacher_logits: Some(Logits([2.0, 0.5, -3.0])) },
            Target { polarity: Polarity::Positive, teacher_logits: None },
        ],
    }
}

#[test]
fn the_loss_is_the_sum_of_equations_6_and_7() {
    let networks = Networks::new();
    let batch = example_batch();
    let discriminator_loss = networks.discriminator_loss(OBJECTIVE, &batch);
    let (loss, episodes) =
        OBJECTIVE.loss(&networks.student(), &batch, discriminator_loss, Phase::Joint, &mut Rng::with_seed(3));
    let episodes = episodes.unwrap();

    let logits = read_logits(networks.classifier.logits(&batch.aspects, &episodes.masks));
    let equation_6 = |(mask, &student): (usize, &Logits)| {
        let Target { polarity, teacher_logits } = batch.targets[mask / OBJECTIVE.samples];
        let distillation = teacher_logits.map(|teacher| LossTerm::distillation(student, teacher, 3.0));
        LossTerm::task(student, polarity).value + distillation.unwrap_or_default().value
    };
    let by_mask = Vec::from_iter(logits.iter().enumerate().map(equation_6));
    let j_t = by_mask.iter().sum::<f32>() / 4.0;
    let sentences = &batch.aspects.word_states;
    let classes = [sentences.select(0..2).means(), sentences.select([2]).means()];
    let j_d = values(networks.discriminator.discriminate(classes, 0.0).loss)[0];

    assert_close(&values(loss.total()), &[j_t + j_d]);
    assert_close(&episodes.student_losses, &by_mask);
}

#[test]
fn each_term_trains_what_section_3_4_says_and_nothing_else() {
    let networks = Networks::new();
    let batch = example_batch();
    let reached = |loss: Tensor<1>| networks.reached(&batch, &loss.backward());

    assert_eq!(reached(networks.student_loss(&batch).0.total()), ["classifier", "words", "aspects"]);
    assert_eq!(reached(OBJECTIVE.policy_loss(&networks.student_loss(&batch).1)), ["rats"]);
    assert_eq!(reached(networks.discriminator_loss(OBJECTIVE, &batch).total()), ["discriminator", "words"]);
    let without_reversal = Objective { lambda: 0.0, ..OBJECTIVE };
    assert_eq!(reached(networks.discriminator_loss(without_reversal, &batch).total()), ["discriminator"]);
}

#[test]
fn the_warm_up_keeps_every_word_and_has_no_episodes() {
    let networks = Networks::new();
    let (loss, episodes) = OBJECTIVE.loss(
        &networks.student(),
        &example_batch(),
        Loss::default(),
        Phase::WarmUp,
        &mut Rng::new(),
    );
    assert!(episodes.is_none());
    assert_eq!(loss.metrics()["keep_rate"], 1.0);
}

#[test]
fn only_kept_words_reach_the_blocks() {
    let batch = example_batch().aspects;
    let masks = [Mask(vec![true, false, true, false, false]), Mask(vec![false, false, false, true])];
    let gradients = Networks::new().classifier.logits(&batch, &masks).square().sum().backward();
    let by_word = gradient_of(&batch.word_states.vectors, &gradients);
    let reached = (0..12).filter(|word| by_word[word * WIDTH..][..WIDTH].iter().any(|&entry| entry != 0.0));
    assert_eq!(Vec::from_iter(reached), [0, 2, 8]);
}

/// Equation (6) for one aspect with one mask.
fn losses_of_one(logits: Tensor<2>, target: Target, temperature: f32) -> StudentLosses {
    let aspects = AspectBatch { sentences: vec![0], ..example_batch().aspects };
    Objective { temperature, ..OBJECTIVE }
        .student_losses(logits, &PolarityBatch { aspects, targets: vec![target] })
}

#[test]
fn equation_6_matches_a_worked_example() {
    // At T = 2 the teacher says (1/2, 1/4, 1/4) and the student (1/5, 3/5, 1/5).
    let target = Target { polarity: Polarity::Positive, teacher_logits: Some(Logits([4f32.ln(), 0.0, 0.0])) };
    let student = matrix(vec![0.0, 9f32.ln(), 0.0], 3, &training_device());
    let losses = losses_of_one(student.clone(), target, 2.0);
    let divergence = 0.5 * 2.5f32.ln() + 0.25 * (0.25f32 / 0.6).ln() + 0.25 * 1.25f32.ln();
    assert_close(&values(losses.task), &[11f32.ln()]);
    assert_close(&values(losses.distillation), &[4.0 * divergence]);

    let without_teacher = Target { teacher_logits: None, ..target };
    assert_eq!(values(losses_of_one(student, without_teacher, 2.0).distillation), [0.0]);
}

#[test]
fn the_views_show_the_same_losses_and_gradients_as_training_uses() {
    let student = Logits([0.3, -1.2, 0.8]);
    let teacher = Logits([2.0, 0.5, -3.0]);
    let shown = [LossTerm::task(student, Polarity::Negative), LossTerm::distillation(student, teacher, 3.0)];
    for (term, shown) in shown.into_iter().enumerate() {
        let logits = matrix(student.0.to_vec(), 3, &training_device()).require_grad();
        let target = Target { polarity: Polarity::Negative, teacher_logits: Some(teacher) };
        let StudentLosses { task, distillation } = losses_of_one(logits.clone(), target, 3.0);
        let loss = [task, distillation][term].clone();
        assert_close(&values(loss.clone()), &[shown.value]);
        assert_close(&values(-logits.grad(&loss.sum().backward()).unwrap()), &shown.negative_gradient);
    }
}

#[test]
fn the_expected_gradient_of_equation_8_is_that_of_the_expected_reward() {
    const LOGITS: [f32; 3] = [0.4, -1.1, 0.9];
    let probability = |logits: [f32; 3], mask: &Mask| -> f32 {
        let keep = logits.map(|logit| 1.0 / (1.0 + (-logit).exp()));
        mask.0.iter().zip(keep).map(|(&is_kept, keep)| if is_kept { keep } else { 1.0 - keep }).product()
    };
    // This student needs the first two words together.
    let student_loss = |mask: &Mask| if mask.0[0] && mask.0[1] { 0.1 } else { 2.0 };

    let masks: Vec<_> = (0..8).map(|bits| Mask((0..3).map(|word| bits >> word & 1 == 1).collect())).collect();
    let mut estimate = [0.0; 3];
    for pair in masks.iter().flat_map(|a| masks.iter().map(|b| [a.clone(), b.clone()])) {
        let logits = matrix(LOGITS.to_vec(), 1, &training_device()).require_grad();
        let episodes = Episodes {
            keep_logits: Packed { vectors: logits.clone(), packing: Packing::new([3]) },
            student_losses: pair.iter().map(student_loss).collect(),
            masks: pair.to_vec(),
        };
        let gradients = OBJECTIVE.policy_loss(&episodes).backward();
        for (sum, gradient) in estimate.iter_mut().zip(gradient_of(&logits, &gradients)) {
            *sum -= probability(LOGITS, &pair[0]) * probability(LOGITS, &pair[1]) * gradient;
        }
    }
    for (word, estimate) in estimate.into_iter().enumerate() {
        let expected_reward = |shift: f32| {
            let mut logits = LOGITS;
            logits[word] += shift;
            let reward_of = |mask: &Mask| reward(student_loss(mask), mask.keep_rate(), OBJECTIVE.gamma);
            masks.iter().map(|mask| probability(logits, mask) * reward_of(mask)).sum::<f32>()
        };
        let exact = (expected_reward(0.01) - expected_reward(-0.01)) / 0.02;
        assert!((estimate - exact).abs() < 1e-3, "word {word}: {estimate} against {exact}");
    }
}
