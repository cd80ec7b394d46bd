//! Which sheet of a workbook holds the reviews.

use calamine::SheetVisible;

use super::{file::Workbook, sheet::Rows};
use crate::{
    key::key,
    options::Options,
    problem::Problem,
    table::{self, Header, Row, may_be_text},
};

/// The name of the sheet that the options ask for, or else of the only visible sheet that holds reviews.
pub fn sheet_of_reviews(workbook: &mut Workbook, options: &Options) -> Result<String, Problem> {
    let sheets = workbook.worksheets();
    let names = Vec::from_iter(sheets.iter().map(|sheet| &sheet.name));
    let ask = |cause: &str| {
        Problem::whole(cause)
            .advise(&format!("choose one with --sheet: {names:?}"), &format!("keep one of {names:?}"))
    };
    if let Some(wanted) = &options.sheet {
        return match names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase()) {
            Some(name) => Ok(name.to_string()),
            None => Err(ask(&format!("no sheet is called `{wanted}`"))),
        };
    }
    let mut filled = Vec::new();
    for sheet in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        let (rows, problem) = Rows::new(workbook.cells(&sheet.name)?, &[]).sample();
        if !rows.is_empty() || problem.is_some() {
            filled.push((&sheet.name, Contents::of(&rows, options)));
        }
    }
    // A sheet of notes has prose too, but it has no header, and it has less prose than a sheet of
    // reviews.
    let with_header = filled.iter().filter(|(_, contents)| contents.has_header && contents.has_text);
    let most_words = with_header.map(|(_, contents)| contents.prose_words).max().unwrap_or(0);
    let holds_reviews =
        |contents: &Contents| contents.has_text && (contents.has_header || contents.prose_words > most_words);
    let candidates = Vec::from_iter(filled.iter().filter(|(_, contents)| holds_reviews(contents)));
    match candidates[..] {
        [(name, _)] => Ok(name.to_string()),
        [] if filled.is_empty() => Err(Problem::whole("the workbook is empty")),
        // Reading this sheet will give a more useful error, which lists its columns.
        [] if filled.len() == 1 => Ok(filled[0].0.clone()),
        [] => Err(ask("no sheet plainly has a text column")),
        _ => Err(ask("several sheets hold reviews")),
    }
}

/// What the first rows of a sheet hold.
struct Contents {
    has_header: bool,
    has_text: bool,
    prose_words: usize,
}

impl Contents {
    fn of(rows: &[Row], options: &Options) -> Self {
        let (titles, body) = match Header::find(rows, options) {
            Ok(Header::At { index, .. }) => (&rows[index].cells[..], &rows[index + 1..]),
            _ => (&[][..], rows),
        };
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let columns = table::columns(body, width);
        let title = |at: usize| titles.get(at).map_or("", String::as_str);
        let is_wanted = |at: usize| options.columns.iter().any(|name| key(name) == key(title(at)));
        let names_a_title = options.columns.iter().any(|name| name.parse::<usize>().is_err());
        let is_text =
            |at: usize| if names_a_title { is_wanted(at) } else { may_be_text(title(at), &columns[at]) };
        let has_text = (0..width).any(is_text);
        let prose_words = columns.iter().map(table::Column::prose_words).sum();
        Self { has_header: !titles.is_empty(), has_text, prose_words }
    }
}
