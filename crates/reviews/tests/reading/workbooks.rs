//! Sheets, merged cells, times and formulas.

use polyaspect_reviews::{MAX_RECORD_BYTES, Options, cell};
use serde_json::json;

use crate::{
    support::*,
    writers::{ods, xls, xlsx, xlsx_rows},
};

/// Its zip is not compressed, so that damage reaches its XML.
pub const WORKBOOK: &[u8] = include_bytes!("../../../../tests/fixtures/reviews.xlsx");
const TEA: &str = "The tea was cold.";

fn sheet(rows: &[&[&str]]) -> Vec<u8> {
    xlsx(&[("Data", xlsx_rows(rows))])
}

fn carried(bytes: &[u8]) -> Vec<Vec<String>> {
    let reviews = read_all("a", bytes, &Options::default()).unwrap();
    reviews.iter().map(|review| review.columns.iter().map(|(_, value)| cell(value)).collect()).collect()
}

#[test]
fn a_workbook_gives_its_sheet_of_reviews() {
    assert_eq!(texts("a.XLSX", WORKBOOK), ["La sopa estaba fría.\nEl camarero, amable.", "", "=菜很好吃"]);
    let first = &read_all("a.xlsx", WORKBOOK, &Options::default()).unwrap()[0];
    assert_eq!(first.line, 4);
    assert_eq!(first.id, json!("1"));
    assert_eq!(first.column("date"), Some(&json!("2026-05-17")));

    let summary = ("Totals", xlsx_rows(&[["Hotel", "Comments"], ["Sol", "12"]]));
    let data = |name| (name, xlsx_rows(&[["No", "Details"], ["1", TEA]]));
    assert_eq!(texts("a", xlsx(&[summary, data("May")])), [TEA]);
    let two_months = xlsx(&[data("May"), data("June")]);
    assert_refused(
        "a",
        &two_months,
        "several sheets hold reviews: choose one with --sheet: [\"May\", \"June\"]",
    );
    assert_eq!(
        texts_with("a", two_months, &Options { sheet: Some("june".into()), ..Options::default() }),
        [TEA]
    );
}

#[test]
fn a_merged_cell_stands_in_each_of_its_rows() {
    let rows = |first: &'static str, second: &'static str| {
        [["city", "text"], [first, "a"], [second, "b"], ["", "c"]]
    };
    let merged = r#"<table:table-cell office:value-type="string" table:number-rows-spanned="2"><text:p>Vigo</text:p></table:table-cell>"#;
    for bytes in [
        xlsx(&[(
            "Data",
            xlsx_rows(&rows("Vigo", "")) + r#"<mergeCells><mergeCell ref="A2:A3"/></mergeCells>"#,
        )]),
        xls(&rows("Vigo", ""), Some([1, 2, 0, 0])),
        ods(&rows(merged, "<table:covered-table-cell/>")),
    ] {
        assert_eq!(carried(&bytes), [["Vigo"], ["Vigo"], [""]]);
    }
}

#[test]
fn a_header_may_have_two_rows() {
    let bytes = sheet(&[
        &["Visitor", "Review", "", "Town"],
        &["", "Stars", "Details", ""],
        &["Ann", "2", TEA, "Vigo"],
    ]);
    let reviews = read_all("a", &bytes[..], &Options::default()).unwrap();
    assert_eq!(reviews.len(), 1);
    assert_eq!(reviews[0].text, TEA);
    assert_eq!(reviews[0].column("stars"), Some(&json!("2")));
}

#[test]
fn times_numbers_and_formulas_come_as_the_user_saw_them() {
    let cells = [
        r#"<c s="1"><v>0.8541666666666666</v></c>"#,
        r#"<c s="2"><v>46159.8541666666</v></c>"#,
        r#"<c s="3"><v>1.5</v></c>"#,
        "<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>",
        r#"<c t="str"><f>""</f><v></v></c>"#,
        r#"<c t="b"><v>1</v></c>"#,
        r#"<c t="str"><f>TRIM(A1)</f><v>Fine tea</v></c>"#,
    ];
    let bytes = sheet(&[&["a", "b", "c", "d", "e", "f", "text"], &cells]);
    assert_eq!(carried(&bytes), [["20:30:00", "2026-05-17 20:30:00", "36:00:00", "0.3", "", "TRUE"]]);
    assert_eq!(texts("a", bytes), ["Fine tea"]);

    let time = r#"<table:table-cell office:value-type="time" office:time-value="PT20H30M00S"/>"#;
    let date = r#"<table:table-cell office:value-type="date" office:date-value="2026-05-17T20:30:00"/>"#;
    assert_eq!(
        carried(&ods(&[["a", "b", "text"], [time, date, TEA]])),
        [["20:30:00", "2026-05-17 20:30:00"]]
    );
}

#[test]
fn a_formula_that_was_never_calculated_is_not_an_empty_text() {
    let gave_nothing = r#"<table:table-cell table:formula="of:=T(1)"><text:p/></table:table-cell>"#;
    assert_eq!(texts("a", ods(&[["text", "flag"], [TEA, gave_nothing]])), [TEA]);
    let cause = "line 2: the formula in column 2 has no stored value";
    assert_refused("a", sheet(&[&["raw", "text"], &[TEA, "<c><f>TRIM(A2)</f><v></v></c>"]]), cause);
    assert_refused(
        "a",
        ods(&[["raw", "text"], [TEA, r#"<table:table-cell table:formula="of:=TRIM([.A2])"/>"#]]),
        cause,
    );
}

#[test]
fn an_oversized_cell_is_refused() {
    let just_over = "a".repeat(MAX_RECORD_BYTES + 1);
    assert_refused("a", sheet(&[&["text"], &[&just_over]]), "line 2: the record is longer than the limit");
    // This message comes only from the scan, which never holds more than a fixed number of a cell's bytes.
    let far_over = just_over.repeat(9);
    assert_refused("a", sheet(&[&["text"], &[&far_over]]), "a cell is longer than the limit");
    let repeated = format!(
        r#"<table:table-cell office:value-type="string" table:number-columns-repeated="16000"><text:p>{}</text:p></table:table-cell>"#,
        &just_over[..100_000]
    );
    assert_refused("a", ods(&[["text"], [&repeated]]), "a cell is longer than the limit");
}
