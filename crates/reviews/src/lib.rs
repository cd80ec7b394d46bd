//! Reads files of reviews, and writes their results. This crate does not depend on Burn and opens no
//! file itself, so the command and the page can share it.
//!
//! [`read`] accepts tables (CSV, TSV, xlsx, xls and ods), JSON, JSON Lines and plain text. The formats
//! that are text may be compressed with gzip. No row is merged, dropped or altered: if a file can be read
//! in two ways, that is reported as a [`Problem`].

mod container;
mod delimited;
mod json;
mod key;
mod limit;
mod lines;
mod options;
mod problem;
mod reading;
mod results;
mod review;
mod table;
mod text;
mod workbook;

pub use container::is_packed;
pub use key::key;
pub use limit::MAX_RECORD_BYTES;
pub use options::{Options, Quotes};
pub use problem::Problem;
pub use reading::{extension, read};
pub use results::{BYTE_ORDER_MARK, CsvWriter, Finding, json_line};
pub use review::{Review, Reviews, cell};
pub use text::decoded;
