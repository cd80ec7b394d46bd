use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::*;

const REVIEWS: [&str; 3] = [
    "The staff never smiled; the food was “delicious”, though.",
    "",
    "El servicio 😀 fue lento. ¡La sopa, fría!",
];

fn analyze(arguments: &[&str]) -> Command {
    polyaspect(&[&["analyze", "--model", TINY_MODEL], arguments].concat())
}

fn as_json_lines(texts: &[&str]) -> String {
    texts.iter().map(|text| format!("{}\n", json!({"text": text}))).collect()
}

fn slice(text: &Value, span: &Value) -> String {
    let offset = |key: &str| span[key].as_u64().unwrap() as usize;
    text.as_str().unwrap().chars().take(offset("end")).skip(offset("start")).collect()
}

#[test]
fn every_form_of_a_file_gives_the_same_records() {
    let [first, _, last] = REVIEWS;
    let table =
        |mark: char| format!("ID{mark}Text\r\n1{mark}\"{first}\"\r\n2{mark}\r\n3{mark}\"{last}\"\r\n");
    let utf16: Vec<u8> =
        format!("\u{feff}{}", table('\t')).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = stdout(analyze(&["-"]).with_input(as_json_lines(&REVIEWS).as_bytes()));
    assert_eq!(each(&json_lines(&expected).into(), "text"), REVIEWS);
    assert_eq!(each(&json_lines(&expected).into(), "id"), ["1", "2", "3"]);

    let scratch = Scratch::new();
    for (name, bytes) in [
        ("a.jsonl", format!("\u{feff}{}\n", as_json_lines(&REVIEWS)).into_bytes()),
        ("a.txt", REVIEWS.join("\r\n").into_bytes()),
        ("a.csv", format!("{}  \n", table(',')).into_bytes()),
        ("b.CSV", format!("\u{feff}{}", table(';')).into_bytes()),
        ("a.tsv", utf16),
    ] {
        assert_eq!(analyze(&[&scratch.write(name, bytes)]).succeeds(), expected, "{name}");
    }
}

#[test]
fn other_columns_carry_through() {
    let scratch = Scratch::new();
    let input = scratch.write("a.csv", "score;Text;city\n-5;the staff;=Vigo\n");
    assert_eq!(
        json_lines(&analyze(&[&input]).succeeds())[0]["columns"],
        json!({"score": "-5", "city": "=Vigo"})
    );
    let csv = analyze(&[&input, "--format", "csv"]).succeeds();
    assert!(csv.lines().next().unwrap().ends_with(",text,domain,input score,city,more"), "{csv}");
    assert!(csv.lines().skip(1).all(|row| row.ends_with(",-5,'=Vigo,")), "{csv}");

    let input = format!("{}\n{}", json!({"text": "", "a": 1}), json!({"text": "", "b": [2]}));
    let csv = stdout(analyze(&["-", "--format", "csv"]).with_input(input.as_bytes()));
    assert!(csv.contains(",1,\n") && csv.ends_with(",,\"{\"\"b\"\":[2]}\"\n"), "{csv}");
}

