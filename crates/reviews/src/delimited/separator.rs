//! Which character separates a table's cells, if the text is a table at all.

use super::{quoting::Evidence, records::Dialect, rows::sample};
use crate::{
    options::Options,
    problem::Problem,
    table::{self, CLEAR_VOTE, Header, Kind, Row, is_common_title, word_count},
    text::Text,
};

pub const SEPARATORS: [(char, &str); 5] =
    [(',', "commas"), (';', "semicolons"), ('\t', "tabs"), ('|', "bars"), ('#', "number signs")];
/// Each separator is tried on this many rows.
const TRIAL_ROWS: usize = 100;
/// If neither the file's name nor a header shows that a text is a table, this many rows have to follow
/// one pattern.
const ROWS_FOR_A_PATTERN: usize = 3;

/// How well a separator divides a text. The fields are compared in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    has_header: bool,
    /// The share of the rows that have the table's width, in quarters.
    regularity: usize,
    header_votes: i32,
    is_tab: bool,
    width: usize,
}

/// The separator that fits best, or `None` if none fits. `is_table` is true if the file's name or an
/// option says that the text is a table. Such a table may still have only one column.
pub fn best_separator(text: &Text, is_table: bool, options: &Options) -> Result<Option<char>, Problem> {
    let mut fits = Vec::new();
    for (separator, _) in SEPARATORS {
        if let Some(fit) = fit(text, separator, is_table, options) {
            fits.push((fit, separator));
        }
    }
    // A separator that gives at least half of the rows one width beats any separator that does not.
    fits.sort_by_key(|&(fit, _)| (fit.regularity >= 2, fit));
    match fits[..] {
        [.., (rival_fit, rival), (best_fit, best)] if rival_fit == best_fit => {
            Err(Problem::at(1, format!("either {best:?} or {rival:?} could separate the cells")).advise(
                &format!("add --separator \"{best}\" or --separator \"{rival}\""),
                "save the table from a spreadsheet",
            ))
        }
        _ => Ok(fits.last().map(|&(_, separator)| separator)),
    }
}

/// Returns `None` if the separator does not make a table of the text. Prose has commas too, so there has
/// to be a sign of a table: a header, a column of numbers or ids, or no space after the separators.
fn fit(text: &Text, separator: char, is_table: bool, options: &Options) -> Option<Fit> {
    let quotes = options.quotes.unwrap_or_else(|| Evidence::of(text, Some(separator), TRIAL_ROWS).quotes());
    let dialect = Dialect { separator: Some(separator), quotes };
    let (rows, _) = sample(text, dialect, None, TRIAL_ROWS);
    if rows.iter().all(|row| row.cells.len() == 1) {
        return None;
    }
    let (start, votes) = match Header::find(&rows, options) {
        Ok(Header::At { index, votes }) => (index, votes),
        _ => (0, 0),
    };
    let rows = &rows[start..];
    let has_header = votes > 0;
    let width = if has_header { rows[0].cells.len() } else { table::usual_width(rows) };
    let regular = Vec::from_iter(rows.iter().filter(|row| row.cells.len() == width).cloned());
    let regularity = 4 * regular.len() / rows.len();
    let (header, body) = regular.split_at(usize::from(has_header));

    let is_tab = separator == '\t';
    let telling_rows = if has_header { header } else { body };
    let is_tight = is_tab || telling_rows.iter().all(has_no_spaces);
    let is_plain_header = is_tight || votes >= 2 * CLEAR_VOTE;
    let has_codes = table::columns(body, width).iter().any(|column| column.uniform_kind().is_some());
    let is_regular = regularity >= 3;
    let is_pattern = is_regular && body.len() >= ROWS_FOR_A_PATTERN;
    let is_convincing = match (has_header, is_table) {
        (true, true) => is_plain_header || has_codes,
        (true, false) => {
            let has_known_title = rows[0].cells.iter().any(|cell| is_common_title(cell));
            let is_clear = (has_known_title && (start == 0 || is_regular))
                || (start == 0 && is_regular && body.len() > 1);
            is_plain_header && rows[0].filled() > 1 && !body.is_empty() && (is_pattern || is_clear)
        }
        (false, true) => is_tab || has_codes || (is_regular && (is_tight || has_wrapped_cell(text, dialect))),
        (false, false) => is_pattern && is_tight && (is_tab || has_codes),
    };
    if width < 2 || !is_convincing {
        return None;
    }
    Some(Fit { has_header, regularity, header_votes: votes, is_tab, width })
}

/// Whether no space follows a separator.
fn has_no_spaces(row: &Row) -> bool {
    !row.cells.iter().skip(1).any(|cell| cell.starts_with(' '))
}

/// Whether quotation marks wrap one of a row's several cells. A plain list of reviews would not have that.
fn has_wrapped_cell(text: &Text, dialect: Dialect) -> bool {
    let records = dialect.records(text.lines()).take(TRIAL_ROWS);
    records.flatten().any(|record| record.is_wrapped.len() > 1 && record.is_wrapped.contains(&true))
}

/// Whether the few lines that have arrived on a pipe could be the start of a table. If so, the reader
/// must wait for the next line.
pub fn may_become_table(text: &Text) -> bool {
    let lines = Vec::from_iter(text.lines().flatten().take(ROWS_FOR_A_PATTERN));
    let has_cells = |line: &str, separator: char| {
        let cells = Vec::from_iter(line.split(separator));
        let is_tight = cells.len() > 1 && cells.iter().all(|cell| cell.trim() == *cell);
        let is_short = cells.iter().all(|cell| word_count(cell) <= 2 && !cell.ends_with(['.', '!']));
        let is_data_or_title = |cell: &&str| Kind::of(cell).is_number_or_code() || is_common_title(cell);
        is_tight && (separator == '\t' || is_short || cells.iter().any(is_data_or_title))
    };
    lines.len() < ROWS_FOR_A_PATTERN
        && SEPARATORS.iter().any(|&(separator, _)| lines.iter().all(|line| has_cells(&line.text, separator)))
}
