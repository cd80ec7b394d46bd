//! Word pieces: the tokenizer, the map from words to pieces, windows, and the pieces' embeddings.

use std::ops::Range;

use burn::tensor::{Device, Tensor};
use polyaspect_core::text::{NormalForm, Word};
use tokenizers::Tokenizer;

use crate::{
    error::{Error, Result, require},
    packed::matrix,
    storage::Array,
};

/// A text as the encoder reads it. It has at least one piece.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Pieces {
    ids: Vec<u32>,
    /// Where the second text of a pair starts; otherwise the number of pieces.
    second_segment: usize,
    words: Vec<Range<usize>>,
}

#[expect(clippy::len_without_is_empty, reason = "it is never empty")]
impl Pieces {
    /// The number of pieces.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// The pieces' ids.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// The pieces that each word touches, at least one. Two words may share a piece.
    pub fn words(&self) -> &[Range<usize>] {
        &self.words
    }

    /// The pieces of the second text of a pair.
    pub fn second_text(&self) -> Range<usize> {
        self.second_segment..self.len()
    }

    /// Parts of equal size that each fit the encoder's positions, beside two special pieces.
    pub(super) fn window_bodies(&self, positions: usize) -> impl Iterator<Item = Range<usize>> {
        let size = self.len().div_ceil(self.len().div_ceil(positions - 2));
        (0..self.len()).step_by(size).map(move |start| start..self.len().min(start + size))
    }
}

/// As much of a text as the encoder reads at once, with one special piece at each end.
pub(super) struct Window {
    pub ids: Vec<u32>,
    pub segments: Vec<usize>,
}

/// The special pieces that a tokenizer puts around a text, and between the two of a pair.
#[derive(Clone, Debug)]
pub(super) struct SpecialPieces {
    pub start: u32,
    pub between: Vec<u32>,
    pub end: u32,
    second_segment_id: usize,
}

impl SpecialPieces {
    fn of(tokenizer: &Tokenizer) -> Result<Self> {
        let pair = tokenizer.encode(("a", "a"), true).map_err(tokenizer_error)?;
        let marked: Vec<_> = pair.get_ids().iter().copied().zip(pair.get_special_tokens_mask()).collect();
        let runs: Vec<_> = marked.chunk_by(|a, b| a.1 == b.1).collect();
        let [[(start, 1)], _, between, _, [(end, 1)]] = runs[..] else {
            return Err(Error::Tokenizer("it does not frame a text as BERT or XLM-R do".into()));
        };
        Ok(Self {
            start: *start,
            between: between.iter().map(|&(id, _)| id).collect(),
            end: *end,
            second_segment_id: pair.get_type_ids()[pair.len() - 1] as usize,
        })
    }
}

/// A tokenizer with the embedding of each of its pieces.
///
/// The embeddings never train and never leave the CPU: their gradient would be dense, and the
/// table is larger than the buffers that WebGPU allows by default.
#[derive(Debug)]
pub struct Vocabulary {
    pub(super) tokenizer: Tokenizer,
    pub(super) special: SpecialPieces,
    /// The piece for a character that it lacks.
    unknown: Option<u32>,
    definition: String,
    /// `[pieces, width]`
    pub(crate) embeddings: Array,
}

impl Vocabulary {
    pub(crate) fn new(definition: String, embeddings: Array, width: usize) -> Result<Self> {
        let mut tokenizer = Tokenizer::from_bytes(&definition).map_err(tokenizer_error)?;
        // Published tokenizers may truncate, and would take a review's "[SEP]" for a command.
        tokenizer.with_padding(None).with_truncation(None).map_err(tokenizer_error)?;
        tokenizer.set_encode_special_tokens(true);
        let special = SpecialPieces::of(&tokenizer)?;
        let highest_id = tokenizer
            .get_vocab(true)
            .into_values()
            .chain([special.start, special.end])
            .chain(special.between.clone())
            .max();
        let fits = matches!(embeddings.shape(), &[rows, columns] if columns == width && Some(rows as u32) > highest_id);
        require(fits, "the table of embeddings does not fit the tokenizer and the encoder")?;
        let unknown = ["<unk>", "[UNK]"].into_iter().find_map(|piece| tokenizer.token_to_id(piece));
        Ok(Self { tokenizer, special, unknown, definition, embeddings })
    }

    /// The tokenizer as its `tokenizer.json`.
    pub fn definition(&self) -> &str {
        &self.definition
    }

    /// The number of pieces.
    pub fn size(&self) -> usize {
        self.embeddings.shape()[0]
    }

    /// Splits the normal form of a sentence into pieces.
    pub fn pieces(&self, words: &[Word]) -> Result<Pieces> {
        let form = NormalForm::new(words);
        let encoding = self.tokenizer.encode(form.text, false).map_err(tokenizer_error)?;
        let mut ids = encoding.get_ids().to_vec();
        let offsets = encoding.get_offsets();
        if ids.is_empty() {
            ids.push(self.special.end);
        }
        // A word that the tokenizer erases borrows the next piece, so every word has a state.
        let touched = |bytes: &Range<usize>| {
            let first = offsets.partition_point(|piece| piece.1 <= bytes.start).min(ids.len() - 1);
            first..offsets.partition_point(|piece| piece.0 < bytes.end).max(first + 1)
        };
        let words = form.word_bytes.iter().map(touched).collect();
        Ok(Pieces { second_segment: ids.len(), ids, words })
    }

    /// Whether the model can read a sentence's script. It cannot if most of the words with letters hold a
    /// character that the vocabulary lacks.
    pub fn can_read(&self, words: &[Word], pieces: &Pieces) -> bool {
        let lettered = words
            .iter()
            .zip(&pieces.words)
            .filter(|(word, _)| word.plain_text().contains(char::is_alphabetic));
        let is_unknown =
            |range: &Range<usize>| self.unknown.is_some_and(|id| pieces.ids[range.clone()].contains(&id));
        2 * lettered.clone().filter(|(_, range)| is_unknown(range)).count() <= lettered.count()
    }

    /// Two texts as one input, in which the words are those of the first.
    pub fn pair(&self, first: &Pieces, second: &Pieces) -> Pieces {
        Pieces {
            ids: [&first.ids[..], &self.special.between, &second.ids].concat(),
            second_segment: first.len() + self.special.between.len(),
            words: first.words.clone(),
        }
    }

    pub(super) fn windows<'a>(
        &'a self,
        text: &'a Pieces,
        positions: usize,
    ) -> impl Iterator<Item = Window> + 'a {
        text.window_bodies(positions).map(move |body| {
            let first = body.start;
            let last = body.end - 1;
            let segment = |at| if at < text.second_segment { 0 } else { self.special.second_segment_id };
            Window {
                ids: [&[self.special.start], &text.ids[body], &[self.special.end]].concat(),
                segments: [first].into_iter().chain(first..=last).chain([last]).map(segment).collect(),
            }
        })
    }

    /// `[pieces, width]`
    pub(super) fn embed(&self, ids: &[u32], device: &Device) -> Tensor<2> {
        matrix(self.embeddings.rows(ids.iter().map(|&id| id as usize)), self.embeddings.shape()[1], device)
    }
}

pub(super) fn tokenizer_error(error: impl ToString) -> Error {
    Error::Tokenizer(error.to_string())
}
