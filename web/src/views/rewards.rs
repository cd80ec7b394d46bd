//! The table of masks that are sampled from RATS's policy. It splits the reward of each mask into the
//! terms of RTCLD's equation (2).

use polyaspect_core::{
    question::{DRAWS, Question, SampledMask},
    rtcld::{LossTerm, reward},
    text::Word,
};
use polyaspect_figures::{distillation::Teacher, signed};
use yew::prelude::*;

use super::focus::FocusedAspect;
use crate::{
    asking::{ModelAnswer, use_model_answer},
    context::ViewProps,
    controls::{button, slider},
};

/// The built-in model was trained with this γ.
const DEFAULT_GAMMA: f32 = 0.2;
/// A reward that is this close to the mean counts as equal to it.
const TOLERANCE: f32 = 1e-5;

/// A mask's reward, and the three terms that add up to it.
struct RewardTerms {
    task: f32,
    /// This is `None` if there is no teacher.
    distillation: Option<f32>,
    length: f32,
    total: f32,
}

impl RewardTerms {
    fn of(mask: &SampledMask, focus: &FocusedAspect, gamma: f32) -> Self {
        let task_loss = LossTerm::task(mask.logits, focus.label).value;
        let distillation_loss = focus
            .teacher
            .logits()
            .map(|teacher| LossTerm::distillation(mask.logits, teacher, focus.temperature).value);
        let kept_count = mask.kept.iter().filter(|&&is_kept| is_kept).count();
        let keep_rate = kept_count as f32 / mask.kept.len() as f32;
        Self {
            task: -task_loss,
            distillation: distillation_loss.map(|loss| -loss),
            length: reward(0.0, keep_rate, gamma),
            total: reward(task_loss + distillation_loss.unwrap_or(0.0), keep_rate, gamma),
        }
    }
}

#[component]
pub fn Rewards(ViewProps { context }: &ViewProps) -> Html {
    let seed = context.settings.number("draw", 1..=u32::MAX - 1);
    let focus = FocusedAspect::of(context);
    let question = match (&focus, seed) {
        (Some(focus), Some(seed)) => {
            Some(Question::Sample(focus.sentence.words.clone(), focus.judgement.clone(), seed))
        }
        _ => None,
    };
    let answer =
        use_model_answer::<Vec<SampledMask>>(&context.host, context.ready_model, "samples", question);
    let masks = answer.and_then(ModelAnswer::current_value).unwrap_or_default();

    let Some(focus) = focus else { return Html::default() };
    let gamma = context.settings.number("gamma", 0.0..=5.0).unwrap_or(DEFAULT_GAMMA);
    let next_seed = seed.unwrap_or(0) + 1;
    let on_sample = context.set_to("draw", Some(next_seed.to_string()));
    html! {
        <>
            <div class="row controls">
                { button("Sample masks", context.ready_model.is_some(), on_sample) }
                if seed.is_some() {
                    { focus.pickers(context) }
                    { slider("γ", 0.0..=5.0, 0.1, gamma, context.set_from_input("gamma")) }
                }
            </div>
            if seed.is_some() { { reward_table(&masks, &focus, gamma) } }
        </>
    }
}

fn reward_table(masks: &[SampledMask], focus: &FocusedAspect, gamma: f32) -> Html {
    let terms_of = |mask| RewardTerms::of(mask, focus, gamma);
    let reward_sum: f32 = masks.iter().map(|mask| mask.count as f32 * terms_of(mask).total).sum();
    let draws: usize = masks.iter().map(|mask| mask.count).sum();
    let mean_reward = reward_sum / draws as f32;
    let teacher_note = match focus.teacher {
        Teacher::Recorded(..) => "The teacher is the real one.",
        Teacher::ByHand(_) => "The teacher is the one that was set by hand.",
        Teacher::Absent => "The real teacher has not read this text.",
    };
    html! {
        <table id="rewards">
            <caption class="note">
                { "Reward = − task loss − distillation loss − γ × the share of words kept. \
                   Training makes the masks above the mean likelier. " }
                { teacher_note }
            </caption>
            <thead>
                <tr>
                    for title in ["Mask", "Task", "Teacher", "Length", "Reward"] {
                        <th scope="col">{ title }</th>
                    }
                </tr>
            </thead>
            for mask in masks { { mask_rows(mask, &focus.sentence.words, terms_of(mask), mean_reward) } }
        </table>
    }
}

/// Makes the two rows of a mask. The first has its words, and the second has its reward.
fn mask_rows(mask: &SampledMask, words: &[Word], terms: RewardTerms, mean_reward: f32) -> Html {
    let mut kept_words = Vec::new();
    for (word, &is_kept) in words.iter().zip(&mask.kept) {
        if is_kept {
            kept_words.push(word.plain_text());
        }
    }
    let kept_text = if kept_words.is_empty() { "(no word)".into() } else { kept_words.join(" ") };
    let effect_of_training = if terms.total > mean_reward + TOLERANCE {
        "↑ likelier"
    } else if terms.total < mean_reward - TOLERANCE {
        "↓ rarer"
    } else {
        ""
    };
    html! {
        <tbody>
            <tr>
                <td colspan="5">
                    <bdi>{ kept_text }</bdi>
                    <span class="note">{ format!(" {} of {DRAWS} draws", mask.count) }</span>
                </td>
            </tr>
            <tr>
                <td class="note">{ effect_of_training }</td>
                <td>{ signed(terms.task, 3) }</td>
                <td>{ terms.distillation.map_or("none".into(), |term| signed(term, 3)) }</td>
                <td>{ signed(terms.length, 3) }</td>
                <td>{ signed(terms.total, 3) }</td>
            </tr>
        </tbody>
    }
}
