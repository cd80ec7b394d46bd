//! Writes results as JSON Lines and as CSV.

mod csv_writer;
mod finding;
mod json_line;

pub use csv_writer::{BYTE_ORDER_MARK, CsvWriter};
pub use finding::Finding;
pub use json_line::json_line;
