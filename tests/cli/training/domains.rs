//! Recipes with several corpora and a labeller.

use std::process::Command;

use polyaspect::{
    Backend, Request,
    corpus::read_labels,
    load_model,
    model::{analysis::Aspect, rtcld::Mask},
};
use serde_json::{Value, json};

use crate::{
    support::*,
    tiny::{curve, labellers_answers, recipe_from},
};

fn train(scratch: &Scratch, out: &str) -> Command {
    polyaspect(&["train", "tests/fixtures/tiny-domains.toml", "--resume", "--out", &scratch.path(out)])
}

#[test]
fn a_labelled_student_has_its_domains_and_resumes_stage_by_stage() {
    let scratch = Scratch::new();
    let path = train(&scratch, "run").succeeds();
    let model = load_model(Some(path.trim().as_ref()), Backend::Cpu).unwrap();
    assert_eq!(Vec::from_iter(model.labels.categories_of(1)), ["BIKE#COMFORT", "BIKE#PARTS"]);
    // The recipe has no teacher, so these are the labeller's soft polarities.
    assert!(
        curve(&scratch, "run/student.metrics.jsonl", "train", "distillation").iter().any(|&loss| loss > 0.0)
    );
    for adversary in ["language", "translation"].map(|name| format!("{name}_discriminator")) {
        // The native text is of bicycles, which have English sentences and no translations.
        assert_eq!(
            curve(&scratch, "run/student.metrics.jsonl", "train", &adversary).is_empty(),
            adversary.starts_with('t')
        );
    }
    polyaspect(&["analyze", "--text", "Hola", "--model", &scratch.path("run/labeller/model.safetensors")])
        .succeeds();

    train(&scratch, "broken").args(["--only", "labeller"]).killed_at("student 24/");
    train(&scratch, "broken").args(["--only", "labeller"]).succeeds();
    train(&scratch, "broken").killed_at("student 60/120");
    train(&scratch, "broken").succeeds();
    assert!(scratch.read("broken/model.safetensors") == scratch.read("run/model.safetensors"));
}

#[test]
fn a_student_learns_to_tell_most_texts_of_each_domain() {
    let scratch = Scratch::new();
    let recipe =
        scratch.write("recipe.toml", recipe_from("tiny-domains", &[("epochs = 1\n", "epochs = 5\n")]));
    let path = polyaspect(&["train", &recipe, "--data-dir", ".", "--out", &scratch.path("run")]).succeeds();
    let domains = |file, options: &[&str]| -> Value {
        json_lines(
            &polyaspect(&["evaluate", file, "--json", "--model", path.trim()]).args(options).succeeds(),
        )[0]["domains"]
            .clone()
    };
    assert!(domains("recipes/tutorial/labels.csv", &["--domain", "each"])["bicycles"].as_u64() > Some(20));
    assert!(domains("recipes/quick/en.xml", &["--domain", "each"])["restaurants"].as_u64() > Some(50));
    assert_eq!(
        domains("recipes/tutorial/labels.csv", &["--domain", "Restaurants"]),
        json!({"restaurants": 40})
    );
}

#[test]
fn native_text_gets_the_labellers_unpooled_scores_for_the_categories_of_its_domain() {
    let scratch = Scratch::new();
    // Each of 20 categories is as likely as the next, so pooling would raise one of them to 0.5.
    let rows = (0..100).map(|row| format!("The screen was fine {row} times.,PART#{},positive\n", row % 20));
    let phones = scratch.write("phones.csv", format!("text,category,polarity\n{}", String::from_iter(rows)));
    // The student meets this domain before the bicycles, and the labeller, which skips native text, after them.
    let corpora = r#"
        [[data.more]]
        name = "early"
        domain = "phones"
        files = "recipes/tutorial/reviews-es.txt"
        teaches = "text"
        language = "es"

        [[data.more]]"#;
    let last_corpus =
        format!("[[data.more]]\nname = \"phones\"\ndomain = \"phones\"\nfiles = {phones:?}\n[vocabulary]");
    let changes = [
        ("[[data.more]]", corpora),
        ("[vocabulary]", &last_corpus[..]),
        ("main = 1200, bicycles = 600, native = 120", "main = 1, early = 20"),
    ];
    let recipe = scratch.write("recipe.toml", recipe_from("tiny-domains", &changes));
    polyaspect(&["train", &recipe, "--data-dir", ".", "--only", "labeller", "--out", &scratch.path("run")])
        .succeeds();

    // An answer's fourth field lists the categories, each as its index, its score in percent and its logits.
    let stored = labellers_answers(&scratch, "run");
    let labels =
        stored["by_key"].as_object().unwrap().values().flat_map(|answer| answer[3].as_array().unwrap());
    let name_of =
        |label: &Value| stored["labels"]["categories"][label[0].as_u64().unwrap() as usize].as_str().unwrap();
    assert!(labels.clone().all(|label| !name_of(label).starts_with("BIKE")), "{stored}");
    assert!(labels.clone().filter(|label| name_of(label).starts_with("PART")).count() > 20, "{stored}");
    assert!(labels.clone().all(|label| label[1] != 50), "{stored}");
}

#[test]
fn the_checkpoints_of_a_run_with_a_labeller_resume() {
    let scratch = Scratch::new();
    scratch.copy("tests/fixtures/format-3", "run");
    let progress = String::from_utf8(train(&scratch, "run").with_input(b"").stderr).unwrap();
    assert!(
        progress.contains("student 120/120")
            && !progress.contains("student 20/120")
            && !progress.contains("student 12/"),
        "{progress}"
    );
}

#[test]
fn a_coherent_model_has_an_aspect_for_each_term_and_judges_a_phrase_where_it_stands() {
    let scratch = Scratch::new();
    let answer_section = ("[heads]", "[answer]\ncoherent = true\nfit_thresholds = true\n[heads]");
    let recipe = scratch.write("recipe.toml", recipe_from("tiny-domains", &[answer_section]));
    let path = polyaspect(&["train", &recipe, "--data-dir", ".", "--out", &scratch.path("run")]).succeeds();
    let model = load_model(Some(path.trim().as_ref()), Backend::Cpu).unwrap();
    // So small a model is unsure of every category.
    assert!(model.config.thresholds.len() == 2 && model.config.thresholds[1] < 0.5, "{:?}", model.config);

    let mut terms = 0;
    for sentence in read_labels(&in_repository("recipes/quick/en.xml")).unwrap() {
        let analysis = polyaspect::analyze(&model, &sentence.labelled.text).unwrap();
        for term in &analysis.terms {
            let agrees =
                |aspect: &Aspect| aspect.aspect == term.category && aspect.polarity == Some(term.polarity);
            assert!(analysis.aspects.iter().any(agrees), "{analysis:?}");
            terms += 1;
        }
    }
    assert!(terms > 50);

    let aspects = ["Wine".into()];
    let request = Request {
        text: "We sat down. The wine was bad.",
        aspects: &aspects,
        trace: true,
        ..Request::default()
    };
    let analysis = model.analyze(&[request]).unwrap().remove(0);
    let sentence = &analysis.sentences.unwrap()[1];
    let judgement = sentence.judgements.last().unwrap();
    assert_eq!((judgement.stand_in.clone(), analysis.aspects[0].score), (Some(1..2), 1.0));
    // The page's probe judges the same words.
    let probed =
        pollster::block_on(model.judge_with(&sentence.words, judgement, &[Mask(judgement.kept.clone())]));
    assert_eq!(probed.unwrap(), [judgement.logits]);
}
