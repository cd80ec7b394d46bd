//! Scores a model's answers against labels. `docs/results.md` states the protocol.

mod attachments;
mod mistakes;
mod two_way;

use std::collections::{BTreeMap, BTreeSet};

pub use attachments::Attachments;
pub use mistakes::{Kind, Mistake};
use serde::{Serialize, Serializer, ser::SerializeMap};
pub use two_way::TwoWay;

use crate::{
    Model, Request, Result,
    analysis::{Analysis, Aspect, Polarity, Span},
};

/// One label of a sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Opinion {
    /// The term that it is about, if the sentence names one.
    pub target: Option<Span>,
    /// Its category.
    pub category: String,
    /// `None` stands for `conflict`, which no answer matches.
    pub polarity: Option<Polarity>,
}

/// A sentence as a corpus divides it, with its labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Labelled {
    /// The untrimmed text.
    pub text: String,
    /// Its labels, duplicates included.
    pub opinions: Vec<Opinion>,
}

impl Labelled {
    /// Each distinct target in reading order, with the first opinion on it.
    pub fn terms(&self) -> BTreeMap<Span, &Opinion> {
        // Reversed, so that the first opinion on a span is the one that stays.
        self.opinions.iter().rev().filter_map(|opinion| Some((opinion.target?, opinion))).collect()
    }
}

/// Counts for precision and recall.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Matches {
    /// Things in the labels.
    pub gold: usize,
    /// Things in the answers.
    pub predicted: usize,
    /// Things in both.
    pub correct: usize,
}

impl Matches {
    /// Counts the distinct things of one sentence.
    pub fn add<T: Ord>(&mut self, gold: impl IntoIterator<Item = T>, predicted: impl IntoIterator<Item = T>) {
        let (gold, predicted) = (BTreeSet::from_iter(gold), BTreeSet::from_iter(predicted));
        self.gold += gold.len();
        self.predicted += predicted.len();
        self.correct += gold.intersection(&predicted).count();
    }

    /// Precision in percent.
    pub fn precision(&self) -> f64 {
        percent(self.correct, self.predicted)
    }

    /// Recall in percent.
    pub fn recall(&self) -> f64 {
        percent(self.correct, self.gold)
    }

    /// F1 in percent.
    pub fn f1(&self) -> f64 {
        percent(2 * self.correct, self.gold + self.predicted)
    }
}

impl Serialize for Matches {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (key, count) in [("gold", self.gold), ("predicted", self.predicted), ("correct", self.correct)] {
            map.serialize_entry(key, &count)?;
        }
        for (key, share) in [("precision", self.precision()), ("recall", self.recall()), ("f1", self.f1())] {
            map.serialize_entry(key, &share)?;
        }
        map.end()
    }
}

/// The polarity of given categories, over every opinion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Accuracy {
    /// The number of opinions.
    pub gold: usize,
    /// How many got their polarity.
    pub correct: usize,
    /// That share, in percent.
    pub accuracy: f64,
    /// The mean negative log-probability of the gold polarity, to which a `conflict` adds nothing.
    pub loss: f64,
    /// The mean share of a sentence's code points that is evidence, in percent.
    pub evidence: f64,
}

impl Accuracy {
    fn add(&mut self, opinion: &Opinion, answer: &Aspect) {
        let loss =
            opinion.polarity.map_or(0.0, |gold| -f64::from(answer.probabilities.of(gold).max(1e-9)).ln());
        let evidence = percent(
            answer.evidence.iter().map(|[start, end]| end - start).sum(),
            answer.span.end - answer.span.start,
        );
        self.gold += 1;
        self.correct += usize::from(opinion.polarity == Some(answer.probabilities.best()));
        self.accuracy = percent(self.correct, self.gold);
        self.loss += (loss - self.loss) / self.gold as f64;
        self.evidence += (evidence - self.evidence) / self.gold as f64;
    }
}

/// Every score of a model on some labelled sentences.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Scores {
    /// The number of sentences.
    pub sentences: usize,
    /// Exact spans. Equal gold spans count once.
    pub terms: Matches,
    /// Exact spans with their polarity, which the first opinion on a span gives.
    pub terms_with_polarity: Matches,
    /// Distinct categories of each sentence.
    pub categories: Matches,
    /// The three-way polarity of each opinion's category.
    pub polarity: Accuracy,
}

