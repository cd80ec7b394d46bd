//! The best projective tree with one root (Eisner 1996).
//!
//! Arcs never cross, which costs little in the languages that we parse, and keeps each of TAN's
//! partial trees a run of neighbouring words.

/// The best score of a span, and the word at which that analysis splits it.
type Best = (f32, usize);

/// Each table is indexed by `[head][far end]`, whichever side the far end lies on.
struct Chart {
    /// The head with all that it governs, up to the far end.
    complete: Vec<Vec<Best>>,
    /// An arc from the head to the far end, with the words between them.
    incomplete: Vec<Vec<Best>>,
}

/// Each word's head. `score(word, head)` rates an arc, with `None` for the arc that makes a root.
pub(super) fn best_heads(words: usize, score: impl Fn(usize, Option<usize>) -> f32) -> Vec<Option<usize>> {
    let table = vec![vec![(0.0, 0); words]; words];
    let mut chart = Chart { complete: table.clone(), incomplete: table };
    for width in 1..words {
        for (left, right) in (0..words - width).map(|left| (left, left + width)) {
            let Chart { complete, incomplete } = &mut chart;
            let (inside, at) = best(left..right, |at| complete[left][at].0 + complete[right][at + 1].0);
            for (head, end, dependents) in [(left, right, left + 1..right + 1), (right, left, left..right)] {
                incomplete[head][end] = (inside + score(end, Some(head)), at);
                complete[head][end] = best(dependents, |at| incomplete[head][at].0 + complete[at][end].0);
            }
        }
    }
    let as_root = |at: usize| score(at, None) + chart.complete[at][0].0 + chart.complete[at][words - 1].0;
    let (_, root) = best(0..words, as_root);

    let mut heads = vec![None; words];
    let mut spans = vec![(root, 0), (root, words - 1)];
    while let Some((head, end)) = spans.pop() {
        if head != end {
            let (_, dependent) = chart.complete[head][end];
            let (_, at) = chart.incomplete[head][dependent];
            heads[dependent] = Some(head);
            spans.extend([(dependent, end), (head.min(dependent), at), (head.max(dependent), at + 1)]);
        }
    }
    heads
}

fn best(choices: std::ops::Range<usize>, score: impl Fn(usize) -> f32) -> Best {
    choices.map(|at| (score(at), at)).max_by(|a, b| a.0.total_cmp(&b.0)).expect("a span has a word")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_projective_tree(heads: &[Option<usize>]) -> bool {
        let ancestors = |word| std::iter::successors(Some(word), |&word: &usize| heads[word]).take(9);
        let covers = |word: usize, head: usize| {
            (word.min(head)..word.max(head)).all(|between| ancestors(between).any(|above| above == head))
        };
        heads.iter().filter(|head| head.is_none()).count() == 1
            && (0..heads.len())
                .all(|word| ancestors(word).count() < 9 && heads[word].is_none_or(|head| covers(word, head)))
    }

    #[test]
    fn it_finds_the_tree_that_trying_them_all_finds() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..60 {
            let words = random.usize(1..=5);
            let scores: Vec<f32> = (0..words * words).map(|_| random.f32()).collect();
            let score = |word: usize, head: Option<usize>| scores[word * words + head.unwrap_or(word)];
            let total = |heads: &Vec<_>| heads.iter().enumerate().map(|(at, &head)| score(at, head)).sum();
            let heads_of = |code: usize| {
                let head = |word| Some(code / words.pow(word as u32) % words).filter(|&head| head != word);
                (0..words).map(head).collect::<Vec<_>>()
            };
            let trees = (0..words.pow(words as u32)).map(heads_of).filter(|heads| is_projective_tree(heads));
            let expected = trees.max_by(|a, b| f32::total_cmp(&total(a), &total(b)));
            assert_eq!(Some(best_heads(words, score)), expected);
        }
    }
}
