//! The repository's recipes, and what a recipe gets by default.

use std::{fs, path::Path};

use polyaspect::{Backend, load_model, recipe::Recipe};
use polyaspect_serve::read_folder;

use crate::{support::*, tiny::*};

const NAMED_ADDITIONS: [(&str, &str); 2] = [
    ("seed = 3", "seed = 3\ncalibrate = true"),
    ("[heads]", "[rtcld]\nblind_weight = 1\n[joining]\n[heads]"),
];

fn calibration(model: &str) -> f32 {
    load_model(Some(model.trim().as_ref()), Backend::Cpu).unwrap().config.calibration
}

#[test]
fn every_recipe_loads_and_names_only_files_that_exist_or_can_be_fetched() {
    let mut recipes = 0;
    let mut corpora = Vec::new();
    for (name, bytes) in read_folder(&in_repository("recipes"), "recipes/").unwrap() {
        if !name.ends_with(".toml") {
            continue;
        }
        let path = in_repository(&name);
        let contents = String::from_utf8(bytes).unwrap();
        if contents.contains("[student]") {
            Recipe::read(&path).unwrap();
            recipes += 1;
        }
        for text in contents.split('"').skip(1).step_by(2) {
            // The tutorial's reader makes its translations.
            if (text.starts_with("./") || text.starts_with("../")) && text != "./labels-es.jsonl" {
                assert!(path.with_file_name(text).exists(), "{name} names {text}");
            } else if Path::new(text).extension().is_some()
                && text.contains('/')
                && !text.contains([' ', '\n'])
                && !text.starts_with('.')
            {
                corpora.push(text.replace("{language}", "en"));
            }
        }
    }
    assert!(recipes >= 6 && corpora.len() > 50, "{recipes} {corpora:?}");
    let terms = polyaspect(&["data", "fetch", "--list"]).args(corpora).succeeds();
    assert!(terms.contains("terms: non-commercial") && terms.contains("terms: CC BY-SA"), "{terms}");
}

#[test]
fn a_recipe_gets_only_the_additions_that_it_names() {
    let scratch = Scratch::new();
    let plain = train(&scratch, "plain", &[]).succeeds();
    train(&scratch, "zeros", &[("[heads]", "[rtcld]\nblind_weight = 0\n[joining]\nshare = 0\n[heads]")])
        .succeeds();
    assert!(scratch.read("plain/model.safetensors") == scratch.read("zeros/model.safetensors"));
    assert_eq!(calibration(&plain), 1.0);
    assert!(curve(&scratch, "plain/student.metrics.jsonl", "train", "blind").is_empty());

    let named = train(&scratch, "named", &NAMED_ADDITIONS).succeeds();
    assert_ne!(calibration(&named), 1.0);
    assert!(!curve(&scratch, "named/student.metrics.jsonl", "train", "blind").is_empty());
    train(&scratch, "named", &[]).arg("--resume").fails_with("`joining` has changed");
}

#[test]
fn a_run_that_began_with_unnamed_additions_keeps_them_to_its_end() {
    let scratch = Scratch::new();
    let out = scratch.copy("tests/fixtures/format-1", "run");
    fs::remove_file(scratch.path("run/model.safetensors")).unwrap();
    let resume = || polyaspect(&["train", "tests/fixtures/tiny.toml", "--out", &out, "--resume"]);
    resume().succeeds();
    // The second time, the student's checkpoint is one that this release wrote.
    assert_ne!(calibration(&resume().succeeds()), 1.0);
    let log = |name| curve(&scratch, "run/student.metrics.jsonl", "train", name);
    assert_eq!(log("blind").len(), log("loss").len());
}
