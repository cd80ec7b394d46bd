//! Opens a workbook with calamine, and gives the cells of its sheets in the same form for every format.

use std::{collections::BTreeMap, io::Cursor, iter};

use calamine::{DataRef, Dimensions, Ods, Reader, Sheet, SheetType, Sheets, Xls, Xlsx};
use zip::ZipArchive;

use super::{
    ods_outline::OdsOutline,
    sheet::{Cell, Cells},
    values, xml_scan,
};
use crate::{container::COMPOUND_FILE, problem::Problem};

pub struct Workbook<'a> {
    sheets: Sheets<Cursor<&'a [u8]>>,
    ods_outline: OdsOutline,
}

impl<'a> Workbook<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Problem> {
        let cursor = Cursor::new(bytes);
        if bytes.starts_with(COMPOUND_FILE) {
            let with_advice = |error| format!("{error}; if it has a password, save a copy without one");
            let workbook = Xls::new(cursor).map_err(with_advice).map_err(Problem::damaged_workbook)?;
            return Ok(Self { sheets: Sheets::Xls(workbook), ods_outline: OdsOutline::default() });
        }
        let mut archive = ZipArchive::new(cursor.clone()).map_err(Problem::damaged_workbook)?;
        let has = |name: &str| archive.index_for_name(name).is_some();
        let is_ods = has("content.xml");
        let is_xlsb_or_docx = has("xl/workbook.bin") || has("word/document.xml");
        if is_xlsb_or_docx || !(is_ods || has("_rels/.rels")) {
            return Err(Problem::whole(
                "this zip archive is not an xlsx or ods workbook: unpack it, or save its reviews as .xlsx or CSV",
            ));
        }
        let ods_outline = xml_scan::scan(&mut archive)?;
        let sheets = if is_ods {
            Sheets::Ods(Ods::new(cursor).map_err(Problem::damaged_workbook)?)
        } else {
            Sheets::Xlsx(Xlsx::new(cursor).map_err(Problem::damaged_workbook)?)
        };
        Ok(Self { sheets, ods_outline })
    }

    /// The sheets that have cells, which leaves out charts and macros.
    pub fn worksheets(&self) -> Vec<Sheet> {
        self.sheets
            .sheets_metadata()
            .iter()
            .filter(|sheet| sheet.typ == SheetType::WorkSheet)
            .cloned()
            .collect()
    }

    /// The regions of a sheet whose cells are merged.
    pub fn merges(&mut self, sheet: &str) -> Result<Vec<Dimensions>, Problem> {
        match &mut self.sheets {
            Sheets::Xlsx(workbook) => {
                workbook.merge_cells_by_sheet_name(sheet).map_err(Problem::damaged_workbook)
            }
            Sheets::Xls(workbook) => {
                workbook.merge_cells_by_sheet_name(sheet).map_err(Problem::damaged_workbook)
            }
            _ => Ok(self.ods_outline.sheets.get(sheet).map_or_default(|outline| outline.merges.clone())),
        }
    }

    /// The cells of a sheet that are not empty, row by row. They end after the first problem.
    pub fn cells(&mut self, sheet: &str) -> Result<Cells<'_>, Problem> {
        let is_filled =
            |cell: &Result<Cell, Problem>| !cell.as_ref().is_ok_and(|cell| cell.text.as_deref() == Some(""));
        match &mut self.sheets {
            Sheets::Xlsx(workbook) => {
                let mut reader =
                    Some(workbook.worksheet_cells_reader(sheet).map_err(Problem::damaged_workbook)?);
                let cells = iter::from_fn(move || {
                    let cell = match reader.as_mut()?.next_cell_with_formula_metadata() {
                        Ok(cell) => cell?,
                        Err(error) => {
                            reader = None;
                            return Some(Err(Problem::damaged_workbook(error)));
                        }
                    };
                    let is_uncalculated = cell.formula.is_some() && cell.value == DataRef::Empty;
                    let text = if is_uncalculated { None } else { Some(values::shown(cell.value.into())) };
                    Some(Ok(Cell { position: cell.pos, text }))
                });
                Ok(Box::new(cells.filter(is_filled)))
            }
            sheets => {
                let mut texts = BTreeMap::new();
                if let Some(outline) = self.ods_outline.sheets.get(sheet) {
                    texts.extend(outline.uncalculated.iter().map(|&position| (position, None)));
                }
                let range = sheets.worksheet_range(sheet).map_err(Problem::damaged_workbook)?;
                for (row, column, value) in range.used_cells() {
                    texts.insert(position(range.start(), row, column), Some(values::shown(value.clone())));
                }
                let cells = texts.into_iter().map(|(position, text)| Ok(Cell { position, text }));
                Ok(Box::new(cells.filter(is_filled)))
            }
        }
    }
}

/// A cell's position in its sheet. calamine counts a range's cells from its first filled row and column.
fn position(start: Option<(u32, u32)>, row: usize, column: usize) -> (u32, u32) {
    let (first_row, first_column) = start.unwrap_or_default();
    (first_row + row as u32, first_column + column as u32)
}
