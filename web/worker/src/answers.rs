//! Answers the page's questions.

use std::{cmp::Reverse, collections::BTreeMap};

use fastrand::Rng;
use polyaspect_core::{
    analysis::{Analysis, Logits},
    question::{DRAWS, Question, SampledMask, TextRequest},
    text::Word,
    trace::Judgement,
};
use polyaspect_model::{Model, Request, Result, lab::Corpus, rtcld::Mask};
use serde_json::to_string;
use wasm_bindgen::JsError;

/// The page shows this many of the commonest sampled masks.
const SHOWN_MASKS: usize = 5;

/// The answer to a question, as JSON.
pub async fn answer(model: &Model, question: &Question) -> std::result::Result<String, JsError> {
    Ok(match question {
        Question::Analyze(texts) => to_string(&analyze(model, texts).await?)?,
        Question::Step(words, candidate) => to_string(&model.step_with(words, candidate.clone()).await?)?,
        Question::Rejudge(words, judgements) => to_string(&rejudge(model, words, judgements).await?)?,
        Question::Sample(words, judgement, seed) => {
            to_string(&sample_masks(model, words, judgement, *seed).await?)?
        }
        Question::LabCorpus => to_string(&Corpus::of(model).await?)?,
    })
}

async fn analyze(model: &Model, texts: &[TextRequest]) -> Result<Vec<Analysis>> {
    let requests = texts.iter().map(|TextRequest { text, aspects, domain, trace }| Request {
        text,
        aspects,
        domain: domain.as_deref(),
        trace: *trace,
        ..Request::default()
    });
    model.analyze_async(&Vec::from_iter(requests)).await
}

async fn rejudge(model: &Model, words: &[Word], judgements: &[Judgement]) -> Result<Vec<Logits>> {
    let mut logits = Vec::new();
    for judgement in judgements {
        logits.extend(model.judge_with(words, judgement, &[Mask(judgement.kept.clone())]).await?);
    }
    Ok(logits)
}

async fn sample_masks(
    model: &Model,
    words: &[Word],
    judgement: &Judgement,
    seed: u32,
) -> Result<Vec<SampledMask>> {
    let mut random = Rng::with_seed(seed.into());
    let mut counts = BTreeMap::<_, usize>::new();
    for _ in 0..DRAWS {
        let Mask(kept) = Mask::sampled(&judgement.keep_probabilities, &mut random);
        *counts.entry(kept).or_default() += 1;
    }
    let mut commonest = Vec::from_iter(counts);
    commonest.sort_by_key(|&(_, count)| Reverse(count));
    commonest.truncate(SHOWN_MASKS);

    let masks = Vec::from_iter(commonest.iter().map(|(kept, _)| Mask(kept.clone())));
    let logits = model.judge_with(words, judgement, &masks).await?;
    Ok(commonest
        .into_iter()
        .zip(logits)
        .map(|((kept, count), logits)| SampledMask { kept, count, logits })
        .collect())
}
