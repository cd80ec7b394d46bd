//! The score from which a category counts as discussed. "The screen is lovely" may be `DISPLAY#GENERAL` or
//! `DISPLAY#QUALITY`, and then neither has a probability of a half. So each domain's threshold is fitted
//! on development data.

use std::collections::BTreeSet;

use polyaspect_core::analysis::DISCUSSED;

/// No threshold is lower than this.
pub const LOWEST_THRESHOLD: f32 = 0.1;

/// What is known of the aspects of one development sentence.
pub struct Detections<'a> {
    /// Those of its labels.
    pub gold: BTreeSet<&'a str>,
    /// Those that the answer holds whatever their scores.
    pub certain: BTreeSet<&'a str>,
    /// The detector's probability of any others.
    pub scores: Vec<(&'a str, f32)>,
}

/// The threshold, from [`LOWEST_THRESHOLD`] to 0.95, that gives the best F1. Of equally good ones it is the nearest to a half.
pub fn best_threshold(sentences: &[Detections]) -> f32 {
    let f1 = |threshold: f32| {
        let mut correct = 0;
        let mut total = 0;
        for Detections { gold, certain, scores } in sentences {
            let mut found = certain.clone();
            found
                .extend(scores.iter().filter(|(_, score)| *score >= threshold).map(|(category, _)| category));
            correct += found.intersection(gold).count();
            total += found.len() + gold.len();
        }
        2.0 * correct as f32 / total.max(1) as f32
    };
    let merit = |threshold: f32| (f1(threshold), -(threshold - DISCUSSED).abs());
    let twentieths = (1..=19u8).map(|twentieths| f32::from(twentieths) / 20.0);
    let candidates = twentieths.filter(|&candidate| candidate >= LOWEST_THRESHOLD);
    candidates
        .fold(DISCUSSED, |best, candidate| if merit(candidate) > merit(best) { candidate } else { best })
}

/// Divides the odds of a probability by those of the threshold. A score of a half then always means
/// "discussed", so that no reader of an answer needs to know the threshold.
pub fn score_against(threshold: f32, probability: f32) -> f32 {
    let above = probability * (1.0 - threshold);
    above / (above + (1.0 - probability) * threshold)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_parts_the_right_categories_from_the_wrong_ones() {
        let sentence = |certain: &[&'static str]| Detections {
            gold: ["A", "B"].into(),
            certain: certain.iter().copied().collect(),
            scores: vec![("A", 0.8), ("B", 0.33), ("C", 0.22)],
        };
        assert_eq!(best_threshold(&[sentence(&[])]), 0.3);
        assert_eq!([best_threshold(&[sentence(&["B"])]), best_threshold(&[])], [0.5, 0.5]);
        assert_eq!(
            [0.0, 0.25, 0.5, 1.0].map(|probability| score_against(0.25, probability)),
            [0.0, 0.5, 0.75, 1.0]
        );
    }
}
