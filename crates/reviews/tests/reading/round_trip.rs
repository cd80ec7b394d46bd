//! Arbitrary reviews, written in every format, are either read back exactly or refused.

use fastrand::Rng;
use polyaspect_reviews::{Options, cell};
use serde_json::{Value, json};

use crate::{support::read_all, writers};

/// An id, a text and a city.
type Row = [String; 3];

fn random_text(random: &mut Rng) -> String {
    #[rustfmt::skip]
    let parts = [
        "soup", "was cold ", " ", ",", ";", "\t", "|", "#", "\"", "\"", "'", "\n", "\r\n", "é", "好", "😀", "text", "=", "7", "<&", "\u{fffd}",
    ];
    (0..random.usize(..10)).map(|_| parts[random.usize(..parts.len())]).collect()
}

fn random_rows(random: &mut Rng) -> Vec<Row> {
    (0..random.usize(1..20)).map(|id| [format!("00{id}"), random_text(random), random_text(random)]).collect()
}

fn without(rows: &[Row], unwanted: &[char]) -> Vec<Row> {
    rows.iter().map(|row| row.clone().map(|cell| cell.replace(unwanted, ""))).collect()
}

fn with_header(rows: &[Row], random: &mut Rng) -> Vec<Row> {
    let header = random.choice([["id", "text", "city"], ["ID", " Text ", "CITY"]]).unwrap();
    [&[header.map(String::from)], rows].concat()
}

fn encoded(text: &str, random: &mut Rng) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    let bytes: Vec<u8> = match random.usize(..4) {
        0 => text.into(),
        1 => marked.into(),
        2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    };
    if random.usize(..4) == 0 { writers::gzip(&bytes) } else { bytes }
}

/// Writes 300 seeded files. Each must come back exactly or be refused, and no more than `max_refused` may be.
#[track_caller]
fn assert_round_trips(
    name: &str,
    max_refused: usize,
    write: impl Fn(Vec<Row>, &mut Rng) -> (Vec<Row>, Vec<u8>),
) {
    let cases = std::env::var("FUZZ_CASES").map_or(300, |cases| cases.parse().unwrap());
    let mut problems = Vec::new();
    for seed in 0..cases {
        let mut random = Rng::with_seed(seed);
        let (expected, bytes) = write(random_rows(&mut random), &mut random);
        match read_all(name, &bytes[..], &Options::default()) {
            Ok(reviews) => {
                let city =
                    |review: &polyaspect_reviews::Review| review.column("city").map(cell).unwrap_or_default();
                let found = Vec::from_iter(
                    reviews.iter().map(|review| [cell(&review.id), review.text.clone(), city(review)]),
                );
                assert_eq!(found, expected, "seed {seed}: {:?}", String::from_utf8_lossy(&bytes));
            }
            Err(problem) => problems.push(format!("seed {seed}: {problem}")),
        }
    }
    assert!(problems.len() * 300 <= max_refused * cases as usize, "{problems:#?}");
}

#[test]
fn tables_that_are_quoted_as_csv() {
    for (name, separator) in [("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t"), ("a.csv", "|"), ("-", ",")] {
        assert_round_trips(name, 24, |rows, random| {
            let end = random.choice(["\n", "\r\n", "\r"]).unwrap();
            let quotes_all = random.usize(..4) == 0;
            let quoted = |cell: &String| {
                let needs_quotes = cell.contains(['"', '\r', '\n']) || cell.contains(separator);
                if quotes_all || needs_quotes {
                    format!("\"{}\"", cell.replace('"', "\"\""))
                } else {
                    cell.clone()
                }
            };
            let line = |cells: &Row| cells.each_ref().map(quoted).join(separator) + end;
            let title = line(&["Reviews".into(), String::new(), String::new()]);
            let above = [
                String::new(),
                format!("Reviews, May 2026{end}{end}"),
                title,
                format!("sep={separator}{end}"),
            ];
            let mut table = random.choice(above).unwrap();
            for row in with_header(&rows, random) {
                table.extend([&line(&row), random.choice(["", "", end, &line(&Row::default())]).unwrap()]);
            }
            (rows, encoded(&table, random))
        });
    }
}

#[test]
fn tsv_that_is_not_quoted() {
    assert_round_trips("a.tsv", 30, |rows, random| {
        // A text that starts and ends with a quotation mark cannot be told from a quoted cell, so it is
        // changed.
        let unwrapped = |cell: String| {
            if cell.starts_with('"') && cell.trim_end().ends_with('"') { cell + "!" } else { cell }
        };
        let rows =
            Vec::from_iter(without(&rows, &['\t', '\r', '\n']).into_iter().map(|row| row.map(unwrapped)));
        let table = String::from_iter(with_header(&rows, random).iter().map(|row| row.join("\t") + "\n"));
        (rows, encoded(&table, random))
    });
}

#[test]
fn json_and_json_lines() {
    for name in ["a.json", "-"] {
        assert_round_trips(name, 0, |rows, random| {
            let records = Vec::from_iter(
                rows.iter().map(|[id, text, city]| json!({"id": id, "Text": text, "city": city})),
            );
            let text = match random.usize(..3) {
                0 => records.iter().map(|record| format!("{record}\r\n")).collect(),
                1 => Value::from(records).to_string(),
                _ => format!("{:#}\n", Value::from(records)),
            };
            (rows, encoded(&text, random))
        });
    }
}

#[test]
fn plain_lines() {
    assert_round_trips("a.txt", 15, |rows, random| {
        // The letter x is removed, because a first line that reads "text" would be taken for a header.
        let lines = (1..).zip(without(&rows, &['\t', '\r', '\n', 'x']));
        let rows =
            Vec::from_iter(lines.map(|(number, [_, text, _])| [number.to_string(), text, String::new()]));
        let end = random.choice(["\n", "\r\n"]).unwrap();
        let text = String::from_iter(rows.iter().flat_map(|row| [&row[1], end]));
        (rows, encoded(&text, random))
    });
}

#[test]
fn workbooks() {
    type Writer = fn(&[Row]) -> Vec<u8>;
    let writers: [Writer; 3] = [
        |rows| writers::xlsx(&[("Data", writers::xlsx_rows(rows))]),
        |rows| writers::ods(rows),
        |rows| writers::xls(rows, None),
    ];
    for write in writers {
        assert_round_trips("a", 3, |rows, random| {
            // XML has no way to tell CRLF from LF in a text.
            let rows = without(&rows, &['\r']);
            let bytes = write(&with_header(&rows, random));
            (rows, bytes)
        });
    }
}
