//! The student's second round.

use crate::{support::*, tiny::*};

const SHORT: (&str, &str) = ("epochs = 12", "epochs = 6\nchecks_per_epoch = 2");

/// `[refining]` with some more settings, to put in the place of `[heads]`.
fn section(settings: &str) -> String {
    format!("[refining]\nencoder_rate = 3e-3\nhead_rate = 3e-3\n{settings}\n[heads]")
}

#[test]
fn a_finished_run_can_be_refined_and_then_equals_one_that_was_meant_to_be() {
    let scratch = Scratch::new();
    let refining = section("sentences = { main = 900 }\nrereading_weight = 1");
    let refined = [SHORT, ("[heads]", &refining)];
    train(&scratch, "at-once", &refined).succeeds();

    train(&scratch, "later", &[SHORT]).succeeds();
    let unrefined = scratch.read("later/model.safetensors");
    train(&scratch, "later", &refined).arg("--resume").killed_at("refining 29/");
    train(&scratch, "later", &refined).arg("--resume").succeeds();
    let model = scratch.read("later/model.safetensors");
    assert!(model == scratch.read("at-once/model.safetensors") && model != unrefined);

    // The second round starts where the first ended, with RATS at work.
    let first_of = |stage, name| curve(&scratch, &format!("later/{stage}.metrics.jsonl"), "train", name)[0];
    assert!(first_of("refining", "distillation") < 0.2 * first_of("student", "distillation"));
    assert!(first_of("student", "keep_rate") == 1.0 && first_of("refining", "keep_rate") < 1.0);

    for (settings, cause) in [
        ("sentences = { main = 800 }\nrereading_weight = 1", "`refining` has changed"),
        ("sentences = { main = 900 }", "`refining.rereading_weight` has changed"),
    ] {
        train(&scratch, "later", &[SHORT, ("[heads]", &section(settings))]).arg("--resume").fails_with(cause);
    }
}

#[test]
fn the_rereading_reward_starts_rats_afresh_and_its_weight_changes_what_rats_learns() {
    let scratch = Scratch::new();
    let keep_rates = |name: &str, setting: &str| {
        let sparing = "[rtcld]\ngamma = 5\npolicy_rate = 0.02\n";
        let sections = sparing.to_owned() + &section(&format!("sentences = {{ main = 400 }}\n{setting}"));
        train(&scratch, name, &[SHORT, ("[heads]", &sections)]).succeeds();
        curve(&scratch, &format!("{name}/refining.metrics.jsonl"), "train", "keep_rate")
    };
    let continued = keep_rates("continued", "");
    let unweighted = keep_rates("unweighted", "rereading_weight = 0");
    assert!(unweighted[0] > 2.0 * continued[0], "{continued:?} {unweighted:?}");
    assert_ne!(keep_rates("weighted", "rereading_weight = 20"), unweighted);
}

#[test]
fn a_second_round_that_cannot_work_is_refused() {
    let scratch = Scratch::new();
    let without_rats = "[rtcld]\nrats = false\n".to_owned() + &section("rereading_weight = 1");
    train(&scratch, "run", &[("[heads]", &without_rats)]).fails_with("rereading_weight needs RATS");

    let corpus = "[[data.more]]\nname = \"extra\"\nfiles = \"absent.xml\"\n[vocabulary]";
    let refining = section("sentences = { main = 9, extra = 9 }");
    let changes = [
        ("[vocabulary]", corpus),
        ("epochs = 12", "epochs = 1\nsentences = { main = 9 }"),
        ("[heads]", &refining),
    ];
    train(&scratch, "run", &changes).fails_with("only from the corpora that [student] draws from");
}
