//! The demo page and its embeds.
//!
//! This crate does not depend on Burn, and it computes nothing that the model computes. A web worker
//! runs the model, and the views draw the model's trace.

mod app;
mod asking;
mod context;
mod controls;
mod drawing;
mod events;
mod host;
mod settings;
mod state;
mod views;

use wasm_bindgen::prelude::*;
use yew::{AppHandle, Renderer};

use crate::{
    app::{App, AppProps},
    host::Host,
    state::State,
};

/// A running app. When JavaScript frees this value, the app leaves the page.
#[wasm_bindgen]
pub struct Mounted(Option<AppHandle<App>>);

impl Drop for Mounted {
    fn drop(&mut self) {
        if let Some(app) = self.0.take() {
            app.destroy();
        }
    }
}

/// Starts the app inside `root`.
///
/// `settings` is a JSON object of strings. `recording` is the built-in model's `Recording` as JSON, or `null`.
#[wasm_bindgen]
pub fn mount(root: web_sys::Element, host: Host, settings: &str, recording: &str) -> Mounted {
    let settings = serde_json::from_str(settings).unwrap_or_default();
    let recording = serde_json::from_str(recording).ok();
    let initial_state = State::new(settings, recording, root.client_width());
    Mounted(Some(Renderer::with_root_and_props(root, AppProps { host, initial_state }).render()))
}
