//! A [`Model`] as one file. `docs/model-file.md` describes the format.

use burn::{module::Module, tensor::Device};
use polyaspect_core::labels::Labels;

use super::{network::ModelConfig, trained::Model};
use crate::{
    encoder::Vocabulary,
    error::{Error, Result},
    packed::{matrix, values},
    storage::{Archive, Array, Format, Weights, load_weights_for, weights_of},
};

/// The format of a model file.
pub const MODEL_FORMAT: Format = Format { name: "polyaspect model", version: 4 };

const PIECE_EMBEDDINGS: &str = "encoder.pieces";
const CATEGORY_VECTORS: &str = "category_vectors";

impl Model {
    /// The bytes of the model's file, with every matrix of the network in int8.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut archive = Archive::default();
        archive.arrays.extend(
            weights_of(&self.network, Weights::All)
                .into_iter()
                .map(|(name, array)| (name, array.quantised())),
        );
        archive.arrays.insert(PIECE_EMBEDDINGS.into(), self.vocabulary.embeddings.clone().quantised());
        let vectors = self.category_vectors.clone();
        archive.arrays.insert(CATEGORY_VECTORS.into(), Array::new(vectors.dims().to_vec(), values(vectors)));
        archive.metadata.insert("tokenizer".into(), self.vocabulary.definition().into());
        archive.set_json("config", &self.config);
        archive.set_json("labels", &self.labels);
        archive.set_json("provenance", &self.provenance);
        archive.set_json("teacher_records", &self.teacher_records);
        archive.into_bytes(MODEL_FORMAT)
    }

    /// Opens a model file. The encoder will run on `device`, and the heads on the CPU. Whatever runs
    /// on the CPU multiplies in int8. Bytes that are passed by value are freed early.
    pub fn from_bytes(bytes: impl AsRef<[u8]>, device: &Device) -> Result<Self> {
        let archive = Archive::from_bytes(bytes.as_ref(), MODEL_FORMAT)?;
        drop(bytes);
        Self::from_archive(archive, device)
    }

    fn from_archive(mut archive: Archive, device: &Device) -> Result<Self> {
        let config: ModelConfig = archive.take_json("config")?;
        let labels: Labels = archive.take_json("labels")?;
        let width = config.encoder.transformer.width;
        let cpu = Device::flex();

        let network = config.init(labels.domains.len(), device)?;
        let take = |name: &str| archive.take_array(name);
        let network = load_weights_for(config.encoder.states(), network, Weights::All, take)?.no_grad();
        let vocabulary =
            Vocabulary::new(archive.take_text("tokenizer")?, archive.take_array(PIECE_EMBEDDINGS)?, width)?;
        let vectors = archive.take_array(CATEGORY_VECTORS)?;
        let expected = vec![labels.categories.len(), width];
        if vectors.shape() != expected {
            return Err(Error::WrongShape {
                name: CATEGORY_VECTORS.into(),
                found: vectors.shape().to_vec(),
                expected,
            });
        }
        Ok(Self {
            config,
            labels,
            provenance: archive.take_json("provenance")?,
            teacher_records: archive.take_json("teacher_records")?,
            vocabulary: vocabulary.into(),
            network,
            category_vectors: matrix(vectors.into_floats(), width, &cpu),
        })
    }

    /// The same model with every product in f32, as in training: slower, and with less rounding.
    pub fn into_f32(self) -> Self {
        Self { network: self.network.materialize(), ..self }
    }
}
