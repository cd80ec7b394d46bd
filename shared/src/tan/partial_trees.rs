//! The partial trees of the output stack: section 4.3, equations (8) and (9).
//!
//! The output stack holds a prefix of the sentence, so its trees depend on that prefix's length
//! alone. One more word changes only its own state and its ancestors'. Every other state is shared
//! with the shorter prefix, and a whole batch is computed level by level.

use std::{collections::HashMap, iter::successors};

use burn::{
    module::{Initializer, Module, Param},
    tensor::{Device, Tensor},
};

use crate::{
    levels::Levels,
    ops::{Tanh, activate, routed_matmul},
    packed::{rows, sums},
    parser::{Arc, Relation},
    recurrent::Link,
};

/// The roots of the partial trees of the first `prefix` words.
pub(super) fn roots(tree: &[Arc], prefix: usize) -> Vec<usize> {
    polyaspect_core::tan::roots(tree[..prefix].iter().map(|arc| arc.head))
}

/// A word with some of its subtrees: one `h_i` of equation (8).
struct Node {
    /// The row of the word in the batch.
    word: usize,
    /// The word's relation to its parent.
    relation: Relation,
    /// The nodes of its children, which come earlier in the forest.
    children: Vec<usize>,
}

/// Every node that a batch needs.
#[derive(Default)]
pub(super) struct Forest {
    nodes: Vec<Node>,
}

impl Forest {
    /// Adds the partial trees of each prefix of a sentence whose first word has the row `first`.
    /// Returns, for each prefix but the empty one, the last of the `links` that read its roots.
    pub fn add_prefixes(&mut self, tree: &[Arc], first: usize, links: &mut Vec<Link>) -> Vec<usize> {
        // This holds the latest node of each word.
        let mut newest = vec![0; tree.len()];
        // Prefixes whose roots start alike share their links.
        let mut known = HashMap::new();
        let mut read = |prefix: usize| {
            for word in successors(Some(prefix - 1), |&word| tree[word].head.filter(|&head| head < prefix)) {
                let children = children(&tree[..prefix], word).map(|child| newest[child]).collect();
                newest[word] = self.add(Node { word: first + word, relation: tree[word].relation, children });
            }
            let extend = |previous, root: usize| {
                let input = newest[root];
                Some(*known.entry((previous, input)).or_insert_with(|| {
                    links.push(Link { input, previous });
                    links.len() - 1
                }))
            };
            roots(tree, prefix).into_iter().fold(None, extend).expect("a prefix has a root")
        };
        (1..=tree.len()).map(&mut read).collect()
    }

    /// Adds a sentence's complete tree, and returns each word's node.
    pub fn add_whole(&mut self, tree: &[Arc], first: usize) -> Vec<usize> {
        let mut deepest_last = Vec::from_iter(0..tree.len());
        deepest_last.sort_by_cached_key(|&word| successors(Some(word), |&word| tree[word].head).count());
        let mut nodes = vec![0; tree.len()];
        for word in deepest_last.into_iter().rev() {
            let children = children(tree, word).map(|child| nodes[child]).collect();
            nodes[word] = self.add(Node { word: first + word, relation: tree[word].relation, children });
        }
        nodes
    }

    fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn levels(&self) -> Levels {
        let mut heights: Vec<usize> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            heights.push(node.children.iter().map(|&child| heights[child] + 1).max().unwrap_or(0));
        }
        Levels::new(&heights)
    }
}

fn children(tree: &[Arc], parent: usize) -> impl Iterator<Item = usize> {
    (0..tree.len()).filter(move |&word| tree[word].head == Some(parent))
}

/// The recursive network of equation (8).
#[derive(Module, Debug)]
pub(super) struct Composition {
    /// `[relations, width * width]`: each relation's matrix `W_r`, as `[inputs, outputs]`.
    matrices: Param<Tensor<2>>,
}

impl Composition {
    pub fn new(width: usize, device: &Device) -> Self {
        // Small enough that a word with several children does not saturate its tanh.
        let initializer = Initializer::Normal { mean: 0.0, std: 0.3 / (width as f64).sqrt() };
        Self { matrices: initializer.init([Relation::COUNT, width * width], device) }
    }

