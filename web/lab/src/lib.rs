//! The lab's side of the page. It is a separate module, which the page loads only when a learner starts the lab.

use polyaspect_model::lab::{self, Hyperparameters};
use wasm_bindgen::prelude::*;

/// One run of the lab.
#[wasm_bindgen]
pub struct Lab(lab::Lab);

#[wasm_bindgen]
impl Lab {
    /// `corpus` is the model's answer to the question `"lab_corpus"`.
    #[wasm_bindgen(constructor)]
    pub fn new(corpus: &str, seed: u32) -> Result<Lab, JsError> {
        Ok(Self(lab::Lab::new(serde_json::from_str(corpus)?, seed.into())))
    }

    /// Takes some steps, and returns a snapshot as JSON.
    pub fn train(&mut self, steps: usize, gamma: f32, lambda: f32) -> Result<String, JsError> {
        for _ in 0..steps {
            self.0.step(Hyperparameters { gamma, lambda });
        }
        Ok(serde_json::to_string(&self.0.snapshot())?)
    }
}
