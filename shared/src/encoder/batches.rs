//! Puts texts of similar length into batches, and their results back in order.

use std::collections::BTreeMap;

use burn::tensor::Device;
use rayon::prelude::*;

use super::vocabulary::Pieces;
use crate::ops::is_cpu;

/// A batch holds about this many pieces: enough to keep the matrix products efficient, and few
/// enough to stay in the processor's cache.
const BATCH_PIECES: usize = 384;

/// Groups the indices of texts so that each batch holds texts of about one length.
pub(crate) fn batches_by_length<'a>(texts: impl IntoIterator<Item = &'a Pieces>) -> Vec<Vec<usize>> {
    let mut by_length: Vec<_> = texts.into_iter().map(Pieces::len).zip(0..).collect();
    by_length.sort_unstable();
    let mut batches: Vec<Vec<usize>> = Vec::new();
    for (length, at) in by_length {
        match batches.last_mut() {
            Some(batch) if (batch.len() + 1) * length <= BATCH_PIECES => batch.push(at),
            _ => batches.push(vec![at]),
        }
    }
    batches
}

/// One answer for each text, in their order. `answer` gets each batch as indices and as texts.
///
/// If `answer` computes on the CPU, each batch runs on a core of its own. A GPU takes them in turn.
pub fn in_batches<T: Send>(
    device: &Device,
    texts: &[&Pieces],
    answer: impl Fn(&[usize], &[&Pieces]) -> Vec<T> + Sync,
) -> Vec<T> {
    let batches = batches_by_length(texts.iter().copied());
    let answer = |batch: &Vec<usize>| answer(batch, &Vec::from_iter(batch.iter().map(|&at| texts[at])));
    let answers = if is_cpu(device) {
        batches.par_iter().with_max_len(1).map(answer).collect()
    } else {
        batches.iter().map(answer).collect()
    };
    in_order(&batches, answers)
}

/// Puts the answers for each of [`batches_by_length`] back in the order of the texts.
pub(crate) fn in_order<T>(batches: &[Vec<usize>], answers: Vec<Vec<T>>) -> Vec<T> {
    BTreeMap::from_iter(batches.iter().flatten().zip(answers.into_iter().flatten())).into_values().collect()
}
