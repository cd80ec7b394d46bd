//! From texts to their analysis. `batching.rs` splits the texts and sends their sentences through the
//! encoder, `reading.rs` runs the heads on them, and `answer.rs` puts the results together again.

mod answer;
mod batching;
mod probe;
mod reading;
mod request;

pub use request::Request;
