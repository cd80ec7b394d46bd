//! The data that the root component gives to every view.

use std::rc::Rc;

use polyaspect_core::{analysis::Analysis, recording::About, trace::SentenceTrace};
use polyaspect_figures::Canvas;
use yew::prelude::*;

use crate::{
    host::{Host, ModelId},
    settings::{Change, Settings},
};

/// Everything that a view needs to draw itself and to react to the visitor.
#[derive(Clone, PartialEq)]
pub struct ViewContext {
    pub host: Host,
    /// The model that can be asked. It is `None` while the model loads, and after it has failed.
    pub ready_model: Option<ModelId>,
    pub about: Option<Rc<About>>,
    /// The settings without the text. With the text, every keystroke would draw all the views again.
    pub settings: Settings,
    pub change_settings: Callback<Vec<Change>>,
    pub canvas: Canvas,
    /// The latest analysis, which may be a few keystrokes behind the text.
    pub analysis: Option<Rc<Analysis>>,
}

#[derive(Properties, PartialEq)]
pub struct ViewProps {
    pub context: Rc<ViewContext>,
}

impl ViewContext {
    /// Makes a handler that gives a setting this value. `None` restores the default.
    pub fn set_to<E: 'static>(&self, key: &'static str, value: Option<String>) -> Callback<E> {
        self.change_settings.reform(move |_| vec![(key, value.clone())])
    }

    /// Makes a handler that gives a setting the value of an input.
    pub fn set_from_input(&self, key: &'static str) -> Callback<String> {
        self.change_settings.reform(move |value| vec![(key, Some(value))])
    }

    pub fn sentences(&self) -> &[SentenceTrace] {
        self.analysis.as_ref().and_then(|analysis| analysis.sentences.as_deref()).unwrap_or_default()
    }

    pub fn sentence_index(&self) -> usize {
        self.settings.index("sentence", self.sentences().len()).unwrap_or(0)
    }

    /// Returns the sentence that the views show.
    pub fn sentence(&self) -> Option<&SentenceTrace> {
        self.sentences().get(self.sentence_index())
    }

    pub fn calibration(&self) -> f32 {
        self.about.as_ref().map_or(1.0, |about| about.calibration)
    }
}
