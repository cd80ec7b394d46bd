//! The lab's training loop: RTCLD's objective and its adversary, with no teacher.

use std::ops::Range;

use burn::{
    module::Module,
    nn::{Linear, LinearConfig},
    tensor::{Device, Tensor},
};
use fastrand::Rng;
use polyaspect_core::{
    lab::{Hyperparameters, Point, Scores, Snapshot},
    trace::Judgement,
};

use super::corpus::Corpus;
use crate::{
    additions::BlindReward,
    adversary::Discriminator,
    loss::Loss,
    model::HeadsConfig,
    ops::{Layer, Tanh, matmul},
    optimiser::{NamedGradients, Optimiser},
    packed::{Packed, Packing, matrix, rows, values},
    rtcld::{
        AspectBatch, Classifier, Objective, PaperStudent, Phase, PolarityBatch, Prediction, Rats, Student,
        Target,
    },
    storage::{Weights, weights_of},
};

/// The width of the projection and of every head.
const WIDTH: usize = 24;
/// This many sentences at the start of the corpus are never trained on.
const HELD_OUT: usize = 48;
/// A step takes this many sentences in each language.
const BATCH_SIZE: usize = 8;
/// RATS keeps every word for this many steps.
const WARM_UP: usize = 80;
/// The projection learns slowly, since it would otherwise overshoot the discriminator at every step.
const RATES: [(&str, f64); 2] = [("projection.", 7e-5), ("", 5e-3)];
/// The weight of the blind reward. It is above 1, so that the masks clearly follow the term.
const BLIND_WEIGHT: f32 = 2.0;

#[derive(Module, Debug)]
struct Heads {
    projection: Linear,
    rats: Rats,
    classifier: Classifier,
    blind_judge: Classifier,
    discriminator: Discriminator,
}

impl Heads {
    fn student(&self) -> PaperStudent<'_> {
        PaperStudent { rats: &self.rats, classifier: &self.classifier }
    }

    /// Projects some sentences of the corpus, each of which has two aspects.
    fn batch(&self, corpus: &Corpus, chosen: &[usize]) -> PolarityBatch {
        let Corpus { sentences, states, width } = corpus;
        let all_rows = Packing::new(sentences.iter().map(|sentence| sentence.words.len()));
        let ranges = Vec::from_iter(chosen.iter().map(|&at| all_rows.range(at)));
        let inputs = ranges.iter().flat_map(|range| &states[range.start * width..range.end * width]);
        let inputs = matrix(inputs.copied().collect(), *width, &self.devices()[0]);
        let word_states = Packed {
            vectors: self.projection.activated(Tanh, inputs),
            packing: Packing::new(ranges.iter().map(Range::len)),
        };

        let mut term_rows = Vec::new();
        let mut term_sentences = Vec::new();
        let mut targets = Vec::new();
        for (sentence, &at) in chosen.iter().enumerate() {
            for (word, polarity) in sentences[at].opinions {
                term_rows.push(word_states.packing.range(sentence).start + word);
                term_sentences.push(sentence);
                targets.push(Target { polarity, teacher_logits: None });
            }
        }
        let vectors = rows(word_states.vectors.clone(), term_rows);
        PolarityBatch { aspects: AspectBatch { word_states, vectors, sentences: term_sentences }, targets }
    }

    fn held_out_batch(&self, corpus: &Corpus) -> PolarityBatch {
        self.batch(corpus, &Vec::from_iter(0..HELD_OUT))
    }
}

/// One run. The same seed and hyperparameters give the same run.
pub struct Lab {
    corpus: Corpus,
    heads: Heads,
    optimiser: Optimiser,
    random: Rng,
    step: usize,
    /// The axes of the plot. They stay as they were before training, so that the points can be seen to move.
    axes: Tensor<2>,
}

impl Lab {
    /// A run that has taken no step yet.
    pub fn new(corpus: Corpus, seed: u64) -> Self {
        let device = Device::flex().autodiff();
        device.seed(seed);
        let sizes = HeadsConfig { blocks: 1, block_width: WIDTH, dropout: 0.0, ..HeadsConfig::default() };
        let heads = Heads {
            projection: LinearConfig::new(corpus.width, WIDTH).init(&device),
            rats: Rats::new(WIDTH, WIDTH, &device),
            classifier: sizes.classifier(WIDTH, &device),
            blind_judge: sizes.classifier(WIDTH, &device),
            discriminator: Discriminator::new(WIDTH, WIDTH, &device),
        };
        // Burn draws a weight when it is first read, so they are all read now, in a fixed order.
        weights_of(&heads, Weights::All);
        let axes = plot_axes(centred_means(&heads.valid().held_out_batch(&corpus)));
        Self { corpus, heads, optimiser: Optimiser::default(), random: Rng::with_seed(seed), step: 0, axes }
    }

