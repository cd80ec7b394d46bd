//! Finds the one domain of a file whose reviews agree on it.
//!
//! "The breakfast was poor" may be about a hotel or a restaurant. The other reviews of its file settle that.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hasher},
};

use crate::analysis::Analysis;

/// In place of a domain's name, this asks for each text's own domain.
pub const EACH: &str = "each";

/// The number of texts from which a file's domain is found.
const SAMPLE_TEXTS: usize = 100;
/// Only this many characters of each are read.
const SAMPLE_CHARACTERS: usize = 240;
/// The texts agree if one domain is estimated to have more than this share of them.
const AGREEING_SHARE: f64 = 0.9;
/// A text's probabilities are raised to this power, which makes their odds shorter. A model is too sure
/// of vague texts such as "Very nice".
const TEMPERING: f64 = 0.7;
/// The rounds of expectation maximisation.
const ROUNDS: usize = 50;

/// Some of a file's texts. They are chosen by their hashes, so the order of the file makes no difference.
#[derive(Debug, Default)]
pub struct TextSample(BTreeMap<u64, String>);

impl TextSample {
    /// Offers one more text to the sample.
    pub fn add(&mut self, text: &str) {
        if text.trim().is_empty() {
            return;
        }
        let mut hasher = DefaultHasher::new();
        hasher.write(text.as_bytes());
        self.0.insert(hasher.finish(), text.chars().take(SAMPLE_CHARACTERS).collect());
        if self.0.len() > SAMPLE_TEXTS {
            self.0.pop_last();
        }
    }

    /// The texts to analyse for [`common_domain`]. A file of one text needs none.
    pub fn into_texts(self) -> Vec<String> {
        if self.0.len() < 2 { vec![] } else { self.0.into_values().collect() }
    }
}

/// The domain on which some texts agree, if they do. Their analyses must have their traces.
pub fn common_domain(analyses: &[Analysis]) -> Option<String> {
    let traces = analyses.iter().filter_map(|analysis| analysis.sentences.as_ref());
    let texts = Vec::from_iter(traces.filter(|sentences| !sentences.is_empty()));
    let names = Vec::from_iter(texts.first()?[0].domains.keys());

    // A text's sentences count as one piece of evidence, so that a long review is no surer than a short one.
    let mut evidence = Vec::new();
    for sentences in &texts {
        let total = |name: &String| sentences.iter().map(|sentence| sentence.domains[name]).sum::<f32>();
        evidence.push(names.iter().map(|name| f64::from(total(name)).powf(TEMPERING)).collect());
    }
    let common = shares(&evidence).into_iter().position(|share| share > AGREEING_SHARE)?;
    (names.len() > 1).then(|| names[common].clone())
}

/// The share of each domain among some texts, by expectation maximisation (Saerens et al. 2002). Each text
/// has a weight for each domain. A vague text then goes along with the clear ones, and does not count as a vote.
fn shares(texts: &[Vec<f64>]) -> Vec<f64> {
    let mut shares = vec![1.0; texts[0].len()];
    for _ in 0..ROUNDS {
        let mut next = vec![0.0; shares.len()];
        for weights in texts {
            let joint = Vec::from_iter(weights.iter().zip(&shares).map(|(weight, share)| weight * share));
            let total: f64 = joint.iter().sum();
            for (next, joint) in next.iter_mut().zip(&joint) {
                *next += joint / total / texts.len() as f64;
            }
        }
        shares = next;
    }
    shares
}

/// Tells the user what was found.
pub fn description(domain: &str) -> String {
    format!("the reviews agree on the domain {domain}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vague_texts_go_along_with_the_clear_ones_but_a_clear_minority_counts() {
        let share_of_first =
            |others: [f64; 2]| shares(&[vec![vec![0.999, 0.001]; 6], vec![others.into(); 4]].concat())[0];
        assert!(share_of_first([0.4, 0.6]) > 0.99);
        assert!((share_of_first([0.001, 0.999]) - 0.6).abs() < 0.01);
    }

    #[test]
    fn a_sample_is_bounded_and_the_same_in_any_order() {
        let sample = |numbers: &mut dyn Iterator<Item = usize>| {
            let mut sample = TextSample::default();
            numbers.for_each(|number| sample.add(&format!("{number} {}", "é".repeat(300))));
            sample.into_texts()
        };
        let texts = sample(&mut (0..1000));
        assert_eq!(texts, sample(&mut (0..1000).rev()));
        assert!(texts.len() == 100 && texts.iter().all(|text| text.chars().count() == 240));
        assert!(sample(&mut [7, 7].into_iter()).is_empty());
    }
}
