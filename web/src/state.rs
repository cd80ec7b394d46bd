//! The state of the app, and the reducer that makes every change to it.

use std::rc::Rc;

use polyaspect_core::{
    analysis::Analysis,
    recording::{About, Recording},
};
use yew::Reducible;

use crate::{
    events::{FileState, HostEvent, ModelStatus},
    host::ModelId,
    settings::{Change, Settings},
};

/// The page starts with this text if the model has no examples.
const FALLBACK_TEXT: &str = "The soup was wonderful, but the waiter was rude.";

pub enum Action {
    ChangeSettings(Vec<Change>),
    HostEvent(HostEvent),
}

#[derive(Clone, PartialEq)]
pub struct State {
    pub settings: Settings,
    /// The name of the model, or `None` for the built-in model.
    pub model_name: Option<String>,
    pub status: ModelStatus,
    pub backend: String,
    pub note: String,
    pub width: f32,
    pub file: Option<Rc<FileState>>,
    /// How many times a model has become ready.
    load_count: usize,
    /// The description of the model that has loaded.
    live_about: Option<Rc<About>>,
    /// The description of the built-in model, which is known before that model has loaded.
    recorded_about: Option<Rc<About>>,
    /// The built-in model's answers to its examples. The page shows them while the model downloads.
    recorded_analyses: Vec<Rc<Analysis>>,
}

impl State {
    pub fn new(settings: Settings, recording: Option<Recording>, width: i32) -> Self {
        let mut state = Self {
            model_name: settings.get("model").map(String::from),
            settings,
            status: ModelStatus::Loading { received: 0.0, total: 0.0 },
            backend: String::new(),
            note: String::new(),
            width: width as f32,
            file: None,
            load_count: 0,
            live_about: None,
            recorded_about: None,
            recorded_analyses: Vec::new(),
        };
        if let Some(recording) = recording {
            state.recorded_about = Some(Rc::new(recording.about));
            state.recorded_analyses = recording.analyses.into_iter().map(Rc::new).collect();
        }
        state
    }

    /// Returns the id of the model, if it is ready. A new id makes every view ask its question again.
    pub fn ready_model(&self) -> Option<ModelId> {
        match self.status {
            ModelStatus::Ready(_) => Some(ModelId(self.load_count)),
            ModelStatus::Loading { .. } | ModelStatus::Failed(_) => None,
        }
    }

    fn uses_built_in_model(&self) -> bool {
        self.model_name.is_none()
    }

    pub fn about(&self) -> Option<&Rc<About>> {
        match &self.live_about {
            Some(about) => Some(about),
            None if self.uses_built_in_model() => self.recorded_about.as_ref(),
            None => None,
        }
    }

    /// Returns the review. Until the visitor writes one, it is the model's first example.
    pub fn text(&self) -> &str {
        if let Some(text) = self.settings.get("text") {
            return text;
        }
        let first_example = self.about().and_then(|about| about.teacher_records.first());
        first_example.map_or(FALLBACK_TEXT, |record| &record.pair.translation)
    }

    /// Returns the recorded answer to exactly the current question, if there is one.
    pub fn recorded_analysis(&self) -> Option<&Rc<Analysis>> {
        let has_options = self.settings.has_items("aspects") || self.settings.has_items("domain");
        if has_options || !self.uses_built_in_model() {
            return None;
        }
        self.recorded_analyses.iter().find(|analysis| analysis.text == self.text())
    }

    fn apply(&mut self, event: HostEvent) {
        match event {
            HostEvent::Settings(settings) => self.settings = settings,
            HostEvent::Model(name) => {
                self.model_name = name;
                self.live_about = None;
                self.file = None;
            }
            HostEvent::Status(status) => {
                if let ModelStatus::Ready(about) = &status {
                    self.live_about = Some(Rc::new(about.clone()));
                    self.load_count += 1;
                }
                self.status = status;
            }
            HostEvent::Backend(backend) => self.backend = backend,
            HostEvent::Note(note) => self.note = note,
            HostEvent::Width(width) => {
                // An embed on a hidden slide has the width 0. It keeps its layout until it is shown again.
                if width > 0.0 {
                    self.width = width;
                }
            }
            HostEvent::File(file) => self.file = Some(Rc::new(file)),
        }
    }
}

impl Reducible for State {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut state = Rc::unwrap_or_clone(self);
        match action {
            Action::ChangeSettings(changes) => state.settings = state.settings.with(changes),
            Action::HostEvent(event) => state.apply(event),
        }
        Rc::new(state)
    }
}
