use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    process::Command,
    sync::mpsc::{Receiver, channel},
    thread,
};

use crate::support::*;

/// The SHA-256 of "abc", from FIPS 180.
const SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/// Answers each request with the next status, stated length and body. Returns its address and the requests.
fn serve(replies: &'static [(u16, usize, &str)]) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (sender, requests)) = (format!("http://{}", listener.local_addr().unwrap()), channel());
    thread::spawn(move || {
        for ((status, length, body), stream) in replies.iter().zip(listener.incoming()) {
            let mut stream = stream.unwrap();
            let lines =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            sender.send(lines.collect::<Vec<_>>().join("\n")).ok();
            write!(
                stream,
                "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
            )
            .unwrap();
        }
    });
    (address, requests)
}

fn fetch(scratch: &Scratch, server: &str, path: &str) -> Command {
    let header = "path\tupstream_repo\tcommit\tupstream_path\tsha256\tbytes\tlicence\tlabels_by";
    let manifest = scratch.write(
        "list.tsv",
        format!("{header}\n{path}\tus/corpus\tc0ffee\tin/a.xml\t{SHA256}\t3\tCC0\tnobody\n"),
    );
    let mut command = polyaspect(&["data", "fetch", "--manifest", &manifest, "--server", server]);
    command.args(["--data-dir", &scratch.path("data")]);
    for name in ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY"] {
        command.env_remove(name).env_remove(name.to_lowercase());
    }
    command
}

#[test]
fn a_broken_download_resumes_and_a_whole_file_is_not_fetched_again() {
    for replies in [&[(200, 3, "a"), (206, 2, "bc")], &[(200, 3, "a"), (200, 3, "abc")]] {
        let (scratch, (server, requests)) = (Scratch::new(), serve(replies));
        fetch(&scratch, &server, "x/a.xml").fails_with("the same command resumes it");
        assert!(fs::metadata(scratch.path("data/x/a.xml")).is_err());
        let output = fetch(&scratch, &server, "x/a.xml").succeeds();
        assert!(output.contains("terms: CC0") && output.contains("1 of them new"), "{output}");
        assert_eq!(scratch.read("data/x/a.xml"), b"abc");
        assert!(fetch(&scratch, &server, "x/a.xml").succeeds().contains("0 of them new"));

        let second = requests.iter().nth(1).unwrap();
        assert!(
            second.starts_with("GET /us/corpus/c0ffee/in/a.xml ") && second.contains("bytes=1-"),
            "{second}"
        );
    }
}

#[test]
fn wrong_bytes_are_never_kept_and_a_changed_file_is_never_replaced() {
    let (scratch, (server, _)) = (Scratch::new(), serve(&[(200, 3, "abd"), (404, 0, "")]));
    fetch(&scratch, &server, "a.xml").fails_with("another SHA-256");
    assert_eq!(fs::read_dir(scratch.path("data")).unwrap().count(), 0);
    fetch(&scratch, &server, "a.xml").fails_with("404");
    scratch.write("data/a.xml", "my own labels");
    fetch(&scratch, &server, "a.xml").fails_with("it is not the published file");
    assert_eq!(scratch.read("data/a.xml"), b"my own labels");
    fetch(&scratch, &server, "../a.xml").fails_with("leads out of the data folder");
    fetch(&scratch, &server, "a.xml").arg("b").fails_with("nothing under `b`");
}

#[test]
fn the_built_in_manifest_has_every_corpus_of_our_recipes() {
    let recipes = ["restaurants", "papers/grid", "papers/tan", "papers/rtcld"]
        .map(|name| fs::read_to_string(in_repository(&format!("recipes/{name}.toml"))).unwrap())
        .concat();
    let is_corpus = |text: &&str| {
        ["ud/", "semeval2016/", "translations/", "m-absa/"].iter().any(|top| text.starts_with(top))
    };
    let terms =
        polyaspect(&["data", "fetch", "--list"]).args(recipes.split('"').filter(is_corpus)).succeeds();
    assert!(terms.contains("terms: non-commercial") && terms.contains("terms: CC BY-SA"), "{terms}");
}
