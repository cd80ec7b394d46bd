//! Recipes and corpora for runs that take seconds.

use std::{fs, process::Command};

use crate::support::*;

/// The tiny recipe with some of its text replaced. Its paths go through `--data-dir .`.
pub fn recipe(changes: &[(&str, &str)]) -> Vec<u8> {
    recipe_from("tiny", changes)
}

pub fn recipe_from(fixture: &str, changes: &[(&str, &str)]) -> Vec<u8> {
    let recipe = fs::read_to_string(in_repository(&format!("tests/fixtures/{fixture}.toml"))).unwrap();
    let recipe = recipe.replace("\"../../", "\"").replace("\"./", "\"tests/fixtures/").into_bytes();
    changes.iter().fold(recipe, |recipe, (old, new)| replaced(&recipe, old, new))
}

pub fn train(scratch: &Scratch, out: &str, changes: &[(&str, &str)]) -> Command {
    let recipe = scratch.write("recipe.toml", recipe(changes));
    polyaspect(&["train", &recipe, "--data-dir", ".", "--out", &scratch.path(out)])
}

/// One figure of a run's log, over time.
pub fn curve(scratch: &Scratch, log: &str, part: &str, name: &str) -> Vec<f64> {
    let lines = json_lines(&String::from_utf8(scratch.read(log)).unwrap());
    lines.iter().filter_map(|line| line[part][name].as_f64()).collect()
}

/// The file of answers that a run's labeller wrote.
pub fn labellers_answers(scratch: &Scratch, run: &str) -> serde_json::Value {
    let folder = format!("{run}/labeller");
    let name = scratch.names_in(&folder).into_iter().find(|name| name.ends_with(".json.gz")).unwrap();
    serde_json::from_reader(flate2::read::GzDecoder::new(&scratch.read(&format!("{folder}/{name}"))[..]))
        .unwrap()
}

#[track_caller]
pub fn assert_falls(curve: &[f64], to_share: f64) {
    assert!(curve[curve.len() - 1] < to_share * curve[0], "{curve:?}");
}

/// Writes a treebank of a toy grammar, and French text with no labels. Returns the recipe's sections
/// for them, followed by the heading `[heads]`, which they are to replace.
pub fn syntax_and_unlabelled_text(scratch: &Scratch) -> String {
    let mut treebank = String::new();
    for noun in ["food", "staff", "wine", "soup", "room", "menu"] {
        for adjective in ["good", "bad", "slow", "cold"] {
            let judged = [
                ("the", 2, "det"),
                (noun, 4, "nsubj"),
                ("was", 4, "cop"),
                (adjective, 0, "root"),
                (".", 4, "punct"),
            ];
            let loved = [("we", 2, "nsubj"), ("love", 0, "root"), (adjective, 4, "amod"), (noun, 2, "obj")];
            for sentence in [&judged[..], &loved] {
                for (id, (form, head, relation)) in (1..).zip(sentence) {
                    treebank += &format!("{id}\t{form}\t_\t_\t_\t_\t{head}\t{relation}\t_\t_\n");
                }
                treebank += "\n";
            }
        }
    }
    let french = fs::read_to_string(in_repository("recipes/quick/fr.tsv")).unwrap();
    let review = |sentence: &str| {
        let words: Vec<_> = sentence.lines().filter_map(|line| line.split_whitespace().next()).collect();
        format!("<Review><sentence><text>{}</text></sentence></Review>", words.join(" "))
    };
    let reviews = format!("<Reviews>{}</Reviews>", french.split("\n\n").map(review).collect::<String>());
    let treebank = scratch.write("toy.conllu", treebank);
    let reviews = scratch.write("native.xml", reviews);
    format!(
        "[parser]\ntreebanks = [{treebank:?}]\nwidth = 16\nepochs = 8\nbatch_size = 4\nrate = 1e-2\n[unlabelled]\ntext = [{reviews:?}]\n[heads]"
    )
}
