use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::*;

fn analyze(text: &str, aspects: &[&str]) -> Value {
    let mut command = polyaspect(&["analyze", "--text", text]);
    json_lines(&command.args(aspects.iter().flat_map(|aspect| ["--aspect", aspect])).succeeds()).remove(0)
}

#[test]
fn each_aspect_of_a_mixed_sentence_gets_evidence_from_its_own_clause() {
    let answer = analyze("La paella estaba deliciosa, pero el camarero fue grosero.", &[]);
    let holds = |aspect: usize, at: u64| {
        let runs = answer["aspects"][aspect]["evidence"].as_array().unwrap();
        runs.iter().any(|run| (run[0].as_u64().unwrap()..run[1].as_u64().unwrap()).contains(&at))
    };
    let deliciosa = 17;
    let grosero = 49;
    assert_eq!([holds(0, deliciosa), holds(0, grosero)], [true, false]);
    assert_eq!([holds(1, deliciosa), holds(1, grosero)], [false, true]);
}

#[test]
fn it_parses_the_sentence_of_the_paper_and_traces_its_partial_trees() {
    let output =
        polyaspect(&["analyze", "--trace", "--text", "We love the pink pony and atmosphere."]).succeeds();
    let answer = &json_lines(&output)[0];
    assert_trace_has_syntax(answer);
    let words = &answer["sentences"][0]["words"];
    assert_eq!(json!(each(words, "head")), json!([1, null, 4, 4, 1, 6, 4, 1]));
    assert_eq!(each(words, "relation"), ["nsubj", "root", "det", "amod", "obj", "cc", "conj", "punct"]);
    assert_eq!(each(&answer["terms"], "text"), ["pink pony", "atmosphere"]);
}

#[test]
fn it_finds_the_domain_of_a_whole_text_unless_it_is_told() {
    for (text, domain, category) in [
        ("La cena estuvo riquísima. Lo recomiendo.", "restaurants", "RESTAURANT#GENERAL"),
        ("Das Zimmer im Hotel war sauber. Sehr zu empfehlen.", "hotels", "HOTEL#GENERAL"),
        ("La batterie de ce téléphone tient très longtemps.", "phones", "BATTERY#OPERATION_PERFORMANCE"),
        (
            "Op deze laptop is het toetsenbord heerlijk. Een geweldige laptop.",
            "electronics",
            "LAPTOP#GENERAL",
        ),
    ] {
        let answer = analyze(text, &[]);
        assert!(
            answer["domain"] == domain && each(&answer["aspects"], "aspect").contains(&&json!(category)),
            "{answer}"
        );
    }
    let told = &json_lines(
        &polyaspect(&["analyze", "--text", "The food was delicious.", "--domain", "hotels"]).succeeds(),
    )[0];
    assert_eq!(each(&told["terms"], "category"), ["FOOD_DRINKS#QUALITY"]);
}

#[test]
fn a_sentence_in_a_script_that_it_cannot_read_is_reported_and_not_judged() {
    for text in ["האוכל היה טעים", "อาหารอร่อยมาก", "Το φαγητό ήταν υπέροχο."]
    {
        let alone = analyze(text, &[]);
        let named = analyze(text, &["food"]);
        assert_eq!(
            json!([&alone["unreadable"], &alone["terms"], &alone["aspects"], &alone["domain"]]),
            json!([[[0, text.chars().count()]], [], [], null])
        );
        assert_eq!(named["aspects"][0]["polarity"], Value::Null);
    }
    let mixed = analyze("La sopa estaba deliciosa. האוכל טעים", &[]);
    assert_eq!(json!([each(&mixed["terms"], "text"), &mixed["unreadable"]]), json!([["sopa"], [[26, 36]]]));
}

#[test]
fn its_masks_keep_negators_and_beat_random_ones() {
    let scores = |arguments: &[&str]| {
        json_lines(&polyaspect(&["evaluate", "--json"]).args(arguments).succeeds()).remove(0)
    };
    let suite = scores(&["recipes/built-in/behaviour.toml"]);
    let masks = scores(&["recipes/quick/en.xml", "--masks"]);
    let percent = |scores: &Value, name: &str| scores[name]["percent"].as_f64().unwrap();
    assert!(percent(&suite, "negator kept") >= 80.0 && suite["negator kept"]["of"] == 136, "{suite}");
    assert!((15.0..=50.0).contains(&percent(&masks, "kept_words")), "{masks}");
    assert!(percent(&masks, "mixed") > percent(&masks, "mixed_at_random") + 5.0, "{masks}");
    assert!(percent(&masks, "without_kept") < percent(&masks, "without_others"), "{masks}");
}

#[test]
fn the_pages_recording_is_this_models() {
    let recorded = std::fs::read_to_string(in_repository("static/recorded.json")).unwrap();
    assert_close(&json_lines(&recorded)[0], &json_lines(&polyaspect(&["record"]).succeeds())[0]);
}

#[test]
fn named_aspects_come_back_once_each_in_order() {
    let text = "El camarero fue muy amable. Volvimos en autobús. La sopa estaba fría y sosa.";
    let aspects = &analyze(text, &["soup", "service#general", "DRINKS#PRICES", "soup"])["aspects"];
    assert_eq!(each(aspects, "aspect"), ["soup", "service#general", "DRINKS#PRICES"]);
    assert_eq!(json!(each(aspects, "polarity")), json!(["negative", "positive", null]));
    assert_eq!(json!(each(&aspects[0]["mentions"], "start")), json!([49]));
    assert!(aspects[2]["score"].as_f64().unwrap() < 0.5 && aspects[2]["probabilities"]["neutral"].is_f64());
}

