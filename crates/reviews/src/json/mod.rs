//! JSON Lines, and a JSON array. A record is an object, or just the review's text.

mod fields;
mod records;

pub use fields::Fields;
pub use records::starts_like_json;
