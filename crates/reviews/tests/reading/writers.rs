//! Writes the smallest files of each format that a spreadsheet would open.

use std::io::{Cursor, Write};

use flate2::{Compression, write::GzEncoder};
use quick_xml::escape::escape;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A zip archive without compression, so that a changed byte changes the contents directly.
pub fn zip(parts: &[(String, String)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in parts {
        archive
            .start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))
            .unwrap();
        archive.write_all(contents.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The `sheetData` of an xlsx. A cell that starts with `<c` is XML already.
pub fn xlsx_rows<Cell: AsRef<str>>(rows: &[impl AsRef<[Cell]>]) -> String {
    let cell = |text: &Cell| match text.as_ref() {
        xml if xml.starts_with("<c") => xml.into(),
        text => format!(r#"<c t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>"#, escape(text)),
    };
    let rows =
        rows.iter().map(|row| format!("<row>{}</row>", String::from_iter(row.as_ref().iter().map(cell))));
    format!("<sheetData>{}</sheetData>", String::from_iter(rows))
}

/// Each sheet is a name and its XML. Style 1 is a time of day, 2 a date with a time, and 3 a duration.
pub fn xlsx(sheets: &[(&str, String)]) -> Vec<u8> {
    let relation = |id: usize, kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationship Id="r{id}" Type="{kind}" Target="{target}"/>"#)
    };
    let mut names = String::new();
    let mut relations = String::new();
    let mut parts = Vec::new();
    for (id, (name, xml)) in sheets.iter().enumerate() {
        names += &format!(r#"<sheet name="{name}" r:id="r{id}"/>"#);
        relations += &relation(id, "worksheet", &format!("worksheets/sheet{id}.xml"));
        parts.push((format!("xl/worksheets/sheet{id}.xml"), format!("<worksheet>{xml}</worksheet>")));
    }
    let styles = String::from_iter([0, 20, 22, 46].map(|format| format!(r#"<xf numFmtId="{format}"/>"#)));
    let namespace = r#"xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships""#;
    parts.extend([
        (
            "_rels/.rels".into(),
            format!("<Relationships>{}</Relationships>", relation(0, "officeDocument", "xl/workbook.xml")),
        ),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{relations}</Relationships>")),
        ("xl/workbook.xml".into(), format!("<workbook {namespace}><sheets>{names}</sheets></workbook>")),
        ("xl/styles.xml".into(), format!("<styleSheet><cellXfs>{styles}</cellXfs></styleSheet>")),
    ]);
    zip(&parts)
}

/// A cell that starts with `<table:` is XML already.
pub fn ods<Cell: AsRef<str>>(rows: &[impl AsRef<[Cell]>]) -> Vec<u8> {
    let cell = |text: &Cell| match text.as_ref() {
        xml if xml.starts_with("<table:") => xml.into(),
        text => {
            let text = escape(text)
                .replace('\n', "</text:p><text:p>")
                .replace('\t', "<text:tab/>")
                .replace(' ', "<text:s/>");
            format!(
                r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#
            )
        }
    };
    let row = |cells: &[Cell]| {
        format!("<table:table-row>{}</table:table-row>", String::from_iter(cells.iter().map(cell)))
    };
    let table = format!(
        r#"<table:table table:name="Data">{}</table:table>"#,
        String::from_iter(rows.iter().map(|cells| row(cells.as_ref())))
    );
    zip(&[
        ("mimetype".into(), "application/vnd.oasis.opendocument.spreadsheet".into()),
        ("META-INF/manifest.xml".into(), "<manifest:manifest/>".into()),
        ("content.xml".into(), format!("<office:document-content>{table}</office:document-content>")),
    ])
}

/// An xls in the BIFF8 format. `merge` is a region's first and last row, and its first and last column.
pub fn xls<Cell: AsRef<str>>(rows: &[impl AsRef<[Cell]>], merge: Option<[u16; 4]>) -> Vec<u8> {
    let numbers = |numbers: &[u16]| Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
    let record = |kind: u16, data: &[u8]| [&numbers(&[kind, data.len() as u16]), data].concat();
    let begin = |part: u16| record(0x0809, &numbers(&[0x0600, part, 0, 0, 0, 0, 0, 0]));
    let end = record(0x000a, &[]);
    let globals = |sheet_start: usize| {
        let sheet = [&(sheet_start as u32).to_le_bytes()[..], &[0, 0, 4, 0], b"Data"].concat();
        [begin(0x0005), record(0x0042, &numbers(&[1200])), record(0x0085, &sheet), end.clone()].concat()
    };
    let mut stream = [globals(globals(0).len()), begin(0x0010)].concat();
    for (row, cells) in (0..).zip(rows) {
        for (column, cell) in (0..).zip(cells.as_ref()).filter(|(_, cell)| !cell.as_ref().is_empty()) {
            let units = Vec::from_iter(cell.as_ref().encode_utf16());
            stream.extend(record(
                0x0204,
                &[numbers(&[row, column, 0, units.len() as u16]), vec![1], numbers(&units)].concat(),
            ));
        }
    }
    if let Some(region) = merge {
        stream.extend(record(0x00e5, &[numbers(&[1]), numbers(&region)].concat()));
    }
    stream.extend(end);
    // Excel pads its stream to this size, below which a compound file would store it in another way.
    stream.resize(stream.len().max(4096), 0);

    let mut file = cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new())).unwrap();
    file.create_stream("/Workbook").unwrap().write_all(&stream).unwrap();
    file.into_inner().into_inner()
}
