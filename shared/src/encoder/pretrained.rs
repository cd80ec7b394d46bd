//! Reads a BERT or XLM-R checkpoint as `transformers` saves it.

use burn::tensor::Device;
use safetensors::SafeTensors;
use serde::Deserialize;

use super::{
    network::{Encoder, EncoderConfig},
    vocabulary::Vocabulary,
};
use crate::{
    error::{Error, Result, require},
    storage::{Array, Weights, load_weights},
    transformer::TransformerConfig,
};

/// Our name for each part of a block, and the checkpoint's.
const BLOCK_NAMES: [(&str, &str); 8] = [
    ("query", "attention.self.query"),
    ("key", "attention.self.key"),
    ("value", "attention.self.value"),
    ("attention_output", "attention.output.dense"),
    ("attention_norm", "attention.output.LayerNorm"),
    ("intermediate", "intermediate.dense"),
    ("output", "output.dense"),
    ("output_norm", "output.LayerNorm"),
];

/// The fields of `config.json` that matter.
#[derive(Deserialize)]
struct HubConfig {
    model_type: String,
    hidden_act: String,
    hidden_size: usize,
    hidden_dropout_prob: f64,
    intermediate_size: usize,
    layer_norm_eps: f64,
    max_position_embeddings: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    type_vocab_size: usize,
    pad_token_id: Option<usize>,
    position_embedding_type: Option<String>,
}

impl HubConfig {
    /// The type is checked first, because other architectures have other fields.
    fn parse(json: &str) -> Result<Self> {
        let not_valid = |error: serde_json::Error| Error::Config(error.to_string());
        let fields: serde_json::Value = serde_json::from_str(json).map_err(not_valid)?;
        match fields["model_type"].as_str() {
            Some("bert" | "xlm-roberta") | None => serde_json::from_value(fields).map_err(not_valid),
            Some(other) => {
                Err(Error::Config(format!("the model type is `{other}`, not `bert` or `xlm-roberta`")))
            }
        }
    }

    /// XLM-R numbers its positions from just after the padding id.
    fn first_position(&self) -> usize {
        if self.model_type == "xlm-roberta" { self.pad_token_id.unwrap_or(1).saturating_add(1) } else { 0 }
    }

    fn encoder_config(&self) -> Result<EncoderConfig> {
        require(self.hidden_act == "gelu", "the activation must be `gelu`")?;
        require(
            self.position_embedding_type.as_ref().is_none_or(|kind| kind == "absolute"),
            "positions must be absolute",
        )?;
        Ok(EncoderConfig {
            transformer: TransformerConfig {
                layers: self.num_hidden_layers,
                width: self.hidden_size,
                heads: self.num_attention_heads,
                intermediate: self.intermediate_size,
                norm_epsilon: self.layer_norm_eps,
                dropout: self.hidden_dropout_prob,
            },
            positions: self.max_position_embeddings.saturating_sub(self.first_position()),
            segments: self.type_vocab_size,
        })
    }
}

/// An encoder with its vocabulary, as published.
#[derive(Debug)]
pub struct Pretrained {
    /// Its shape.
    pub config: EncoderConfig,
    /// Its layers.
    pub encoder: Encoder,
    /// Its tokenizer and embeddings.
    pub vocabulary: Vocabulary,
}

impl Pretrained {
    /// Says why an encoder with this `config.json` cannot be run, so that its weights need not be fetched.
    pub fn check_config(config: &str) -> Result<()> {
        HubConfig::parse(config)?.encoder_config()?.validate()
    }

    /// Builds it from the contents of `config.json`, `tokenizer.json` and `model.safetensors`.
    /// A weight that the encoder needs and the file lacks is an error.
    pub fn new(config: &str, tokenizer: String, weights: &[u8], device: &Device) -> Result<Self> {
        let hub = HubConfig::parse(config)?;
        let config = hub.encoder_config()?;
        let file = SafeTensors::deserialize(weights).map_err(|error| Error::Damaged(error.to_string()))?;
        let encoder = load_weights(config.init(device)?, Weights::All, |name| {
            let array = find(&file, &checkpoint_name(name))?;
            Ok(match (name, array.shape()) {
                ("positions", &[rows, width]) if rows == hub.max_position_embeddings => {
                    Array::new(vec![config.positions, width], array.rows(rows - config.positions..rows))
                }
                _ => array,
            })
        })?;
        let embeddings = find(&file, "embeddings.word_embeddings.weight")?;
        let vocabulary = Vocabulary::new(tokenizer, embeddings, config.transformer.width)?;
        Ok(Self { config, encoder, vocabulary })
    }
}

fn checkpoint_name(ours: &str) -> String {
    let name = match ours.split('.').collect::<Vec<_>>()[..] {
        ["positions"] => "embeddings.position_embeddings.weight".into(),
        ["segments"] => "embeddings.token_type_embeddings.weight".into(),
        ["norm", leaf] => format!("embeddings.LayerNorm.{leaf}"),
        ["layers", depth, part, leaf] => {
            let theirs = BLOCK_NAMES.iter().find(|names| names.0 == part).map_or(part, |names| names.1);
            format!("encoder.layer.{depth}.{theirs}.{leaf}")
        }
        _ => ours.into(),
    };
    name.replace(".gamma", ".weight").replace(".beta", ".bias")
}

/// A checkpoint with a task head prefixes its names, and an old one has TensorFlow's for the norms.
fn find(file: &SafeTensors, name: &str) -> Result<Array> {
    let old_name =
        name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta");
    let mut spellings = ["", "bert.", "roberta."]
        .into_iter()
        .flat_map(|prefix| [format!("{prefix}{name}"), format!("{prefix}{old_name}")]);
    let view = spellings.find_map(|spelling| file.tensor(&spelling).ok());
    Array::from_floats(&view.ok_or_else(|| Error::MissingWeight(name.into()))?)
}
