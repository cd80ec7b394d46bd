//! End-to-end tests of the `polyaspect` command. None needs a network, a corpus or a GPU.

mod analyze;
mod built_in;
mod encoder;
mod fetch;
mod methods;
mod model_file;
mod reproduce;
mod support;
mod tiny;
mod train;
