//! The hook with which a component asks the model a question.

use std::rc::Rc;

use polyaspect_core::question::Question;
use serde::de::DeserializeOwned;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::host::{Host, ModelId, parse_reply};

/// The model's latest answer to a component.
pub struct ModelAnswer<T> {
    pub result: Result<Rc<T>, String>,
    /// This is false if the question has changed since, and the new answer has not arrived yet.
    pub is_current: bool,
}

impl<T> ModelAnswer<T> {
    /// Returns the value, unless the answer is an error or out of date.
    pub fn current_value(self) -> Option<Rc<T>> {
        if self.is_current { self.result.ok() } else { None }
    }
}

#[derive(Clone, PartialEq)]
struct Request {
    model: ModelId,
    question_json: String,
}

/// Asks the model whenever the question or the model changes, and returns that model's latest answer.
///
/// The host sends the questions of one `topic` one after another, so an older answer never replaces a
/// newer one.
#[hook]
pub fn use_model_answer<T: DeserializeOwned + 'static>(
    host: &Host,
    model: Option<ModelId>,
    topic: &'static str,
    question: Option<Question>,
) -> Option<ModelAnswer<T>> {
    let latest = use_state(|| None);
    let request = match (model, question) {
        (Some(model), Some(question)) => Some(Request { model, question_json: question.to_json() }),
        _ => None,
    };
    let host = host.clone();
    let latest_setter = latest.setter();
    use_effect_with(request.clone(), move |request| {
        let Some(request) = request.clone() else { return };
        spawn_local(async move {
            if let Some(result) = parse_reply(host.ask(topic, &request.question_json).await) {
                latest_setter.set(Some((request, result)));
            }
        });
    });

    let (answered, result) = latest.as_ref()?;
    if Some(answered.model) != model {
        return None;
    }
    Some(ModelAnswer { result: result.clone(), is_current: Some(answered) == request.as_ref() })
}
