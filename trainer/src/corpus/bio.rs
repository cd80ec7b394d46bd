//! BIO columns: a token and its tag on each line, and an empty line after each sentence. A polarity
//! may be part of the tag, as in `B-POS`, or follow it.

use polyaspect_reviews::Problem;

use super::record::{Record, Statement};

/// Whether most of a text's first lines are a token and a tag.
pub fn starts(content: &str) -> bool {
    let lines = || content.lines().filter(|line| !line.trim().is_empty()).take(20);
    2 * lines().filter(|line| fields(line).is_some()).count() > lines().count()
}

/// The token, its tag, and what follows the tag.
fn fields(line: &str) -> Option<(&str, &str, &str)> {
    let is_tag = |tag: &str| matches!(tag.split('-').next(), Some("O" | "B" | "I"));
    let (before, last) = line.trim().rsplit_once(char::is_whitespace)?;
    if is_tag(last) {
        return Some((before.trim_end(), last, ""));
    }
    let (token, tag) = before.trim_end().rsplit_once(char::is_whitespace)?;
    is_tag(tag).then_some((token.trim_end(), tag, last))
}

/// A sentence's text is its tokens with spaces between them, except between two Chinese characters.
pub fn records(content: &str) -> Vec<Result<Record, Problem>> {
    let lines: Vec<(usize, &str)> = (1..).zip(content.lines()).collect();
    let sentences = lines.split(|(_, line)| line.trim().is_empty()).filter(|sentence| !sentence.is_empty());
    sentences.enumerate().map(|(review, lines)| record(lines, review)).collect()
}

fn record(lines: &[(usize, &str)], review: usize) -> Result<Record, Problem> {
    let mut record = Record { line: lines[0].0, review, ..Record::default() };
    let is_han = |c| matches!(c, '\u{3400}'..='\u{9fff}');
    let mut length = 0;
    let mut in_term = false;
    for &(line, content) in lines {
        let (token, tag, more) =
            fields(content).ok_or(Problem::at(line, "expected a token and its tag, which is O, B or I"))?;
        let gap =
            if length == 0 || record.text.ends_with(is_han) && token.starts_with(is_han) { "" } else { " " };
        match (tag.starts_with('I') && in_term, record.opinions.last_mut()) {
            _ if tag.starts_with('O') => {}
            (true, Some(last)) => last.term.get_or_insert_default().extend([gap, token]),
            _ => {
                let is_polarity = |name: &&str| {
                    ["pos", "neg", "neu", "con"].iter().any(|prefix| name.to_lowercase().starts_with(prefix))
                };
                let polarity = [tag.rsplit('-').next().unwrap_or(""), more]
                    .into_iter()
                    .find(is_polarity)
                    .map(String::from);
                record.opinions.push(Statement {
                    line,
                    term: Some(token.into()),
                    start: Some(length + gap.len()),
                    polarity,
                    ..Statement::default()
                });
            }
        }
        record.text.extend([gap, token]);
        length += gap.len() + token.chars().count();
        in_term = !tag.starts_with('O');
    }
    Ok(record)
}
