//! The exercise in the TAN view. A learner chooses the actions, and each choice is compared with the model's.

use std::ops::Range;

use polyaspect_core::{
    question::Question,
    tan::{Action, Configuration},
    text::Word,
    trace::{SentenceTrace, Step},
};
use polyaspect_figures::{
    percent,
    tan::{TanFigure, phrase},
};
use yew::prelude::*;

use crate::{
    asking::{ModelAnswer, use_model_answer},
    context::{ViewContext, ViewProps},
    controls::button,
    settings::Settings,
};

pub fn is_learner_choosing(settings: &Settings) -> bool {
    settings.get("mode") == Some("choose")
}

/// Reads the setting `actions`, which holds the first letter of each action. A link can hold any text,
/// so the actions end before the first one that is unknown or illegal.
pub fn learner_actions(settings: &Settings, sentence: &SentenceTrace) -> Vec<Action> {
    let mut configuration = Configuration::new(sentence.words.len());
    let mut actions = Vec::new();
    for letter in settings.get("actions").unwrap_or("").chars() {
        match Action::ALL.into_iter().find(|action| action.name().starts_with(letter)) {
            Some(action) if configuration.allows(action) => {
                configuration = configuration.after(action);
                actions.push(action);
            }
            _ => break,
        }
    }
    actions
}

/// Makes a handler that replaces the learner's actions with these.
fn set_actions(context: &ViewContext, actions: &[Action]) -> Callback<()> {
    let letters = actions.iter().map(|action| &action.name()[..1]).collect();
    context.set_to("actions", Some(letters))
}

#[component]
pub fn ActionButtons(ViewProps { context }: &ViewProps) -> Html {
    let Some(sentence) = context.sentence() else { return Html::default() };
    let taken = learner_actions(&context.settings, sentence);
    let configuration = TanFigure::after_actions(&sentence.words, taken.clone()).configuration;
    let take = |action| set_actions(context, &[taken.as_slice(), &[action]].concat());
    let undo = set_actions(context, &taken[..taken.len().saturating_sub(1)]);
    html! {
        <>
            for action in Action::ALL { { button(action.name(), configuration.allows(action), take(action)) } }
            { button("Undo", !taken.is_empty(), undo) }
        </>
    }
}

/// The learner's latest action, and the configuration in which it was taken.
struct LastChoice<'a> {
    action: Action,
    words: &'a [Word],
    /// The words on the candidate stack, which determine the whole configuration.
    candidate: Range<usize>,
    /// The model's step in that configuration, if the model's actions pass through it too.
    traced_step: Option<&'a Step>,
}

impl<'a> LastChoice<'a> {
    fn of(context: &'a ViewContext) -> Option<Self> {
        let sentence = context.sentence()?;
        let mut actions = learner_actions(&context.settings, sentence);
        let action = actions.pop()?;
        let candidate = TanFigure::after_actions(&sentence.words, actions).configuration.candidate();
        let traced_step = sentence.steps.iter().find(|step| step.candidate == candidate);
        Some(Self { action, words: &sentence.words, candidate, traced_step })
    }
}

/// Says what the model would have done in place of the learner's latest action. If the trace does not
/// hold that configuration, the component asks the model.
#[component]
pub fn Comparison(ViewProps { context }: &ViewProps) -> Html {
    let choice = LastChoice::of(context);
    let question = match &choice {
        Some(choice) if choice.traced_step.is_none() => {
            Some(Question::Step(choice.words.to_vec(), choice.candidate.clone()))
        }
        _ => None,
    };
    let answer = use_model_answer::<Step>(&context.host, context.ready_model, "step", question);
    let asked_step = answer.and_then(ModelAnswer::current_value);

    let actions = match choice {
        Some(choice) => compare_actions(choice.action, choice.traced_step.or(asked_step.as_deref())),
        None => "Take the first action.".into(),
    };
    html! {
        <p id="comparison" role="status">
            { actions }
            if let Some(terms) = compare_terms(context) { { terms } }
        </p>
    }
}

fn compare_actions(chosen: Action, model_step: Option<&Step>) -> String {
    let Some(step) = model_step else {
        return format!("You chose {}. Waiting for the model.", chosen.name());
    };
    let verdict = if step.action == chosen {
        "So does the model".into()
    } else {
        format!("The model would choose {}", step.action.name())
    };
    let probabilities =
        Action::ALL.map(|action| format!("{} {}", action.name(), percent(step.probabilities.of(action))));
    format!("You chose {}. {verdict}: {}.", chosen.name(), probabilities.join(", "))
}

/// Lists the learner's terms beside the model's, once the learner has reached the final configuration.
fn compare_terms(context: &ViewContext) -> Option<String> {
    let sentence = context.sentence()?;
    let learner = TanFigure::after_actions(&sentence.words, learner_actions(&context.settings, sentence));
    if !learner.configuration.is_final() {
        return None;
    }
    let model = TanFigure::after_steps(&sentence.words, &sentence.steps, sentence.steps.len());
    Some(format!(" Your terms: {}. The model's: {}.", list_terms(&learner), list_terms(&model)))
}

fn list_terms(figure: &TanFigure) -> String {
    if figure.terms.is_empty() {
        return "none".into();
    }
    let terms = figure.terms.iter().map(|term| format!("“{}”", phrase(figure.words, term.clone())));
    terms.collect::<Vec<_>>().join(", ")
}
