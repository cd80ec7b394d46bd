//! What the objective needs of a network that finds terms. TAN is one, and its BIO baseline another.

use std::ops::Range;

use burn::tensor::Tensor;
use polyaspect_core::tan::{Action, oracle};

use crate::{packed::Packed, parser::Tree};

/// A network that finds terms. `trees` holds each sentence's tree, and may be empty if it uses none.
pub trait Tagger {
    /// The words of each sentence's terms.
    fn find_terms(&self, word_states: &Packed, trees: &[Tree]) -> Vec<Vec<Range<usize>>>;

    /// The forward pass of training. `labels` holds `None` for a sentence that has none.
    fn forward(&self, word_states: &Packed, trees: &[Tree], labels: &[Option<TermLabels>]) -> TaggerOutput;
}

/// What a tagger should find in a sentence.
#[derive(Clone, Debug)]
pub struct TermLabels {
    /// The words of each term.
    pub terms: Vec<Range<usize>>,
    /// For each configuration on the way to those terms, the probability that each action should get.
    pub actions: Vec<[f32; 3]>,
}

impl TermLabels {
    /// The labels of a sentence of `length` words. All the probability goes to the oracle's actions.
    pub fn new(length: usize, terms: Vec<Range<usize>>) -> Self {
        let one_hot = |(_, gold)| Action::ALL.map(|action| f32::from(action == gold));
        Self { actions: oracle(length, &terms).into_iter().map(one_hot).collect(), terms }
    }
}

/// A classifier's logits for some decisions, with the answers that it should give.
pub struct Predictions {
    /// `[decisions, classes]`
    pub logits: Tensor<2>,
    /// The right distribution over the classes for each decision, in row order.
    pub targets: Vec<f32>,
}

impl Predictions {
    /// For decisions that each have one right class.
    pub(super) fn of_classes(logits: Tensor<2>, gold: &[usize]) -> Self {
        let [_, classes] = logits.dims();
        let one_hot = |&gold: &usize| (0..classes).map(move |class| f32::from(class == gold));
        Self { logits, targets: gold.iter().flat_map(one_hot).collect() }
    }
}

/// What a tagger computes for a training batch.
pub struct TaggerOutput {
    /// For each sentence, the vector from which each decision is made.
    pub features: Packed,
    /// The actions or tags of the sentences that have labels, if there are any.
    pub actions: Option<Predictions>,
    /// The relations of the auxiliary task, if the tagger has it.
    pub relations: Option<Predictions>,
}
