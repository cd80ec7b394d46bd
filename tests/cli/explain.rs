use roxmltree::Document;

use crate::support::*;

/// The text of each element that has all these classes.
fn texts(svg: &str, classes: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    let has_classes =
        |attribute: &str| classes.split(' ').all(|wanted| attribute.split(' ').any(|class| class == wanted));
    let elements = document.descendants().filter(|node| node.attribute("class").is_some_and(has_classes));
    elements
        .map(|element| {
            element.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).collect()
        })
        .collect()
}

fn explain(text: &str, options: &[&str]) -> String {
    polyaspect(&["explain", "--text", text]).args(options).succeeds()
}

#[test]
fn each_figure_is_well_formed_and_shows_the_trace() {
    let text = "La <sopa> & el pan\u{1b} estaban fríos.";
    let trace =
        &json_lines(&polyaspect(&["analyze", "--trace", "--text", text]).succeeds())[0]["sentences"][0];
    let words = Vec::from_iter(each(&trace["words"], "text").into_iter().map(|word| word.as_str().unwrap()));

    let tan = explain(text, &["--view", "tan", "--step", "6"]);
    let step = &trace["steps"][6];
    assert_eq!(texts(&tan, "word output"), words[..step["candidate"]["start"].as_u64().unwrap() as usize]);
    assert_eq!(texts(&tan, "root").len(), step["roots"].as_array().unwrap().len());

    let masks = each(&trace["judgements"], "kept")
        .into_iter()
        .flat_map(|kept| kept.as_array().unwrap().iter().zip(&words));
    let kept = Vec::from_iter(masks.filter(|(kept, _)| **kept == true).map(|(_, word)| *word));
    assert!(!kept.is_empty() && texts(&explain(text, &["--view", "rats"]), "word kept") == kept);
    assert!(Document::parse(&explain(text, &[])).is_ok());
    polyaspect(&["explain", "--text", text, "--sentence", "2"]).fails_with("there is no sentence 2");
}

#[test]
fn the_teacher_is_shown_only_where_it_was_recorded() {
    let teacher = |text| {
        texts(&explain(text, &["--view", "distillation", "--aspect", "FOOD#QUALITY"]), "teacher").remove(0)
    };
    assert!(
        teacher("La paella estaba deliciosa, pero el camarero fue grosero.")
            .contains("The paella was delicious")
    );
    assert!(teacher("La paella estaba deliciosa.").starts_with("No teacher"));
}
