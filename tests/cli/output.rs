//! Output harms nothing, and long work is kept.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use serde_json::json;

use crate::support::*;

fn analyze(arguments: &[&str]) -> Command {
    polyaspect(&[&["analyze", "--model", TINY_MODEL], arguments].concat())
}

/// Runs the command inside a shell's script, in which it is `"$@"`.
#[cfg(unix)]
fn in_shell(script: &str, command: &Command) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", script, "sh"]).arg(command.get_program()).args(command.get_args());
    shell.current_dir(in_repository(""));
    shell
}

fn numbered_reviews(count: usize) -> String {
    (0..count).map(|number| format!("the staff was rude {number} times\n")).collect()
}

#[test]
fn the_model_a_read_only_file_and_a_folder_are_never_replaced() {
    let scratch = Scratch::new();
    let bytes = fs::read(in_repository(TINY_MODEL)).unwrap();
    let model = scratch.write("model", &bytes);
    for command in ["analyze", "report", "explain"] {
        polyaspect(&[command, "--text", "ok", "--model", &model, "-o", &model])
            .fails_with("may not be the model");
    }
    assert_eq!(scratch.read("model"), bytes);

    let locked = scratch.write("locked", "precious");
    let mut permissions = fs::metadata(&locked).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&locked, permissions).unwrap();
    analyze(&["--text", "ok", "-o", &locked]).fails_with("read-only");
    analyze(&["--text", "ok", "-o", &scratch.path("")]).fails_with("is a folder");
    assert_eq!(scratch.read("locked"), b"precious");
    assert_eq!(scratch.names_in(""), ["locked", "model"]);
}

