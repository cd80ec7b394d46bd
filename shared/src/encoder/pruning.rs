//! Shrinks a vocabulary. Its embeddings are four fifths of a small multilingual encoder, and most
//! of them belong to other languages and topics.

use std::{cmp::Reverse, collections::HashSet};

use serde_json::{Value, json};

use super::vocabulary::{Pieces, Vocabulary, tokenizer_error};
use crate::{
    error::{Error, Result},
    storage::Array,
};

impl Vocabulary {
    /// A vocabulary of at most `size` pieces, with its embeddings quantised to `bits`, as the model file
    /// stores them.
    ///
    /// It keeps only pieces whose characters are all wanted. Of those it keeps every single
    /// character, so that an unseen word splits and does not become the unknown piece; then the
    /// pieces of `texts`, commonest first; then the tokenizer's own commonest pieces in the alphabet
    /// of those texts.
    pub fn pruned<'a>(
        &self,
        texts: impl IntoIterator<Item = &'a Pieces>,
        size: usize,
        bits: usize,
        is_wanted: impl Fn(char) -> bool,
    ) -> Result<Vocabulary> {
        let kept = self.choose(texts, size, is_wanted)?;
        let mut definition: Value = serde_json::from_str(self.definition()).map_err(tokenizer_error)?;
        let model = &mut definition["model"];
        model["vocab"] = match &model["vocab"] {
            Value::Array(scored) => kept.iter().map(|&id| scored[id].clone()).collect(),
            _ if model.get("merges").is_some() => {
                return Err(Error::Tokenizer("only Unigram and WordPiece can be pruned".into()));
            }
            _ => kept.iter().enumerate().map(|(new_id, &id)| (self.piece(id), json!(new_id))).collect(),
        };
        definition["added_tokens"] = json!([]);

        let width = self.embeddings.shape()[1];
        let embeddings = Array::new(vec![kept.len(), width], self.embeddings.rows(kept));
        Vocabulary::new(definition.to_string(), embeddings.quantised_to(bits), width)
    }

    fn piece(&self, id: usize) -> String {
        self.tokenizer.id_to_token(id as u32).unwrap_or_default()
    }

    /// The ids to keep, in their old order.
    fn choose<'a>(
        &self,
        texts: impl IntoIterator<Item = &'a Pieces>,
        size: usize,
        is_wanted: impl Fn(char) -> bool,
    ) -> Result<Vec<usize>> {
        let pieces: Vec<String> =
            (0..self.tokenizer.get_vocab_size(false)).map(|id| self.piece(id)).collect();
        let mut counts = vec![0usize; self.size()];
        for &id in texts.into_iter().flat_map(Pieces::ids) {
            counts[id as usize] += 1;
        }
        let alphabet: HashSet<char> = pieces
            .iter()
            .zip(&counts)
            .filter(|(_, count)| **count > 0)
            .flat_map(|(piece, _)| piece.chars())
            .collect();

        // Everything up to the last special piece stays, so that special pieces keep their ids. The
        // unknown piece of XLM-R directly follows them.
        let last_special =
            self.special.between.iter().fold(self.special.start.max(self.special.end), |a, &b| a.max(b))
                as usize
                + 1;
        let is_needed = |&id: &usize| id <= last_special || pieces[id].trim_prefix("##").chars().count() <= 1;
        let wanted = (0..pieces.len()).filter(|&id| id <= last_special || pieces[id].chars().all(&is_wanted));
        let (mut kept, mut others): (Vec<usize>, Vec<usize>) = wanted.partition(is_needed);
        let Some(room) = size.checked_sub(kept.len()) else {
            return Err(Error::Config(format!(
                "the vocabulary needs at least {} pieces, for its single characters",
                kept.len()
            )));
        };
        others.sort_by_cached_key(|&id| {
            (Reverse(counts[id]), !pieces[id].chars().all(|c| alphabet.contains(&c)), id)
        });
        kept.extend(others.into_iter().take(room));
        kept.sort_unstable();
        Ok(kept)
    }
}
