//! The model's answer: the review with its terms marked, and its aspects. It stands above the views that
//! explain how the model reached it.

use std::rc::Rc;

use polyaspect_core::analysis::{Analysis, Polarity, Span, Term};
use polyaspect_figures::{Canvas, answer, percent, sign, tan::phrase};
use yew::prelude::*;

use super::{section::Section, share::Share};
use crate::{
    context::{ViewContext, ViewProps},
    controls::picker,
    settings::index_change,
};

const SECTION: Section = Section { id: "answer", title: "", method: "", introduction: "" };
/// The list of sentences shows this many words of each.
const OPENING_WORDS: usize = 10;

#[component]
pub fn Answer(ViewProps { context }: &ViewProps) -> Html {
    let Some(analysis) = &context.analysis else { return Html::default() };
    let shows_all_views = context.settings.shows_all_views();
    let body = html! {
        <>
            if shows_all_views {
                <p class="marked" dir="auto">{ marked_text(analysis) }</p>
                { aspect_list(analysis) }
            }
            for &[start, end] in &analysis.unreadable {
                <p class="error unreadable">
                    { "The model cannot read this script: " }
                    <bdi>{ Span { start, end }.of(&analysis.text) }</bdi>
                </p>
            }
            if shows_all_views { { share_menu(context, analysis.clone()) } }
            if context.sentences().len() > 1 {
                <div class="row controls">{ sentence_picker(context) }</div>
            }
        </>
    };
    SECTION.with_body(context, body)
}

fn marked_text(analysis: &Analysis) -> Html {
    let code_points: Vec<char> = analysis.text.chars().collect();
    let mut parts = Vec::new();
    let mut previous_end = 0;
    for term in &analysis.terms {
        parts.push(String::from_iter(&code_points[previous_end..term.span.start]).into());
        parts.push(marked_term(term));
        previous_end = term.span.end;
    }
    parts.push(String::from_iter(&code_points[previous_end..]).into());
    Html::from_iter(parts)
}

fn marked_term(term: &Term) -> Html {
    let polarity = term.polarity.name();
    let confidence = percent(term.confidence);
    html! {
        <mark class={polarity} title={term.category.clone()}>
            <span class="term">{ &term.text }</span>
            { "\u{a0}" }
            <span class="verdict" role="img" aria-label={format!("{polarity}, {confidence}")}>
                { format!("{} {confidence}", sign(term.polarity)) }
            </span>
        </mark>
    }
}

fn aspect_list(analysis: &Analysis) -> Html {
    html! {
        <ul class="aspects">
            for aspect in &analysis.aspects {
                <li>
                    <code>{ &aspect.aspect }</code>
                    { " " }
                    <span class={classes!("verdict", aspect.polarity.map(Polarity::name))}>
                        { answer::aspect_verdict(aspect) }
                    </span>
                </li>
            }
            if analysis.aspects.is_empty() { <li class="note">{ "No aspect was found." }</li> }
            if let Some(domain) = &analysis.domain { <li class="note">{ format!("Domain: {domain}") }</li> }
        </ul>
    }
}

/// Makes the menu for sharing the answer. It also shows the analysis as JSON, without the trace.
fn share_menu(context: &Rc<ViewContext>, analysis: Rc<Analysis>) -> Html {
    let without_trace = Analysis { sentences: None, ..Analysis::clone(&analysis) };
    let json = serde_json::to_string_pretty(&without_trace).unwrap_or_default();
    let draw_for_file = Callback::from(move |()| answer::figure(&analysis, Canvas::FILE));
    html! {
        <Share {context} view="answer" {draw_for_file}>
            <pre id="json" tabindex="0">{ json }</pre>
        </Share>
    }
}

fn sentence_picker(context: &ViewContext) -> Html {
    let openings = (1..).zip(context.sentences()).map(|(number, sentence)| {
        let length = sentence.words.len().min(OPENING_WORDS);
        format!("{number}. {}", phrase(&sentence.words, 0..length))
    });
    let on_choose = context.change_settings.reform(|index| vec![index_change("sentence", index)]);
    picker("Sentence to look into", openings, context.sentence_index(), on_choose)
}
