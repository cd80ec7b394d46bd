//! What the model would say had one of its decisions been another. The page lets a learner ask this.

use std::ops::Range;

use polyaspect_core::{
    analysis::Logits,
    tan::Configuration,
    text::Word,
    trace::{Judgement, Step},
};

use crate::{
    error::{Error, Result},
    model::Model,
    packed::{Packed, means, rows},
    parser::Tree,
    rtcld::{AspectBatch, Mask, read_logits},
};

impl Model {
    /// TAN's step with these words on the candidate stack, whether or not its actions lead there.
    pub async fn step_with(&self, words: &[Word], candidate: Range<usize>) -> Result<Step> {
        let configuration = Configuration::with_candidate(candidate, words.len())
            .filter(|configuration| !configuration.is_final())
            .ok_or(Error::InvalidProbe("the candidate stack"))?;
        let (word_states, trees) = self.encode_words(words).await?;
        Ok(self.network.heads.tan.step_in(&word_states, &trees, configuration))
    }

    /// The logits of a judgement's aspect under other masks than RATS's.
    pub async fn judge_with(
        &self,
        words: &[Word],
        judgement: &Judgement,
        masks: &[Mask],
    ) -> Result<Vec<Logits>> {
        if words.is_empty() || masks.is_empty() || masks.iter().any(|mask| mask.0.len() != words.len()) {
            return Err(Error::InvalidProbe("a mask"));
        }
        let term = judgement.term.as_ref().or(judgement.stand_in.as_ref());
        if term.is_some_and(|term| term.is_empty() || term.end > words.len()) {
            return Err(Error::InvalidProbe("the term"));
        }
        let (word_states, _) = self.encode_words(words).await?;
        let vectors = match (term, self.labels.category(&judgement.aspect)) {
            (Some(term), _) => means(word_states.vectors.clone(), std::slice::from_ref(term)),
            (None, Some(category)) => rows(self.category_vectors.clone(), [category]),
            (None, None) => self.encode(&[&self.phrase(&judgement.aspect)?]).await?.0.means(),
        };
        let batch = AspectBatch { word_states, vectors, sentences: vec![0] };
        Ok(read_logits(self.network.heads.student(&batch).polarity_logits(&batch, masks)))
    }

    async fn encode_words(&self, words: &[Word]) -> Result<(Packed, Vec<Tree>)> {
        self.encode(&[&self.vocabulary.pieces(words)?]).await
    }
}
