//! The lab's corpus: pairs of invented, model-labelled clauses, in English and in Spanish.

use burn::tensor::Tensor;
use fastrand::Rng;
use polyaspect_core::{analysis::Polarity, text};
use serde::{Deserialize, Serialize};

use crate::{
    encoder::word_states,
    error::Result,
    model::Model,
    packed::{on_cpu, values},
};

/// The number of sentences in each language.
const SENTENCES: usize = 120;
const CONJUNCTIONS: [Bilingual; 3] = [[", but ", ", pero "], [" and ", " y "], [", although ", ", aunque "]];

/// The same words in English and in Spanish.
type Bilingual = [&'static str; 2];
/// Some subjects, with a star before the term, and then what is said of them in praise and in complaint.
type Topic = ([Bilingual; 3], [[Bilingual; 3]; 2]);

#[rustfmt::skip]
const TOPICS: [Topic; 3] = [
    ([["the *soup was", "la *sopa estaba"], ["the *pizza was really", "la *pizza estaba realmente"], ["today the *meat was", "hoy la *carne estaba"]],
     [[["delicious", "deliciosa"], ["tasty", "sabrosa"], ["perfect", "perfecta"]], [["cold", "fría"], ["bland", "sosa"], ["burnt", "quemada"]]]),
    ([["the *waiter was", "el *camarero fue"], ["the *service was very", "el *servicio fue muy"], ["that night the *staff were", "esa noche el *personal fue"]],
     [[["kind", "amable"], ["quick", "rápido"], ["attentive", "atento"]], [["rude", "grosero"], ["slow", "lento"], ["careless", "descuidado"]]]),
    ([["the *terrace is", "la *terraza es"], ["the *room is quite", "la *sala es bastante"], ["for us the *decor is", "para nosotros la *decoración es"]],
     [[["lovely", "preciosa"], ["cosy", "acogedora"], ["elegant", "elegante"]], [["ugly", "fea"], ["gloomy", "triste"], ["shabby", "descuidada"]]]),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Sentence {
    pub words: Vec<String>,
    /// Each is the index of a term's word, with its polarity.
    pub opinions: [(usize, Polarity); 2],
}

/// The sentences with their states, which is all that the lab needs of a model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Corpus {
    /// Each English sentence, followed by its translation. The first is of mixed polarity.
    pub(super) sentences: Vec<Sentence>,
    /// `[words, width]`: the states of their words, less the mean state.
    pub(super) states: Vec<f32>,
    pub(super) width: usize,
}

impl Corpus {
    /// Writes the sentences and encodes them. The states are those that the parser reads. The layers
    /// below those were never trained on opinions, so the lab has everything to learn.
    pub async fn of(model: &Model) -> Result<Self> {
        let (texts, sentences): (Vec<_>, Vec<_>) = invent_sentences().into_iter().unzip();
        let pieces: Vec<_> =
            texts.iter().map(|text| model.vocabulary.pieces(&text::words(text))).collect::<Result<_>>()?;
        let mut states = Vec::new();
        for batch in pieces.chunks(24).map(Vec::from_iter) {
            let lowest = model.network.encoder.lowest(&model.vocabulary, &batch, model.config.parser_depth());
            states.push(on_cpu(word_states(&lowest.piece_states(), &batch).vectors).await?);
        }
        let states = Tensor::cat(states, 0);
        Ok(Self { sentences, width: states.dims()[1], states: values(states.clone() - states.mean_dim(0)) })
    }
}

/// Distinct sentences of two clauses on different topics, each with its text and followed by its translation.
fn invent_sentences() -> Vec<(String, Sentence)> {
    let mut random = Rng::with_seed(7);
    let mut sentences: Vec<(String, Sentence)> = Vec::new();
    while sentences.len() < 2 * SENTENCES {
        // The first sentence is the one that the page shows, so it is always a contrast.
        let is_first = sentences.is_empty();
        let first_topic = random.usize(..TOPICS.len());
        let topics = [first_topic, (first_topic + random.usize(1..TOPICS.len())) % TOPICS.len()];
        let classes = if is_first { [0, 1] } else { [random.usize(..2), random.usize(..2)] };
        let clauses = [0, 1].map(|clause| {
            let (subjects, opinions) = TOPICS[topics[clause]];
            (subjects[random.usize(..3)], opinions[classes[clause]][random.usize(..3)])
        });
        let conjunction = CONJUNCTIONS[if is_first { 0 } else { random.usize(..CONJUNCTIONS.len()) }];
        let pair = [0, 1].map(|language| {
            let clauses =
                clauses.map(|(subject, opinion)| format!("{} {}", subject[language], opinion[language]));
            without_stars(&clauses.join(conjunction[language]), classes.map(|class| Polarity::ALL[class]))
        });
        if sentences.iter().all(|(text, _)| *text != pair[0].0) {
            sentences.extend(pair);
        }
    }
    sentences
}

/// Finds the two terms by their stars, and returns the plain text with its labels.
fn without_stars(starred: &str, polarities: [Polarity; 2]) -> (String, Sentence) {
    let mut words = Vec::new();
    let mut terms = Vec::new();
    for word in text::words(starred) {
        if word.text == "*" {
            terms.push(words.len());
        } else {
            words.push(word.text);
        }
    }
    let opinions = [0, 1].map(|clause| (terms[clause], polarities[clause]));
    (starred.replace('*', ""), Sentence { words, opinions })
}
