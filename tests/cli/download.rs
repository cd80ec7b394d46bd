//! `data fetch` and the hub, against servers on the loopback interface.

use std::{
    assert_matches, fs,
    path::Path,
    process::Command,
    time::{Duration, Instant, SystemTime},
};

use crate::{
    mock_server::{MockServer, Reply},
    support::*,
};

/// The SHA-256 of "abc", from FIPS 180.
const SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

fn fetch(scratch: &Scratch, server: &MockServer, path: &str) -> Command {
    let header = "path\tupstream_repo\tcommit\tupstream_path\tsha256\tbytes\tlicence\tlabels_by";
    let manifest = scratch.write(
        "list.tsv",
        format!("{header}\n{path}\tus/corpus\tc0ffee\tin/a.xml\t{SHA256}\t3\tCC0\tnobody\n"),
    );
    let mut command = polyaspect(&["data", "fetch", "--manifest", &manifest, "--server", &server.address]);
    command.args(["--data-dir", &scratch.path("data")]).env_clear();
    command
}

fn check_encoder(name: &str, hub: &MockServer, caches: &Scratch) -> Command {
    let mut command = polyaspect(&["check-encoder", name, "tests/fixtures/tiny-bert/reference.json"]);
    command.env_clear().env("HF_ENDPOINT", &hub.address).env("XDG_CACHE_HOME", caches.path(""));
    command
}

fn path_of(request: &str) -> &str {
    request.split(' ').nth(1).unwrap()
}

/// The tiny BERT's file that a request names.
fn encoder_file(request: &str) -> Reply {
    let file = path_of(request).rsplit('/').next().unwrap();
    Reply::new(200, fs::read(in_repository("tests/fixtures/tiny-bert").join(file)).unwrap())
        .with("x-repo-commit", "abc123")
}

fn broken_after(body: &str) -> Reply {
    Reply::new(200, body).with("content-length", 3)
}

#[test]
fn a_broken_download_resumes_and_a_whole_file_is_not_fetched_again() {
    let rest = Reply::new(206, "bc").with("content-range", "bytes 1-2/3");
    for second_reply in [rest, Reply::new(200, "abc")] {
        let scratch = Scratch::new();
        let server = MockServer::replying(vec![broken_after("a"), second_reply]);
        let output = fetch(&scratch, &server, "x/a.xml").succeeds();
        assert!(output.contains("terms: CC0") && output.contains("1 of them new"), "{output}");
        assert_eq!(scratch.read("data/x/a.xml"), b"abc");
        assert!(fetch(&scratch, &server, "x/a.xml").succeeds().contains("0 of them new"));

        let [_, second] = &server.requests()[..] else { panic!("{:?}", server.requests()) };
        assert!(path_of(second) == "/us/corpus/c0ffee/in/a.xml" && second.contains("bytes=1-"), "{second}");
    }
}

#[test]
fn a_busy_server_is_asked_again_when_it_says() {
    let in_four_seconds = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(4));
    for busy in [
        Reply::new(503, "").with("retry-after", in_four_seconds),
        Reply::new(429, "").with("retry-after", 2),
        Reply::new(429, "").with("ratelimit", "\"resolvers\";r=0;t=2"),
    ] {
        let scratch = Scratch::new();
        let server = MockServer::replying(vec![busy, Reply::new(200, "abc")]);
        let start = Instant::now();
        fetch(&scratch, &server, "a.xml").succeeds();
        // Left to itself, the first pause is one second.
        assert!(start.elapsed() > Duration::from_millis(1900));
    }
}

#[test]
fn retries_end_and_a_later_run_goes_on_from_what_arrived() {
    let scratch = Scratch::new();
    let failing = MockServer::replying(vec![broken_after("ab"), Reply::new(502, "").with("retry-after", 0)]);
    fetch(&scratch, &failing, "a.xml").fails_with("502 Bad Gateway; the same command resumes");
    assert_eq!(failing.requests().len(), 6);
    let busy = MockServer::replying(vec![Reply::new(429, "").with("retry-after", 86400)]);
    fetch(&scratch, &busy, "a.xml").fails_with("a pause of 86400 seconds");

    let server = MockServer::replying(vec![Reply::new(206, "c").with("content-range", "bytes 2-2/3")]);
    fetch(&scratch, &server, "a.xml").succeeds();
    assert_eq!(scratch.names_in("data"), ["a.xml"]);
}

