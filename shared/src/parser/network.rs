//! The biaffine parser of Dozat and Manning (2017), with one bidirectional GRU under it.

use burn::{
    module::{Initializer, Module, Param},
    nn::{Gru, GruConfig, Linear, LinearConfig},
    tensor::{Device, Tensor},
};
use serde::{Deserialize, Serialize};

use super::{
    eisner::best_heads,
    relation::{Arc, Relation, Tree},
};
use crate::{
    error::{Result, require},
    ops::{Dropout, Gelu, Layer, matmul},
    packed::{Packed, arg_max, cross_entropy, rows, values},
    recurrent::run_bidirectional,
};

const DROPOUT: f64 = 0.2;
/// The size of a word's vector in the relation scorer, whose cost grows with its square.
const RELATION_WIDTH: usize = 32;
/// Arcs longer than this share one learned bias for each direction.
const FAR: usize = 16;

/// The shape of a parser.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParserConfig {
    /// It reads the states that come out of this many of the encoder's layers.
    pub depth: usize,
    /// The size of its GRUs, and of a word's vector in the arc scorer.
    pub width: usize,
}

impl ParserConfig {
    /// A fresh parser for an encoder whose states have `state_width` values.
    pub fn init(&self, state_width: usize, device: &Device) -> Result<Parser> {
        let width = self.width;
        require((1..=4096).contains(&width), "the width of the parser must be 1 to 4096")?;
        let linear = |inputs, outputs| LinearConfig::new(inputs, outputs).init(device);
        let gru = || GruConfig::new(width, width, true).init(device);
        Ok(Parser {
            dropout: Dropout::new(DROPOUT),
            word: linear(state_width, width),
            forwards: gru(),
            backwards: gru(),
            as_dependent: linear(3 * width, width + RELATION_WIDTH),
            as_head: linear(3 * width, width + RELATION_WIDTH),
            arc: linear(width, width),
            root: linear(width, 1),
            distance: Initializer::Zeros.init([2 * FAR + 1], device),
            relation_product: linear(RELATION_WIDTH.pow(2), Relation::COUNT),
            relation_sum: linear(2 * RELATION_WIDTH, Relation::COUNT),
        })
    }
}

/// Scores every arc of a sentence, and then the relation of the chosen ones.
#[derive(Module, Debug)]
pub struct Parser {
    dropout: Dropout,
    word: Linear,
    forwards: Gru,
    backwards: Gru,
    as_dependent: Linear,
    as_head: Linear,
    arc: Linear,
    root: Linear,
    distance: Param<Tensor<1>>,
    relation_product: Linear,
    relation_sum: Linear,
}

/// Each word in its two roles, `[words, width]` each.
struct Roles {
    dependent: Packed,
    head: Packed,
}

impl Parser {
    /// The tree of each sentence.
    pub fn parse(&self, word_states: &Packed) -> Vec<Tree> {
        let (for_arcs, for_relations) = self.roles(word_states);
        // Every tree takes one head for each word, so a softmax would change no choice.
        let scores = self.arc_logits(&for_arcs);
        let [_, longest] = scores.dims();
        let scores = values(scores);
        let heads: Vec<_> = (word_states.packing.ranges().iter())
            .map(|words| {
                best_heads(words.len(), |word, head| {
                    scores[(words.start + word) * longest + head.unwrap_or(word)]
                })
            })
            .collect();

        let root = Relation::named("root");
        let mut logits = values(self.relation_logits(&for_relations, heads.iter().flatten().copied()));
        let mut by_word = logits.chunks_mut(Relation::COUNT);
        let mut label = |head: Option<usize>| {
            let logits = by_word.next().expect("each word has its logits");
            logits[root.index()] = if head.is_none() { f32::INFINITY } else { f32::NEG_INFINITY };
            Arc { head, relation: Relation(arg_max(logits)) }
        };
        heads.into_iter().map(|heads| heads.into_iter().map(&mut label).collect()).collect()
    }

    /// The mean cross-entropy of the gold heads, and that of the gold relations given those heads.
    pub fn losses(&self, word_states: &Packed, trees: &[&Tree]) -> [Tensor<1>; 2] {
        let (for_arcs, for_relations) = self.roles(word_states);
        let arcs = || trees.iter().flat_map(|tree| tree.iter().enumerate());
        let relation_logits = self.relation_logits(&for_relations, arcs().map(|(_, arc)| arc.head));
        [
            cross_entropy(self.arc_logits(&for_arcs), arcs().map(|(word, arc)| arc.head.unwrap_or(word))),
            cross_entropy(relation_logits, arcs().map(|(_, arc)| arc.relation.index())),
        ]
        .map(Tensor::mean)
    }

    /// The roles for scoring arcs, and those for scoring relations.
    fn roles(&self, word_states: &Packed) -> (Roles, Roles) {
        let words = word_states.map(|states| self.dropout.forward(self.word.activated(Gelu, states)));
        let context =
            self.dropout.forward(run_bidirectional(&self.forwards, &self.backwards, &words).vectors);
        let features = Tensor::cat(vec![words.vectors.clone(), context], 1);
        let [dependent, head] = [&self.as_dependent, &self.as_head]
            .map(|layer| words.map(|_| self.dropout.forward(layer.activated(Gelu, features.clone()))));
        let [_, width] = words.vectors.dims();
        let columns = |start, count| Roles {
            dependent: dependent.map(|vectors| vectors.narrow(1, start, count)),
            head: head.map(|vectors| vectors.narrow(1, start, count)),
        };
        (columns(0, width), columns(width, RELATION_WIDTH))
    }

    /// `[words, longest]`: the logit of each head for each word. A word that is its own head is the root.
    fn arc_logits(&self, Roles { dependent, head }: &Roles) -> Tensor<2> {
        let packing = &dependent.packing;
        let device = dependent.vectors.device();
        // The layer's bias makes this biaffine: it adds a score for the head alone.
        let queries = packing.pad(self.arc.apply(dependent.vectors.clone()));
        // [sentences, longest, longest]
        let products = matmul(queries, packing.pad(head.vectors.clone()).swap_dims(1, 2));
        let [_, longest, _] = products.dims();
        let diagonal = Tensor::<2>::eye(longest, &device).unsqueeze_dim::<3>(0);
        let as_root = packing.pad(self.root.apply(dependent.vectors.clone())) * diagonal;

        let offsets = (0..longest.pow(2)).map(|at| (FAR + at % longest).saturating_sub(at / longest));
        let by_distance = rows(self.distance.val().unsqueeze_dim(1), offsets.map(|at| at.min(2 * FAR)));
        let bias =
            by_distance.reshape([1, longest, longest]) + packing.padding_bias(&device).unsqueeze_dim(1);
        packing.pack(products + as_root + bias)
    }

    /// `[words, relations]`, given each word's head within its sentence.
    fn relation_logits(&self, roles: &Roles, heads: impl Iterator<Item = Option<usize>>) -> Tensor<2> {
        let words =
            roles.head.packing.ranges().iter().flat_map(|all| all.clone().map(|row| (all.start, row)));
        let head_rows = words.zip(heads).map(|((first, row), head)| head.map_or(row, |head| first + head));
        let dependent = roles.dependent.vectors.clone();
        let head = rows(roles.head.vectors.clone(), head_rows);
        // [words, width, 1] x [words, 1, width]
        let products = matmul(dependent.clone().unsqueeze_dim::<3>(2), head.clone().unsqueeze_dim(1));
        self.relation_product.apply(products.flatten::<2>(1, 2))
            + self.relation_sum.apply(Tensor::cat(vec![dependent, head], 1))
    }
}