#[cfg(unix)]
#[test]
fn standard_output_by_any_name_is_written_to_and_not_replaced() {
    let scratch = Scratch::new();
    let result = analyze(&["--text", "ok"]).succeeds();
    let log = scratch.path("log");
    for name in ["-", "/dev/stdout", "/dev/fd/3"] {
        let script = format!("{{ echo before; \"$@\" 3>&1; echo after; }} >> {log}");
        scratch.write("log", "");
        in_shell(&script, &analyze(&["--text", "ok", "-o", name])).succeeds();
        assert_eq!(scratch.read("log"), format!("before\n{result}after\n").as_bytes(), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn a_file_of_csv_has_the_mark_that_excel_needs_and_a_pipe_does_not() {
    let scratch = Scratch::new();
    let command = || analyze(&["--text", "café", "--format", "csv"]);
    let piped = command().succeeds();
    assert!(piped.starts_with("id,"));
    command().args(["-o", &scratch.path("a.csv")]).succeeds();
    in_shell(&format!("\"$@\" > {}", scratch.path("b.csv")), &command()).succeeds();
    for name in ["a.csv", "b.csv"] {
        assert_eq!(scratch.read(name), format!("\u{feff}{piped}").as_bytes());
    }
}

#[test]
fn a_long_carried_cell_stands_once_in_the_csv_and_a_short_one_on_every_row() {
    let scratch = Scratch::new();
    let long = "x".repeat(5000);
    let input = scratch
        .write("a.csv", format!("text,original,city\n{},{long},Vigo\n", "The staff was rude. ".repeat(50)));
    let csv = polyaspect(&["analyze", &input, "--format", "csv"]).succeeds();
    assert!(csv.lines().count() > 50);
    assert_eq!((csv.matches(&long).count(), csv.matches("Vigo").count()), (1, csv.lines().count() - 1));
}

#[test]
fn a_bad_last_row_is_found_before_any_work() {
    let scratch = Scratch::new();
    let input =
        scratch.write("a.csv", format!("id,text\n{}2,good, but slow\n", "1,rude staff\n".repeat(2000)));
    let output = analyze(&[&input]).with_input(b"");
    assert!(output.stdout.is_empty() && String::from_utf8_lossy(&output.stderr).contains("line 2002"));
}

#[test]
fn the_work_before_a_fault_on_a_pipe_is_kept_for_the_same_model_and_options_only() {
    let scratch = Scratch::new();
    let out = scratch.path("out.jsonl");
    let good = format!("{}\n", json!({"text": "the staff was rude"}));
    let fail =
        || assert!(!analyze(&["-", "-o", &out]).with_input(format!("{good}{{").as_bytes()).status.success());
    let has_resumed = |command: &mut Command| {
        let output = command.args(["-o", &out]).with_input(good.as_bytes());
        assert_eq!(scratch.names_in(""), ["out.jsonl"]);
        String::from_utf8_lossy(&output.stderr).contains("going on from")
    };
    fail();
    assert_eq!(scratch.names_in(""), ["out.jsonl.partial"]);
    assert!(has_resumed(&mut analyze(&["-"])));
    assert_eq!(scratch.read("out.jsonl"), analyze(&["-"]).with_input(good.as_bytes()).stdout);
    for mut other in
        [polyaspect(&["analyze", "-"]), analyze(&["-", "--aspect", "view"]), analyze(&["-", "--trace"])]
    {
        fail();
        assert!(!has_resumed(&mut other));
    }

    scratch.write("out.jsonl.partial", "my own notes");
    analyze(&["--text", "ok", "-o", &out]).fails_with("is in the way");
    assert_eq!(scratch.read("out.jsonl.partial"), b"my own notes");
}

#[test]
fn a_killed_run_leaves_only_its_work_and_goes_on_to_the_same_result() {
    let scratch = Scratch::new();
    let reviews = numbered_reviews(700);
    for arguments in [&["analyze", "-", "--trace"][..], &["report", "-"]] {
        let command =
            || polyaspect(&[arguments, &["--model", TINY_MODEL, "-o", &scratch.path("out")]].concat());
        stdout(command().with_input(reviews.as_bytes()));
        let expected = scratch.read("out");
        scratch.write("out", "precious");

        // The input stays open, and is long enough for the command to have started on it.
        let mut child = command().stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let input = [reviews.clone(), format!("{}\n", " ".repeat(900_000)).repeat(3)].concat();
        child.stdin.as_ref().unwrap().write_all(input.as_bytes()).unwrap();
        while !fs::metadata(scratch.path("out.partial")).is_ok_and(|metadata| metadata.len() > 10_000) {
            assert!(child.try_wait().unwrap().is_none());
            thread::sleep(Duration::from_millis(10));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(scratch.names_in(""), ["out", "out.partial"]);
        assert_eq!(scratch.read("out"), b"precious");

        let resumed = command().with_input(reviews.as_bytes());
        assert!(String::from_utf8_lossy(&resumed.stderr).contains("going on from"));
        assert!(scratch.read("out") == expected && scratch.names_in("") == ["out"]);
    }
}

/// A limit on the size of files stands in for a full disk.
#[cfg(unix)]
#[test]
fn a_full_disk_loses_no_finished_work() {
    let scratch = Scratch::new();
    let command = || analyze(&[&scratch.write("a.txt", numbered_reviews(600)), "-o", &scratch.path("out")]);
    in_shell("trap '' XFSZ; ulimit -f 40; \"$@\"", &command()).fails_with("File too large");
    assert_eq!(scratch.names_in(""), ["a.txt", "out.partial"]);
    assert!(String::from_utf8_lossy(&command().with_input(b"").stderr).contains("going on from"));
    assert_eq!(scratch.read("out"), analyze(&[&scratch.path("a.txt")]).succeeds().as_bytes());
}

#[test]
fn each_line_on_a_pipe_is_answered_before_the_next_is_written() {
    for (header, lines) in [("", ["rude staff", "nice food"]), ("id,text\n", ["1,rude staff", "2,nice food"])]
    {
        let mut child = analyze(&["-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        input.write_all(header.as_bytes()).unwrap();
        for line in lines {
            writeln!(input, "{line}").unwrap();
            let answer = json_lines(&answers.next().unwrap().unwrap()).remove(0);
            assert!(line.ends_with(answer["text"].as_str().unwrap()));
        }
        drop(input);
        assert!(child.wait().unwrap().success());
    }
}

#[cfg(unix)]
#[test]
fn translate_ignores_blank_lines_and_goes_on_after_its_command_fails() {
    let scratch = Scratch::new();
    let rows =
        String::from_iter((0..2500).map(|number| format!("Soup {number} was good.,Soup,positive\n\n")));
    let labels = scratch.write("a.csv", format!("text,term,polarity\n{rows}"));
    // It puts an empty line after each, and notes each run. The second run fails.
    let script =
        format!("echo >> {0}; [ $(wc -l < {0}) != 2 ] && sed 's/Soup/Sopa/; G'", scratch.path("runs"));
    let translate =
        || polyaspect(&["translate", &labels, "-o", &scratch.path("es.jsonl"), "--", "sh", "-c", &script]);
    translate().fails_with("exit status: 1");
    translate().succeeds();
    let translations = json_lines(&String::from_utf8(scratch.read("es.jsonl")).unwrap());
    assert_eq!(translations.len(), 2500);
    assert!(
        translations
            .iter()
            .all(|line| line["text"] == line["english"].as_str().unwrap().replace("Soup", "Sopa"))
    );
    // Three batches, and the one failure
    assert_eq!(scratch.read("runs").len(), 4);
    assert_eq!(scratch.names_in(""), ["a.csv", "es.jsonl", "runs"]);
}
