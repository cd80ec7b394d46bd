//! The XML of SemEval-2016 task 5, subtask 1, and that of SemEval-2014 task 4, which MAMS has too.

use polyaspect_reviews::Problem;
use roxmltree::{Document, Node};

use super::record::{Record, Statement};

pub fn records(xml: &str) -> Vec<Result<Record, Problem>> {
    let document = match Document::parse(xml) {
        Ok(document) => document,
        Err(error) => {
            return vec![Err(Problem::at(error.pos().row as usize, format!("not valid XML: {error}")))];
        }
    };
    let line_ends = Vec::from_iter(xml.match_indices('\n').map(|(at, _)| at));
    let line_of = |node: Node| 1 + line_ends.partition_point(|&end| end < node.range().start);
    let statement = |node: Node| {
        let attribute = |name| node.attribute(name).map(String::from);
        if attribute("category").is_none_or(|name| name.trim().is_empty()) && !node.has_tag_name("aspectTerm")
        {
            return Err(Problem::at(line_of(node), "the opinion has no category"));
        }
        Ok(Statement {
            line: line_of(node),
            term: attribute("target").or(attribute("term")),
            start: attribute("from").and_then(|from| from.trim().parse().ok()),
            category: attribute("category"),
            polarity: Some(attribute("polarity").unwrap_or_default()),
            ..Statement::default()
        })
    };
    let record = |review, sentence: Node| {
        let text = named(sentence, "text")
            .next()
            .ok_or(Problem::at(line_of(sentence), "the sentence has no <text>"))?;
        let opinions =
            ["Opinion", "aspectTerm", "aspectCategory"].into_iter().flat_map(|name| named(sentence, name));
        Ok(Record {
            line: line_of(sentence),
            text: text.descendants().filter(Node::is_text).filter_map(|part| part.text()).collect(),
            review,
            out_of_scope: sentence
                .attribute("OutOfScope")
                .is_some_and(|value| value.eq_ignore_ascii_case("true")),
            may_lose_terms: false,
            opinions: opinions.map(statement).collect::<Result<_, _>>()?,
        })
    };
    // In 2014 each sentence stands alone.
    let unit = if document.root_element().has_tag_name("sentences") { "sentence" } else { "Review" };
    let reviews = named(document.root(), unit).enumerate();
    reviews
        .flat_map(|(review, element)| {
            named(element, "sentence").map(move |sentence| record(review, sentence))
        })
        .collect()
}

fn named<'a, 'input>(parent: Node<'a, 'input>, name: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
    parent.descendants().filter(move |node| node.has_tag_name(name))
}