#[test]
fn wrong_bytes_are_never_kept_and_a_changed_file_is_never_replaced() {
    let scratch = Scratch::new();
    let server = MockServer::replying(vec![Reply::new(200, "abd"), Reply::new(404, "")]);
    fetch(&scratch, &server, "a.xml").fails_with("another SHA-256");
    fetch(&scratch, &server, "a.xml").fails_with("404");
    assert!(scratch.names_in("data").is_empty() && server.requests().len() == 2);
    scratch.write("data/a.xml", "my own labels");
    fetch(&scratch, &server, "a.xml").fails_with("it is not the published file");
    assert_eq!(scratch.read("data/a.xml"), b"my own labels");
    fetch(&scratch, &server, "../a.xml").fails_with("leads out of the data folder");
    fetch(&scratch, &server, "a.xml").arg("b").fails_with("nothing under `b`");
}

#[test]
fn a_proxy_is_used_unless_no_proxy_names_the_server() {
    let scratch = Scratch::new();
    let server = MockServer::replying(vec![Reply::new(200, "abc")]);
    let proxy = MockServer::replying(vec![Reply::new(403, "")]);
    fetch(&scratch, &server, "a.xml").env("HTTP_PROXY", &proxy.address).fails_with("403");
    fetch(&scratch, &server, "a.xml")
        .env("HTTP_PROXY", &proxy.address)
        .env("NO_PROXY", "127.0.0.1")
        .succeeds();
    assert_eq!([proxy.requests().len(), server.requests().len()], [1, 1]);
}

#[test]
fn an_encoder_is_downloaded_once_into_the_shared_cache_and_never_when_offline() {
    let hub = MockServer::new(encoder_file);
    let caches = Scratch::new();
    check_encoder("us/tiny", &hub, &caches).env("HF_HUB_OFFLINE", "1").fails_with("HF_HUB_OFFLINE is set");
    assert!(hub.requests().is_empty());

    let first = check_encoder("us/tiny", &hub, &caches).env("HF_HUB_OFFLINE", "0").succeeds();
    assert_eq!(caches.read("huggingface/hub/models--us--tiny/refs/main"), b"abc123");
    assert_eq!(check_encoder("us/tiny", &hub, &caches).env("HF_HUB_OFFLINE", "TRUE").succeeds(), first);
    assert_eq!(check_encoder("us/tiny", &hub, &caches).succeeds(), first);
    // One request for the commit, and one for each file
    assert_eq!(hub.requests().len(), 4);

    check_encoder("us/tiny", &hub, &caches).env("HF_HOME", caches.path("home")).succeeds();
    assert!(Path::new(&caches.path("home/hub/models--us--tiny/snapshots/abc123/model.safetensors")).exists());
}

#[test]
fn a_renamed_repository_is_followed_and_only_the_hub_sees_the_token() {
    let storage = MockServer::new(encoder_file);
    let weights = format!("{}/model.safetensors", storage.address);
    let hub = MockServer::new(move |request| match path_of(request) {
        _ if !request.contains("authorization: bearer made-up") => Reply::new(401, ""),
        path if path.starts_with("/old/") => {
            Reply::new(307, "").with("location", path.replace("/old/", "/us/"))
        }
        path if path.ends_with(".safetensors") => Reply::new(302, "").with("location", &weights),
        _ => encoder_file(request),
    });
    let scratch = Scratch::new();
    check_encoder("old/tiny", &hub, &scratch).fails_with("set HF_TOKEN");
    check_encoder("old/tiny", &hub, &scratch).env("HF_TOKEN", "made-up").succeeds();
    assert_matches!(&storage.requests()[..], [only] if !only.contains("made-up"));

    let corpora = MockServer::replying(vec![Reply::new(200, "abc")]);
    fetch(&scratch, &corpora, "a.xml").env("HF_TOKEN", "made-up").succeeds();
    assert!(!corpora.requests()[0].contains("made-up"));
}

#[test]
fn an_encoder_that_cannot_run_is_refused_before_its_weights_are_fetched() {
    let config = r#"{"model_type": "distilbert", "dim": 768}"#;
    let hub = MockServer::replying(vec![Reply::new(200, config).with("x-repo-commit", "abc123")]);
    check_encoder("us/other", &hub, &Scratch::new()).fails_with("the model type is `distilbert`");
    assert!(hub.requests().iter().all(|request| path_of(request).ends_with("/config.json")));
}
