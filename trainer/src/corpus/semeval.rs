//! The XML of SemEval-2016 task 5, subtask 1.

use std::path::Path;

use polyaspect_model::{
    analysis::Span,
    metrics::{Labelled, Opinion},
};
use roxmltree::{Document, Node};

use super::{CorpusSentence, polarity_named};
use crate::{Result, error::InFile, files};

/// Every sentence of a file, in order, empty ones included.
pub fn read_semeval(path: &Path) -> Result<Vec<CorpusSentence>> {
    parse(&files::read_text(path)?, path)
}

fn parse(xml: &str, path: &Path) -> Result<Vec<CorpusSentence>> {
    let document = Document::parse(xml).map_err(|error| format!("not valid XML: {error}")).in_file(path)?;
    let line_of = |node: Node| document.text_pos_at(node.range().start).row as usize;
    let mut sentences = Vec::new();
    for (review, element) in named(document.root(), "Review").enumerate() {
        for sentence in named(element, "sentence") {
            let Some(text) = named(sentence, "text").next() else {
                return Err("the sentence has no <text>").on_line(path, line_of(sentence));
            };
            let text: String =
                text.descendants().filter(Node::is_text).filter_map(|part| part.text()).collect();
            let opinions = named(sentence, "Opinion")
                .map(|node| opinion(node, &text).or_else(|reason| Err(reason).on_line(path, line_of(node))))
                .collect::<Result<_>>()?;
            let out_of_scope =
                sentence.attribute("OutOfScope").is_some_and(|value| value.eq_ignore_ascii_case("true"));
            sentences.push(CorpusSentence { labelled: Labelled { text, opinions }, review, out_of_scope });
        }
    }
    if sentences.is_empty() {
        return Err("no <sentence> inside a <Review>: this is not SemEval-2016 XML").in_file(path);
    }
    Ok(sentences)
}

fn named<'a, 'input>(parent: Node<'a, 'input>, name: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
    parent.descendants().filter(move |node| node.has_tag_name(name))
}

fn opinion(node: Node, text: &str) -> std::result::Result<Opinion, String> {
    let attribute = |name| node.attribute(name).map(str::trim).filter(|value| !value.is_empty());
    let required = |name| attribute(name).ok_or(format!("the opinion has no {name}"));
    let polarity = polarity_named(required("polarity")?)?;
    let target = match attribute("target") {
        None | Some("NULL") => None,
        Some(target) => {
            let stated = attribute("from").and_then(|from| from.parse().ok()).unwrap_or(0);
            Some(
                locate(target, text, stated)
                    .ok_or(format!("the target `{target}` is not in its sentence"))?,
            )
        }
    };
    Ok(Opinion { target, category: required("category")?.into(), polarity })
}

/// The occurrence of `target` nearest to its stated offset. In the published files a target may
/// differ in letter case, and an offset may count UTF-16 units or be -1.
fn locate(target: &str, text: &str, stated: usize) -> Option<Span> {
    let fold = |c: char| if c.is_whitespace() { ' ' } else { c.to_lowercase().next().unwrap_or(c) };
    let (target, text): (Vec<_>, Vec<_>) =
        (target.chars().map(fold).collect(), text.chars().map(fold).collect());
    let starts = text
        .windows(target.len())
        .enumerate()
        .filter(|(_, window)| *window == target)
        .map(|(start, _)| start);
    starts.min_by_key(|start| start.abs_diff(stated)).map(|start| Span { start, end: start + target.len() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one_sentence(text: &str, opinion: &str) -> Result<Opinion> {
        let xml = format!(
            "<Reviews><Review><sentence><text>{text}</text>\n<Opinion category='A#B' {opinion}/></sentence></Review></Reviews>"
        );
        Ok(parse(&xml, Path::new("f.xml"))?.remove(0).labelled.opinions.remove(0))
    }

    #[test]
    fn targets_are_found_despite_the_quirks_of_the_published_files() {
        for (text, attributes, start) in [
            ("  tea &amp; tea", "target='tea' from='8' to='11'", Some(8)),
            ("Tea is hot", "target='tea' from='0' to='3'", Some(0)),
            ("😀😀 tea", "target='tea' from='5' to='8'", Some(3)),
            ("hot tea", "target='tea' from='-1' to='2'", Some(4)),
            ("hot tea", "target='NULL' from='4' to='7'", None),
            ("hot tea", "", None),
        ] {
            let opinion = one_sentence(text, &format!("polarity='conflict' {attributes}")).unwrap();
            assert_eq!(
                (opinion.target, opinion.polarity),
                (start.map(|start| Span { start, end: start + 3 }), None)
            );
        }
    }

    #[test]
    fn a_bad_opinion_is_reported_with_its_line() {
        let message = |attributes| one_sentence("tea", attributes).unwrap_err().to_string();
        assert_eq!(
            message("polarity='positive' target='pie'"),
            "f.xml, line 2: the target `pie` is not in its sentence"
        );
        assert!(message("polarity='good'").starts_with("f.xml, line 2: the polarity `good`"));
    }
}
