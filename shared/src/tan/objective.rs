//! TAN's loss, from sections 4.2 and 4.3:
//!
//! ```text
//! E = L_y + β L_a − α L_d
//! ```
//!
//! The feature extractor minimises all of `E`, while the discriminator minimises `L_d`. One backward
//! pass does both, because `L_d` is added with a plus sign and a gradient reversal layer supplies the
//! factor −α to everything below the discriminator. That gives the updates (5) to (7), (12) and (13).

use burn::tensor::{Tensor, activation::log_softmax};

use super::tagger::{Predictions, Tagger, TermLabels};
use crate::{
    adversary::Adversary,
    loss::Loss,
    packed::{Packed, matrix},
    parser::Tree,
};

/// The two weights of the loss.
#[derive(Clone, Copy, Debug)]
pub struct Objective {
    /// The strength of the language discriminator's reversed gradient.
    pub alpha: f32,
    /// The weight of the auxiliary task.
    pub beta: f32,
}

/// Sentences of the source and the target language, after the encoder.
pub struct TermBatch<'a> {
    /// The vector of each word.
    pub word_states: &'a Packed,
    /// The tree of each sentence. It may be empty if the tagger uses no syntax.
    pub trees: &'a [Tree],
    /// The terms of each sentence, or `None` for a sentence that has no labels.
    pub labels: &'a [Option<TermLabels>],
}

impl Objective {
    /// The loss of one batch.
    pub fn loss(&self, tagger: &dyn Tagger, batch: &TermBatch, adversary: Option<Adversary>) -> Loss {
        let mut loss = Loss::default();

        // Equation (1): the vector h_t of every configuration of every sentence.
        let output = tagger.forward(batch.word_states, batch.trees, batch.labels);
        let features = output.features;

        // L_y, on equation (2): predict the next action, in the sentences that have labels. A batch
        // may have none, and then the term is zero.
        let action_loss = match output.actions {
            Some(actions) => cross_entropy(actions),
            None => features.vectors.clone().sum() * 0.0,
        };
        loss.add("actions", 1.0, action_loss);

        // β L_a: predict the dependency relation of the buffer's first word, in both languages.
        if let Some(relations) = output.relations {
            loss.add("auxiliary", self.beta.into(), cross_entropy(relations));
        }

        // −α L_d, on equation (3): predict the language of each configuration, behind the reversal.
        if let Some(Adversary { discriminator, labelled, native }) = adversary {
            let by_language = [labelled, native].map(|sentences| features.select(sentences).vectors);
            let outcome = discriminator.discriminate(by_language, self.alpha);
            loss.add("language_discriminator", 1.0, outcome.loss);
            loss.record("language_discriminator_accuracy", outcome.accuracy);
        }
        loss
    }
}

/// The mean cross-entropy of a classifier's decisions.
fn cross_entropy(Predictions { logits, targets }: Predictions) -> Tensor<1> {
    let [_, classes] = logits.dims();
    let targets = matrix(targets, classes, &logits.device());
    -(log_softmax(logits, 1) * targets).sum_dim(1).mean()
}
