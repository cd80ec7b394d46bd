//! The events that `web/site/scripts/page/host.js` sends to the app, as JSON.

use polyaspect_core::recording::About;
use polyaspect_figures::summary::Summary;
use serde::Deserialize;

use crate::settings::Settings;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HostEvent {
    /// The host has switched to the model with this name. `None` stands for the built-in model.
    Model(Option<String>),
    Status(ModelStatus),
    /// The model now runs on this back end, which is `cpu` or `webgpu`.
    Backend(String),
    /// Something went wrong, but the model still runs.
    Note(String),
    /// The app's element now has this width, in pixels.
    Width(f32),
    /// The page's address or the embed's attributes have changed.
    Settings(Settings),
    File(FileState),
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModelStatus {
    /// Both numbers count bytes. `total` is 0 if the size of the model is not known.
    Loading {
        received: f32,
        total: f32,
    },
    Ready(About),
    Failed(String),
}

/// The progress of the analysis of a visitor's file of reviews.
#[derive(PartialEq, Deserialize)]
pub struct FileState {
    pub name: String,
    /// This is false once the analysis has finished, has failed or has been cancelled.
    pub is_running: bool,
    pub error: Option<String>,
    /// Says how the file was read, for example which column holds the text.
    pub description: Option<String>,
    /// The number of reviews in the file. It is `None` until the file has been read.
    pub total: Option<usize>,
    pub summary: Option<Summary>,
}
