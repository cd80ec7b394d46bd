//! The bindings to the class `Host` in `web/site/scripts/page/host.js`, which documents the methods.
//! The app uses the browser and the model's worker only through that class.

use std::rc::Rc;

use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::js_sys::Error;

#[wasm_bindgen]
extern "C" {
    /// The demo page has one host, and so has each embed.
    #[derive(Clone, PartialEq)]
    pub type Host;

    #[wasm_bindgen(method)]
    pub(crate) fn listen(this: &Host, listener: &JsValue);
    #[wasm_bindgen(method, js_name = settingsChanged)]
    pub(crate) fn settings_changed(this: &Host, settings: &str);
    #[wasm_bindgen(method)]
    pub(crate) fn retry(this: &Host);
    #[wasm_bindgen(method, catch)]
    pub(crate) async fn ask(this: &Host, topic: &str, question: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = trainLab)]
    pub(crate) async fn train_lab(this: &Host, request: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, js_name = takeFile)]
    pub(crate) fn take_file(this: &Host, event: &web_sys::Event) -> bool;
    #[wasm_bindgen(method, js_name = useBuiltInModel)]
    pub(crate) fn use_built_in_model(this: &Host);
    #[wasm_bindgen(method, js_name = summariseFile)]
    pub(crate) fn summarise_file(this: &Host, options: &str);
    #[wasm_bindgen(method, js_name = cancelFile)]
    pub(crate) fn cancel_file(this: &Host);
    #[wasm_bindgen(method, js_name = saveResults)]
    pub(crate) fn save_results(this: &Host, extension: &str);
    #[wasm_bindgen(method, js_name = saveFigure)]
    pub(crate) fn save_figure(this: &Host, name: &str, svg: &str);
    #[wasm_bindgen(method, catch)]
    pub(crate) async fn copy(this: &Host, text: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, js_name = pageUrl)]
    pub(crate) fn page_url(this: &Host, settings: &str) -> String;
    #[wasm_bindgen(method, js_name = scriptUrl)]
    pub(crate) fn script_url(this: &Host) -> String;
    #[wasm_bindgen(method, js_name = modelUrl)]
    pub(crate) fn model_url(this: &Host, model: &str) -> String;
    #[wasm_bindgen(method, js_name = languageName)]
    pub(crate) fn language_name(this: &Host, tag: &str) -> String;
    #[wasm_bindgen(method, js_name = scrollTo)]
    pub(crate) fn scroll_to(this: &Host, id: &str);
    #[wasm_bindgen(method)]
    pub(crate) fn focus(this: &Host, id: &str);
}

/// Identifies one loading of a model. The same file gets a new id if it is loaded again.
#[derive(Clone, Copy, PartialEq)]
pub struct ModelId(pub usize);

/// Parses the worker's reply. It returns `None` for a question that the host skipped because a newer
/// one had arrived.
pub fn parse_reply<T: DeserializeOwned>(reply: Result<JsValue, JsValue>) -> Option<Result<Rc<T>, String>> {
    match reply {
        Ok(json) => {
            let parsed = serde_json::from_str(&json.as_string()?);
            Some(parsed.map(Rc::new).map_err(|error| error.to_string()))
        }
        Err(error) => Some(Err(error.unchecked_into::<Error>().message().into())),
    }
}
