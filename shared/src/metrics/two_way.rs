//! The scores of RTCLD's tables.

use polyaspect_core::analysis::{Logits, Polarity, Probabilities};

use super::counts::{Matches, percent};

/// The scores of positive against negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwoWay {
    /// The share of right answers, in percent.
    pub accuracy: f64,
    /// The mean of the two classes' F1, in percent.
    pub macro_f1: f64,
    /// The mean negative log-probability of the gold class.
    pub loss: f64,
}

impl TwoWay {
    /// Scores some logits, each given after its label. The neutral logit is ignored.
    pub fn of(answers: impl Iterator<Item = (Option<Polarity>, Logits)>) -> Self {
        let mut classes = [Matches::default(); 2];
        let mut count = 0;
        let mut loss = 0.0;
        for (gold, Logits([positive, negative, _])) in answers {
            let probabilities = Logits([positive, negative, f32::NEG_INFINITY]).softened(1.0);
            for (matches, class) in classes.iter_mut().zip(Polarity::ALL) {
                let is_class = |polarity| (polarity == Some(class)).then_some(());
                matches.add(is_class(gold), is_class(Some(probabilities.best())));
            }
            loss -= gold.map_or(0.0, |gold| f64::from(probabilities.of(gold).max(1e-9)).ln());
            count += 1;
        }
        let [positive, negative] = classes;
        Self {
            accuracy: percent(positive.correct + negative.correct, count),
            macro_f1: (positive.f1() + negative.f1()) / 2.0,
            loss: loss / count as f64,
        }
    }
}

/// Whether the likelier of positive and negative is the label. It is `None` for any other label.
pub(super) fn is_right_of_two(
    gold: Option<Polarity>,
    Probabilities { positive, negative, .. }: Probabilities,
) -> Option<bool> {
    match gold? {
        Polarity::Positive => Some(positive >= negative),
        Polarity::Negative => Some(positive < negative),
        Polarity::Neutral => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Polarity::{Negative, Positive};

    #[test]
    fn the_scores_match_a_worked_example() {
        let says_positive = Logits([3f32.ln(), 0.0, 9.0]);
        let says_negative = Logits([0.0, 3f32.ln(), 9.0]);
        let answers = [
            (Positive, says_positive),
            (Positive, says_positive),
            (Negative, says_positive),
            (Negative, says_negative),
        ];
        let scores = TwoWay::of(answers.into_iter().map(|(gold, logits)| (Some(gold), logits)));
        // F1 is 4/5 for positive and 2/3 for negative. Three answers give their label 3/4, and one 1/4.
        assert_eq!((scores.accuracy, scores.macro_f1.round()), (75.0, 73.0));
        assert!((scores.loss + (3.0 * 0.75f64.ln() + 0.25f64.ln()) / 4.0).abs() < 1e-6);
    }
}
