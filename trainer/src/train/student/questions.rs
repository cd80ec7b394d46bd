//! The two ways in which RTCLD, as a task of its own, encodes a sentence with a given category.

use polyaspect_model::{
    encoder::{Encoder, Pieces, word_states},
    packed::{Packed, Packing, means, rows},
    rtcld::AspectBatch,
};

use crate::{recipe::Input, train::frozen::FrozenEncoder};

/// A category to judge in one of some texts.
pub struct CategoryQuestion<'a> {
    /// The index of the text.
    pub text: usize,
    /// One or more names of the category.
    pub names: &'a [Pieces],
}

/// Encodes the questions in the way that `input` says.
pub fn encode_questions(
    input: Input,
    frozen: &FrozenEncoder,
    encoder: &Encoder,
    texts: &[&Pieces],
    questions: &[CategoryQuestion],
) -> AspectBatch {
    match input {
        Input::Separate => encode_separately(frozen, encoder, texts, questions),
        Input::Pair => encode_in_pairs(frozen, encoder, texts, questions),
    }
}

/// The paper's way: each text and each name is read alone. A category's vector is the mean over its names.
fn encode_separately(
    frozen: &FrozenEncoder,
    encoder: &Encoder,
    texts: &[&Pieces],
    questions: &[CategoryQuestion],
) -> AspectBatch {
    let mut inputs = texts.to_vec();
    let mut name_rows = Vec::new();
    for name in questions.iter().flat_map(|question| question.names) {
        let row = inputs.iter().position(|known| *known == name).unwrap_or(inputs.len());
        if row == inputs.len() {
            inputs.push(name);
        }
        name_rows.push(row);
    }
    let states = frozen.encode(encoder, &inputs);
    let packing = Packing::new(questions.iter().map(|question| question.names.len()));
    AspectBatch {
        vectors: Packed { vectors: rows(states.means(), name_rows), packing }.means(),
        word_states: word_states(&states, texts),
        sentences: questions.iter().map(|question| question.text).collect(),
    }
}

/// The baseline of figure 4: a text is read once for each question, followed by the category's first name.
fn encode_in_pairs(
    frozen: &FrozenEncoder,
    encoder: &Encoder,
    texts: &[&Pieces],
    questions: &[CategoryQuestion],
) -> AspectBatch {
    let pair_of =
        |question: &CategoryQuestion| frozen.vocabulary.pair(texts[question.text], &question.names[0]);
    let pairs: Vec<_> = questions.iter().map(pair_of).collect();
    let pairs = Vec::from_iter(&pairs);
    let states = frozen.encode(encoder, &pairs);
    let name_rows: Vec<_> =
        pairs.iter().enumerate().map(|(at, pair)| states.packing.part(at, &pair.second_text())).collect();
    AspectBatch {
        vectors: means(states.vectors.clone(), &name_rows),
        word_states: word_states(&states, &pairs),
        sentences: Vec::from_iter(0..pairs.len()),
    }
}
