//! The scores that `polyaspect evaluate` reports.

use std::collections::{BTreeMap, BTreeSet};

use polyaspect_core::analysis::{Aspect, Polarity};
use serde::Serialize;

use super::{
    answers::Answer,
    counts::{Matches, Overlaps, Share, percent},
    labelled::Labelled,
    two_way::is_right_of_two,
};
use crate::additions::Calibration;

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
    fn add(&mut self, gold: Option<Polarity>, answer: &Aspect) {
        let loss = gold.map_or(0.0, |gold| -f64::from(answer.probabilities.of(gold).max(1e-9)).ln());
        let evidence = percent(
            answer.evidence.iter().map(|[start, end]| end - start).sum(),
            answer.span.end - answer.span.start,
        );
        self.gold += 1;
        self.correct += usize::from(gold == Some(answer.probabilities.best()));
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
    /// The same, where spans need only overlap.
    pub overlapping_terms: Overlaps,
    /// The sentences in which every such term is found, no other is, and the aspects have just the labels' polarities.
    pub wholly_right: Share,
    /// Distinct categories of each sentence.
    pub categories: Matches,
    /// The three-way polarity of each opinion's category.
    pub polarity: Accuracy,
    /// The positive and negative opinions whose category gets the right one of those two.
    pub two_way: Share,
    /// The same, in the sentences that hold both.
    pub mixed: Share,
    /// The confidences of the three-way polarities.
    pub calibration: Calibration,
    /// The sentences that were read in each domain.
    pub domains: BTreeMap<String, usize>,
}

impl Scores {
    /// Scores a model's answers to some sentences.
    pub fn of(sentences: &[Labelled], answers: &[Answer]) -> Self {
        let mut scores = Self::default();
        for (sentence, answer) in sentences.iter().zip(answers) {
            scores.add(sentence, answer);
        }
        scores
    }

    fn add(&mut self, sentence: &Labelled, answer: &Answer) {
        self.sentences += 1;
        let gold_terms = sentence.terms();
        let terms = &answer.free.terms;
        self.terms.add(gold_terms.keys(), terms.iter().map(|term| &term.span));
        let gold = Vec::from_iter(gold_terms.iter().map(|(&span, opinion)| (span, opinion.polarity)));
        let found = Vec::from_iter(terms.iter().map(|term| (term.span, Some(term.polarity))));
        self.terms_with_polarity.add(&gold, &found);
        let are_terms_right = self.overlapping_terms.add(&gold, &found);
        let polarities = BTreeSet::from_iter(sentence.opinions.iter().map(|opinion| opinion.polarity));
        let of_aspects = BTreeSet::from_iter(answer.free.aspects.iter().map(|aspect| aspect.polarity));
        self.wholly_right.add(are_terms_right && of_aspects == polarities);
        if let Some(domain) = &answer.free.domain {
            *self.domains.entry(domain.clone()).or_default() += 1;
        }

        self.categories.add(sentence.judgements().map(|(category, _)| category), answer.detected());
        for ((_, gold), aspect) in sentence.judgements().zip(&answer.judged) {
            self.polarity.add(gold, aspect);
            self.calibration.add(gold, aspect.probabilities);
            if let Some(is_right) = is_right_of_two(gold, aspect.probabilities) {
                self.two_way.add(is_right);
                if sentence.is_mixed() {
                    self.mixed.add(is_right);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use polyaspect_core::analysis::Span;

    use super::{super::labelled::Opinion, *};
    use Polarity::{Negative, Positive};

    #[test]
    fn counts_follow_the_protocol() {
        let opinion = |target: Option<(usize, usize)>, category: &str, polarity| Opinion {
            target: target.map(|(start, end)| Span { start, end }),
            category: Some(category.into()),
            polarity,
        };
        let opinions = vec![
            opinion(Some((0, 4)), "FOOD", Some(Positive)),
            opinion(Some((0, 4)), "PRICE", Some(Negative)),
            opinion(Some((9, 14)), "FOOD", None),
            opinion(None, "UNKNOWN", Some(Positive)),
        ];
        let term = |start, end| json!({"text": "", "start": start, "end": end, "score": 1, "category": "", "polarity": "positive", "confidence": 1});
        let aspect = |name| {
            json!({"aspect": name, "start": 0, "end": 14, "score": 1, "polarity": "positive", "confidence": null, "evidence": [],
                   "probabilities": {"positive": 0.6, "negative": 0.3, "neutral": 0.1}})
        };
        let free = json!({"text": "", "terms": [term(0, 4), term(9, 13)], "aspects": [aspect("FOOD")]});
        let judged = json!(["FOOD", "PRICE", "FOOD", "UNKNOWN"].map(aspect));
        let answer = Answer {
            free: serde_json::from_value(free).unwrap(),
            judged: serde_json::from_value(judged).unwrap(),
        };

        let scores = Scores::of(&[Labelled { text: String::new(), opinions }], &[answer]);
        assert_eq!((scores.two_way.count, scores.two_way.of, scores.mixed), (2, 3, scores.two_way));
        assert_eq!(scores.terms, Matches { gold: 2, predicted: 2, correct: 1 });
        assert_eq!(scores.terms_with_polarity, scores.terms);
        assert_eq!((scores.overlapping_terms.f1, scores.wholly_right.count), (50.0, 0));
        assert_eq!(scores.categories, Matches { gold: 3, predicted: 1, correct: 1 });
        assert_eq!((scores.categories.f1(), scores.polarity.gold, scores.polarity.accuracy), (50.0, 4, 50.0));
    }
}
