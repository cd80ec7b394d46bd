//! The detector finds which aspects a sentence discusses, and which category a term belongs to. RTCLD
//! needs none, because it is told the aspects.
//!
//! An aspect is a vector here, not a class, so a free phrase is detected just as a category is.

use burn::{
    module::Module,
    nn::{Linear, LinearConfig},
    tensor::{Device, Tensor, activation::log_sigmoid},
};
use polyaspect_core::analysis::DISCUSSED;

use crate::{
    ops::{Gelu, Layer, Norm, Sigmoid, activate, matmul},
    packed::{Packed, arg_max, matrix, values},
    rtcld::AspectBatch,
};

/// This is subtracted from each word's logit, so that an untrained detector finds next to nothing,
/// which is nearly right. Its first gradients would otherwise swamp those of the other heads.
const PRIOR: f32 = 5.0;

/// This is added to a phrase's logit in use. In a training batch a phrase is in one sentence and absent
/// from about twenty, while a caller who names one expects it at about even odds. ln 20 undoes that.
const PHRASE_PRIOR: f32 = 3.0;

/// A domain with more categories than this has some that are hard to tell apart.
const FEW_CATEGORIES: usize = 16;

/// Matches words and terms with aspects, by dot products in a shared space.
#[derive(Module, Debug)]
pub struct Detector {
    aspect_hidden: Linear,
    aspect: Linear,
    aspect_norm: Norm,
    word: Linear,
    term: Linear,
}

/// What the labels say of one aspect in one sentence. The default has the weight 0, and teaches nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct DetectionLabel {
    /// The probability that the sentence discusses the aspect. It is 0 or 1 unless a labeller gave it.
    pub probability: f32,
    /// How much this label counts in the loss.
    pub weight: f32,
}

impl Detector {
    pub(crate) fn new(state_width: usize, width: usize, device: &Device) -> Self {
        let linear = |inputs, outputs| LinearConfig::new(inputs, outputs).init(device);
        Self {
            aspect_hidden: linear(state_width, 2 * width),
            aspect: linear(2 * width, width),
            aspect_norm: Norm::new(width, 1e-5, device),
            word: linear(state_width, width),
            term: linear(state_width, width),
        }
    }

    /// `[keys, aspects]`: the scaled dot product of each key with each aspect.
    fn match_logits(&self, keys: Tensor<2>, aspects: Tensor<2>) -> Tensor<2> {
        let [_, width] = keys.dims();
        let aspects =
            self.aspect_norm.forward(self.aspect.apply(self.aspect_hidden.activated(Gelu, aspects)));
        matmul(keys, aspects.transpose()) / (width as f32).sqrt()
    }

    /// `[sentences, aspects]`: the logit that each sentence discusses each aspect. It is a soft
    /// maximum over the words, since one word can be enough.
    fn sentence_logits(&self, word_states: &Packed, aspects: Tensor<2>) -> Tensor<2> {
        let packing = &word_states.packing;
        let by_word = self.match_logits(self.word.apply(word_states.vectors.clone()), aspects);
        let padding = packing.padding_bias(&by_word.device()).unsqueeze_dim(2);
        // [sentences, longest, aspects]
        let by_word = packing.pad(by_word) + padding;
        let top = by_word.clone().detach().max_dim(1);
        ((by_word - top.clone()).exp().sum_dim(1).log() + top - PRIOR).squeeze_dim(1)
    }

    /// `[sentences, aspects]`: the probability that each sentence discusses each aspect. The first
    /// `categories` aspects are categories, and the rest are phrases.
    pub fn scores(&self, word_states: &Packed, aspects: Tensor<2>, categories: usize) -> Tensor<2> {
        let [count, _] = aspects.dims();
        let priors = (0..count).map(|aspect| if aspect < categories { 0.0 } else { PHRASE_PRIOR });
        let priors = matrix(priors.collect(), count, &aspects.device());
        activate(Sigmoid, self.sentence_logits(word_states, aspects) + priors)
    }

    /// For each aspect and each word of its sentence, the score that the word alone would give the aspect.
    pub fn word_matches(&self, batch: &AspectBatch) -> Vec<Vec<f32>> {
        let keys = self.word.apply(batch.word_states.vectors.clone().detach());
        let logits = self.match_logits(keys, batch.vectors.clone().detach());
        // [words, aspects]
        let scores = values(activate(Sigmoid, logits.detach() - PRIOR));
        let aspects = batch.sentences.len();
        (0..aspects)
            .map(|aspect| batch.word_rows(aspect).map(|word| scores[word * aspects + aspect]).collect())
            .collect()
    }

    /// `[terms, categories]`: the logits of each term's category.
    pub fn term_logits(&self, terms: Tensor<2>, categories: Tensor<2>) -> Tensor<2> {
        self.match_logits(self.term.apply(terms), categories)
    }

    /// The binary cross-entropy, summed over the aspects and averaged over the sentences. `labels` has
    /// one entry for each aspect of the first sentence, then for each of the second, and so on.
    pub fn loss(&self, word_states: &Packed, aspects: Tensor<2>, labels: &[DetectionLabel]) -> Tensor<1> {
        let logits = self.sentence_logits(word_states, aspects);
        let device = logits.device();
        let [sentences, aspects] = logits.dims();
        let weights = |share: fn(f32) -> f32| {
            let weights = labels.iter().map(|label| label.weight * share(label.probability));
            matrix(weights.collect(), aspects, &device)
        };
        let present = log_sigmoid(logits.clone()) * weights(|probability| probability);
        let absent = log_sigmoid(-logits) * weights(|probability| 1.0 - probability);
        -(present + absent).sum() / sentences as f32
    }
}

/// Raises the likeliest of a large domain's `categories` to the threshold, if they are likely together.
///
/// This is how a stored model that has no thresholds has always answered. No model that is trained today uses it.
pub fn pool_close_categories(scores: &mut [f32], categories: &[usize]) {
    let in_domain = Vec::from_iter(categories.iter().map(|&category| scores[category]));
    if in_domain.len() > FEW_CATEGORIES && in_domain.iter().sum::<f32>() >= DISCUSSED {
        let likeliest = &mut scores[categories[arg_max(&in_domain)]];
        *likeliest = likeliest.max(DISCUSSED);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn close_categories_pool_their_scores_only_in_a_large_domain() {
        let pooled = |count: usize, second: f32| {
            let mut scores = [&[0.3, second][..], &vec![0.0; count - 2]].concat();
            pool_close_categories(&mut scores, &Vec::from_iter(0..count));
            [scores[0], scores[1]]
        };
        assert_eq!(pooled(20, 0.25), [0.5, 0.25]);
        assert_eq!(pooled(20, 0.1), [0.3, 0.1]);
        assert_eq!(pooled(12, 0.25), [0.3, 0.25]);
    }
}
