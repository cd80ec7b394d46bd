//! Greedy decoding: each sentence takes its likeliest legal action until its stacks are empty.
//!
//! Most configurations have no candidate, and those depend on a position alone, so they are all
//! scored at once. Only a sentence in the middle of a term waits for another pass of the network.

use std::ops::Range;

use burn::tensor::activation::softmax;

use super::{Configuration, Tan, Trees, roots, stacks::Stacks};
use crate::{
    packed::{Packed, Packing, values},
    parser::Tree,
    trace::{Action, ActionProbabilities, Step},
};

impl Tan {
    /// The actions for each sentence. `trees` may be empty if the design uses none.
    pub fn decode(&self, word_states: &Packed, trees: &[Tree]) -> Vec<Vec<Step>> {
        let sentences = Vec::from_iter(0..word_states.packing.ranges().len());
        let mut steps = self.decode_stacks(&self.stacks(word_states, trees), &sentences);
        if self.design.trees == Trees::Partial {
            for (steps, tree) in steps.iter_mut().zip(trees) {
                steps.iter_mut().for_each(|step| step.roots = Some(roots(tree, step.candidate.start)));
            }
        }
        steps
    }

    pub(super) fn decode_stacks(&self, stacks: &Stacks, sentences: &[usize]) -> Vec<Vec<Step>> {
        let length = |sentence: usize| stacks.words.packing.range(sentence).len();
        let between_terms: Vec<_> = (sentences.iter())
            .flat_map(|&sentence| {
                Configuration::between_terms(length(sentence)).map(move |at| (sentence, at))
            })
            .collect();
        let between_terms = self.probabilities(stacks, &between_terms);
        let positions = Packing::new(sentences.iter().map(|&sentence| length(sentence)));

        let mut steps = vec![Vec::new(); sentences.len()];
        let mut unfinished: Vec<_> =
            sentences.iter().map(|&sentence| Configuration::new(length(sentence))).enumerate().collect();
        while !unfinished.is_empty() {
            for (at, configuration) in &mut unfinished {
                while configuration.allows(Action::Output) {
                    let row = positions.range(*at).start + configuration.output().len();
                    steps[*at].push(take_step(configuration, between_terms[row]));
                }
            }
            unfinished.retain(|(_, configuration)| !configuration.is_final());
            let in_terms: Vec<_> = unfinished.iter().map(|(at, own)| (sentences[*at], own.clone())).collect();
            for ((at, configuration), scores) in
                unfinished.iter_mut().zip(self.probabilities(stacks, &in_terms))
            {
                steps[*at].push(take_step(configuration, scores));
            }
        }
        steps
    }

    fn probabilities(&self, stacks: &Stacks, configurations: &[(usize, Configuration)]) -> Vec<[f32; 3]> {
        if configurations.is_empty() {
            return vec![];
        }
        let features = self.features(stacks, configurations);
        let logits = self.action_logits(features, configurations.iter().map(|(_, own)| own));
        values(softmax(logits, 1)).as_chunks().0.to_vec()
    }
}

fn take_step(configuration: &mut Configuration, [output, shift, reduce]: [f32; 3]) -> Step {
    let probabilities = ActionProbabilities { output, shift, reduce };
    let legal: Vec<_> = Action::ALL.into_iter().filter(|&action| configuration.allows(action)).collect();
    let action = (legal.iter().copied())
        .max_by(|&a, &b| probabilities.of(a).total_cmp(&probabilities.of(b)))
        .expect("only the final configuration has no legal action");
    let step = Step { action, probabilities, legal, candidate: configuration.candidate(), roots: None };
    *configuration = configuration.after(action);
    step
}

/// A term that a REDUCE completed.
#[derive(Clone, Debug, PartialEq)]
pub struct FoundTerm {
    /// Its words.
    pub words: Range<usize>,
    /// The joint probability of its SHIFTs and its REDUCE.
    pub score: f32,
}

/// The terms that a sequence of actions produces.
pub fn found_terms(steps: &[Step]) -> Vec<FoundTerm> {
    let (mut terms, mut score) = (Vec::new(), 1.0);
    for step in steps.iter().filter(|step| step.action != Action::Output) {
        score *= step.probabilities.of(step.action);
        if step.action == Action::Reduce {
            terms.push(FoundTerm { words: step.candidate.clone(), score });
            score = 1.0;
        }
    }
    terms
}
