//! From texts to their analysis. `batching.rs` splits the texts and sends their sentences through the
//! encoder, `reading.rs` runs the heads on them, `aspects.rs` chooses what those are to judge, and
//! `answer.rs` puts the results together again.

mod answer;
mod aspects;
mod batching;
mod probe;
mod reading;
mod request;

pub use request::Request;
