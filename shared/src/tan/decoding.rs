//! The paths that TAN takes through a sentence. In use it decodes greedily: it takes its likeliest
//! legal action until the stacks are empty. In training it follows the labels, where there are any.

use std::ops::Range;

use burn::{
    module::Module,
    tensor::{Tensor, activation::softmax},
};
use polyaspect_core::{
    tan::{Action, ActionProbabilities, Configuration, oracle},
    trace::{RelationGuess, Step},
};

use super::{
    design::Trees,
    network::{InSentence, Tan},
    partial_trees::roots,
    stacks::StackTables,
    tagger::{Predictions, Tagger, TaggerOutput, TermLabels},
};
use crate::{
    packed::{Packed, Packing, arg_max, rows, values},
    parser::{Relation, Tree},
};

impl Tan {
    /// The actions for each sentence. `trees` may be empty if the design uses none. With `trace`, each
    /// step also has the roots of its partial trees and the auxiliary task's answer.
    pub fn decode(&self, word_states: &Packed, trees: &[Tree], trace: bool) -> Vec<Vec<Step>> {
        let sentences = Vec::from_iter(0..word_states.packing.ranges().len());
        let tables = self.stack_tables(word_states, trees);
        let mut steps = self.decode_greedily(&tables, &sentences);
        if trace {
            self.add_syntax_to_trace(&tables, trees, &mut steps);
        }
        steps
    }

    /// The traced step that TAN would take in a configuration of one sentence. It must not be the final one.
    pub fn step_in(&self, word_states: &Packed, trees: &[Tree], mut configuration: Configuration) -> Step {
        let tables = self.stack_tables(word_states, trees);
        let probabilities = self.action_probabilities(&tables, &[(0, configuration.clone())])[0];
        let mut steps = vec![vec![take_likeliest_action(&mut configuration, probabilities)]];
        self.add_syntax_to_trace(&tables, trees, &mut steps);
        steps[0].remove(0)
    }

    /// Most configurations have no candidate, and those depend on a position alone, so they are all
    /// scored at once. Only a sentence in the middle of a term waits for another pass of the network.
    fn decode_greedily(&self, tables: &StackTables, sentences: &[usize]) -> Vec<Vec<Step>> {
        let lengths = Vec::from_iter(sentences.iter().map(|&at| tables.words.packing.range(at).len()));
        let mut between_terms = Vec::new();
        for (&sentence, &length) in sentences.iter().zip(&lengths) {
            between_terms.extend(Configuration::between_terms(length).map(|state| (sentence, state)));
        }
        let by_position = self.action_probabilities(tables, &between_terms);
        let positions = Packing::new(lengths.clone());

        let mut steps = vec![Vec::new(); sentences.len()];
        let mut unfinished = Vec::from_iter(lengths.into_iter().map(Configuration::new).enumerate());
        while !unfinished.is_empty() {
            for (at, configuration) in &mut unfinished {
                while configuration.allows(Action::Output) {
                    let row = positions.range(*at).start + configuration.output().len();
                    steps[*at].push(take_likeliest_action(configuration, by_position[row]));
                }
            }
            unfinished.retain(|(_, configuration)| !configuration.is_final());
            let in_terms: Vec<_> = unfinished
                .iter()
                .map(|(at, configuration)| (sentences[*at], configuration.clone()))
                .collect();
            let probabilities = self.action_probabilities(tables, &in_terms);
            for ((at, configuration), probabilities) in unfinished.iter_mut().zip(probabilities) {
                steps[*at].push(take_likeliest_action(configuration, probabilities));
            }
        }
        steps
    }

    fn action_probabilities(&self, tables: &StackTables, configurations: &[InSentence]) -> Vec<[f32; 3]> {
        if configurations.is_empty() {
            return vec![];
        }
        let features = self.features(tables, configurations);
        let logits = self.action_logits(features, configurations.iter().map(|(_, state)| state));
        values(softmax(logits, 1)).as_chunks().0.to_vec()
    }

    fn add_syntax_to_trace(&self, tables: &StackTables, trees: &[Tree], steps: &mut [Vec<Step>]) {
        let mut configurations = Vec::new();
        let mut steps_with_buffer = Vec::new();
        for (sentence, (steps, tree)) in steps.iter_mut().zip(trees).enumerate() {
            for step in steps {
                if self.design.trees == Trees::Partial {
                    step.roots = Some(roots(tree, step.candidate.start));
                }
                if let Some(configuration) = Configuration::with_candidate(step.candidate.clone(), tree.len())
                    && !configuration.buffer().is_empty()
                {
                    configurations.push((sentence, configuration));
                    steps_with_buffer.push(step);
                }
            }
        }
        let Some(classifier) = &self.auxiliary else { return };
        if configurations.is_empty() {
            return;
        }
        let task = self.design.auxiliary;
        let probabilities = values(softmax(classifier.logits(self.features(tables, &configurations)), 1));
        for (step, probabilities) in steps_with_buffer.into_iter().zip(probabilities.chunks(task.classes())) {
            let best = arg_max(probabilities);
            let group = Relation::all().filter(|&relation| task.class(relation) == best);
            let group = group.map(|relation| relation.name().into()).collect();
            step.next_relation = Some(RelationGuess { group, probability: probabilities[best] });
        }
    }

