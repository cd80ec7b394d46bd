//! A behavioural suite (Ribeiro et al. 2020): plain sentences that each try one ability.

use std::{collections::BTreeMap, path::Path};

use polyaspect_model::{
    Model, Request,
    analysis::{Analysis, Polarity, Span},
    metrics::Share,
    text::without_accent,
};
use serde::Deserialize;

use crate::{Result, error::InFile, files};

/// A test's name, and the sentence that it makes of a plain one.
type Rewriting = (&'static str, fn(&str) -> String);
const REWRITINGS: [Rewriting; 2] =
    [("capitals", str::to_uppercase), ("missing accents", |text| text.chars().map(without_accent).collect())];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Suite {
    case: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    test: String,
    /// The polarity of each category. With none, the model must find nothing at all.
    #[serde(default)]
    expect: BTreeMap<String, Polarity>,
    /// The sentence in each language. A negator stands in square brackets.
    #[serde(flatten)]
    texts: BTreeMap<String, String>,
}

/// The sentences that pass, by test, and by language over all the tests.
pub fn run(model: &Model, path: &Path, domain: Option<&str>) -> Result<BTreeMap<String, Share>> {
    let mut shares: BTreeMap<String, Share> = BTreeMap::new();
    for Case { test, expect, texts } in files::read_toml::<Suite>(path)?.case {
        let aspects = Vec::from_iter(expect.keys().cloned());
        let analyze = |text: &str| -> Result<Analysis> {
            Ok(model.analyze(&[Request { text, aspects: &aspects, domain, ..Request::default() }])?.remove(0))
        };
        let passes = |Analysis { terms, aspects, .. }: &Analysis| {
            if expect.is_empty() {
                terms.is_empty() && aspects.is_empty()
            } else {
                aspects.iter().map(|aspect| aspect.polarity).eq(expect.values().copied().map(Some))
            }
        };
        for (language, marked) in &texts {
            let (text, negators) = remove_brackets(marked)
                .ok_or(format!("the brackets of `{marked}` do not pair up"))
                .in_file(path)?;
            let analysis = analyze(&text)?;
            let mut outcomes = vec![(&test[..], passes(&analysis))];
            for (name, rewrite) in
                REWRITINGS.into_iter().filter(|(_, rewrite)| !expect.is_empty() && rewrite(&text) != text)
            {
                outcomes.push((name, passes(&analyze(&rewrite(&text))?)));
            }
            for (test, has_passed) in outcomes {
                shares.entry(test.into()).or_default().add(has_passed);
                shares.entry(format!("language {language}")).or_default().add(has_passed);
            }
            if !negators.is_empty() {
                let mut evidence = analysis.aspects.iter().flat_map(|aspect| &aspect.evidence);
                let is_kept = evidence.any(|&[start, end]| {
                    negators.iter().any(|negator| negator.overlaps(Span { start, end }))
                });
                shares.entry("negator kept".into()).or_default().add(is_kept);
            }
        }
    }
    Ok(shares)
}

/// The text without its square brackets, and the spans that they enclosed.
fn remove_brackets(marked: &str) -> Option<(String, Vec<Span>)> {
    let mut parts = marked.split('[');
    let mut text = parts.next()?.to_owned();
    let mut spans = Vec::new();
    for part in parts {
        let (inside, after) = part.split_once(']')?;
        let start = text.chars().count();
        spans.push(Span { start, end: start + inside.chars().count() });
        text.extend([inside, after]);
    }
    Some((text, spans))
}