#[test]
fn a_phrase_in_either_language_is_judged_only_if_it_is_discussed() {
    let text = "La paella estaba deliciosa, pero el camarero fue grosero.";
    let aspects = &analyze(text, &["paella", "food", "camarero", "waiter", "parking", "music"])["aspects"];
    assert_eq!(
        json!(each(aspects, "polarity")),
        json!(["positive", "positive", "negative", "negative", null, null])
    );
}

#[test]
fn an_opinion_at_the_end_of_a_long_text_without_punctuation_is_found() {
    let text =
        format!("{}la paella estaba deliciosa", "luego caminamos por la ciudad con mis primos y ".repeat(80));
    let answer = analyze(&text, &[]);
    let last = answer["terms"].as_array().unwrap().last().unwrap();
    assert_eq!((&last["text"], &last["polarity"]), (&json!("paella"), &json!("positive")));
}

#[test]
fn no_bit_of_an_answer_depends_on_its_batch_or_the_threads() {
    let tsv = std::fs::read_to_string(in_repository("recipes/quick/es.tsv")).unwrap();
    let sentence = |lines: &str| {
        Vec::from_iter(lines.lines().filter_map(|line| line.split_whitespace().next())).join(" ")
    };
    let texts = Vec::from_iter(tsv.trim().split("\n\n").map(sentence));
    let run = |texts: &[String], threads| {
        let mut command = polyaspect(&["analyze", "-", "--trace", "--threads", threads]);
        json_lines(&stdout(command.with_input(texts.join("\n").as_bytes())))
    };
    let together = run(&texts, "2");
    assert!(together.len() > 50 && together == run(&texts, "1"));
    for at in [0, 17, 42] {
        assert_eq!(run(&texts[at..=at], "1")[0]["sentences"], together[at]["sentences"]);
    }
}

#[test]
fn int8_scores_as_f32_does() {
    let scores = |options: &[&str]| {
        json_lines(&polyaspect(&["evaluate", "recipes/quick/en.xml", "--json"]).args(options).succeeds())
            .remove(0)
    };
    let fast = scores(&[]);
    let exact = scores(&["--f32"]);
    assert_ne!(fast["polarity"]["loss"], exact["polarity"]["loss"]);
    // One mistake more in so small a corpus is a point.
    for (part, figure, margin) in
        [("terms", "f1", 2.0), ("categories", "f1", 2.0), ("polarity", "loss", 0.02)]
    {
        let [fast, exact] = [&fast, &exact].map(|scores| scores[part][figure].as_f64().unwrap());
        assert!((fast - exact).abs() < margin, "{part}: {fast} and {exact}");
    }
}

#[test]
fn evaluate_counts_the_labels_and_scores_the_answers() {
    let scores = &json_lines(&polyaspect(&["evaluate", "recipes/quick/en.xml", "--json"]).succeeds())[0];
    let xml = std::fs::read_to_string(in_repository("recipes/quick/en.xml")).unwrap();
    let opinions = xml.matches("<Opinion ").count();
    assert_eq!(scores["polarity"]["gold"], opinions);
    assert_eq!(scores["terms"]["gold"], opinions - xml.matches("\"NULL\"").count());
    assert!(
        scores["terms"]["f1"].as_f64().unwrap() > 75.0
            && scores["polarity"]["accuracy"].as_f64().unwrap() > 75.0,
        "{scores}"
    );
    polyaspect(&["evaluate", "README.md"]).fails_with("README.md: no labels were found");
}

#[test]
fn a_file_whose_reviews_agree_gets_one_domain_and_a_mixed_file_does_not() {
    let hotels = [
        "Our hotel room was spotless.",
        "Das Hotelzimmer war klein und das Bett zu hart.",
        "La chambre était bruyante et la douche fuyait.",
        "El hotel está muy cerca de la playa.",
        "Check-in at the reception took ages, and the room was not ready.",
        "Highly recommended.",
        "Not worth the money.",
        "Very nice.",
    ];
    let laptops = ["The keyboard of this laptop is awful.", "Der Akku des Laptops hält lange."];
    let scratch = Scratch::new();
    let run = |texts: &[&str], options: &[&str]| {
        let file = scratch.write("reviews.txt", texts.join("\n"));
        let output = polyaspect(&["analyze", &file]).args(options).with_input(b"");
        let is_reported = String::from_utf8_lossy(&output.stderr).contains("agree on the domain hotels");
        let domain = |answer: &Value| answer["domain"].as_str().unwrap().to_owned();
        (BTreeSet::from_iter(json_lines(&stdout(output)).iter().map(domain)), is_reported)
    };
    assert_eq!(run(&hotels, &[]), (["hotels".into()].into(), true));
    let (domains, is_reported) = run(&hotels, &["--domain", "each"]);
    assert!(domains.len() > 1 && !is_reported, "{domains:?}");
    let (domains, is_reported) = run(&[&hotels[..], &laptops].concat(), &[]);
    assert!(domains.contains("hotels") && domains.contains("electronics") && !is_reported, "{domains:?}");
}

#[test]
fn a_file_without_terms_or_without_categories_lists_none_as_mistakes() {
    let scratch = Scratch::new();
    let kinds = |labels: &str| {
        let file = scratch.write("labels.csv", labels);
        let sentences = json_lines(&polyaspect(&["evaluate", &file, "--errors", "--json"]).succeeds());
        json!(each(&sentences[0]["mistakes"], "kind"))
    };
    assert_eq!(kinds("text,term,polarity\nThe soup was delicious.,soup,negative"), json!(["term_polarity"]));
    assert_eq!(
        kinds("text,category,polarity\nThe soup was delicious.,FOOD#QUALITY,negative"),
        json!(["category_polarity"])
    );
}