    /// The auxiliary task, for each configuration that still has a word in its buffer.
    fn predict_relations(
        &self,
        features: Tensor<2>,
        configurations: &[InSentence],
        trees: &[Tree],
    ) -> Option<Predictions> {
        let classifier = self.auxiliary.as_ref()?;
        let mut feature_rows = Vec::new();
        let mut gold = Vec::new();
        for (row, (sentence, configuration)) in configurations.iter().enumerate() {
            if let Some(next_word) = configuration.buffer().next() {
                feature_rows.push(row);
                gold.push(self.design.auxiliary.class(trees[*sentence][next_word].relation));
            }
        }
        Some(Predictions::of_classes(classifier.logits(rows(features, feature_rows)), &gold))
    }
}

impl Tagger for Tan {
    fn find_terms(&self, word_states: &Packed, trees: &[Tree]) -> Vec<Vec<Range<usize>>> {
        self.decode(word_states, trees, false).iter().map(|steps| term_words(steps)).collect()
    }

    fn forward(&self, word_states: &Packed, trees: &[Tree], labels: &[Option<TermLabels>]) -> TaggerOutput {
        let tables = self.stack_tables(word_states, trees);

        // A sentence without labels has no gold actions, so it follows the model's greedy decoding.
        let unlabelled: Vec<_> = (0..labels.len()).filter(|&sentence| labels[sentence].is_none()).collect();
        let mut decoded = self.valid().decode_greedily(&tables.without_autodiff(), &unlabelled).into_iter();

        let mut configurations = Vec::new();
        let mut path_lengths = Vec::new();
        let mut labelled_rows = Vec::new();
        let mut targets = Vec::new();
        for (sentence, labels) in labels.iter().enumerate() {
            let terms = match labels {
                Some(labels) => labels.terms.clone(),
                None => term_words(&decoded.next().expect("each unlabelled sentence was decoded")),
            };
            let path = oracle(word_states.packing.range(sentence).len(), &terms);
            if let Some(labels) = labels {
                labelled_rows.extend(configurations.len()..configurations.len() + path.len());
                targets.extend(labels.actions.as_flattened());
            }
            path_lengths.push(path.len());
            configurations.extend(path.into_iter().map(|(configuration, _)| (sentence, configuration)));
        }

        let features = self.features(&tables, &configurations);
        let actions = (!labelled_rows.is_empty()).then(|| {
            let labelled = labelled_rows.iter().map(|&row| &configurations[row].1);
            let logits = self.action_logits(rows(features.clone(), labelled_rows.clone()), labelled);
            Predictions { logits, targets }
        });
        TaggerOutput {
            actions,
            relations: self.predict_relations(features.clone(), &configurations, trees),
            features: Packed { vectors: features, packing: Packing::new(path_lengths) },
        }
    }
}

fn take_likeliest_action(configuration: &mut Configuration, [output, shift, reduce]: [f32; 3]) -> Step {
    let probabilities = ActionProbabilities { output, shift, reduce };
    let legal: Vec<_> = Action::ALL.into_iter().filter(|&action| configuration.allows(action)).collect();
    let action = (legal.iter().copied())
        .max_by(|&a, &b| probabilities.of(a).total_cmp(&probabilities.of(b)))
        .expect("only the final configuration has no legal action");
    let candidate = configuration.candidate();
    *configuration = configuration.after(action);
    Step { action, probabilities, legal, candidate, roots: None, next_relation: None }
}

/// A term that a REDUCE completed.
#[derive(Clone, Debug, PartialEq)]
pub struct FoundTerm {
    /// The words of the term.
    pub words: Range<usize>,
    /// The joint probability of its SHIFTs and its REDUCE.
    pub score: f32,
}

/// The terms that a sequence of actions produces.
pub fn found_terms(steps: &[Step]) -> Vec<FoundTerm> {
    let mut terms = Vec::new();
    let mut score = 1.0;
    for step in steps.iter().filter(|step| step.action != Action::Output) {
        score *= step.probabilities.of(step.action);
        if step.action == Action::Reduce {
            terms.push(FoundTerm { words: step.candidate.clone(), score });
            score = 1.0;
        }
    }
    terms
}

fn term_words(steps: &[Step]) -> Vec<Range<usize>> {
    found_terms(steps).into_iter().map(|term| term.words).collect()
}