/// Analyses the sentences as a user's text would be. Naming every category gives, in one pass, both
/// which are detected and the polarity of those that are not.
pub async fn answers(model: &Model, sentences: &[Labelled]) -> Result<Vec<Analysis>> {
    let named = |sentence: &Labelled| {
        let gold = sentence.opinions.iter().map(|opinion| &opinion.category);
        model.labels.categories.iter().chain(gold).cloned().collect()
    };
    let mut answers = Vec::new();
    for sentences in sentences.chunks(1024) {
        let aspects: Vec<Vec<String>> = sentences.iter().map(named).collect();
        let requests: Vec<_> = (sentences.iter().zip(&aspects))
            .map(|(sentence, aspects)| Request { text: &sentence.text, aspects, trace: false })
            .collect();
        answers.extend(model.analyze(&requests).await?);
    }
    Ok(answers)
}

/// A category outside `known` was named only because the labels hold it, so it never counts as detected.
fn detected<'a>(answer: &'a Analysis, known: &[String]) -> impl Iterator<Item = &'a String> {
    let found = answer.aspects.iter().filter(|aspect| aspect.polarity.is_some());
    found.map(|aspect| &aspect.aspect).filter(|name| known.contains(name))
}

fn judged<'a>(answer: &'a Analysis, opinion: &Opinion) -> &'a Aspect {
    answer
        .aspects
        .iter()
        .find(|aspect| aspect.aspect == opinion.category)
        .expect("every gold category was named")
}

impl Scores {
    /// Scores the model's [`answers`].
    pub async fn of(model: &Model, sentences: &[Labelled]) -> Result<Self> {
        let mut scores = Self::default();
        for (sentence, answer) in sentences.iter().zip(answers(model, sentences).await?) {
            scores.add(sentence, &answer, &model.labels.categories);
        }
        Ok(scores)
    }

    fn add(&mut self, sentence: &Labelled, answer: &Analysis, known: &[String]) {
        self.sentences += 1;
        let gold_terms = sentence.terms();
        self.terms.add(gold_terms.keys(), answer.terms.iter().map(|term| &term.span));
        self.terms_with_polarity.add(
            gold_terms.iter().map(|(&span, opinion)| (span, opinion.polarity)),
            answer.terms.iter().map(|term| (term.span, Some(term.polarity))),
        );

        self.categories
            .add(sentence.opinions.iter().map(|opinion| &opinion.category), detected(answer, known));
        for opinion in &sentence.opinions {
            self.polarity.add(opinion, judged(answer, opinion));
        }
    }
}

fn percent(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { 100.0 * part as f64 / whole as f64 }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use Polarity::{Negative, Positive};

    #[test]
    fn counts_follow_the_protocol() {
        let opinion = |target: Option<(usize, usize)>, category: &str, polarity| Opinion {
            target: target.map(|(start, end)| Span { start, end }),
            category: category.into(),
            polarity,
        };
        let opinions = vec![
            opinion(Some((0, 4)), "FOOD", Some(Positive)),
            opinion(Some((0, 4)), "PRICE", Some(Negative)),
            opinion(Some((9, 14)), "FOOD", None),
            opinion(None, "UNKNOWN", Some(Positive)),
        ];
        let term = |start, end| json!({"text": "", "start": start, "end": end, "score": 1, "category": "", "polarity": "positive", "confidence": 1});
        let aspect = |name, polarity: Option<&str>| {
            json!({"aspect": name, "start": 0, "end": 14, "score": 1, "polarity": polarity, "confidence": null, "evidence": [],
                   "probabilities": {"positive": 0.6, "negative": 0.3, "neutral": 0.1}})
        };
        let answer = json!({"text": "", "terms": [term(0, 4), term(9, 13)],
            "aspects": [aspect("FOOD", Some("positive")), aspect("PRICE", None), aspect("UNKNOWN", Some("positive"))]});

        let mut scores = Scores::default();
        scores.add(
            &Labelled { text: String::new(), opinions },
            &serde_json::from_value(answer).unwrap(),
            &["FOOD".into(), "PRICE".into()],
        );
        assert_eq!(scores.terms, Matches { gold: 2, predicted: 2, correct: 1 });
        assert_eq!(scores.terms_with_polarity, scores.terms);
        assert_eq!(scores.categories, Matches { gold: 3, predicted: 1, correct: 1 });
        assert_eq!((scores.categories.f1(), scores.polarity.gold, scores.polarity.accuracy), (50.0, 4, 50.0));
    }
}
