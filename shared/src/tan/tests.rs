//! Tests of the whole of TAN: its loss, where the gradients go, and its decoding.

use burn::{
    module::Module,
    tensor::{Tensor, activation::softmax},
};
use fastrand::Rng;

use super::*;
use crate::{
    adversary::{Adversary, Discriminator},
    loss::Loss,
    packed::{Packed, Packing, values},
    parser::{ParserConfig, Tree},
    testing::{
        assert_close, fields_reached, gradient_of, random_matrix, training_device, with_seeded_weights,
    },
};

const INPUTS: usize = 6;
const WIDTH: usize = 8;
const LENGTHS: [usize; 3] = [5, 1, 9];
const PAPER: TanDesign = TanDesign { trees: Trees::Partial, auxiliary: Auxiliary::Groups };

/// Sentences of random words, with the trees of an untrained parser.
fn random_sentences() -> (Packed, Vec<Tree>) {
    let vectors = random_matrix(LENGTHS.iter().sum(), INPUTS, &mut Rng::with_seed(1));
    let word_states = Packed { vectors, packing: Packing::new(LENGTHS) };
    let parser = ParserConfig { depth: 1, width: 8 }.init(INPUTS, &training_device()).unwrap();
    let trees = with_seeded_weights(parser).valid().parse(&word_states.map(Tensor::without_autodiff));
    (word_states, trees)
}

/// A TAN with a batch. The first two sentences are of the source language, and the last of the target's.
struct Example {
    tan: Tan,
    discriminator: Discriminator,
    word_states: Packed,
    trees: Vec<Tree>,
    labels: Vec<Option<TermLabels>>,
}

impl Example {
    fn new() -> Self {
        let (word_states, trees) = random_sentences();
        Self {
            tan: with_seeded_weights(Tan::new(PAPER, INPUTS, WIDTH, 0.0, &training_device())),
            discriminator: with_seeded_weights(Discriminator::new(WIDTH, WIDTH, &training_device())),
            word_states,
            trees,
            labels: vec![Some(TermLabels::new(5, vec![1..3, 4..5])), Some(TermLabels::new(1, vec![])), None],
        }
    }

    fn loss(&self, objective: Objective, has_adversary: bool) -> Loss {
        let batch = TermBatch { word_states: &self.word_states, trees: &self.trees, labels: &self.labels };
        let adversary =
            Adversary { discriminator: &self.discriminator, labelled: vec![0, 1], native: vec![2] };
        objective.loss(&self.tan, &batch, has_adversary.then_some(adversary))
    }

    fn word_gradient(&self, alpha: f32, beta: f32, has_adversary: bool) -> Vec<f32> {
        let gradients = self.loss(Objective { alpha, beta }, has_adversary).total().backward();
        gradient_of(&self.word_states.vectors, &gradients)
    }
}

#[test]
fn the_loss_is_the_sum_of_the_papers_three_terms() {
    let example = Example::new();
    let output = example.tan.forward(&example.word_states, &example.trees, &example.labels);
    let mean_loss = |logits: Tensor<2>, gold: &[usize]| {
        let [_, classes] = logits.dims();
        let probabilities = values(softmax(logits, 1));
        let losses = gold.iter().enumerate().map(|(row, class)| -probabilities[row * classes + class].ln());
        losses.sum::<f32>() / gold.len() as f32
    };

    // OUTPUT is class 0, SHIFT class 1 and REDUCE class 2. The unlabelled sentence has no say.
    let l_y = mean_loss(output.actions.unwrap().logits, &[0, 1, 1, 2, 0, 1, 2, 0]);
    let decoded = example.tan.find_terms(&example.word_states, &example.trees).remove(2);
    let mut groups = Vec::new();
    for (tree, terms) in example.trees.iter().zip([vec![1..3, 4..5], vec![], decoded]) {
        let next_words =
            oracle(tree.len(), &terms).into_iter().filter_map(|(state, _)| state.buffer().next());
        groups.extend(next_words.map(|word| tree[word].relation.group()));
    }
    let l_a = mean_loss(output.relations.unwrap().logits, &groups);
    let by_language = [output.features.select(0..2).vectors, output.features.select([2]).vectors];
    let l_d = values(example.discriminator.discriminate(by_language, 0.0).loss)[0];

    let total = example.loss(Objective { alpha: 0.1, beta: 0.7 }, true).total();
    assert_close(&values(total), &[l_y + 0.7 * l_a + l_d]);
}

