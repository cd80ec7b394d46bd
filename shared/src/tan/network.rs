//! TAN's network, figure 1: a GRU for each stack, the configuration's vector, and the classifiers of
//! the next action and of the next word's relation.

use std::ops::Range;

use burn::{
    module::{Initializer, Module},
    nn::{Linear, LinearConfig},
    tensor::{Device, Tensor},
};
use polyaspect_core::tan::{Action, Configuration};

use super::{
    design::{Auxiliary, TanDesign, Trees},
    partial_trees::{Composition, Forest},
    stacks::{StackEncoder, StackTables, table_row},
};
use crate::{
    ops::{Dropout, Layer, Tanh, activate},
    packed::{IMPOSSIBLE, Packed, Packing, matrix, rows},
    parser::Tree,
    recurrent::chains,
};

/// A configuration, after the index of its sentence in the batch.
pub(super) type InSentence = (usize, Configuration);

/// All of figure 1 but the language discriminator, which only training needs.
#[derive(Module, Debug)]
pub struct Tan {
    #[module(skip)]
    pub(super) design: TanDesign,
    dropout: Dropout,
    word: Linear,
    output_stack: StackEncoder,
    candidate_stack: StackEncoder,
    buffer: StackEncoder,
    configuration: Linear,
    action_hidden: Linear,
    action: Linear,
    composition: Option<Composition>,
    pub(super) auxiliary: Option<RelationClassifier>,
}

impl Tan {
    pub(crate) fn new(design: TanDesign, inputs: usize, width: usize, dropout: f64, device: &Device) -> Self {
        let xavier = Initializer::XavierUniform { gain: 1.0 };
        let linear = |inputs, outputs| {
            LinearConfig::new(inputs, outputs).with_initializer(xavier.clone()).init(device)
        };
        Self {
            design,
            dropout: Dropout::new(dropout),
            word: linear(inputs, width),
            output_stack: StackEncoder::new(width, device),
            candidate_stack: StackEncoder::new(width, device),
            buffer: StackEncoder::new(width, device),
            configuration: linear(3 * width, width),
            action_hidden: linear(width, width),
            action: linear(width, Action::ALL.len()),
            composition: (design.trees != Trees::None).then(|| Composition::new(width, device)),
            auxiliary: (design.auxiliary != Auxiliary::None).then(|| RelationClassifier {
                hidden: linear(width, width),
                relation: linear(width, design.auxiliary.classes()),
            }),
        }
    }

    /// Equations (8), (9) and (11), for every output stack and every buffer that the sentences can have.
    pub(super) fn stack_tables(&self, word_states: &Packed, trees: &[Tree]) -> StackTables {
        let sentences = word_states.packing.ranges();
        let trees_and_first_rows = || trees.iter().zip(sentences.iter().map(|words| words.start));

        // Equation (8) adds a word's children to its `W_v x + b`. A word without children is just the tanh.
        let inputs = self.word.apply(self.dropout.forward(word_states.vectors.clone()));
        let compose = |forest: &Forest| {
            let composition = self.composition.as_ref().expect("a design with trees has a composition");
            composition.states(inputs.clone(), forest)
        };
        let mut forest = Forest::default();
        let words = if self.design.trees == Trees::Full {
            let nodes: Vec<_> =
                trees_and_first_rows().flat_map(|(tree, first)| forest.add_whole(tree, first)).collect();
            rows(compose(&forest), nodes)
        } else {
            activate(Tanh, inputs.clone())
        };

        // Equation (9): the output stack's GRU reads the roots of its partial trees.
        let prefixes = if self.design.trees == Trees::Partial {
            let mut links = Vec::new();
            let last_links: Vec<_> = trees_and_first_rows()
                .flat_map(|(tree, first)| forest.add_prefixes(tree, first, &mut links))
                .collect();
            let by_link = self.output_stack.table(compose(&forest), &links);
            rows(by_link, [0].into_iter().chain(last_links.into_iter().map(|link| 1 + link)))
        } else {
            self.output_stack.table(words.clone(), &chains(sentences.iter().cloned()))
        };

        // Equation (11): the buffer's GRU reads from the end of the sentence.
        let backwards = chains(sentences.iter().map(|words| words.clone().rev()));
        let suffixes = self.buffer.table(words.clone(), &backwards);
        StackTables { words: word_states.map(|_| words), prefixes, suffixes }
    }

    /// Equations (10) and (1): the vector `h_t` of each configuration, `[configurations, width]`.
    pub(super) fn features(&self, tables: &StackTables, configurations: &[InSentence]) -> Tensor<2> {
        let packing = &tables.words.packing;
        let look_up = |table: &Tensor<2>, stack: fn(&Configuration) -> Range<usize>| {
            let row = |(sentence, configuration): &InSentence| {
                table_row(packing.range(*sentence).start, stack(configuration).len())
            };
            rows(table.clone(), configurations.iter().map(row))
        };

        // Equation (10): the candidate stack's GRU reads the term so far.
        let candidates: Vec<_> = (configurations.iter())
            .map(|(sentence, configuration)| packing.part(*sentence, &configuration.candidate()))
            .collect();
        let table = self.candidate_stack.table(tables.words.vectors.clone(), &chains(candidates.clone()));
        let links = Packing::new(candidates.iter().map(Range::len));

        // Equation (1): the three vectors go through one layer together.
        let output = look_up(&tables.prefixes, Configuration::output);
        let candidate = rows(table, links.ranges().iter().map(|links| table_row(links.start, links.len())));
        let buffer = look_up(&tables.suffixes, Configuration::buffer);
        self.configuration.activated(Tanh, Tensor::cat(vec![output, candidate, buffer], 1))
    }

    /// Equation (2) before its softmax, `[configurations, 3]`, with illegal actions ruled out.
    pub(super) fn action_logits<'a>(
        &self,
        features: Tensor<2>,
        configurations: impl Iterator<Item = &'a Configuration>,
    ) -> Tensor<2> {
        let bias = |configuration: &Configuration| {
            Action::ALL.map(|action| if configuration.allows(action) { 0.0 } else { IMPOSSIBLE })
        };
        let legality = matrix(configurations.flat_map(bias).collect(), Action::ALL.len(), &features.device());
        self.action.apply(self.action_hidden.activated(Tanh, features)) + legality
    }
}

/// The auxiliary task of section 4.3, which predicts the relation of the buffer's first word.
#[derive(Module, Debug)]
pub(super) struct RelationClassifier {
    hidden: Linear,
    relation: Linear,
}

impl RelationClassifier {
    /// `[configurations, classes]`
    pub fn logits(&self, features: Tensor<2>) -> Tensor<2> {
        self.relation.apply(self.hidden.activated(Tanh, features))
    }
}
