//! Turns the rows of a table into reviews, whatever kind of file the rows came from.

mod cells;
mod header;
mod layout;
mod row;
mod text_column;
mod titles;

pub use cells::{Column, Kind, word_count};
pub use header::{CLEAR_VOTE, Header};
pub use layout::{Layout, Origin, joined};
pub use row::{Row, SAMPLE_ROWS, columns, usual_width, without_empty};
pub use text_column::{may_be_text, text_columns};
pub use titles::{is_common_title, shown};
