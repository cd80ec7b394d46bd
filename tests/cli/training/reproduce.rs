use std::{collections::BTreeSet, fs, process::Command};

use serde_json::Value;

use crate::{support::*, tiny::*};

/// Every ablation of the papers' grid.
const GRID: &str = r#"
change.polarity = { task = "polarity", data = { learn_from = "translations", min_category_size = 2 } }

[[table]]
name = "tan"
title = "TAN"
recipe = "base.toml"
seeds = 1
figures = [{ label = "F1", key = "test.en.term_f1" }]
columns = [{}]
rows = [
    { label = "full", paper = [50.04] },
    { label = "-hier", change.tan.auxiliary = "relations" },
    { label = "-aux", change.tan.auxiliary = "none" },
    { label = "-dan", change.tan.alpha = 0 },
    { label = "-ptree", change.tan.trees = "none" },
    { label = "+ftree", change.tan.trees = "full" },
    { label = "no adaptation", change.unlabelled.share = 0 },
    { label = "BIO", change.tan.tagger = "bio" },
    { label = "BIO, no adversary", change.tan = { tagger = "bio", alpha = 0 } },
]

[[table]]
name = "rtcld"
title = "RTCLD"
recipe = "base.toml"
seeds = 1
figures = [{ label = "accuracy", key = "test.en.polarity_accuracy" }]
columns = [{ change = "polarity" }]
rows = [
    { label = "full" },
    { label = "no adversary", change.rtcld.lambda = 0 },
    { label = "no distillation", change.rtcld.distillation = false },
    { label = "no RATS", change.rtcld.rats = false },
    { label = "pair", change.rtcld.input = "pair" },
    { label = "zero-shot", change.data.learn_from = "source" },
]

[[table]]
name = "beta"
title = "A sweep"
recipe = "base.toml"
seeds = 2
plot = { x = "<β>", y = "F1" }
figures = [{ label = "F1", key = "test.en.term_f1" }]
columns = [{}]
rows = [{ label = "0.5", change.tan.beta = 0.5 }, { label = "1" }]
"#;

fn reproduce(scratch: &Scratch, out: &str, grid: &str) -> Command {
    let sections = format!("[test]\nen = \"recipes/quick/en.xml\"\n{}", syntax_and_unlabelled_text(scratch));
    let changes = [("seed = 3", "task = \"terms\""), ("epochs = 12", "epochs = 3"), ("[heads]", &sections)];
    scratch.write("base.toml", recipe(&changes));
    polyaspect(&[
        "reproduce",
        &scratch.write("grid.toml", grid),
        "--data-dir",
        ".",
        "--out",
        &scratch.path(out),
    ])
}

fn text(scratch: &Scratch, name: &str) -> String {
    String::from_utf8(scratch.read(name)).unwrap()
}

#[test]
fn a_grid_trains_each_ablation_once_survives_a_kill_and_reports_its_runs() {
    let scratch = Scratch::new();
    reproduce(&scratch, "whole", GRID).succeeds();
    let runs: Vec<Value> = serde_json::from_str(&text(&scratch, "whole/runs.json")).unwrap();
    // The sweep's second row is the first table's first.
    assert_eq!(runs.len(), 9 + 6 + 3);
    let log = |run: &Value| {
        format!("whole/{}/seed-{}/student.metrics.jsonl", run["folder"].as_str().unwrap(), run["seed"])
    };
    let logs: BTreeSet<_> = runs.iter().map(|run| text(&scratch, &log(run))).collect();
    assert_eq!(logs.len(), runs.len(), "a setting or a seed changed nothing");
    let shared = fs::read_dir(scratch.path("whole/shared")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(
        shared.filter(|name| !name.to_string_lossy().starts_with("states")).count(),
        2,
        "one parser, one teacher"
    );

    let tables = text(&scratch, "whole/tables.md");
    let f1 = runs[0]["scores"]["test.en.term_f1"].as_f64().unwrap();
    assert!(tables.contains(&format!("| full | {f1:.1} (50.0) |")) && tables.contains(" ± "), "{tables}");
    assert!(tables.contains("(beta.svg)") && text(&scratch, "whole/beta.svg").contains("&lt;β&gt;"));

    reproduce(&scratch, "broken", GRID).killed_at("== tan -dan");
    assert!(text(&scratch, "broken/tables.md").contains("| BIO | not run |"));
    reproduce(&scratch, "broken", GRID).killed_at("student 10/");
    let progress = String::from_utf8(reproduce(&scratch, "broken", GRID).with_input(b"").stderr).unwrap();
    assert!(progress.contains("== tan BIO") && !progress.contains("== tan -aux"), "{progress}");
    assert_eq!(text(&scratch, "broken/tables.md"), tables);
}

#[test]
fn a_broken_grid_is_refused_before_any_training() {
    let scratch = Scratch::new();
    for (old, new, cause) in [
        ("tan.beta", "tan.bta", "table `beta`, row `0.5`: unknown field `bta`"),
        ("change = \"polarity\"", "change = \"other\"", "there is no [change.other]"),
        ("[50.04]", "[50.04, 1]", "paper needs 1 values"),
        ("\"0.5\"", "\"half\"", "a plot needs a number"),
    ] {
        reproduce(&scratch, "out", &GRID.replace(old, new)).fails_with(cause);
    }
    reproduce(&scratch, "out", GRID)
        .args(["--table", "tam"])
        .fails_with("no table `tam`, only tan, rtcld, beta");
    assert!(fs::metadata(scratch.path("out")).is_err());
}

#[test]
fn the_published_tables_are_those_of_the_papers_grid_and_the_recorded_runs() {
    let scratch = Scratch::new();
    let published = |name: &str| fs::read_to_string(in_repository(&format!("docs/tables/{name}"))).unwrap();
    for run in serde_json::from_str::<Vec<Value>>(&published("runs.json")).unwrap() {
        let folder = format!("{}/seed-{}", run["folder"].as_str().unwrap(), run["seed"]);
        fs::create_dir_all(scratch.path(&folder)).unwrap();
        scratch.write(&format!("{folder}/scores.json"), run["scores"].to_string());
    }
    polyaspect(&["reproduce", "--seeds", "0", "--out", &scratch.path("")]).succeeds();
    assert_eq!(text(&scratch, "tables.md"), published("tables.md"));
}
