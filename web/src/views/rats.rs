//! The RATS view. It shows the mask of each aspect of a sentence. A learner can force any word into or
//! out of a mask, and the model then judges the aspect again.

use std::{collections::BTreeSet, ops::Range};

use polyaspect_core::{
    analysis::Logits,
    question::Question,
    trace::{Judgement, SentenceTrace},
};
use polyaspect_figures::{
    Canvas, Element,
    rats::{MaskPanel, figure},
};
use yew::prelude::*;

use super::{rewards::Rewards, section::Section, share::Share};
use crate::{
    asking::use_model_answer,
    context::{ViewContext, ViewProps},
    controls::{button, filter_events},
    drawing::{clicked_button, handle_key, to_html},
    settings::change_or_reset,
};

const SECTION: Section = Section {
    id: "rats",
    title: "Choosing the words that count",
    method: "RATS",
    introduction: "For each aspect a policy keeps the filled words, and only they reach the classifier. The \
        bar under a word is its probability of being kept. Press a word to force it in or out. The encoder \
        reads the whole sentence first, so a dropped word has still coloured its neighbours.",
};

/// More words than this would take too long to draw between two keystrokes, and would be too many to read.
const MAX_SHOWN_WORDS: usize = 160;

#[component]
pub fn Rats(ViewProps { context }: &ViewProps) -> Html {
    let has_forced_words = context.settings.has_items("forced");
    let question = match context.sentence() {
        Some(sentence) if has_forced_words => {
            Some(Question::Rejudge(sentence.words.clone(), forced_judgements(context, sentence)))
        }
        _ => None,
    };
    let answer = use_model_answer::<Vec<Logits>>(&context.host, context.ready_model, "masks", question);
    let is_busy = has_forced_words && !answer.as_ref().is_some_and(|answer| answer.is_current);
    let forced_logits = match answer {
        Some(answer) if has_forced_words => answer.result.unwrap_or_default(),
        _ => Default::default(),
    };

    let Some(sentence) = context.sentence() else { return SECTION.without_figure(context) };
    let on_page = draw(context, sentence, &forced_logits, context.canvas);
    let draw_for_file = {
        let context = context.clone();
        Callback::from(move |()| match context.sentence() {
            Some(sentence) => draw(&context, sentence, &forced_logits, Canvas::FILE),
            None => Element::default(),
        })
    };
    let on_word = toggle_forced_word(context);
    let onclick = filter_events(&on_word, |event: MouseEvent| clicked_button(&event));
    let onkeydown = filter_events(&on_word, |event| handle_key(&event));
    let forced_note = if context.ready_model.is_some() {
        "A dot marks a forced word."
    } else {
        "They will show once the model has loaded."
    };
    let body = html! {
        <>
            <div class="figure" aria-busy={is_busy.to_string()} {onclick} {onkeydown}>{ to_html(on_page) }</div>
            { pager(context, sentence) }
            if has_forced_words {
                <div class="row controls">
                    { button("Undo forced words", true, context.set_to("forced", None)) }
                    <span class="note">{ forced_note }</span>
                </div>
            }
            <Rewards {context} />
            <Share {context} view="rats" {draw_for_file} />
        </>
    };
    SECTION.with_body(context, body)
}

/// Draws the masks. `forced_logits` holds the logits of each judgement under its forced mask. It is
/// empty before the model has answered, and then the figure shows the policy's masks.
fn draw(
    context: &ViewContext,
    sentence: &SentenceTrace,
    forced_logits: &[Logits],
    canvas: Canvas,
) -> Element {
    let mut panels = MaskPanel::all_of(sentence, context.calibration());
    for (index, (panel, logits)) in panels.iter_mut().zip(forced_logits).enumerate() {
        panel.forced = forced_words(context, sentence, index);
        flip(&mut panel.kept, &panel.forced);
        if !panel.forced.is_empty() && panel.probabilities.is_some() {
            panel.probabilities = Some(logits.softened(context.calibration()));
        }
    }
    let shown = if canvas.is_page { shown_judgements(context, sentence) } else { 0..panels.len() };
    figure(&panels[shown.clone()], shown.start, canvas)
}

/// Returns the indices of the judgements whose masks are on the page.
fn shown_judgements(context: &ViewContext, sentence: &SentenceTrace) -> Range<usize> {
    let count = sentence.judgements.len();
    // The masks stand in two columns, so they are shown in pairs.
    let pairs = (MAX_SHOWN_WORDS / 2 / sentence.words.len()).max(1);
    let first = context.settings.index("masks", count).unwrap_or(0);
    first..count.min(first + 2 * pairs)
}

/// Makes the button that shows the next masks, unless all the masks fit on the page.
fn pager(context: &ViewContext, sentence: &SentenceTrace) -> Html {
    let count = sentence.judgements.len();
    let shown = shown_judgements(context, sentence);
    if shown.len() == count {
        return Html::default();
    }
    // After the last masks, the button returns to the first ones.
    let next_first = (shown.end < count).then(|| (shown.end + 1).to_string());
    html! {
        <div class="row">
            { button("Next masks", true, context.set_to("masks", next_first)) }
            <span class="note">{ format!("{} to {} of {count}", shown.start + 1, shown.end) }</span>
        </div>
    }
}

/// Makes a handler that adds a word to the setting `forced`, or removes it if it is there. The word is
/// written as the index of its judgement, a dot, and its index in the sentence.
fn toggle_forced_word(context: &ViewContext) -> Callback<String> {
    let forced: BTreeSet<String> = context.settings.list("forced").map(String::from).collect();
    context.change_settings.reform(move |word: String| {
        let mut forced = forced.clone();
        if !forced.remove(&word) {
            forced.insert(word);
        }
        vec![change_or_reset("forced", Vec::from_iter(forced).join(","))]
    })
}

/// Returns the words that the learner has forced in one judgement's mask. There are none while the
/// model loads, because only the model can judge a changed mask.
fn forced_words(context: &ViewContext, sentence: &SentenceTrace, judgement_index: usize) -> Vec<usize> {
    if context.ready_model.is_none() {
        return Vec::new();
    }
    let is_forced = |word: &usize| {
        context.settings.list("forced").any(|item| item == format!("{judgement_index}.{word}"))
    };
    (0..sentence.words.len()).filter(is_forced).collect()
}

/// Returns the sentence's judgements, with the forced words flipped in their masks.
fn forced_judgements(context: &ViewContext, sentence: &SentenceTrace) -> Vec<Judgement> {
    let mut judgements = sentence.judgements.clone();
    for (index, judgement) in judgements.iter_mut().enumerate() {
        flip(&mut judgement.kept, &forced_words(context, sentence, index));
    }
    judgements
}

fn flip(mask: &mut [bool], words: &[usize]) {
    for &word in words {
        mask[word] = !mask[word];
    }
}
