//! What a new user does: the tutorial, `translate`, the help, and serving the page.

use std::{
    env, fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::Path,
    process::{Command, Stdio},
};

use serde_json::json;

use crate::support::*;

#[cfg(unix)]
#[test]
fn the_tutorial_can_be_followed_outside_the_repository() {
    let scratch = Scratch::new();
    let tutorial = fs::read_to_string(in_repository("docs/tutorial.md")).unwrap();
    let script =
        String::from_iter(tutorial.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap()));
    let programs = Path::new(env!("CARGO_BIN_EXE_polyaspect")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    Command::new("sh").args(["-ec", &script]).env("PATH", path).current_dir(scratch.path("")).succeeds();

    let model = scratch.path("bicycles/run/model.safetensors");
    let answer = &json_lines(
        &polyaspect(&[
            "analyze",
            "--model",
            &model,
            "--trace",
            "--text",
            "Los frenos son excelentes, pero el asiento es incómodo.",
        ])
        .succeeds(),
    )[0];
    let terms = ["text", "category", "polarity"].map(|key| each(&answer["terms"], key));
    assert_eq!(
        json!([&answer["domain"], terms]),
        json!(["bicycles", [["frenos", "asiento"], ["BRAKES", "COMFORT"], ["positive", "negative"]]])
    );
    assert_trace_has_syntax(answer);
    let terms_of_use =
        polyaspect::load_model(Some(model.as_ref()), polyaspect::Backend::Cpu).unwrap().provenance.terms;
    assert!(terms_of_use.contains("non-commercial"), "{terms_of_use}");

    polyaspect(&["init", &scratch.path("bicycles")]).fails_with("it exists already");
    scratch.write("bicycles/labels-es.jsonl", "Una sola frase.\n");
    let recipe = String::from_utf8(scratch.read("bicycles/recipe.toml")).unwrap();
    fs::rename(scratch.path("bicycles/labels-es.jsonl"), scratch.path("bicycles/labels-es.txt")).unwrap();
    let recipe = scratch.write("bicycles/other.toml", recipe.replace("es.jsonl", "es.txt"));
    polyaspect(&["train", &recipe, "--out", &scratch.path("other")]).fails_with("it has 1 sentences, but");
}

#[cfg(unix)]
#[test]
fn translate_finds_the_terms_and_refuses_a_command_that_loses_lines() {
    let scratch = Scratch::new();
    let labels = scratch
        .write("a.csv", "text,term,polarity\n\"Good\n$(soup)\",soup,positive\nBad tea.,tea,negative\n");
    let translate = |command: &[&str]| polyaspect(&[&["translate", &labels, "--"], command].concat());
    let lines = json_lines(&translate(&["sed", "s/soup/la sopa/; s/^tea/infusión/"]).succeeds());
    assert_eq!(json!(each(&lines.clone().into(), "text")), json!(["Good $(la sopa)", "Bad tea."]));
    assert_eq!(json!(each(&lines.into(), "spans")), json!([[{"start": 7, "end": 14}], null]));
    translate(&["head", "-n", "1"]).fails_with("wrote 1 lines for 4");
    translate(&["false"]).fails_with("failed: exit status: 1");
    translate(&["no-such-translator"]).fails_with("cannot start");
}

#[test]
fn each_command_has_examples_in_its_help_and_completions() {
    let completions = polyaspect(&["completions", "bash"]).succeeds();
    for command in
        ["analyze", "report", "explain", "evaluate", "init", "translate", "train", "data check", "serve"]
    {
        let help = polyaspect(&Vec::from_iter(command.split(' ').chain(["--help"]))).succeeds();
        assert!(help.contains(&format!("Examples:\n  polyaspect {command} ")), "{help}");
        assert!(completions.contains(command.rsplit(' ').next().unwrap()));
    }
}

#[cfg(unix)]
#[test]
fn the_server_is_on_loopback_and_serves_nothing_outside_the_site() {
    let scratch = Scratch::new();
    let site = scratch.copy("web/site", "site");
    let secret = scratch.write("secret.txt", "secret");
    std::os::unix::fs::symlink(&secret, scratch.path("site/link.txt")).unwrap();
    let mut server = polyaspect(&["serve", &site, "--port", "0"]).stdout(Stdio::piped()).spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let status = |path: &str| {
        let mut stream = TcpStream::connect(url.trim_start_matches("http://").trim_end_matches('/')).unwrap();
        let mut reply = String::new();
        write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply[9..12].to_owned()
    };
    let statuses = ["/lesson.html", "/../secret.txt", "/%2e%2e/secret.txt", &secret, "/link.txt"].map(status);
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(url.starts_with("http://127.0.0.1:"));
    assert_eq!(statuses, ["200", "404", "404", "404", "404"]);
}
