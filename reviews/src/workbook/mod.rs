//! Workbooks: xlsx, xls and ods. The sheets of an xlsx are streamed, and the others are held in memory.

mod ods_outline;
mod sheet;
mod values;
mod xml_scan;

use std::{collections::BTreeMap, io::Cursor, iter};

use calamine::{Data, DataRef, Dimensions, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsx};
use zip::ZipArchive;

use self::{
    ods_outline::OdsOutline,
    sheet::{Cell, Cells, Rows},
};
use crate::{
    MAX_RECORD_BYTES, Options, Problem, Reviews,
    container::COMPOUND_FILE,
    table::{self, Header, Layout, Origin, Row, SAMPLE_ROWS, may_be_text, shown},
};

fn damaged(error: impl std::fmt::Display) -> Problem {
    Problem::whole(format!("not a readable workbook: {error}"))
}

pub fn read<T>(bytes: Vec<u8>, options: &Options, consume: impl FnOnce(Reviews) -> T) -> Result<T, Problem> {
    let mut workbook = Workbook::open(&bytes)?;
    let sheet = workbook.sheet_of_reviews(options)?;
    let merges = workbook.merges(&sheet)?;
    let (sample, problem) = sample(Rows::new(workbook.cells(&sheet)?, &merges));
    let layout = Layout::find(&sample, Origin::Sheet, options).map_err(|own| problem.unwrap_or(own))?;
    let description = format!("sheet {}, {}", shown(&sheet), layout.description());
    Ok(consume(Reviews::new(description, layout.reviews(Rows::new(workbook.cells(&sheet)?, &merges)))))
}

/// The first rows that are not empty, and the first problem among them.
fn sample(rows: Rows) -> (Vec<Row>, Option<Problem>) {
    let (mut sample, mut problem, mut bytes) = (Vec::new(), None, 0);
    for row in table::without_empty(rows).take(SAMPLE_ROWS) {
        match row {
            Ok(_) if bytes > 2 * MAX_RECORD_BYTES => break,
            Ok(row) => {
                bytes += row.cells.iter().map(|cell| cell.len() + 1).sum::<usize>();
                sample.push(row);
            }
            Err(found) => problem = problem.or(Some(found)),
        }
    }
    (sample, problem)
}

struct Workbook<'a> {
    sheets: Sheets<Cursor<&'a [u8]>>,
    ods_outline: OdsOutline,
}