    /// One update of every head.
    pub fn step(&mut self, Hyperparameters { gamma, lambda }: Hyperparameters) {
        let Self { corpus, heads, random, .. } = self;
        // English and Spanish sentences take turns, in the corpus and in a batch.
        let pairs = HELD_OUT / 2..corpus.sentences.len() / 2;
        let chosen = Vec::from_iter((0..2 * BATCH_SIZE).map(|at| 2 * random.usize(pairs.clone()) + at % 2));
        let batch = heads.batch(corpus, &chosen);

        let mut discriminator_loss = Loss::default();
        let discrimination = heads.discriminator.discriminate(words_by_language(&batch), lambda);
        discriminator_loss.add("discriminator", 1.0, discrimination.loss);

        let objective = Objective { temperature: 1.0, gamma, lambda, samples: 4 };
        let phase = if self.step < WARM_UP { Phase::WarmUp } else { Phase::Joint };
        let (mut loss, episodes) =
            objective.loss(&heads.student(), &batch, discriminator_loss, phase, random);
        let words = batch.aspects.word_states.clone();
        let blind = BlindReward { weight: BLIND_WEIGHT, classifier: &heads.blind_judge, words };
        loss.add("blind", 1.0, blind.judge_loss(&objective, &batch, random));
        if let Some(mut episodes) = episodes {
            blind.add_to(&mut episodes, &objective, &batch);
            loss.add("policy", 1.0, objective.policy_loss(&episodes));
        }

        // A gradient that is not finite changes nothing.
        let gradients = NamedGradients::of(&*heads, loss.total().backward());
        if let Some(updated) = self.optimiser.step(heads.clone(), gradients, &RATES, 1.0) {
            *heads = updated;
        }
        self.step += 1;
    }

    /// How the heads do on the held-out sentences.
    pub fn snapshot(&self) -> Snapshot {
        let heads = self.heads.valid();
        let batch = heads.held_out_batch(&self.corpus);
        let predictions = heads.student().predict(&batch.aspects);

        let correct = (predictions.iter().zip(&batch.targets))
            .filter(|(prediction, target)| prediction.logits.softened(1.0).best() == target.polarity)
            .count();
        let keep_probabilities: Vec<f32> =
            predictions.iter().flat_map(|prediction| prediction.keep_probabilities.clone()).collect();
        let discrimination = heads.discriminator.discriminate(words_by_language(&batch), 0.0);
        let scores = Scores {
            step: self.step,
            keep_rate: keep_probabilities.iter().sum::<f32>() / keep_probabilities.len() as f32,
            accuracy: correct as f32 / predictions.len() as f32,
            discriminator_accuracy: discrimination.accuracy as f32 / 100.0,
        };

        let shown = &self.corpus.sentences[0];
        let mut masks = Vec::new();
        for (&(word, _), Prediction { keep_probabilities, mask, logits }) in
            shown.opinions.iter().zip(predictions)
        {
            let aspect = shown.words[word].clone();
            let term = Some(word..word + 1);
            masks.push(Judgement {
                aspect,
                term,
                stand_in: None,
                score: 1.0,
                keep_probabilities,
                kept: mask.0,
                logits,
            });
        }

        let places = values(matmul(centred_means(&batch), self.axes.clone()));
        let point = |(at, place): (usize, &[f32])| Point {
            is_english: at % 2 == 0,
            language: place[0],
            other: place[1],
        };
        Snapshot {
            scores,
            words: shown.words.clone(),
            masks,
            points: places.chunks(2).enumerate().map(point).collect(),
        }
    }
}

/// `[words, width]` for each language. The discriminator reads single words, as TAN's reads single
/// configurations. These sentences are so alike that their means are nearly equal, and a discriminator
/// of the means would only chase the projection in circles.
fn words_by_language(batch: &PolarityBatch) -> [Tensor<2>; 2] {
    let words = &batch.aspects.word_states;
    [0, 1].map(|language| words.select((language..words.packing.ranges().len()).step_by(2)).vectors)
}

/// `[sentences, width]`: the mean word of each sentence, less the mean of all those.
fn centred_means(batch: &PolarityBatch) -> Tensor<2> {
    let means = batch.aspects.word_states.means();
    means.clone() - means.mean_dim(0)
}

/// `[width, 2]`: the direction from the English sentences' mean to the Spanish ones', and that in which they
/// otherwise differ most. Each is scaled to their spread along it.
fn plot_axes(centred: Tensor<2>) -> Tensor<2> {
    let places =
        |vectors: &Tensor<2>, direction: &Tensor<2>| (vectors.clone() * direction.clone()).sum_dim(1);
    let unit = |direction: Tensor<2>| direction.clone() / (direction.square().sum_dim(1) + 1e-20).sqrt();
    let across = unit(rows(centred.clone(), (1..HELD_OUT).step_by(2)).mean_dim(0));
    let rest = centred.clone() - places(&centred, &across) * across.clone();
    // Power iteration finds the first principal component of the rest.
    let up =
        (0..10).fold(rows(rest.clone(), [0]), |up, _| unit((rest.clone() * places(&rest, &up)).sum_dim(0)));
    let scaled = |direction: Tensor<2>| {
        direction.clone() / (places(&centred, &direction).square().mean_dim(0) + 1e-20).sqrt()
    };
    Tensor::cat(vec![scaled(across), scaled(up)], 0).transpose()
}
