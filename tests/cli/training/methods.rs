use serde_json::json;

use crate::{support::*, tiny::*};

#[test]
fn a_model_with_every_part_learns_resumes_and_shows_its_trees() {
    let scratch = Scratch::new();
    let sections = syntax_and_unlabelled_text(&scratch);
    let full = [("[heads]", &sections[..])];
    let model = train(&scratch, "run", &full).succeeds();
    assert_falls(&curve(&scratch, "run/parser.metrics.jsonl", "train", "loss"), 0.3);
    assert_falls(&curve(&scratch, "run/student.metrics.jsonl", "train", "auxiliary"), 0.8);
    let scores =
        polyaspect(&["evaluate", &scratch.path("toy.conllu"), "--json", "--model", model.trim()]).succeeds();
    assert!(json_lines(&scores)[0]["las"].as_f64().unwrap() > 90.0, "{scores}");

    let analyze =
        |text| polyaspect(&["analyze", "--trace", "--model", model.trim(), "--text", text]).succeeds();
    let answer = &json_lines(&analyze("we love cold soup"))[0];
    assert_eq!(json!(each(&answer["sentences"][0]["words"], "head")), json!([1, null, 3, 1]));
    assert_trace_has_syntax(&json_lines(&analyze("Sí. La sopa, fría y sosa, llegó tarde!"))[0]);

    let curves = String::from_utf8(scratch.read("run/curves.html")).unwrap();
    for name in [
        "uas",
        "term f1",
        "keep rate",
        "language discriminator accuracy",
        "translation discriminator accuracy",
    ] {
        assert!(curves.contains(name), "{name}");
    }
    assert!(curves.contains("<polyline") && !curves.contains("src=") && !curves.contains("href="));

    for moment in ["parser 24/", "student 50/"] {
        train(&scratch, "broken", &full).arg("--resume").killed_at(moment);
    }
    train(&scratch, "broken", &full).arg("--resume").succeeds();
    assert!(scratch.read("broken/model.safetensors") == scratch.read("run/model.safetensors"));
}

#[test]
fn each_adversary_makes_its_discriminator_less_accurate_on_held_out_text() {
    for (task, strength, discriminator) in
        [("terms", "[tan]\nalpha", "language"), ("polarity", "[rtcld]\nlambda", "translation")]
    {
        let accuracy = |value: f64| {
            let scratch = Scratch::new();
            let sections = format!(
                "{strength} = {value}\n[joining]\nshare = 0\n{}",
                syntax_and_unlabelled_text(&scratch)
            );
            let task = format!("task = {task:?}\nseed = 3");
            let changes = [
                ("seed = 3", &task[..]),
                ("[heads]", &sections),
                ("epochs = 12", "epochs = 24"),
                ("hold_out", "min_category_size = 1\nhold_out"),
            ];
            train(&scratch, "run", &changes).succeeds();
            let name = format!("{discriminator}_discriminator_accuracy");
            let by_epoch = curve(&scratch, "run/student.metrics.jsonl", "development", &name);
            by_epoch[12..].iter().sum::<f64>() / 12.0
        };
        let without = accuracy(0.0);
        let with = accuracy(2.0);
        assert!(with < without - 8.0, "{discriminator}: {with} with the reversal, {without} without");
    }
}

#[test]
fn settings_that_do_not_fit_together_are_refused() {
    let scratch = Scratch::new();
    for (new, cause) in [
        ("[tan]\ntrees = \"partial\"\n[heads]", "[parser]: this task, or TAN's syntax, needs it"),
        ("[tan]\ntagger = \"bio\"\n[heads]", "the BIO tagger needs task"),
        ("[rtcld]\ninput = \"pair\"\n[heads]", "pair input needs task"),
        ("[tan]\nalpha = -1\n[heads]", "must not be negative"),
        ("[test]\nes = \"a.xml\"\n[heads]", "score an exported model with `evaluate`"),
        (
            "[parser]\ntreebanks = [\"LICENSE\"]\nepochs = 1\nrate = 1\n[heads]",
            "LICENSE, line 1: expected ten fields",
        ),
    ] {
        train(&scratch, "run", &[("[heads]", new)]).fails_with(cause);
    }
    polyaspect(&["evaluate", "a.conllu", "--model", TINY_MODEL]).fails_with("this model has no parser");
}

#[test]
fn the_listed_mistakes_are_those_that_the_scores_count() {
    let evaluate = |options: &[&str]| {
        polyaspect(&["evaluate", "recipes/quick/en.xml", "--model", TINY_MODEL]).args(options).succeeds()
    };
    let scores = &json_lines(&evaluate(&["--json"]))[0];
    let sentences = json_lines(&evaluate(&["--json", "--errors"]));
    let score = |part: &str, name: &str| scores[part][name].as_u64().unwrap() as usize;
    for (kind, expected) in [
        ("missed_term", score("terms", "gold") - score("terms", "correct")),
        ("extra_term", score("terms", "predicted") - score("terms", "correct")),
        ("term_polarity", score("terms", "correct") - score("terms_with_polarity", "correct")),
        ("missed_category", score("categories", "gold") - score("categories", "correct")),
        ("extra_category", score("categories", "predicted") - score("categories", "correct")),
        ("category_polarity", score("polarity", "gold") - score("polarity", "correct")),
    ] {
        let kinds = sentences.iter().flat_map(|sentence| each(&sentence["mistakes"], "kind"));
        assert_eq!(kinds.filter(|found| *found == kind).count(), expected, "{kind}");
    }
    let for_people = evaluate(&["--errors"]);
    assert!(
        for_people.contains("category polarity")
            && for_people.contains(sentences[0]["text"].as_str().unwrap())
    );
}
