//! Compares our encoder with states that `transformers` computed, as
//! `tests/scripts/encoder_reference.py` records them.

use std::path::Path;

use polyaspect_model::{encoder::Pieces, packed::values, text};
use serde::Deserialize;

use crate::{Backend, Result, error::InFile, files, hub};

/// The largest difference that counts as a match.
pub const TOLERANCE: f32 = 1e-4;

#[derive(Deserialize)]
struct Reference {
    text: String,
    /// The second text of a pair.
    second: Option<String>,
    /// The pieces between the first and the last special one.
    ids: Vec<u32>,
    /// Their states, in row order.
    states: Vec<f32>,
}

/// Encodes the reference's texts as one batch, and returns the largest difference in any state. It
/// fails if a text splits into other pieces, or if the difference is above [`TOLERANCE`].
pub fn check_encoder(encoder: &str, reference: &Path, backend: Backend) -> Result<f32> {
    let references: Vec<Reference> =
        serde_json::from_str(&files::read_text(reference)?).in_file(reference)?;
    let pretrained = hub::load_encoder(encoder, Path::new(encoder), &backend.device()?)?;
    let split = |text: &str| pretrained.vocabulary.pieces(&text::words(text));
    let mut texts: Vec<Pieces> = Vec::new();
    for expected in &references {
        let mut pieces = split(&expected.text)?;
        if let Some(second) = &expected.second {
            pieces = pretrained.vocabulary.pair(&pieces, &split(second)?);
        }
        if pieces.ids() != expected.ids {
            return Err(format!(
                "{:?} splits into {:?}, not {:?}",
                expected.text,
                pieces.ids(),
                expected.ids
            ))
            .in_file(reference);
        }
        texts.push(pieces);
    }
    if texts.is_empty() {
        return Err("it has no texts").in_file(reference);
    }

    let ours =
        values(pretrained.encoder.forward(&pretrained.vocabulary, &texts.iter().collect::<Vec<_>>()).vectors);
    let theirs: Vec<f32> = references.into_iter().flat_map(|expected| expected.states).collect();
    let difference = ours.iter().zip(&theirs).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp);
    match difference {
        Some(difference) if ours.len() == theirs.len() && difference <= TOLERANCE => Ok(difference),
        Some(difference) if ours.len() == theirs.len() => {
            Err(format!("the states differ by {difference:e}")).in_file(reference)
        }
        _ => Err("its states have another size").in_file(reference),
    }
}
