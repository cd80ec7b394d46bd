//! Measures whether RATS's masks mean something, on the positive and negative gold categories.

use fastrand::Rng;
use polyaspect_core::{
    analysis::{Logits, Polarity},
    text::Word,
    trace::Judgement,
};
use serde::Serialize;

use super::{counts::Share, labelled::Labelled, two_way::is_right_of_two};
use crate::{analyze::Request, error::Result, model::Model, rtcld::Mask};

/// Each mask is compared with this many random ones of its size.
const DRAWS: usize = 5;

/// The measures of the masks. An accuracy is of positive against negative.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct MaskScores {
    /// The words that the masks keep, of all their sentences' words.
    pub kept_words: Share,
    /// The sentences in which a positive and a negative category, with no other label each, get different masks.
    pub different: Share,
    /// The accuracy in mixed sentences.
    pub mixed: Share,
    /// That accuracy with random masks of the same size.
    pub mixed_at_random: Share,
    /// The accuracy in all sentences, where at most half of the words are kept.
    pub whole: Share,
    /// That accuracy when the kept words are deleted from the text, before the encoder reads it.
    pub without_kept: Share,
    /// That accuracy when as many other words are deleted.
    pub without_others: Share,
}

/// A gold category, in the sentence of its text that the model finds closest to it.
struct Case {
    gold: Polarity,
    words: Vec<Word>,
    judgement: Judgement,
}

impl Case {
    fn of(model: &Model, text: &str, category: &String, gold: Polarity) -> Result<Option<Self>> {
        let request =
            Request { text, aspects: std::slice::from_ref(category), trace: true, ..Request::default() };
        let sentences = model.analyze(&[request])?.remove(0).sentences.into_iter().flatten();
        let cases = sentences.filter_map(|mut sentence| {
            Some(Self { gold, judgement: sentence.judgements.pop()?, words: sentence.words })
        });
        Ok(cases.max_by(|a, b| a.judgement.score.total_cmp(&b.judgement.score)))
    }

    fn is_right(&self, logits: Logits) -> bool {
        is_right_of_two(Some(self.gold), logits.softened(1.0)) == Some(true)
    }

    /// Whether the model is still right when it reads the sentence without some words.
    fn is_right_without(&self, model: &Model, deleted: &[usize]) -> Result<bool> {
        let left = self.words.iter().enumerate().filter(|(at, _)| !deleted.contains(at));
        let text = Vec::from_iter(left.map(|(_, word)| word.plain_text())).join(" ");
        let case = Self::of(model, &text, &self.judgement.aspect, self.gold)?;
        Ok(case.is_some_and(|case| case.is_right(case.judgement.logits)))
    }
}

impl MaskScores {
    /// Measures the masks of some labelled sentences. Its random choices are seeded.
    pub fn of(model: &Model, sentences: &[Labelled]) -> Result<Self> {
        let mut scores = Self::default();
        let mut random = Rng::with_seed(0);
        for sentence in sentences {
            let mut cases = Vec::new();
            for (category, gold) in sentence.judgements() {
                if let Some(gold @ (Polarity::Positive | Polarity::Negative)) = gold {
                    cases.extend(Case::of(model, &sentence.text, category, gold)?);
                }
            }
            for case in &cases {
                scores.add(model, case, sentence.is_mixed(), &mut random)?;
            }
            // This finds the mask of a category all of whose labels in the sentence are `gold`.
            let mask_of = |gold| {
                let is_unambiguous = |case: &&Case| {
                    cases
                        .iter()
                        .all(|other| other.gold == gold || other.judgement.aspect != case.judgement.aspect)
                };
                cases.iter().find(is_unambiguous).map(|case| (&case.words, &case.judgement.kept))
            };
            if let Some((praise, complaint)) = mask_of(Polarity::Positive).zip(mask_of(Polarity::Negative)) {
                scores.different.add(praise != complaint);
            }
        }
        Ok(scores)
    }

    fn add(&mut self, model: &Model, case: &Case, is_mixed: bool, random: &mut Rng) -> Result<()> {
        let Judgement { kept, logits, .. } = &case.judgement;
        for &is_kept in kept {
            self.kept_words.add(is_kept);
        }
        if is_mixed {
            self.mixed.add(case.is_right(*logits));
            let mut masks = vec![Mask(kept.clone()); DRAWS];
            for mask in &mut masks {
                random.shuffle(&mut mask.0);
            }
            for logits in pollster::block_on(model.judge_with(&case.words, &case.judgement, &masks))? {
                self.mixed_at_random.add(case.is_right(logits));
            }
        }
        let (kept, mut others): (Vec<_>, Vec<_>) = (0..kept.len()).partition(|&word| kept[word]);
        if kept.len() <= others.len() {
            random.shuffle(&mut others);
            self.whole.add(case.is_right(*logits));
            self.without_kept.add(case.is_right_without(model, &kept)?);
            self.without_others.add(case.is_right_without(model, &others[..kept.len()])?);
        }
        Ok(())
    }
}
