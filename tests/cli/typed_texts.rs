//! Short texts of the kinds that visitors type, each with what a reader would find in it. No stage
//! trains on them. The model card must quote exactly those that the built-in model gets wrong, each with
//! the model's answer.

use std::fs;

use polyaspect::{
    Backend, Request, load_model,
    model::analysis::{Analysis, Polarity},
};

use crate::support::in_repository;

struct Case {
    text: &'static str,
    named: &'static [&'static str],
    /// Each of these ends one of the answer's [`findings`].
    expected: &'static [&'static str],
    /// None of these does.
    forbidden: &'static [&'static str],
}

const fn case(text: &'static str, expected: &'static [&'static str]) -> Case {
    Case { text, named: &[], expected, forbidden: &[] }
}

#[rustfmt::skip]
const CASES: &[Case] = &[
    // Markup and the ends of sentences.
    case("The wine wasn&#39;t good.<br/>The soup was great.", &["DRINKS#QUALITY negative", "FOOD#QUALITY positive"]),
    case("El caf&eacute; no est&aacute; bueno.", &["caf&eacute; negative"]),
    case("Great location.<br/>The room was dirty.<br/>The host was lovely.", &["ROOMS#CLEANLINESS negative"]),
    case("The soup was great.The waiter was rude.The wine was awful.", &["DRINKS#QUALITY negative"]),
    Case { forbidden: &["positive"], ..case("The waiter was not\nfriendly.", &["SERVICE#GENERAL negative"]) },
    Case { forbidden: &["positive"], ..case("Das Zimmer im 3. Stock war leider sehr schmutzig.", &["Zimmer negative"]) },
    Case {
        forbidden: &["positive"],
        ..case("The breakfast at St. Regis was awful and cost approx. 42.50 euros.", &["breakfast negative"])
    },
    // Named phrases.
    Case {
        named: &["sopa", "pizza"],
        ..case("La paella estaba deliciosa. La sopa estaba horrible. El postre era excelente.", &["sopa negative", "pizza not discussed"])
    },
    Case {
        named: &["soup", "pizza"],
        ..case("The steak was great. The soup was awful. The dessert was excellent.", &["soup negative", "pizza not discussed"])
    },
    // Contrasts.
    case("the hostess was so kind to us ,But the kitchen was slow", &["hostess positive", "kitchen negative"]),
    case("screen is good but keyboard is bad", &["screen positive", "keyboard negative"]),
    case("Das Zimmer war schmutzig, aber die Lage ist perfekt.", &["Zimmer negative", "Lage positive"]),
    case("外壳很难看，屏幕非常清晰，电池也很耐用。", &["外壳 negative", "屏幕 positive", "电池 positive"]),
    // Complaints that state a fact, a wish, a comparison and irony.
    case("La cama era dura.", &["cama negative"]),
    case("Mal insonorisé", &["#COMFORT negative"]),
    case("The wifi did not work.", &["wifi negative"]),
    case("This laptop needs a better keyboard.", &["keyboard negative"]),
    Case { forbidden: &["lasagne positive"], ..case("The risotto is much better than the lasagne.", &["risotto positive"]) },
    case("Wonderful service, we only waited ninety minutes for a menu.", &["service negative"]),
    // No known domain, and Japanese with no kana.
    case("The fabric is thin and the zip broke on the first day.", &["fabric negative", "zip negative", "domain other"]),
    case("Этот рюкзак очень удобный.", &["рюкзак positive", "domain other"]),
    case("料理不味。接客最悪。", &["料理 negative", "接客 negative", "domain restaurants"]),
];

/// A sentence in each language, with the dish that it praises and the service that it faults.
const CONTRASTS: [(&str, &str, &str); 17] = [
    ("La paella estaba deliciosa, pero el camarero fue grosero.", "paella", "camarero"),
    ("The paella was delicious, but the waiter was rude.", "paella", "waiter"),
    ("La paella était délicieuse, mais le serveur était impoli.", "paella", "serveur"),
    ("De paella was heerlijk, maar de ober was onbeleefd.", "paella", "ober"),
    ("Паэлья была вкусной, но официант был груб.", "Паэлья", "официант"),
    ("Die Paella war köstlich, aber der Kellner war unhöflich.", "Paella", "Kellner"),
    ("A paella estava deliciosa, mas o garçom foi grosseiro.", "paella", "garçom"),
    ("Pizza çok lezzetliydi ama garson çok kabaydı.", "Pizza", "garson"),
    ("牛排很好吃，但是服务很差。", "牛排", "服务"),
    ("La pizza era deliziosa, ma il cameriere era scortese.", "pizza", "cameriere"),
    ("Zupa była pyszna, ale kelner był niemiły.", "Zupa", "kelner"),
    ("ピザは美味しかったですが、接客が悪かったです。", "ピザ", "接客"),
    ("피자는 맛있었지만 서비스가 나빴어요.", "피자", "서비스"),
    ("كانت البيتزا لذيذة لكن النادل كان وقحا.", "البيتزا", "النادل"),
    ("बिरयानी स्वादिष्ट थी, लेकिन वेटर बदतमीज़ था।", "बिरयानी", "वेटर"),
    ("Sate enak sekali, tetapi pelayannya kasar.", "Sate", "pelayannya"),
    ("Phở rất ngon, nhưng nhân viên thô lỗ.", "Phở", "nhân viên"),
];

/// An answer as short lines: its domain, each term after its category, and each aspect. Those end in their polarity.
fn findings(analysis: &Analysis) -> Vec<String> {
    let mut lines = Vec::from_iter(analysis.domain.iter().map(|domain| format!("domain {domain}")));
    for term in &analysis.terms {
        lines.push(format!("{}: {} {}", term.category, term.text, term.polarity.name()));
    }
    for aspect in &analysis.aspects {
        lines.push(format!("{} {}", aspect.aspect, aspect.polarity.map_or("not discussed", Polarity::name)));
    }
    lines
}

/// A right answer must not be among the model card's failures, and a wrong one must stand there as it is.
#[track_caller]
fn assert_agrees_with_the_model_card(analysis: &Analysis, is_right: bool) {
    let card = fs::read_to_string(in_repository("docs/model-card.md")).unwrap();
    let start = format!("| {} | ", analysis.text);
    let quoted = card.lines().find_map(|line| line.strip_prefix(&start)?.split(" | ").next());
    let answer = findings(analysis).join(", ");
    assert_eq!(quoted, (!is_right).then_some(&answer[..]), "{}", analysis.text);
}

#[test]
fn a_contrast_is_judged_rightly_in_seventeen_languages_unless_the_model_card_says_that_it_is_not() {
    let model = load_model(None, Backend::Cpu).unwrap();
    let requests = CONTRASTS.map(|(text, ..)| Request { text, ..Request::default() });
    for (analysis, (_, liked, disliked)) in model.analyze(&requests).unwrap().iter().zip(CONTRASTS) {
        let expected = [
            "domain restaurants",
            &format!("FOOD#QUALITY: {liked} positive"),
            &format!("SERVICE#GENERAL: {disliked} negative"),
            "FOOD#QUALITY positive",
            "SERVICE#GENERAL negative",
        ];
        assert_agrees_with_the_model_card(analysis, findings(analysis) == expected);
    }
}

#[test]
fn a_typed_text_is_judged_rightly_unless_the_model_card_says_that_it_is_not() {
    let model = load_model(None, Backend::Cpu).unwrap();
    for &Case { text, named, expected, forbidden } in CASES {
        let aspects = Vec::from_iter(named.iter().map(|&name| name.to_owned()));
        let analyses = model.analyze(&[Request { text, aspects: &aspects, ..Request::default() }]).unwrap();
        let findings = findings(&analyses[0]);
        let is_found = |ending: &&str| findings.iter().any(|line| line.ends_with(ending));
        let is_right = expected.iter().all(is_found) && !forbidden.iter().any(is_found);
        assert_agrees_with_the_model_card(&analyses[0], is_right);
    }
}

#[test]
fn each_term_has_an_aspect_of_its_category_and_polarity() {
    let model = load_model(None, Backend::Cpu).unwrap();
    let requests = Vec::from_iter(CASES.iter().map(|case| Request { text: case.text, ..Request::default() }));
    let mut terms = 0;
    for analysis in model.analyze(&requests).unwrap() {
        for term in &analysis.terms {
            let aspect = format!("{} {}", term.category, term.polarity.name());
            assert!(findings(&analysis).contains(&aspect), "{}: {aspect}", analysis.text);
            terms += 1;
        }
    }
    assert!(terms > CASES.len());
}
