use std::fs;

use serde_json::Value;

use crate::{support::*, tiny::*};

#[test]
fn a_tiny_model_learns_on_the_cpu() {
    let scratch = Scratch::new();
    // Sixteen random dimensions can learn plain English sentences by heart, and no more.
    let changes = [
        ("epochs = 3", "epochs = 40"),
        ("epochs = 12", "epochs = 60"),
        ("size = 300", "size = 400"),
        ("frozen_layers = 1", ""),
        ("translations =", "#"),
        ("lexicon =", "#"),
        ("[heads]", "[joining]\nshare = 0\n[heads]\ndropout = 0"),
    ];
    let model = train(&scratch, "run", &changes).succeeds();
    assert_falls(&curve(&scratch, "run/teacher.metrics.jsonl", "train", "loss"), 0.7);
    for name in ["actions", "detector", "term_category", "polarity", "distillation"] {
        assert_falls(&curve(&scratch, "run/student.metrics.jsonl", "train", name), 0.85);
    }
    let scores: &Value = &json_lines(
        &polyaspect(&["evaluate", "recipes/quick/en.xml", "--json", "--model", model.trim()]).succeeds(),
    )[0];
    assert!(scores["terms"]["f1"].as_f64().unwrap() > 60.0, "{scores}");
}

#[test]
fn a_tiny_model_learns_on_wgpu() {
    let scratch = Scratch::new();
    let sections = format!("[rtcld]\nwarm_up_limit = 0.6\n{}", syntax_and_unlabelled_text(&scratch));
    let changes = [
        ("epochs = 3", "epochs = 1"),
        ("epochs = 12", "epochs = 3"),
        ("[heads]", &sections),
        ("epochs = 8\nbatch_size = 4", "epochs = 1"),
    ];
    let model = train(&scratch, "run", &changes).args(["--backend", "wgpu"]).succeeds();
    for name in ["loss", "actions"] {
        assert_falls(&curve(&scratch, "run/student.metrics.jsonl", "train", name), 0.9);
    }
    assert!(!curve(&scratch, "run/student.metrics.jsonl", "train", "policy").is_empty());
    polyaspect(&["analyze", "--text", "Hola", "--model", model.trim()]).succeeds();
}

#[test]
fn rats_keeps_everything_in_the_warm_up_and_then_follows_its_penalty() {
    let keep_rates = |gamma: &str| {
        let scratch = Scratch::new();
        train(
            &scratch,
            "run",
            &[("[heads]", &format!("[rtcld]\npolicy_rate = 0.02\ngamma = {gamma}\n[heads]"))],
        )
        .succeeds();
        let rates = curve(&scratch, "run/student.metrics.jsonl", "train", "keep_rate");
        (rates[0], rates[rates.len() - 1])
    };
    let free = keep_rates("0.0");
    let penalised = keep_rates("5.0");
    assert!(free.0 == 1.0 && penalised.0 == 1.0 && penalised.1 < free.1 - 0.3, "{free:?} {penalised:?}");
}

