//! A text, `####`, and a list of triplets: (term, category, polarity) in M-ABSA (Wu et al. 2025), and
//! (the term's tokens, the opinion's tokens, polarity) in ASTE (Xu et al. 2020).
//!
//! The lists look like Python's, but a term may hold an unescaped quote. So a triplet is read from its end.

use polyaspect_reviews::Problem;

use super::record::{Record, Statement};

pub const SEPARATOR: &str = "####";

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

fn unquoted(field: &str) -> Option<String> {
    Some(field.trim().trim_matches(['\'', '"']).replace("\\'", "'"))
}

fn by_name(triplet: &str) -> Result<Statement, String> {
    let fields: Vec<_> = triplet.trim_start_matches('[').trim_end_matches(']').rsplitn(3, ',').collect();
    let [polarity, category, term] = fields[..] else {
        return Err(format!("`{triplet}` is not a term, a category and a polarity"));
    };
    Ok(Statement {
        term: unquoted(term),
        category: unquoted(category),
        polarity: unquoted(polarity),
        ..Statement::default()
    })
}

fn by_tokens(triplet: &str, text: &str) -> Result<Statement, String> {
    let parts = || {
        let (tokens, rest) = triplet.strip_prefix("([")?.split_once(']')?;
        let tokens: Vec<usize> =
            tokens.split(',').map(|token| token.trim().parse().ok()).collect::<Option<_>>()?;
        let all: Vec<_> = text.split(' ').collect();
        let term = all.get(*tokens.first()?..=*tokens.last()?)?.join(" ");
        let start = all[..tokens[0]].iter().map(|token| token.chars().count() + 1).sum();
        let polarity = unquoted(rest.trim_end_matches(')').rsplit(',').next()?);
        Some(Statement { term: Some(term), start: Some(start), polarity, ..Statement::default() })
    };
    parts().ok_or(format!("`{triplet}` is not a triplet of this sentence's tokens"))
}
