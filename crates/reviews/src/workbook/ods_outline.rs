//! What calamine does not report of an ods: its merged cells, and which formulas were never calculated.

use std::collections::HashMap;

use calamine::Dimensions;
use quick_xml::{XmlVersion, events::BytesStart};

#[derive(Default)]
pub struct SheetOutline {
    pub merges: Vec<Dimensions>,
    /// The row and column of each formula with neither a value nor a text. A formula whose result is an
    /// empty text is not among them: it has an empty paragraph.
    pub uncalculated: Vec<(u32, u32)>,
}

/// The outlines of all sheets. Call [`Self::enter`] with each opening tag of the file, in order.
#[derive(Default)]
pub struct OdsOutline {
    pub sheets: HashMap<String, SheetOutline>,
    /// How often the current cell is repeated, across and down.
    pub cell_copies: u64,
    sheet: String,
    row: u32,
    /// How often the current row is repeated.
    row_copies: u32,
    next_column: u32,
    /// Whether the current cell is the last of its sheet's `uncalculated`.
    is_uncalculated: bool,
}

impl OdsOutline {
    pub fn enter(&mut self, tag: &BytesStart) {
        match tag.name().as_ref() {
            "table:table" => {
                self.sheet = attribute(tag, "table:name").unwrap_or_default();
                self.row = 0;
                self.row_copies = 0;
            }
            "table:table-row" => {
                self.row = self.row.saturating_add(self.row_copies);
                self.row_copies = count(tag, "table:number-rows-repeated");
                self.next_column = 0;
            }
            "table:table-cell" | "table:covered-table-cell" => self.enter_cell(tag),
            "text:p" if self.is_uncalculated => {
                self.current_sheet().uncalculated.pop();
                self.is_uncalculated = false;
            }
            _ => {}
        }
    }

    fn enter_cell(&mut self, tag: &BytesStart) {
        let row = self.row;
        let column = self.next_column;
        let rows = count(tag, "table:number-rows-spanned");
        if rows > 1 {
            let last_row = row.saturating_add(rows - 1);
            self.current_sheet().merges.push(Dimensions::new((row, column), (last_row, column)));
        }
        self.is_uncalculated =
            attribute(tag, "table:formula").is_some() && attribute(tag, "office:value-type").is_none();
        if self.is_uncalculated {
            self.current_sheet().uncalculated.push((row, column));
        }
        let columns = count(tag, "table:number-columns-repeated");
        self.next_column = column.saturating_add(columns);
        self.cell_copies = u64::from(columns) * u64::from(self.row_copies);
    }

    fn current_sheet(&mut self) -> &mut SheetOutline {
        self.sheets.entry(self.sheet.clone()).or_default()
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let attribute = tag.try_get_attribute(name).ok()??;
    Some(attribute.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

fn count(tag: &BytesStart, name: &str) -> u32 {
    attribute(tag, name).and_then(|count| count.parse().ok()).unwrap_or(1)
}