impl<'a> Workbook<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, Problem> {
        let cursor = Cursor::new(bytes);
        if bytes.starts_with(COMPOUND_FILE) {
            let sheets = Sheets::Xls(Xls::new(cursor).map_err(|error| {
                damaged(format!("{error}; if it has a password, save a copy without one"))
            })?);
            return Ok(Self { sheets, ods_outline: Default::default() });
        }
        let mut archive = ZipArchive::new(cursor.clone()).map_err(damaged)?;
        let has = |name: &str| archive.index_for_name(name).is_some();
        let is_ods = has("content.xml");
        if has("xl/workbook.bin") || has("word/document.xml") || !is_ods && !has("_rels/.rels") {
            return Err(Problem::whole(
                "this zip archive is not an xlsx or ods workbook: unpack it, or save its reviews as .xlsx or CSV",
            ));
        }
        let ods_outline = xml_scan::scan(&mut archive)?;
        let sheets = match is_ods {
            true => Sheets::Ods(Ods::new(cursor).map_err(damaged)?),
            false => Sheets::Xlsx(Xlsx::new(cursor).map_err(damaged)?),
        };
        Ok(Self { sheets, ods_outline })
    }

    /// The one that is named, or else the only visible one that holds reviews.
    fn sheet_of_reviews(&mut self, options: &Options) -> Result<String, Problem> {
        let sheets = self.sheets.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        let sheets = Vec::from_iter(sheets.cloned());
        let names = Vec::from_iter(sheets.iter().map(|sheet| &sheet.name));
        let ask = |cause: &str| {
            Problem::whole(cause)
                .advise(&format!("choose one with --sheet: {names:?}"), &format!("keep one of {names:?}"))
        };
        if let Some(wanted) = &options.sheet {
            let found = names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase());
            return found
                .map(|name| name.to_string())
                .ok_or_else(|| ask(&format!("no sheet is called `{wanted}`")));
        }
        let mut filled = Vec::new();
        for sheet in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
            let (rows, problem) = sample(Rows::new(self.cells(&sheet.name)?, &[]));
            if !rows.is_empty() || problem.is_some() {
                filled.push((&sheet.name, Contents::of(&rows, options)));
            }
        }
        // A sheet of notes has prose too, but no header, and less of it.
        let with_header = filled.iter().filter(|(_, contents)| contents.has_header && contents.has_text);
        let most_words = with_header.map(|(_, contents)| contents.prose_words).max().unwrap_or(0);
        let holds_reviews = |contents: &Contents| {
            contents.has_text && (contents.has_header || contents.prose_words > most_words)
        };
        match Vec::from_iter(filled.iter().filter(|(_, contents)| holds_reviews(contents)))[..] {
            [(name, _)] => Ok(name.to_string()),
            [] if filled.is_empty() => Err(Problem::whole("the workbook is empty")),
            // Reading it lists the columns that it has.
            [] if filled.len() == 1 => Ok(filled[0].0.clone()),
            [] => Err(ask("no sheet plainly has a text column")),
            _ => Err(ask("several sheets hold reviews")),
        }
    }

    fn merges(&mut self, sheet: &str) -> Result<Vec<Dimensions>, Problem> {
        match &mut self.sheets {
            Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(damaged),
            Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(damaged),
            _ => Ok(self.ods_outline.sheets.get(sheet).map_or(vec![], |outline| outline.merges.clone())),
        }
    }

    fn cells(&mut self, sheet: &str) -> Result<Cells<'_>, Problem> {
        let is_filled =
            |cell: &Result<Cell, Problem>| !cell.as_ref().is_ok_and(|cell| cell.text.as_deref() == Some(""));
        match &mut self.sheets {
            Sheets::Xlsx(workbook) => {
                let mut reader = Some(workbook.worksheet_cells_reader(sheet).map_err(damaged)?);
                let cells = iter::from_fn(move || {
                    let cell =
                        reader.as_mut()?.next_cell_with_formula_metadata().map_err(damaged).transpose()?;
                    reader.take_if(|_| cell.is_err());
                    Some(cell.map(|cell| {
                        let has_value = cell.formula.is_none() || cell.value != DataRef::Empty;
                        Cell { position: cell.pos, text: has_value.then(|| values::shown(cell.value.into())) }
                    }))
                });
                Ok(Box::new(cells.filter(is_filled)))
            }
            sheets => {
                let uncalculated =
                    self.ods_outline.sheets.get(sheet).map_or(&[][..], |outline| &outline.uncalculated);
                let mut texts = BTreeMap::from_iter(uncalculated.iter().map(|&position| (position, None)));
                let values = sheets.worksheet_range(sheet).map_err(damaged)?;
                texts.extend(values.used_cells().map(|(row, column, value)| {
                    (position(values.start(), row, column), Some(values::shown(Data::clone(value))))
                }));
                Ok(Box::new(
                    texts.into_iter().map(|(position, text)| Ok(Cell { position, text })).filter(is_filled),
                ))
            }
        }
    }
}

/// calamine counts a range's cells from its first filled row and column.
fn position(start: Option<(u32, u32)>, row: usize, column: usize) -> (u32, u32) {
    let (first_row, first_column) = start.unwrap_or_default();
    (first_row + row as u32, first_column + column as u32)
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
        let columns = table::columns(body, rows.iter().map(|row| row.cells.len()).max().unwrap_or(0));
        let title = |at: usize| titles.get(at).map_or("", String::as_str);
        let is_wanted = |at: usize, name: &String| table::key(name) == table::key(title(at));
        let names_a_title = options.columns.iter().any(|name| name.parse::<usize>().is_err());
        let has_text = columns.iter().enumerate().any(|(at, column)| match names_a_title {
            true => options.columns.iter().any(|name| is_wanted(at, name)),
            false => may_be_text(title(at), column),
        });
        let prose_words = columns.iter().map(table::Column::prose_words).sum();
        Self { has_header: !titles.is_empty(), has_text, prose_words }
    }
}
