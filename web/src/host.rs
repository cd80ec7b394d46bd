//! The app's end of `static/page/host.js`, which is the browser and, behind it, the model's worker.

use std::rc::Rc;

use polyaspect_figures::summary::Summary;
use polyaspect_model::trace::About;
use serde::{Deserialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::js_sys::Error;

use crate::settings::Settings;

#[wasm_bindgen]
extern "C" {
    /// One embed's.
    #[derive(Clone, PartialEq)]
    pub type Host;

    #[wasm_bindgen(method)]
    pub(crate) fn listen(this: &Host, listener: &JsValue);
    #[wasm_bindgen(method)]
    pub(crate) fn changed(this: &Host, settings: &str);
    #[wasm_bindgen(method)]
    pub(crate) fn retry(this: &Host);
    #[wasm_bindgen(method, catch)]
    pub(crate) async fn ask(this: &Host, channel: &str, question: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = trainLab)]
    pub(crate) async fn train_lab(this: &Host, order: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    pub(crate) fn take(this: &Host, event: &web_sys::Event) -> bool;
    #[wasm_bindgen(method, js_name = useBuiltIn)]
    pub(crate) fn use_built_in(this: &Host);
    #[wasm_bindgen(method)]
    pub(crate) fn summarise(this: &Host, options: &str);
    #[wasm_bindgen(method)]
    pub(crate) fn cancel(this: &Host);
    #[wasm_bindgen(method, js_name = saveResults)]
    pub(crate) fn save_results(this: &Host, extension: &str);
    #[wasm_bindgen(method, js_name = saveFigure)]
    pub(crate) fn save_figure(this: &Host, name: &str, svg: &str);
    #[wasm_bindgen(method, catch)]
    pub(crate) async fn copy(this: &Host, text: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    pub(crate) fn address(this: &Host, settings: &str) -> String;
    #[wasm_bindgen(method)]
    pub(crate) fn absolute(this: &Host, model: Option<&str>) -> String;
    #[wasm_bindgen(method, js_name = languageName)]
    pub(crate) fn language_name(this: &Host, tag: &str) -> String;
    #[wasm_bindgen(method)]
    pub(crate) fn reveal(this: &Host, id: &str);
    #[wasm_bindgen(method)]
    pub(crate) fn focus(this: &Host, id: &str);
}

/// Reads what the worker replied. `None` for a question that was overtaken.
pub fn reply<T: DeserializeOwned>(reply: Result<JsValue, JsValue>) -> Option<Result<Rc<T>, String>> {
    match reply {
        Ok(json) => {
            Some(serde_json::from_str(&json.as_string()?).map(Rc::new).map_err(|error| error.to_string()))
        }
        Err(error) => Some(Err(error.unchecked_into::<Error>().message().into())),
    }
}

/// What the host tells the app.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    /// Another model is in use: the one of this name, or else the built-in one.
    Model(Option<String>),
    Status(Status),
    Backend(String),
    Note(String),
    Width(f32),
    Settings(Settings),
    File(FileState),
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// In bytes. A total of 0 is not known.
    Loading {
        received: f32,
        total: f32,
    },
    Ready(About),
    Failed(String),
}

/// A dropped file of reviews.
#[derive(PartialEq, Deserialize)]
pub struct FileState {
    pub name: String,
    /// `running` or `stopped`
    pub state: String,
    pub error: Option<String>,
    /// How it was read.
    pub description: Option<String>,
    /// The number of its reviews, once it has been read.
    pub total: Option<usize>,
    pub summary: Option<Summary>,
}
