//! Text and tables for a terminal.

use comfy_table::{Table, presets::NOTHING};

/// Replaces control characters with spaces, so that a review's escape sequences cannot reach the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A table with a header and no rules.
pub fn plain_table<const N: usize>(header: [&str; N]) -> Table {
    let mut table = Table::new();
    table.load_style(NOTHING).set_header(header);
    table
}
