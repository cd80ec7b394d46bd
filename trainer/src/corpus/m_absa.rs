//! The lines of M-ABSA (Wu et al. 2025): a text, `####`, and a list of (term, category, polarity).
//!
//! The lists look like Python's, but a term may hold an unescaped quote. So a triplet is read from
//! its end, and its term is not read.

use std::path::Path;

use polyaspect_model::metrics::{Labelled, Opinion};

use super::{CorpusSentence, polarity_named};
use crate::{Result, error::InFile, files};

/// Whether a file's name says that it has this format.
pub fn is_m_absa(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt"))
}

/// Every text of a file, each as a review of its own.
pub fn read_m_absa(path: &Path) -> Result<Vec<CorpusSentence>> {
    let content = files::read_text(path)?;
    let lines = (1..).zip(content.lines()).filter(|(_, line)| !line.trim().is_empty());
    let sentence = |(review, (number, line))| {
        Ok(CorpusSentence { labelled: parse(line).on_line(path, number)?, review, out_of_scope: false })
    };
    lines.enumerate().map(sentence).collect()
}

fn parse(line: &str) -> std::result::Result<Labelled, String> {
    let (text, list) = line.rsplit_once("####").ok_or("expected a text, `####` and a list of triplets")?;
    let list = list.trim().trim_start_matches('[').trim_end_matches(']');
    let opinion = |triplet: &str| {
        let fields: Vec<_> =
            triplet.rsplitn(3, ',').map(|field| field.trim().trim_matches(['\'', '"'])).collect();
        let [polarity, category, _] = fields[..] else {
            return Err(format!("`{triplet}` is not a term, a category and a polarity"));
        };
        Ok(Opinion { target: None, category: category.into(), polarity: polarity_named(polarity)? })
    };
    let opinions = list.split("], [").filter(|triplet| !triplet.is_empty()).map(opinion);
    Ok(Labelled { text: text.into(), opinions: opinions.collect::<std::result::Result<_, _>>()? })
}

#[cfg(test)]
mod tests {
    use polyaspect_model::analysis::Polarity::{Negative, Positive};

    use super::*;

    #[test]
    fn quotes_and_commas_in_a_term_do_no_harm() {
        let line =
            "L'écran, bof.####[['L'écran, bof', 'Screen#Size', 'negative'], ['NULL', \"A#B\", 'positive']]";
        let Labelled { text, opinions } = parse(line).unwrap();
        let labels: Vec<_> =
            opinions.iter().map(|opinion| (&opinion.category[..], opinion.polarity)).collect();
        assert_eq!(
            (&text[..], labels),
            ("L'écran, bof.", vec![("Screen#Size", Some(Negative)), ("A#B", Some(Positive))])
        );
        assert_eq!(parse("Hm.####[]").unwrap().opinions, []);
        assert!(parse("Hm.####[['a', 'b']]").is_err() && parse("Hm.").is_err());
    }
}
