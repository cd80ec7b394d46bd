//! The rereading reward in a whole run.

use crate::{support::*, tiny::*};

#[test]
fn the_rereading_reward_begins_with_rats_changes_what_that_learns_and_survives_a_kill() {
    let scratch = Scratch::new();
    let with_weight = |weight| format!("[rtcld]\nrereading_weight = {weight}\n[heads]");
    let [light, heavy] = [1, 20].map(with_weight);
    let run = |name, section| train(&scratch, name, &[("[heads]", section)]);
    let figure = |run, name| curve(&scratch, &format!("{run}/student.metrics.jsonl"), "train", name);

    run("light", &light).succeeds();
    run("heavy", &heavy).succeeds();
    let keep_rates = ["light", "heavy"].map(|run| figure(run, "keep_rate"));
    let with_masks = keep_rates[0].iter().filter(|&&rate| rate < 1.0).count();
    assert!((1..keep_rates[0].len()).contains(&with_masks), "{keep_rates:?}");
    assert_eq!(figure("light", "rereading").len(), with_masks);
    assert_ne!(keep_rates[0], keep_rates[1]);

    run("broken", &light).killed_at("student 50/");
    run("broken", &heavy).arg("--resume").fails_with("`rtcld` has changed");
    run("broken", &light).arg("--resume").succeeds();
    assert!(scratch.read("broken/model.safetensors") == scratch.read("light/model.safetensors"));
}
