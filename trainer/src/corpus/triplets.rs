//! A text, `####`, and a list of tuples:
//!
//! - (term, category, polarity) in M-ABSA (Wu et al. 2025);
//! - the same and the opinion's words in ASQP (Zhang et al. 2021), OATS and ROAST (Chebolu et al. 2024);
//! - (the term's tokens, the opinion's tokens, polarity) in ASTE (Xu et al. 2020) and DMASTE (Xu et al. 2023).
//!
//! The lists look like Python's, but a term may hold an unescaped quote. So a tuple is read from its polarity.

use polyaspect_reviews::Problem;

use super::record::{Record, Statement, polarity_named};

const SEPARATOR: &str = "####";

/// Whether one of a text's first lines has a list after the separator. Plain text may have a run of `#` too.
pub fn starts(content: &str) -> bool {
    let has_list =
        |line: &str| line.split(SEPARATOR).skip(1).any(|after| after.trim_start().starts_with('['));
    content.lines().take(20).any(has_list)
}

/// Each text is a review of its own.
pub fn records(content: &str) -> Vec<Result<Record, Problem>> {
    let lines = (1..).zip(content.lines()).filter(|(_, line)| !line.trim().is_empty());
    lines
        .enumerate()
        .map(|(review, (line, content))| {
            record(content, line, review).map_err(|reason| Problem::at(line, reason))
        })
        .collect()
}

fn record(content: &str, line: usize, review: usize) -> Result<Record, String> {
    // DMASTE names the kind of product after the list.
    let content = match content.rsplit_once(SEPARATOR) {
        Some((before, _))
            if before.ends_with(']') && before.contains(SEPARATOR) && !content.trim_end().ends_with(']') =>
        {
            before
        }
        _ => content,
    };
    let (text, list) =
        content.rsplit_once(SEPARATOR).ok_or("expected a text, `####` and a list of triplets")?;
    let list = list
        .trim()
        .strip_prefix('[')
        .and_then(|list| list.strip_suffix(']'))
        .ok_or("the triplets are not in square brackets")?;
    let is_aste = list.trim_start().starts_with("([");
    let triplets =
        list.split(if is_aste { ")," } else { "], [" }).map(str::trim).filter(|triplet| !triplet.is_empty());
    let statement = |triplet| if is_aste { by_tokens(triplet, text) } else { by_name(triplet) };
    let opinions = triplets
        .map(|triplet| statement(triplet).map(|statement| Statement { line, ..statement }))
        .collect::<Result<_, _>>()?;
    Ok(Record { line, text: text.into(), review, out_of_scope: false, may_lose_terms: true, opinions })
}

fn unquoted(field: &str) -> String {
    field.trim().trim_matches(['\'', '"']).replace("\\'", "'")
}

fn by_name(tuple: &str) -> Result<Statement, String> {
    // Both the term and the opinion's words may hold commas.
    let fields = Vec::from_iter(tuple.trim_start_matches('[').trim_end_matches([']', ' ']).split(','));
    if fields.len() < 3 {
        return Err(format!("`{tuple}` is not a term, a category and a polarity"));
    }
    // A few published lines have a stray bracket after the polarity.
    let word_at = |at: usize| fields[at].trim_matches(|c: char| !c.is_alphanumeric());
    let is_polarity = |&at: &usize| polarity_named(word_at(at)).is_ok();
    let polarity = (2..fields.len()).find(is_polarity).unwrap_or(fields.len() - 1);
    Ok(Statement {
        term: Some(unquoted(&fields[..polarity - 1].join(","))),
        category: Some(unquoted(fields[polarity - 1])),
        polarity: Some(word_at(polarity).into()),
        expression: Some(unquoted(&fields[polarity + 1..].join(","))),
        ..Statement::default()
    })
}

fn by_tokens(triplet: &str, text: &str) -> Result<Statement, String> {
    let parts = || {
        let (of_term, rest) = triplet.strip_prefix("([")?.split_once(']')?;
        let (of_expression, rest) = rest.split_once('[')?.1.split_once(']')?;
        // DMASTE has the token -1 for an opinion with no term.
        let (term, start) =
            if of_term.trim() == "-1" { None } else { Some(words_at(of_term, text)?) }.unzip();
        let (expression, expression_start) = words_at(of_expression, text).unzip();
        let polarity = Some(unquoted(rest.trim_end_matches(')').rsplit(',').next()?));
        Some(Statement { term, start, polarity, expression, expression_start, ..Statement::default() })
    };
    parts().ok_or(format!("`{triplet}` is not a triplet of this sentence's tokens"))
}

/// The words from the first of some listed tokens to the last, and their offset.
fn words_at(list: &str, text: &str) -> Option<(String, usize)> {
    let listed: Vec<usize> = list.split(',').map(|token| token.trim().parse().ok()).collect::<Option<_>>()?;
    let tokens = Vec::from_iter(text.split(' '));
    let words = tokens.get(*listed.first()?..=*listed.last()?)?.join(" ");
    Some((words, tokens[..listed[0]].iter().map(|token| token.chars().count() + 1).sum()))
}
