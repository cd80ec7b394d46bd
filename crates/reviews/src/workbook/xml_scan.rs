//! A pass over the XML of an xlsx or an ods, before calamine reads it.
//!
//! calamine holds a cell whole however large it is, so an oversized one has to be found first.

use std::io::{BufRead, BufReader, Cursor, Read, Take};

use quick_xml::{Reader, events::Event};
use zip::ZipArchive;

use super::ods_outline::OdsOutline;
use crate::{limit::MAX_RECORD_BYTES, problem::Problem};

/// XML may need several bytes for one byte of text, as in `&quot;`. The exact limit is checked on each row.
const MAX_CELL_XML_BYTES: u64 = 8 * MAX_RECORD_BYTES as u64;
/// An ods writes equal neighbours once, and calamine copies them. This bounds the copies of one cell.
const MAX_REPEATED_BYTES: u64 = 100 * MAX_RECORD_BYTES as u64;
/// The elements that hold one value: a cell and a shared string of an xlsx, and the cells of an ods.
const CELL_ELEMENTS: [&str; 4] = ["c", "si", "table-cell", "covered-table-cell"];

/// Refuses a workbook with an oversized cell, and collects the outline of an ods. For an xlsx, the
/// outline is empty.
pub fn scan(archive: &mut ZipArchive<Cursor<&[u8]>>) -> Result<OdsOutline, Problem> {
    let mut outline = OdsOutline::default();
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(Problem::damaged_workbook)?;
        if part.name().is_ok_and(|name| name.ends_with(".xml") || name.ends_with(".rels")) {
            scan_part(BufReader::new(part).take(MAX_CELL_XML_BYTES), &mut outline)?;
        }
    }
    Ok(outline)
}

/// Scans one XML file of the archive. The reader's limit is renewed after each cell, and after each tag
/// or text outside the cells.
fn scan_part(part: Take<impl BufRead>, outline: &mut OdsOutline) -> Result<(), Problem> {
    let oversized = || Problem::whole(format!("a cell is longer than the limit of {MAX_RECORD_BYTES} bytes"));
    let is_cell = |name: &str| CELL_ELEMENTS.contains(&name);
    let mut reader = Reader::from_reader(part);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().check_end_names = false;
    let mut buffer = Vec::new();
    let mut is_in_cell = false;
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        let cell_bytes = MAX_CELL_XML_BYTES - reader.get_ref().limit();
        if cell_bytes == MAX_CELL_XML_BYTES {
            return Err(oversized());
        }
        match event {
            Ok(Event::Start(tag)) => {
                is_in_cell |= is_cell(tag.local_name().as_ref());
                outline.enter(&tag);
            }
            Ok(Event::End(tag)) if is_cell(tag.local_name().as_ref()) => is_in_cell = false,
            Ok(Event::Text(_))
                if is_in_cell && cell_bytes.saturating_mul(outline.cell_copies) > MAX_REPEATED_BYTES =>
            {
                return Err(oversized());
            }
            // calamine reports a damaged part, if it needs that part at all.
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
        if !is_in_cell {
            reader.get_mut().set_limit(MAX_CELL_XML_BYTES);
        }
    }
}
