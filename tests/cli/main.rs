//! End-to-end tests of the `polyaspect` command. None needs a network, a corpus or a GPU. The tutorial's needs Apertium.

mod analyze;
mod built_in;
mod download;
mod encoder;
mod explain;
mod labels;
mod library;
mod mock_server;
mod model_file;
#[path = "../../crates/reviews/tests/mutation/mod.rs"]
mod mutation;
mod output;
mod report;
mod support;
mod tiny;
mod training;
mod typed_texts;