#[test]
fn a_killed_run_resumes_to_the_same_bytes() {
    let scratch = Scratch::new();
    train(&scratch, "unbroken", &[]).succeeds();
    for moment in ["teacher 20/", "student 20/", "student 80/"] {
        train(&scratch, "broken", &[]).arg("--resume").killed_at(moment);
    }
    assert!(fs::metadata(scratch.path("broken/model.safetensors")).is_err());
    train(&scratch, "broken", &[]).arg("--resume").succeeds();
    for file in ["model.safetensors", "teacher.metrics.jsonl", "student.metrics.jsonl"] {
        assert!(
            scratch.read(&format!("broken/{file}")) == scratch.read(&format!("unbroken/{file}")),
            "{file}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_stops_a_run_and_leaves_its_last_checkpoint() {
    let scratch = Scratch::new();
    train(&scratch, "unbroken", &[]).succeeds();
    train(&scratch, "run", &[]).killed_at("student 30/");
    let checkpoint = scratch.read("run/student.checkpoint.safetensors");
    let resumed = train(&scratch, "run", &[]);
    // A limit on the size of files fails a write as a full disk does. It counts blocks of 512 or 1024 bytes.
    let script = format!("trap '' XFSZ; ulimit -f {}; exec \"$@\" --resume", checkpoint.len() / 1100);
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", &script, "sh"])
        .arg(resumed.get_program())
        .args(resumed.get_args())
        .current_dir(in_repository(""));
    limited.fails_with("File too large");
    assert!(scratch.read("run/student.checkpoint.safetensors") == checkpoint);
    train(&scratch, "run", &[]).arg("--resume").succeeds();
    assert!(scratch.read("run/model.safetensors") == scratch.read("unbroken/model.safetensors"));
}

#[test]
fn a_run_is_neither_overwritten_nor_continued_with_other_settings() {
    let scratch = Scratch::new();
    let short = [("epochs = 12", "epochs = 1")];
    train(&scratch, "run", &short).succeeds();
    let model = scratch.read("run/model.safetensors");
    train(&scratch, "run", &short).fails_with("it holds a run already");
    train(&scratch, "run", &[]).arg("--resume").fails_with("`student` has changed");
    train(&scratch, "run", &short).args(["--resume", "--seed", "9"]).fails_with("`seed` has changed");
    train(&scratch, "run", &[short[0], ("[heads]", "[tan]\nalpha = 1\n[heads]")])
        .arg("--resume")
        .fails_with("`tan` has changed");
    train(&scratch, "run", &[short[0], ("es.tsv", "fr.tsv")])
        .arg("--resume")
        .fails_with("`data` has changed");
    assert!(scratch.read("run/model.safetensors") == model);
}

#[test]
fn a_broken_recipe_names_its_cause() {
    let scratch = Scratch::new();
    let one_sentence = format!("{:?}", scratch.write("short.tsv", "Hola O\n"));
    for (old, new, cause) in [
        ("seed = 3", "seed = ", "recipe.toml, line 2: "),
        ("epochs = 3", "epoch = 3", "unknown field `epoch`"),
        ("epochs = 3", "epochs = 0", "[teacher]: epochs must be at least 1"),
        ("block_width = 16", "block_width = 18", "[heads]: "),
        ("en.xml", "absent.xml", "absent.xml: No such file"),
        ("\"recipes/quick/es.tsv\"", &one_sentence, "it has 1 sentences, but"),
        ("hold_out_every = 5", "hold_out_every = 500", "no opinion is left for development"),
        ("size = 300", "size = 10", "the vocabulary needs at least"),
        ("frozen_layers = 1", "frozen_layers = 3", "it has 2 layers"),
        ("encoder_rate = 1e-2", "encoder_rate = 1e30", "the teacher's training diverged"),
    ] {
        train(&scratch, "run", &[(old, new)]).fails_with(cause);
    }
    polyaspect(&["train", "absent.toml", "--out", &scratch.path("run")])
        .fails_with("absent.toml: No such file");
}

#[test]
fn a_run_in_shards_learns_and_gives_the_same_bytes_on_any_threads_and_after_a_kill() {
    let scratch = Scratch::new();
    let in_shards =
        [("epochs = 3", "epochs = 3\nshards = 3"), ("frozen_layers = 1", "frozen_layers = 1\nshards = 2")];
    train(&scratch, "run", &in_shards).args(["--threads", "4"]).succeeds();
    assert_falls(&curve(&scratch, "run/student.metrics.jsonl", "train", "actions"), 0.85);
    train(&scratch, "broken", &in_shards).args(["--threads", "1"]).killed_at("student 50/");
    train(&scratch, "broken", &in_shards).arg("--resume").succeeds();
    assert!(scratch.read("broken/model.safetensors") == scratch.read("run/model.safetensors"));
}
