//! polyaspect's side of `cargo xtask bench`, and the workloads that both sides read. A timing is
//! printed in seconds.

use std::{error::Error, fs, path::PathBuf, time::Instant};

use clap::Parser;
use polyaspect::{Backend, corpus::read_labels, load_model};
use polyaspect_model::{
    Model,
    encoder::{Pieces, in_batches},
    labels::aspect_wording,
    optimiser::{NamedGradients, Optimiser},
    packed::cross_entropy,
    rtcld::Teacher,
    storage::{Weights, load_weights, weights_of},
    text,
};
use serde::{Deserialize, Serialize};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A workload ends with its corpus, or after this many pieces.
const WORKLOAD_PIECES: usize = 20_000;
/// As the trainer does, sort this many batches by length, and cut them apart.
const POOL_BATCHES: usize = 8;
const BATCH_SIZE: usize = 32;

#[derive(Parser)]
enum Command {
    /// Writes the workloads, the tokenizer and the number of layers into a folder
    Prepare { corpora: PathBuf, folder: PathBuf },
    /// Runs the encoder alone on a workload's texts
    Encode { workload: PathBuf },
    /// Trains the whole encoder on a workload's sentences, each paired with a category
    Train {
        workload: PathBuf,
        #[arg(value_enum)]
        backend: Backend,
    },
}

/// A sentence or a review. The peers get its sentences, categories and pieces for free.
#[derive(Serialize, Deserialize)]
struct Item {
    text: String,
    ids: Vec<u32>,
    sentences: Vec<Sentence>,
}

#[derive(Serialize, Deserialize)]
struct Sentence {
    text: String,
    ids: Vec<u32>,
    /// The wording of each category that the model detects, and the pieces of that pair.
    pairs: Vec<(String, Vec<u32>)>,
}

fn pieces(model: &Model, text: &str) -> Result<Pieces> {
    Ok(model.vocabulary.pieces(&text::words(text))?)
}

fn pair(model: &Model, sentence: &str, category: &str) -> Result<Pieces> {
    Ok(model.vocabulary.pair(&pieces(model, sentence)?, &pieces(model, category)?))
}

fn item(model: &Model, text: String) -> Result<Item> {
    let aspects = polyaspect::analyze(model, &text)?.aspects;
    let code_points = Vec::from_iter(text.chars());
    let mut sentences = Vec::new();
    for span in text::sentences(&text).iter().map(|words| text::span_of(words)) {
        let text = String::from_iter(&code_points[span.start..span.end]);
        let mut pairs = Vec::new();
        for category in
            aspects.iter().filter(|found| found.span == span).map(|found| aspect_wording(&found.aspect))
        {
            pairs.push((category.clone(), pair(model, &text, &category)?.ids().to_vec()));
        }
        sentences.push(Sentence { ids: pieces(model, &text)?.ids().to_vec(), text, pairs });
    }
    Ok(Item { ids: pieces(model, &text)?.ids().to_vec(), text, sentences })
}

fn prepare(model: &Model, corpora: PathBuf, folder: PathBuf) -> Result<()> {
    fs::write(folder.join("tokenizer.json"), model.vocabulary.definition())?;
    fs::write(folder.join("layers.txt"), model.config.encoder.transformer.layers.to_string())?;
    for (name, file, by_review) in [
        ("short", "restaurants-es-test.xml", false),
        ("long", "restaurants-ru-test.xml", true),
        ("chinese", "phones-zh-test.xml", false),
    ] {
        let mut items = Vec::new();
        let mut total = 0;
        let sentences = read_labels(&corpora.join("semeval2016").join(file))?;
        for group in sentences.chunk_by(|a, b| by_review && a.review == b.review) {
            let words = group.iter().flat_map(|sentence| sentence.labelled.text.split_whitespace());
            let text = Vec::from_iter(words).join(" ");
            let length = pieces(model, &text)?.len();
            // The peers cannot read more than the encoder's positions at once.
            if length + 2 <= model.config.encoder.positions && total < WORKLOAD_PIECES {
                total += length;
                items.push(item(model, text)?);
            }
        }
        fs::write(folder.join(format!("{name}.json")), serde_json::to_vec(&items)?)?;
        let lines = items.iter().map(|item| format!("{}\n", item.text));
        fs::write(folder.join(format!("{name}.txt")), String::from_iter(lines))?;
    }
    Ok(())
}

fn encode(model: &Model, items: &[Item]) -> Result<f64> {
    let texts = items.iter().map(|item| pieces(model, &item.text)).collect::<Result<Vec<_>>>()?;
    let time = |texts: &[Pieces]| {
        let start = Instant::now();
        let encoder = &model.network.encoder;
        in_batches(&encoder.device(), &Vec::from_iter(texts), |_, batch| {
            std::hint::black_box(encoder.forward(&model.vocabulary, batch));
            vec![(); batch.len()]
        });
        start.elapsed().as_secs_f64()
    };
    time(&texts[..texts.len() / 10]);
    Ok(time(&texts))
}

fn train(model: &Model, items: &[Item], backend: Backend) -> Result<f64> {
    let sentences = items.iter().flat_map(|item| &item.sentences);
    let pairs = sentences.flat_map(|sentence| {
        sentence.pairs.iter().map(|(category, _)| pair(model, &sentence.text, category))
    });
    let mut pairs = pairs.take(POOL_BATCHES * BATCH_SIZE).collect::<Result<Vec<_>>>()?;
    pairs.sort_by_key(Pieces::len);

    let device = backend.device()?.autodiff();
    let config = &model.config.encoder;
    let weights = weights_of(&model.network.encoder, Weights::All);
    let encoder = load_weights(config.init(&device)?, Weights::All, |name| Ok(weights[name].clone()))?;
    let mut teacher = Teacher::new(encoder.freeze_lowest(0), config, &device);
    let mut optimiser = Optimiser::default();
    let mut start = Instant::now();
    // These batches warm up, and then come again. A GPU compiles shaders for each.
    let batches = pairs.chunks(BATCH_SIZE);
    let warm_up = if backend == Backend::Cpu { 1 } else { batches.len() };
    for (step, batch) in batches.clone().take(warm_up).chain(batches).enumerate() {
        let logits = teacher.logits(teacher.encoder().lowest(&model.vocabulary, &Vec::from_iter(batch), 0));
        let loss = cross_entropy(logits, (0..batch.len()).map(|at| at % 3)).mean();
        let gradients = NamedGradients::of(&teacher, loss.backward());
        teacher = optimiser.step(teacher, gradients, &[("", 1e-5)], 1.0).ok_or("training diverged")?;
        device.sync()?;
        if step < warm_up {
            start = Instant::now();
        }
    }
    Ok(start.elapsed().as_secs_f64())
}

fn main() -> Result<()> {
    let model = load_model(None, Backend::Cpu)?;
    let read = |path| -> Result<Vec<Item>> { Ok(serde_json::from_slice(&fs::read(path)?)?) };
    match Command::parse() {
        Command::Prepare { corpora, folder } => prepare(&model, corpora, folder)?,
        Command::Encode { workload } => println!("{}", encode(&model, &read(workload)?)?),
        Command::Train { workload, backend } => println!("{}", train(&model, &read(workload)?, backend)?),
    }
    Ok(())
}

/// The command's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