    /// `[nodes, width]`: equation (8) for each node. `words` holds each word's `W_v x + b`.
    pub fn states(&self, words: Tensor<2>, forest: &Forest) -> Tensor<2> {
        let nodes = &forest.nodes;
        let levels = forest.levels();
        let mut states = Vec::new();
        let mut messages = Vec::new();
        let words = levels.split(levels.in_order(words, |node| nodes[node].word));
        for (members, mut sum) in levels.members.iter().zip(words) {
            if !messages.is_empty() {
                let children = |&node: &usize| nodes[node].children.iter().map(|&child| levels.rows[child]);
                sum = sum + sums(Tensor::cat(messages.clone(), 0), members.iter().map(children));
            }
            let level_states = activate(Tanh, sum);
            // The `W_r h_k` that each node's parent adds.
            let relations: Vec<_> = members.iter().map(|&node| nodes[node].relation.index()).collect();
            messages.push(routed_matmul(level_states.clone(), self.matrices.val(), &relations));
            states.push(level_states);
        }
        rows(Tensor::cat(states, 0), levels.rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        packed::{matrix, values},
        testing::assert_close,
    };

    fn tree(arcs: &[(Option<usize>, &str)]) -> Vec<Arc> {
        arcs.iter().map(|&(head, relation)| Arc { head, relation: Relation::named(relation) }).collect()
    }

    #[test]
    fn the_roots_are_those_of_figure_4() {
        // We love the pink pony and atmosphere. In the figure "and" hangs from "pony".
        let love = Some(1);
        let pony = Some(4);
        let mut figure = tree(&[
            (love, "nsubj"),
            (None, "root"),
            (pony, "det"),
            (pony, "amod"),
            (love, "obj"),
            (pony, "cc"),
            (pony, "conj"),
        ]);
        let by_prefix: Vec<_> = (0..=6).map(|prefix| roots(&figure, prefix)).collect();
        assert_eq!(by_prefix, [&[][..], &[0], &[1], &[1, 2], &[1, 2, 3], &[1], &[1]]);
        // In version 2 of Universal Dependencies it hangs from "atmosphere".
        figure[5].head = Some(6);
        assert_eq!(roots(&figure, 6), [1, 5]);
    }

    #[test]
    fn equation_8_matches_a_tree_worked_by_hand() {
        // We love hot soup
        let tree = tree(&[(Some(1), "nsubj"), (None, "root"), (Some(3), "amod"), (Some(1), "obj")]);
        let mut matrices = vec![0.0; Relation::COUNT * 4];
        // nsubj doubles; obj moves the first value into the second; amod negates.
        for (name, entries) in
            [("nsubj", [2., 0., 0., 2.]), ("obj", [0., 1., 0., 0.]), ("amod", [-1., 0., 0., -1.])]
        {
            matrices[Relation::named(name).index() * 4..][..4].copy_from_slice(&entries);
        }
        let device = Device::flex();
        let composition = Composition { matrices: Param::from_tensor(matrix(matrices, 4, &device)) };
        let words = matrix(vec![0.1, 0.2, 0.3, -0.4, 0.5, 0.6, -0.7, 0.8], 2, &device);

        let tanh = |pair: [f32; 2]| pair.map(f32::tanh);
        let we = tanh([0.1, 0.2]);
        let hot = tanh([0.5, 0.6]);
        let we_love = tanh([0.3 + 2.0 * we[0], -0.4 + 2.0 * we[1]]);
        let hot_soup = tanh([-0.7 - hot[0], 0.8 - hot[1]]);
        let all = tanh([0.3 + 2.0 * we[0], -0.4 + 2.0 * we[1] + hot_soup[0]]);

        let mut forest = Forest::default();
        let mut links = Vec::new();
        let last_links = forest.add_prefixes(&tree, 0, &mut links);
        let whole = forest.add_whole(&tree, 0);
        let states = composition.states(words, &forest);
        let read = |last| {
            let backwards = successors(Some(last), |&link: &usize| links[link].previous);
            values(rows(states.clone(), backwards.map(|link| links[link].input)))
        };
        let expected: [&[[f32; 2]]; 4] = [&[we], &[we_love], &[hot, we_love], &[all]];
        for (last, roots) in last_links.into_iter().zip(expected) {
            assert_close(&read(last), roots.as_flattened());
        }
        assert_close(&values(rows(states, whole)), [we, all, hot, hot_soup].as_flattened());
    }
}
