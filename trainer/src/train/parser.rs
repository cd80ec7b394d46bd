//! The first stage: the parser learns trees from treebanks, on the student's frozen layers.

use std::path::Path;

use burn::{module::Module, tensor::Device};
use polyaspect_model::{
    encoder::{Encoder, Pieces, in_batches, word_states},
    loss::{Loss, Metrics},
    metrics::Attachments,
    packed::Packed,
    parser::{Parser, ParserConfig, Tree},
};
use serde_json::json;

use super::{
    fit::{Check, Identity, Plan, Stage, StepContext, fit},
    frozen::FrozenEncoder,
    run::Run,
};
use crate::{
    corpus::read_treebank,
    error::{Error, Result},
    files,
    recipe::ParserSettings,
};

/// One sentence in this many is development data.
const HOLD_OUT_EVERY: usize = 20;

type Treebank = Vec<(Pieces, Tree)>;

/// A trained parser, on the CPU.
pub struct TrainedParser {
    pub config: ParserConfig,
    pub network: Parser,
    /// A digest of the settings and the data that it came from.
    pub identity: String,
}

impl TrainedParser {
    pub fn train(run: &Run, settings: &ParserSettings, frozen: &FrozenEncoder) -> Result<Self> {
        let config = ParserConfig { depth: frozen.depth, width: settings.width };
        let untrained = config.init(frozen.config.transformer.width, &run.device)?;
        let mut stage = ParserStage { run, settings, frozen, train: vec![], development: vec![] };
        for path in &settings.treebanks {
            for (number, sentence) in (1usize..).zip(read(frozen, &run.locations.resolve(path))?) {
                if number.is_multiple_of(HOLD_OUT_EVERY) {
                    stage.development.push(sentence);
                } else {
                    stage.train.push(sentence);
                }
            }
        }
        if stage.development.is_empty() {
            return Err(Error::Recipe(format!(
                "[parser]: one treebank needs {HOLD_OUT_EVERY} sentences or more"
            )));
        }
        let network = fit(run, &stage, untrained)?.to_device(&Device::flex());
        frozen.evict(stage.texts());
        Ok(Self { config, network, identity: files::digest(stage.identity()) })
    }

    /// The parser of the model that the student starts from, if there is one.
    pub fn of_starting_model(frozen: &FrozenEncoder) -> Result<Option<Self>> {
        let Some(model) = &frozen.starting_model else { return Ok(None) };
        let Some((config, network)) = model.config.parser.clone().zip(model.parser.clone()) else {
            return Ok(None);
        };
        if config.depth != frozen.depth {
            return Err(Error::Recipe(format!(
                "the model's parser reads its lowest {0} layers, so frozen_layers must be {0}",
                config.depth
            )));
        }
        Ok(Some(Self { identity: files::digest(&config), config, network }))
    }

    pub fn parse(&self, frozen: &FrozenEncoder, texts: &[&Pieces]) -> Vec<Tree> {
        let states = frozen_word_states(frozen, &frozen.without_autodiff, texts);
        self.network.parse(&states.map(|vectors| vectors.to_device(&Device::flex())))
    }

    /// The parser's scores on a treebank.
    pub fn test(&self, frozen: &FrozenEncoder, path: &Path) -> Result<Metrics> {
        Ok(score(&frozen.encoder.device(), &read(frozen, path)?, |texts| self.parse(frozen, texts)))
    }
}

fn read(frozen: &FrozenEncoder, path: &Path) -> Result<Treebank> {
    let sentences = read_treebank(path)?;
    sentences.into_iter().map(|parsed| Ok((frozen.vocabulary.pieces(&parsed.words)?, parsed.tree))).collect()
}

/// The state of each word after the frozen layers, on the device of `encoder`.
fn frozen_word_states(frozen: &FrozenEncoder, encoder: &Encoder, texts: &[&Pieces]) -> Packed {
    word_states(&frozen.frozen_states(encoder, texts).piece_states(), texts)
}

fn score(device: &Device, sentences: &Treebank, parse: impl Fn(&[&Pieces]) -> Vec<Tree> + Sync) -> Metrics {
    let (texts, gold): (Vec<_>, Vec<_>) = sentences.iter().map(|(text, tree)| (text, tree)).unzip();
    let scores = Attachments::of(gold, &in_batches(device, &texts, |_, texts| parse(texts)));
    [("uas", scores.uas), ("las", scores.las)].into()
}

struct ParserStage<'a> {
    run: &'a Run,
    settings: &'a ParserSettings,
    frozen: &'a FrozenEncoder,
    train: Treebank,
    development: Treebank,
}

impl ParserStage<'_> {
    fn texts(&self) -> impl Iterator<Item = &Pieces> {
        self.train.iter().chain(&self.development).map(|(text, _)| text)
    }
}

impl Stage for ParserStage<'_> {
    const NAME: &'static str = "parser";
    type Network = Parser;
    type State = ();

    fn plan(&self) -> Plan {
        Plan {
            seed: self.run.recipe.seed,
            epochs: vec![0..self.train.len(); self.settings.epochs],
            batch_size: self.settings.batch_size,
            shards: 1,
            checks_per_epoch: 1,
            lengths: self.train.iter().map(|(text, _)| text.len()).collect(),
            rates: vec![("", self.settings.rate)],
        }
    }

    fn identity(&self) -> Identity {
        let Self { run, frozen, train, development, .. } = self;
        let arcs = train.iter().chain(development).flat_map(|(_, tree)| tree);
        let arcs: Vec<_> = arcs.map(|arc| (arc.head, arc.relation.index())).collect();
        Identity::from([
            ("seed".into(), json!(run.recipe.seed)),
            ("parser".into(), json!(self.settings)),
            ("student".into(), json!([run.recipe.student.encoder, frozen.depth])),
            ("treebanks".into(), json!(files::digest((arcs, Vec::from_iter(self.texts()))))),
        ])
    }

    fn prepare(&self) -> Result<()> {
        self.frozen.cache(self.texts())
    }

    fn step(&self, parser: Parser, (): &(), context: StepContext) -> Result<(Parser, Metrics)> {
        context.descend(parser, |parser, examples, _| {
            let (texts, trees): (Vec<_>, Vec<_>) =
                examples.iter().map(|&at| (&self.train[at].0, &self.train[at].1)).unzip();
            let word_states = frozen_word_states(self.frozen, &self.frozen.encoder, &texts);
            let [heads, relations] = parser.losses(&word_states, &trees);
            let mut loss = Loss::default();
            loss.add("heads", 1.0, heads);
            loss.add("relations", 1.0, relations);
            Ok(loss)
        })
    }

    fn check(&self, parser: &Parser, (): &mut (), _: f64) -> Result<Check> {
        let frozen = self.frozen;
        let parse =
            |texts: &[&Pieces]| parser.parse(&frozen_word_states(frozen, &frozen.without_autodiff, texts));
        let metrics = score(&self.run.device, &self.development, parse);
        Ok(Check { score: Some(metrics["las"]), metrics })
    }
}
