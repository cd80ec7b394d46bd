//! Workbooks: xlsx, xls and ods. The sheets of an xlsx are streamed, and the others are held in memory.

mod choice;
mod file;
mod ods_outline;
mod sheet;
mod values;
mod xml_scan;

use self::{choice::sheet_of_reviews, file::Workbook, sheet::Rows};
use crate::{
    options::Options,
    problem::Problem,
    review::Reviews,
    table::{Layout, Origin, shown},
};

/// Reads the sheet that holds the reviews. It is read twice: first a sample to find its layout, and then
/// all of it.
pub fn read<T>(bytes: Vec<u8>, options: &Options, consume: impl FnOnce(Reviews) -> T) -> Result<T, Problem> {
    let mut workbook = Workbook::open(&bytes)?;
    let sheet = sheet_of_reviews(&mut workbook, options)?;
    let merges = workbook.merges(&sheet)?;
    let (sample, row_problem) = Rows::new(workbook.cells(&sheet)?, &merges).sample();
    // A row that could not be read is the likely cause of a problem with the layout, so it is reported first.
    let layout =
        Layout::find(&sample, Origin::Sheet, options).map_err(|problem| row_problem.unwrap_or(problem))?;
    let description = format!("sheet {}, {}", shown(&sheet), layout.description());
    let rows = Rows::new(workbook.cells(&sheet)?, &merges);
    Ok(consume(Reviews::new(description, layout.reviews(rows))))
}
