//! The model's side of the page. `web/site/scripts/builds.js` loads one of three builds of this crate: for
//! the CPU with relaxed SIMD, for the CPU without, or with the `webgpu` feature.

mod answers;

use burn::tensor::Device;
use polyaspect_model::{Model, text};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
    // Unless the module calls its static constructors itself, the linker reruns them all on every
    // call from JavaScript, which takes seconds with WebGPU's.
    #[cfg(target_family = "wasm")]
    {
        unsafe extern "C" {
            fn __wasm_call_ctors();
        }
        // SAFETY: this runs once, before any other code of the module.
        unsafe { __wasm_call_ctors() };
    }
}

/// A loaded model.
#[wasm_bindgen]
pub struct Analyzer(Model);

#[wasm_bindgen]
impl Analyzer {
    /// Opens the bytes of a model file on this build's back end.
    pub async fn open(bytes: Vec<u8>) -> Result<Analyzer, JsError> {
        #[cfg(feature = "webgpu")]
        let device = Device::wgpu_options().init_async().await?;
        #[cfg(not(feature = "webgpu"))]
        let device = Device::flex();
        Ok(Self(Model::from_bytes(bytes, &device)?))
    }

    /// What the page shows of the model, as JSON.
    pub fn about(&self) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.0.about())?)
    }

    /// The answer to a `Question`. Both are JSON.
    pub async fn answer(&self, question: String) -> Result<String, JsError> {
        answers::answer(&self.0, &serde_json::from_str(&question)?).await
    }

    /// Runs the encoder alone on a text, for the benchmark.
    pub fn encode(&self, text: &str) -> Result<(), JsError> {
        let Model { vocabulary, network, .. } = &self.0;
        std::hint::black_box(network.encoder.forward(vocabulary, &[&vocabulary.pieces(&text::words(text))?]));
        Ok(())
    }
}
