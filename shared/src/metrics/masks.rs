//! Whether RATS's masks mean something. Each is the mask of a gold category, positive or negative.

use fastrand::Rng;
use serde::Serialize;

use super::{Labelled, Share, is_right_of_two};
use crate::{
    Model, Request, Result,
    analysis::{Logits, Polarity},
    rtcld::Mask,
    trace::{Judgement, Word},
};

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
    /// The same with as many words at random.
    pub mixed_at_random: Share,
    /// The accuracy in all sentences, where at most half of the words are kept.
    pub whole: Share,
    /// The same once the kept words are deleted from the text, before the encoder.
    pub without_kept: Share,
    /// The same once as many other words are.
    pub without_others: Share,
}

/// A gold category, in the sentence of its text that the model finds closest to it.
struct Case {
    gold: Polarity,
    words: Vec<Word>,
    judgement: Judgement,
}

impl Case {
    async fn of(model: &Model, text: &str, category: &String, gold: Polarity) -> Result<Option<Self>> {
        let request =
            Request { text, aspects: std::slice::from_ref(category), trace: true, ..Request::default() };
        let sentences = model.analyze(&[request]).await?.remove(0).sentences.into_iter().flatten();
        let cases = sentences
            .filter_map(|mut own| Some(Self { gold, judgement: own.judgements.pop()?, words: own.words }));
        Ok(cases.max_by(|a, b| a.judgement.score.total_cmp(&b.judgement.score)))
    }

    fn is_right(&self, logits: Logits) -> bool {
        is_right_of_two(Some(self.gold), logits.softened(1.0)) == Some(true)
    }

    /// Whether the model is still right when it reads the sentence without some words.
    async fn is_right_without(&self, model: &Model, deleted: &[usize]) -> Result<bool> {
        let left = self.words.iter().enumerate().filter(|(at, _)| !deleted.contains(at));
        let text = Vec::from_iter(left.map(|(_, word)| word.plain_text())).join(" ");
        let case = Self::of(model, &text, &self.judgement.aspect, self.gold).await?;
        Ok(case.is_some_and(|case| case.is_right(case.judgement.logits)))
    }
}

impl MaskScores {
    /// Measures the masks of some labelled sentences. Its random choices are seeded.
    pub async fn of(model: &Model, sentences: &[Labelled]) -> Result<Self> {
        let (mut scores, mut random) = (Self::default(), Rng::with_seed(0));
        for sentence in sentences {
            let mut cases = Vec::new();
            for (category, gold) in sentence.judgements() {
                if let Some(gold @ (Polarity::Positive | Polarity::Negative)) = gold {
                    cases.extend(Case::of(model, &sentence.text, category, gold).await?);
                }
            }
            for case in &cases {
                scores.add(model, case, sentence.is_mixed(), &mut random).await?;
            }
            let clear = |gold| {
                let is_clear = |case: &&Case| {
                    cases.iter().all(|own| own.gold == gold || own.judgement.aspect != case.judgement.aspect)
                };
                cases.iter().find(is_clear).map(|case| (&case.words, &case.judgement.kept))
            };
            if let Some((praise, complaint)) = clear(Polarity::Positive).zip(clear(Polarity::Negative)) {
                scores.different.add(praise != complaint);
            }
        }
        Ok(scores)
    }

    async fn add(&mut self, model: &Model, case: &Case, is_mixed: bool, random: &mut Rng) -> Result<()> {
        let Judgement { kept, logits, .. } = &case.judgement;
        kept.iter().for_each(|&kept| self.kept_words.add(kept));
        if is_mixed {
            self.mixed.add(case.is_right(*logits));
            let mut masks = vec![Mask(kept.clone()); DRAWS];
            masks.iter_mut().for_each(|mask| random.shuffle(&mut mask.0));
            for logits in model.judge_with(&case.words, &case.judgement, &masks).await? {
                self.mixed_at_random.add(case.is_right(logits));
            }
        }
        let (kept, mut others): (Vec<_>, Vec<_>) = (0..kept.len()).partition(|&word| kept[word]);
        if kept.len() <= others.len() {
            random.shuffle(&mut others);
            self.whole.add(case.is_right(*logits));
            self.without_kept.add(case.is_right_without(model, &kept).await?);
            self.without_others.add(case.is_right_without(model, &others[..kept.len()]).await?);
        }
        Ok(())
    }
}
