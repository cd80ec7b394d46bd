//! JSON, encodings, binary data, limits and pipes.

use std::io::{self, Read};

use polyaspect_reviews::{MAX_RECORD_BYTES, Options, read};

use crate::{
    mutation,
    support::*,
    workbooks,
    writers::{gzip, ods, xls, zip},
};

fn with_encoding(label: &str) -> Options {
    Options { encoding: Some(label.into()), ..Options::default() }
}

#[test]
fn a_format_is_known_by_its_contents() {
    let table = "no,review\n1,Quick post.\n2,Torn box.\n";
    let array = "[\n {\"day\": 1, \"said\": \"Quick post.\"},\n {\"day\": 2, \"said\": \"Torn box.\"}\n]\n";
    for (name, bytes) in [
        ("a.xls", table.into()),
        ("a.csv.gz", gzip(table.as_bytes())),
        ("-", gzip(table.as_bytes())),
        ("a.json", array.into()),
        ("-", array.into()),
        ("a.json", br#"["Quick post.", "Torn box."]"#.into()),
        ("a.csv", xls(&[["text"], ["Quick post."], ["Torn box."]], None)),
    ] {
        assert_eq!(texts(name, bytes), ["Quick post.", "Torn box."]);
    }
}

#[test]
fn a_fault_in_json_is_named_with_its_line() {
    for (json, cause) in [
        ("{\"text\": \"ok\"}\n\n{\"text\": 5}", "line 3: `text` is not a string"),
        ("{\"text\": \"ok\", \"id\": 123456789012345678901234}", "line 1: the id has too many digits"),
        ("{\"text\": \"ok\"}\n{\"txt\": \"lost\"}", "line 2: the record has no field `text`"),
        ("[{\"text\": \"ok\"},\n{\"text\": \"cut", "line 2: the JSON is not valid"),
        ("[{\"text\": \"ok\"}\n", "line 2: the JSON array needs a `,` or a `]`"),
        ("[{\"text\": \"ok\"}]\n[{\"text\": \"lost\"}]", "line 2: something follows"),
    ] {
        assert_refused("a.json", json, cause);
    }
    assert_eq!(texts("a.json", "{\"stars\": 5, \"text\": \"ok\"}\n{\"stars\": 1}"), ["ok", ""]);
}

#[test]
fn bytes_that_are_not_valid_are_named_with_their_line() {
    let cause = "line 5: the bytes are not valid UTF-8: name the file's encoding with --encoding";
    assert_refused("a.csv", b"id,text\r\n1,\"a\r\nb\"\r\n\r\n2,caf\xe9", cause);
    assert_eq!(texts_with("a.txt", b"caf\xe9", &with_encoding("latin1")), ["café"]);
    let lone_surrogate = [0xfeff, 0x61, 0x0a, 0xd800, 0x61].map(u16::to_le_bytes).concat();
    assert_refused("a.txt", lone_surrogate, "line 2: the bytes are not valid");
    assert_refused("a.txt", b"o\0k\0\n\0", "add --encoding utf-16le");
}

#[test]
fn binary_data_is_refused_by_name_and_no_option_gets_it_analysed() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise = Vec::from_iter((0..4000).map(|_| random.u8(..)));
    let archive = zip(&[("a.csv".into(), "text\nok".into())]);
    for (bytes, cause) in [
        ([b"PAR1\x15", &noise[..]].concat(), "this is a Parquet file"),
        ([b"%PDF-1.7", &noise[..]].concat(), "this is a PDF"),
        (b"<html><table><tr><td>text".into(), "this is XML or HTML"),
        (gzip(&archive), "unpack it"),
        (archive, "not an xlsx or ods workbook"),
        (gzip(&noise), "this is not text"),
        (noise.clone(), "this is not text"),
    ] {
        assert_refused("a.txt", &bytes, cause);
        assert_refused_with("a.csv", &bytes, &with_encoding("windows-1252"), cause);
    }
    assert_refused_with("a.txt", &noise, &with_encoding("utf-16le"), "not valid");
    let late = ["A fine review.\n".repeat(9000).as_bytes(), &noise].concat();
    assert_refused_with("a.txt", late, &with_encoding("windows-1252"), "this is not text");
    let whole = gzip("A fine review.\n".repeat(9000).as_bytes());
    assert!(read_all("a.txt.gz", &whole[..whole.len() / 2], &Options::default()).is_err());
}

#[test]
fn a_record_may_reach_the_limit_and_an_endless_one_is_refused() {
    let longest = "a".repeat(MAX_RECORD_BYTES);
    assert_eq!(texts("a.txt", format!("{longest}\n{longest}")).len(), 2);
    assert_refused("a.txt", format!("{longest}a"), "limit");
    for (name, start, byte) in [
        ("a.txt", "ok\n", b'a'),
        ("a.csv", "text\n\"", b'a'),
        ("a.csv", "text\n\"", b'\n'),
        ("a.jsonl", "\n{\"text\": \"", b'a'),
        ("a.json", "[\n{\"text\": \"", b'a'),
    ] {
        let problem =
            read_all(name, start.as_bytes().chain(io::repeat(byte)), &Options::default()).unwrap_err();
        assert!(problem.line == Some(2) && problem.reason.contains("limit"), "{problem}");
    }
}

/// Gives one line at each read. After the last line a real pipe would block, so this fails the test.
struct WaitingWriter<'a>(std::str::SplitInclusive<'a, char>);

impl Read for WaitingWriter<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.next().expect("the reader waits for more").as_bytes().read(buffer)
    }
}

#[test]
fn on_a_pipe_a_review_is_handed_on_as_soon_as_its_line_ends() {
    let options = Options { is_pipe: true, ..Options::default() };
    for arrived in [
        "Cold tea\n",
        "Cold tea\r",
        "{\"text\": \"Cold tea\"}\n",
        "id,text\n1,Cold tea\n",
        "stars\tsaid\n1\tCold tea\n",
        "[\n\"Cold tea\",\n",
    ] {
        let first = read("-", WaitingWriter(arrived.split_inclusive('\n')), &options, |mut all| all.next());
        assert_eq!(first.unwrap().unwrap().unwrap().text, "Cold tea");
    }
}

#[test]
fn damage_never_makes_a_reader_panic() {
    let table = "Title\r\nid;text;city\r\n1;\"é\n\"\"x\";Vigo\r\n".as_bytes();
    let json = r#"{"id": 1, "text": "a\u00e9", "aspects": ["b"], "terms": []}"#;
    let rows = [["id", "text"], ["1", "Cold tea"]];
    for (name, valid) in [
        ("a.csv", table),
        ("-", table),
        ("a.tsv", b"id\ttext\n1\t\"a\"\"b\n2\tc\"\n"),
        ("a.jsonl", json.as_bytes()),
        ("a.json", format!("[{json}, {json}]").as_bytes()),
        ("a.txt", b"\xff\xfea\0\n\0b\0"),
        ("a.csv.gz", &gzip(table)),
        ("a.xlsx", workbooks::WORKBOOK),
        ("a.ods", &ods(&rows)),
        ("a.xls", &xls(&rows, None)),
    ] {
        let outcomes =
            mutation::damaged(valid).map(|bytes| read_all(name, &bytes[..], &Options::default()).is_ok());
        let outcomes = Vec::from_iter(outcomes);
        assert!(outcomes.contains(&true) && outcomes.contains(&false), "{name}");
    }
}