#[test]
fn the_features_follow_equation_12() {
    let example = Example::new();
    let of_actions = example.word_gradient(0.0, 0.0, false);
    let less_actions =
        |gradient: Vec<f32>| Vec::from_iter(gradient.iter().zip(&of_actions).map(|(a, b)| a - b));
    let of_relations = less_actions(example.word_gradient(0.0, 1.0, false));
    // At α = −1 the reversal does nothing, which leaves the plain gradient of L_d.
    let of_language = less_actions(example.word_gradient(-1.0, 0.0, true));
    assert!([&of_relations, &of_language].iter().all(|part| part.iter().any(|entry| entry.abs() > 1e-4)));

    let expected =
        (0..of_actions.len()).map(|at| of_actions[at] + 2.0 * of_relations[at] - 3.0 * of_language[at]);
    assert_close(&example.word_gradient(3.0, 2.0, true), &Vec::from_iter(expected));
}

#[test]
fn each_term_trains_its_classifier_and_the_features_and_nothing_else() {
    const FEATURES: [&str; 6] =
        ["buffer", "candidate_stack", "composition", "configuration", "output_stack", "word"];
    let mut example = Example::new();
    let reached = |example: &Example, alpha, beta| {
        let gradients = example.loss(Objective { alpha, beta }, true).total().backward();
        assert_eq!(fields_reached(&example.discriminator, &gradients), ["hidden", "side"]);
        fields_reached(&example.tan, &gradients)
    };
    assert_eq!(reached(&example, 0.0, 0.0), [&["action", "action_hidden"][..], &FEATURES].concat());

    // L_y does not reach the words of the sentence that has no labels.
    let of_actions = example.word_gradient(0.0, 0.0, false);
    assert!(of_actions[6 * INPUTS..].iter().all(|&entry| entry == 0.0));

    example.labels = vec![None; 3];
    assert_eq!(reached(&example, 0.0, 1.0), [&["auxiliary"][..], &FEATURES].concat());
    assert_eq!(reached(&example, 1.0, 0.0), FEATURES);
    assert_eq!(reached(&example, 0.0, 0.0), [""; 0]);
}

#[test]
fn neither_padding_nor_the_order_of_a_batch_changes_a_tree_or_an_action() {
    let all_states = random_sentences().0.map(Tensor::without_autodiff);
    let device = all_states.vectors.device();
    let parser = with_seeded_weights(ParserConfig { depth: 1, width: 8 }.init(INPUTS, &device).unwrap());
    for trees in [Trees::Partial, Trees::Full, Trees::None] {
        let tan = with_seeded_weights(Tan::new(TanDesign { trees, ..PAPER }, INPUTS, WIDTH, 0.0, &device));
        let read = |order: &[usize]| {
            let states = all_states.select(order.to_vec());
            let trees = parser.parse(&states);
            let steps = tan.decode(&states, &trees, true).concat();
            let decoded =
                steps.iter().flat_map(|step| Action::ALL.map(|action| step.probabilities.of(action)));

            // Training sees the same configurations, all at once.
            let terms = tan.find_terms(&states, &trees);
            let labels: Vec<_> = trees
                .iter()
                .zip(terms)
                .map(|(tree, terms)| Some(TermLabels::new(tree.len(), terms)))
                .collect();
            let at_once = values(softmax(tan.forward(&states, &trees, &labels).actions.unwrap().logits, 1));
            assert_close(&Vec::from_iter(decoded), &at_once);
            (trees, at_once)
        };
        let (trees_together, probabilities_together) = read(&[2, 0, 1]);
        let (trees_alone, probabilities_alone): (Vec<_>, Vec<_>) =
            [2, 0, 1].into_iter().map(|sentence| read(&[sentence])).unzip();
        assert_eq!(trees_together, trees_alone.concat());
        assert_close(&probabilities_together, &probabilities_alone.concat());
    }
}
