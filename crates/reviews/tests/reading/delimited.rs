//! Separators and quotation marks.

use polyaspect_reviews::{Options, Quotes};

use crate::support::*;

fn with_quotes(quotes: Quotes) -> Options {
    Options { quotes: Some(quotes), ..Options::default() }
}

#[test]
fn stray_quotation_marks_in_a_tsv_are_text_wherever_they_first_appear() {
    let odd = [
        "\"Cosy, the advert said. It was not.",
        "Fine.",
        "A 40\" screen",
        "\"Quiet\" it is not.",
        "\"Fine\"",
    ];
    for rows_before in [0, 3000] {
        let expected = [vec!["A plain review."; rows_before], odd.to_vec()].concat();
        let table =
            String::from_iter(expected.iter().enumerate().map(|(id, text)| format!("{id}\t{text}\n")));
        assert_eq!(texts("a.tsv", format!("id\ttext\n{table}")), expected);
    }
}

#[test]
fn a_tsv_from_a_spreadsheet_is_quoted_as_csv() {
    assert_eq!(
        texts("a.tsv", "id\ttext\n1\t\"A 40\"\" screen\"\n2\t\"Two\r\nlines\""),
        ["A 40\" screen", "Two\r\nlines"]
    );
    assert_eq!(texts("a.tsv", "id\ttext\n1\t\"Good, but slow\"\n2\tFine"), ["Good, but slow", "Fine"]);
    assert_eq!(texts("a.tsv", "\"id\"\t\"text\"\n1\t\"Fine\""), ["Fine"]);
}

#[test]
fn quotation_marks_that_can_be_read_in_two_ways_stop_at_their_line() {
    let unclosed = "id,text\n1,\"Cosy they said.\n2,Fine.\n3,A 40\" screen\n";
    assert_refused("a.csv", unclosed, "line 2: a quotation mark starts a cell, but does not wrap it");
    assert_eq!(
        texts_with("a.csv", unclosed, &with_quotes(Quotes::Text)),
        ["\"Cosy they said.", "Fine.", "A 40\" screen"]
    );

    for (name, table) in [
        ("a.csv", "id,text\n1,\"Cosy they said.\n2,Fine.\n3,Screen of 40\"\n"),
        ("a.csv", "text,label\n\"Cosy they said.,bad\nFine.,good\nScreen of 40\",good\n"),
        ("a.tsv", "id\ttext\n1\t\"Cosy they said.\n2\tFine.\n3\tScreen of 40\"\n"),
    ] {
        assert_refused(name, table, "line 2: quotation marks join 3 lines");
        assert_eq!(texts_with(name, table, &with_quotes(Quotes::Text)).len(), 3);
        assert_eq!(texts_with(name, table, &with_quotes(Quotes::Csv)).len(), 1);
    }
    assert_refused(
        "a.csv",
        "id,text\r1,ok\r2,\"lost\r3,too\r",
        "line 3: the row opens a quote that is never closed",
    );
    assert_refused(
        "a.csv",
        "text\n\"Cosy\nScreen of 40\"\nA 5\" gap",
        "line 2: quotation marks join 2 lines",
    );
}

#[test]
fn a_row_of_the_wrong_width_is_named() {
    let table = "id,text\r\n1,\"a\r\nb\"\r\n\r\n2,good, but slow";
    assert_refused("a.csv", table, "line 5: the row has 3 cells, but the header has 2");
    assert_refused(
        "a.csv",
        "1,The tea was cold.\n2,It was good, but slow\n3,We liked it.",
        "line 2: the row has 3 cells",
    );
}

#[test]
fn commas_in_prose_make_no_table() {
    let lines = ["Comment, the tea was cold", "Kind staff, hard beds", "Cheap, and it shows"];
    assert_eq!(texts("a.txt", lines.join("\n")), lines);
    assert_eq!(texts("a.csv", lines.join("\n")), lines);
    assert_eq!(texts("-", "A tea costs 3,50\n很快,好吃"), ["A tea costs 3,50", "很快,好吃"]);
    assert_eq!(
        texts("a.csv", "text\ngood, but slow; sorry\n\"fine, thanks\""),
        ["good, but slow; sorry", "fine, thanks"]
    );
}

#[test]
fn a_table_is_recognised_without_its_extension() {
    assert_eq!(texts("-", "stars;remarks\n4,5;The tea was cold"), ["The tea was cold"]);
    let table = "a1#The tea was cold.#2\na2#We liked it, a lot.#5\na3#Too loud for me.#1";
    assert_eq!(texts("a.txt", table), ["The tea was cold.", "We liked it, a lot.", "Too loud for me."]);
    let as_lines = Options { separator: Some("none".into()), ..Options::default() };
    assert_eq!(texts_with("a.txt", table, &as_lines), Vec::from_iter(table.lines()));
}

#[test]
fn two_separators_that_fit_alike_are_asked_about() {
    let table = "4,5;The tea was cold.\n3,5;We liked the view.\n";
    assert_refused("a.csv", table, "--separator \";\"");
    let options = Options { separator: Some(";".into()), ..Options::default() };
    assert_eq!(texts_with("a.csv", table, &options), ["The tea was cold.", "We liked the view."]);
}