#[test]
fn a_workbook_is_read_as_a_table_is() {
    let records = json_lines(&analyze(&["tests/fixtures/reviews.xlsx"]).succeeds());
    assert_eq!(
        json!([records.len(), records[0]["columns"]]),
        json!([3, {"City": "Vigo", "Date": "2026-05-17"}])
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::new();
    let mut command = analyze(&[&scratch.write("a.txt", "the staff was rude\n".repeat(5000))]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && stderr.ends_with("a.txt: one review on each line\n"), "{stderr}");
}

#[test]
fn a_record_keeps_its_id_and_names_its_own_aspects() {
    let input = format!(
        "{}\n{}",
        json!({"id": 7, "text": "", "aspects": ["soup"]}),
        json!({"id": "b", "text": "Hi"})
    );
    let records = json_lines(&stdout(analyze(&["-", "--aspect", "view"]).with_input(input.as_bytes())));
    assert_eq!((&records[0]["id"], &records[1]["id"]), (&json!(7), &json!("b")));
    assert_eq!(each(&records[0]["aspects"], "aspect"), ["soup"]);
    assert_eq!(each(&records[1]["aspects"], "aspect"), ["view"]);
    assert_eq!(records[0]["aspects"][0]["polarity"], Value::Null);
}

#[test]
fn an_answer_does_not_depend_on_its_batch_or_the_back_end() {
    let together =
        json_lines(&stdout(analyze(&["-", "--trace"]).with_input(as_json_lines(&REVIEWS).as_bytes())));
    for (text, mut expected) in REVIEWS.into_iter().zip(together) {
        expected["id"] = "1".into();
        for options in [["--threads", "1"], ["--backend", "wgpu"]] {
            assert_close(
                &json_lines(&analyze(&["--text", text, "--trace"]).args(options).succeeds())[0],
                &expected,
            );
        }
    }
}

#[test]
fn offsets_and_traces_hold_for_untidy_text() {
    let parts = [
        "the staff",
        "food",
        "servicio",
        " ",
        " ",
        "\u{a0}",
        "😀",
        "e\u{301}",
        "好吃",
        "l'",
        ". ",
        "\n",
        "\u{200b}",
        "\u{fffd}",
        "</s>",
        "ресторан",
        "👨‍👩‍👧",
        "\u{202f}",
        "\u{3000}",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    let texts: Vec<String> = (0..100)
        .map(|_| (0..random.usize(..30)).map(|_| parts[random.usize(..parts.len())]).collect())
        .collect();
    let file = Scratch::new();
    let input = file.write("a.jsonl", as_json_lines(&texts.iter().map(String::as_str).collect::<Vec<_>>()));
    let mut terms_seen = 0;
    for record in json_lines(&analyze(&[&input, "--trace"]).succeeds()) {
        let terms = record["terms"].as_array().unwrap();
        let sentences = record["sentences"].as_array().unwrap();
        let words: Vec<_> =
            sentences.iter().flat_map(|sentence| sentence["words"].as_array().unwrap()).collect();
        for spanned in terms.iter().chain(words.iter().copied()) {
            assert_eq!(spanned["text"], slice(&record["text"], spanned));
        }
        let actions: Vec<_> =
            sentences.iter().flat_map(|sentence| each(&sentence["steps"], "action")).collect();
        assert_eq!(actions.iter().filter(|action| **action == "REDUCE").count(), terms.len());
        assert_eq!(actions.len(), words.len() + terms.len());
        terms_seen += terms.len();
    }
    assert!(terms_seen > 0);
}

#[test]
fn a_review_stays_text_in_a_spreadsheet_and_a_terminal() {
    let csv = analyze(&["--text", "=1+1 \"staff\"", "--aspect", "@food", "--format", "csv"]).succeeds();
    let cells: Vec<String> = csv::Reader::from_reader(csv.as_bytes())
        .records()
        .flat_map(|row| Vec::from_iter(row.unwrap().iter().map(String::from)))
        .collect();
    assert!(cells.contains(&"'=1+1 \"staff\"".into()) && cells.contains(&"'@food".into()), "{csv}");
    assert!(!cells.iter().any(|cell| cell.starts_with(['=', '+', '@'])), "{csv}");
    assert_eq!(analyze(&["--text", "", "--format", "csv"]).succeeds().lines().nth(1), Some("1,,,,,,,,,,,,"));
    assert!(
        analyze(&["--text", "\u{1b}[2Jstaff", "--format", "table"]).succeeds().starts_with("1:  [2Jstaff\n")
    );
}

#[test]
fn bad_input_names_its_cause_and_leaves_the_output_alone() {
    let scratch = Scratch::new();
    let output = scratch.write("out.jsonl", "precious");
    for (name, bytes, cause) in [
        ("a.jsonl", &b"{\"text\": \"ok\""[..], "a.jsonl, line 1: not a JSON object"),
        (
            "a.txt",
            &[&b"ok\n".repeat(40_000)[..], b"caf\xe9"].concat(),
            "a.txt, line 40001: the bytes are not valid UTF-8",
        ),
        ("a.csv", b"stars,remarks\n1,ok", "The columns are 1 \"stars\", 2 \"remarks\""),
    ] {
        analyze(&[&scratch.write(name, bytes), "-o", &output]).fails_with(cause);
    }
    analyze(&["absent.txt"]).fails_with("absent.txt: No such file");
    std::fs::hard_link(&output, scratch.path("link.jsonl")).unwrap();
    analyze(&[&scratch.path("link.jsonl"), "-o", &output]).fails_with("the output may not be the input");
    analyze(&["--text", "ok", "--aspect", " "]).fails_with("an aspect must not be empty");
    analyze(&["--text", "ok", "--domain", "hotels"])
        .fails_with("does not know the domain `hotels`, only `restaurants`");
    assert_eq!(scratch.read("out.jsonl"), b"precious");

    let printed = analyze(&["--text", "ok"]).succeeds();
    analyze(&["--text", "ok", "-o", &output]).succeeds();
    assert_eq!(scratch.read("out.jsonl"), printed.as_bytes());
}
