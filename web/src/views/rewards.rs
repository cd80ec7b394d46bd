//! Masks drawn from the policy, each with its reward in the terms of RTCLD's equation (2).

use polyaspect_figures::{distillation::Teacher, signed};
use polyaspect_model::{
    lesson::{Loss, reward},
    question::{DRAWS, Question, Sampled},
};
use yew::prelude::*;

use super::focus_pickers;
use crate::{
    controls::{button, slider},
    scene::{SceneProps, current, use_answer},
};

/// That of the built-in model's recipe.
const USUAL_GAMMA: f32 = 0.2;

#[component]
pub fn Rewards(SceneProps { scene }: &SceneProps) -> Html {
    let (seed, both) = (scene.settings.number("draw", 1..=u32::MAX - 1), scene.sentence().zip(scene.focus()));
    let question = both.as_ref().zip(seed).map(|((sentence, focus), seed)| {
        Question::Sample(sentence.words.clone(), focus.judgement.clone(), seed)
    });
    let samples = current(use_answer::<Vec<Sampled>>(&scene.host, scene.model, "samples", question));
    let Some((sentence, focus)) = both else { return Html::default() };
    let gamma = scene.settings.number("gamma", 0.0..=5.0).unwrap_or(USUAL_GAMMA);

    let terms = |Sampled { kept, logits, .. }: &Sampled| {
        let task = Loss::task(*logits, focus.label).value;
        let distillation = focus
            .teacher
            .logits()
            .map(|teacher| Loss::distillation(*logits, teacher, focus.temperature).value);
        let keep_rate = kept.iter().filter(|&&kept| kept).count() as f32 / kept.len() as f32;
        let total = reward(task + distillation.unwrap_or(0.0), keep_rate, gamma);
        (
            [Some(-task), distillation.map(|loss| -loss), Some(reward(0.0, keep_rate, gamma)), Some(total)],
            total,
        )
    };
    let samples = samples.as_deref().map_or(&[][..], Vec::as_slice);
    let mean = samples.iter().map(|own| own.count as f32 * terms(own).1).sum::<f32>()
        / samples.iter().map(|own| own.count as f32).sum::<f32>();
    let row = |sample: &Sampled| {
        let kept = Vec::from_iter(
            sentence
                .words
                .iter()
                .zip(&sample.kept)
                .filter(|(_, kept)| **kept)
                .map(|(word, _)| word.plain_text()),
        )
        .join(" ");
        let (terms, total) = terms(sample);
        html! {
            <tbody>
                <tr>
                    <td colspan="5">
                        <bdi>{ if kept.is_empty() { "(no word)".into() } else { kept } }</bdi>
                        <span class="note">{ format!(" {} of {DRAWS} draws", sample.count) }</span>
                    </td>
                </tr>
                <tr>
                    <td class="note">{ if total > mean + 1e-5 { "↑ likelier" } else if total < mean - 1e-5 { "↓ rarer" } else { "" } }</td>
                    for term in terms { <td>{ term.map_or("none".into(), |term| signed(term, 3)) }</td> }
                </tr>
            </tbody>
        }
    };
    let teacher = match focus.teacher {
        Teacher::Recorded(..) => "The teacher is the real one.",
        Teacher::ByHand(_) => "The teacher is the one that was set by hand.",
        Teacher::Absent => "The real teacher has not read this text.",
    };
    html! {
        <>
            <div class="row controls">
                { button("Sample masks", scene.model.is_some(), scene.setter("draw", Some((seed.unwrap_or(0) + 1).to_string()))) }
                if seed.is_some() {
                    { focus_pickers(scene, &focus) }
                    { slider("γ", 0.0..=5.0, 0.1, gamma, scene.change.reform(|gamma| vec![("gamma", Some(gamma))])) }
                }
            </div>
            if seed.is_some() {
                <table id="rewards">
                    <caption class="note">{ "Reward = − task loss − distillation loss − γ × the share of words kept. Training makes the masks above the mean likelier. " }{ teacher }</caption>
                    <thead><tr>for title in ["Mask", "Task", "Teacher", "Length", "Reward"] { <th scope="col">{ title }</th> }</tr></thead>
                    { for samples.iter().map(row) }
                </table>
            }
        </>
    }
}
