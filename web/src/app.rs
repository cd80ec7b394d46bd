//! The root component. It asks the model for the review's analysis, and lays out the views.

use std::rc::Rc;

use polyaspect_core::{
    analysis::Analysis,
    question::{Question, TextRequest},
};
use polyaspect_figures::Canvas;
use wasm_bindgen::prelude::Closure;
use yew::prelude::*;

use crate::{
    asking::use_model_answer,
    context::ViewContext,
    host::Host,
    settings::Settings,
    state::{Action, State},
    views::{Answer, Distillation, Files, Lab, Rats, Tan, Tour, review_form, status_line},
};

/// The trace of a longer text would take too long to draw between two keystrokes.
const MAX_CHARACTERS: usize = 5000;
/// The values that the setting `hide` can list.
const HIDEABLE_PARTS: [&str; 4] = ["text", "share", "controls", "notes"];

#[derive(Properties, PartialEq)]
pub struct AppProps {
    pub host: Host,
    pub initial_state: State,
}

#[component]
pub fn App(AppProps { host, initial_state }: &AppProps) -> Html {
    let state = use_reducer_eq(|| initial_state.clone());
    let settings = &state.settings;
    let change_settings = use_callback(state.dispatcher(), |changes, dispatcher| {
        dispatcher.dispatch(Action::ChangeSettings(changes));
    });
    let dispatcher = state.dispatcher();
    use_effect_with(host.clone(), move |host| forward_events(host, dispatcher));
    use_effect_with((host.clone(), settings.to_json()), |(host, json)| host.settings_changed(json));

    let is_too_long = state.text().chars().count() > MAX_CHARACTERS;
    let question = if is_too_long { None } else { Some(analysis_question(&state)) };
    let answer = use_model_answer::<[Rc<Analysis>; 1]>(host, state.ready_model(), "review", question);
    let is_current = answer.as_ref().is_some_and(|answer| answer.is_current);
    let recorded = if answer.is_none() { state.recorded_analysis() } else { None };
    let outcome = match answer {
        _ if is_too_long => {
            Err(format!("the box takes {MAX_CHARACTERS} characters, and a longer text can go in a file"))
        }
        Some(answer) => answer.result.map(|analyses| Some(analyses[0].clone())),
        None => Ok(recorded.cloned()),
    };

    let context = ViewContext {
        host: host.clone(),
        ready_model: state.ready_model(),
        about: state.about().cloned(),
        settings: settings.with_text(None),
        change_settings,
        canvas: Canvas { width: (state.width - 2.0).max(240.0), is_page: true },
        analysis: outcome.clone().ok().flatten(),
    };
    let context = use_memo(context, ViewContext::clone);
    let shows_review = settings.single_view() != Some("lab");
    let is_busy = !is_current && !is_too_long && recorded.is_none();
    html! {
        <div class={root_classes(settings)}>
            if shows_review { { review_form(&context, state.text()) } }
            { status_line(host, &state, recorded.is_some(), outcome.err()) }
            <div id="results" aria-busy={is_busy.to_string()} data-live={is_current.to_string()}>
                if shows_review { <Answer context={context.clone()} /> }
                if settings.shows("tan") { <Tan context={context.clone()} /> }
                if settings.shows("rats") { <Rats context={context.clone()} /> }
                if settings.shows("distillation") { <Distillation context={context.clone()} /> }
            </div>
            if settings.shows("lab") { <Lab context={context.clone()} /> }
            if settings.shows_all_views() {
                <Files context={context.clone()} file={state.file.clone()} model_name={state.model_name.clone()} />
                <footer class="note">if let Some(about) = state.about() { { &about.terms } }</footer>
                <Tour context={context.clone()} />
            }
        </div>
    }
}

/// Passes each of the host's events to the reducer.
fn forward_events(host: &Host, dispatcher: UseReducerDispatcher<State>) {
    let listener = move |json: String| {
        if let Ok(event) = serde_json::from_str(&json) {
            dispatcher.dispatch(Action::HostEvent(event));
        }
    };
    host.listen(&Closure::<dyn Fn(String)>::new(listener).into_js_value());
}

fn analysis_question(state: &State) -> Question {
    Question::Analyze(vec![TextRequest {
        text: state.text().into(),
        aspects: state.settings.list("aspects").map(String::from).collect(),
        domain: state.settings.list("domain").next().map(String::from),
        trace: true,
    }])
}

/// Returns the classes by which the style sheet hides parts of an embed.
fn root_classes(settings: &Settings) -> Classes {
    let mut classes = Classes::new();
    for part in HIDEABLE_PARTS {
        if settings.list("hide").any(|hidden| hidden == part) {
            classes.push(format!("hide-{part}"));
        }
    }
    if !settings.shows_all_views() {
        classes.push("only");
    }
    classes
}
