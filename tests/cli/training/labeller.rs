//! A labeller that is also the teacher, and the corpora that it lets a recipe use.

use std::{fs, process::Command};

use polyaspect::{Backend, load_model};

use crate::{
    support::*,
    tiny::{assert_falls, curve, labellers_answers, recipe_from},
};

const RECIPE: &str = "tests/fixtures/tiny-labeller.toml";

fn train(scratch: &Scratch, out: &str, changes: &[(&str, &str)]) -> Command {
    let recipe = scratch.write("recipe.toml", recipe_from("tiny-labeller", changes));
    polyaspect(&["train", &recipe, "--data-dir", ".", "--resume", "--out", &scratch.path(out)])
}

fn progress_of(command: &mut Command) -> String {
    let output = command.with_input(b"");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_low_rank_labeller_learns_teaches_and_resumes() {
    let scratch = Scratch::new();
    let path = train(&scratch, "run", &[]).succeeds();
    assert_falls(&curve(&scratch, "run/labeller/student.metrics.jsonl", "train", "loss"), 0.7);

    // The teacher's logits for the examples are those of the labeller's own file.
    let model = load_model(Some(path.trim().as_ref()), Backend::Cpu).unwrap();
    assert!(model.provenance.teacher.ends_with("tiny-bert") && model.teacher_records.len() > 3);
    let labeller = scratch.path("run/labeller/model.safetensors");
    for record in &model.teacher_records {
        let question = ["--text", &record.pair.english, "--aspect", &record.pair.aspect];
        let answer = polyaspect(&["analyze", "--model", &labeller]).args(question).succeeds();
        let negative = json_lines(&answer)[0]["aspects"][0]["probabilities"]["negative"].as_f64().unwrap();
        assert!((record.teacher_logits.softened(1.0).negative - negative as f32).abs() < 0.03, "{answer}");
    }

    train(&scratch, "broken", &[]).killed_at("student 24/");
    train(&scratch, "broken", &[]).succeeds();
    assert!(scratch.read("broken/model.safetensors") == scratch.read("run/model.safetensors"));
}

#[test]
fn the_stored_answers_hold_no_text_and_give_the_same_student_without_the_labeller() {
    let scratch = Scratch::new();
    train(&scratch, "run", &[]).succeeds();
    let name = scratch.names_in("run/labeller").into_iter().find(|name| name.ends_with(".json.gz")).unwrap();
    let stored = labellers_answers(&scratch, "run")["by_key"].to_string();
    assert!(stored.len() > 1000 && !stored.contains(|c: char| c.is_alphabetic() && !c.is_ascii_hexdigit()));

    let section = format!("[labelling]\nanswers = {:?}", scratch.path(&format!("run/labeller/{name}")));
    let with_answers = ("[labelling]", &section[..]);
    train(&scratch, "again", &[with_answers]).succeeds();
    assert!(!fs::exists(scratch.path("again/labeller")).unwrap());
    assert!(scratch.read("again/model.safetensors") == scratch.read("run/model.safetensors"));

    // Only the questions that are new are put to the labeller.
    let progress = progress_of(&mut train(&scratch, "more", &[with_answers, ("native = 6", "native = 8")]));
    assert!(progress.contains("the labeller has 2 sentences left"), "{progress}");

    let without_mapping = ("categories = \"tests/fixtures/tiny-categories.toml\"", "");
    train(&scratch, "other", &[with_answers, without_mapping]).fails_with("other domains or categories");
}

#[test]
fn whole_reviews_are_divided_and_the_sentences_of_a_test_file_are_left_out() {
    let scratch = Scratch::new();
    let review =
        |number| format!("Saddle {number} is soft . The bell is shrill .####[([0], [3], 'POS')]####Bikes\n");
    let reviews = scratch.write("reviews.txt", String::from_iter((0..4).map(review)));
    let test = scratch.write("test.txt", "The bell is shrill!####[]\nsaddle 2 is soft####[]\n");
    let corpus = format!(
        "exclude = [{test:?}]\n[[data.more]]\nname = \"whole\"\ndomain = \"bicycles\"\nfiles = {reviews:?}\n\
         whole_reviews = true\ncategory = \"BIKE#COMFORT\"\n[[data.more]]"
    );
    let progress =
        progress_of(train(&scratch, "run", &[("[[data.more]]", &corpus)]).args(["--only", "teacher"]));
    assert!(progress.contains("5 sentences are left out"), "{progress}");
}

#[test]
fn the_checkpoints_of_a_low_rank_labeller_and_its_student_resume() {
    let scratch = Scratch::new();
    let out = scratch.copy("tests/fixtures/format-4", "run");
    let progress = progress_of(&mut polyaspect(&["train", RECIPE, "--resume", "--out", &out]));
    assert_eq!(progress.matches("term_f1").count(), 1, "{progress}");
}
