//! Universal Dependencies treebanks in CoNLL-U, with each tree moved onto our own words.
//!
//! A treebank divides text in its own way: "del" is two words there, and "e-mail" may be one. Each
//! of its words goes to the first of ours that it overlaps. Of several that meet in one of ours, the
//! highest in the tree speaks for it. One of ours that gets none hangs from the start of its token.

use std::{
    fs,
    iter::successors,
    path::{Path, PathBuf},
};

use polyaspect_model::{
    analysis::Span,
    parser::{Arc, Relation, Tree},
    text::{self, Word},
};

use crate::{
    Result,
    error::{InFile, OnLine},
    files,
};

/// A sentence of a treebank, as our segmenter divides it.
#[derive(Clone, Debug, PartialEq)]
pub struct Parsed {
    /// Its words.
    pub words: Vec<Word>,
    /// One arc for each.
    pub tree: Tree,
}

/// Whether a file's name says that it is a treebank.
pub fn is_treebank(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("conllu"))
}

/// Every sentence of a file, or of the `.conllu` files of a folder in the order of their names.
pub fn read_treebank(path: &Path) -> Result<Vec<Parsed>> {
    let mut paths = vec![PathBuf::from(path)];
    if path.is_dir() {
        let entries = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        paths = entries.in_file(path)?;
        paths.retain(|path| is_treebank(path));
        paths.sort();
    }
    let mut sentences = Vec::new();
    for path in &paths {
        sentences.extend(parse(&files::read_text(path)?, path)?);
    }
    if sentences.is_empty() { Err("it holds no CoNLL-U sentence").in_file(path) } else { Ok(sentences) }
}

fn parse(content: &str, path: &Path) -> Result<Vec<Parsed>> {
    let lines: Vec<(usize, &str)> =
        (1..).zip(content.lines()).filter(|(_, line)| !line.starts_with('#')).collect();
    let mut sentences = Vec::new();
    for block in lines.split(|(_, line)| line.trim().is_empty()).filter(|block| !block.is_empty()) {
        let mut sentence = Sentence::default();
        for &(number, line) in block {
            sentence.add(line).on_line(path, number)?;
        }
        sentences.push(sentence.on_our_words().on_line(path, block[0].0)?);
    }
    sentences.retain(|sentence| !sentence.words.is_empty());
    Ok(sentences)
}

/// A sentence as the treebank divides it.
#[derive(Default)]
struct Sentence {
    text: String,
    nodes: Vec<(Span, Arc)>,
    /// The last token, and the number of the last word that it holds.
    token: (Span, usize),
}

impl Sentence {
    fn add(&mut self, line: &str) -> std::result::Result<(), &'static str> {
        let [id, form, _, _, _, _, head, label, _, notes] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err("expected ten fields between tabs");
        };
        if id.contains('.') {
            return Ok(());
        }
        let last: usize =
            id.rsplit('-').next().and_then(|id| id.parse().ok()).ok_or("the ID is not a number")?;
        if last > self.token.1 {
            let start = self.text.chars().count();
            self.token = (Span { start, end: start + form.chars().count() }, last);
            self.text.extend([form, if notes.contains("SpaceAfter=No") { "" } else { " " }]);
        }
        if id.contains('-') {
            return Ok(());
        }
        // "do" and "n't" are spelt out in "don't", so each has its own span. "el" is not in "del".
        let token = self.token.0;
        let length = form.chars().count();
        let ending = Span { start: token.end.saturating_sub(length).max(token.start), end: token.end };
        let span = if last == self.token.1 && ending.of(&self.text) == form { ending } else { token };
        let head = head.parse::<usize>().map_err(|_| "the HEAD is not a number")?.checked_sub(1);
        self.nodes.push((span, Arc { head, relation: Relation::named(label) }));
        Ok(())
    }

    fn on_our_words(self) -> std::result::Result<Parsed, &'static str> {
        let Self { text, nodes, .. } = self;
        let count = nodes.len();
        let depth = |node| successors(Some(node), |&node: &usize| nodes[node].1.head).take(count + 1).count();
        let is_tree = nodes.iter().filter(|(_, arc)| arc.head.is_none()).count() == 1
            && nodes.iter().all(|(_, arc)| arc.head < Some(count))
            && (0..count).all(|node| depth(node) <= count);
        if !is_tree {
            return Err("the heads of this sentence do not make one tree");
        }
        let words = text::words(&text);
        let owner = |node: usize| text::words_in(&words, nodes[node].0).start.min(words.len() - 1);
        let arc_of = |(at, word): (usize, &Word)| -> std::result::Result<_, &str> {
            if let Some(node) = (0..count).filter(|&node| owner(node) == at).min_by_key(|&node| depth(node)) {
                return Ok(Arc { head: nodes[node].1.head.map(owner), ..nodes[node].1 });
            }
            let token = (nodes.iter().position(|(span, _)| span.overlaps(word.span)))
                .ok_or("a token of this sentence has a range of IDs, and no word in that range")?;
            let relation = Relation::named(if text::is_word_like(&word.text) { "flat" } else { "punct" });
            Ok(Arc { head: Some(owner(token)), relation })
        };
        Ok(Parsed {
            tree: words.iter().enumerate().map(arc_of).collect::<std::result::Result<_, _>>()?,
            words,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row is an ID, a form, a head, a relation and the notes.
    fn read(rows: &str) -> Result<String> {
        let line = |row: &str| match row.split(' ').collect::<Vec<_>>()[..] {
            [id, form, head, label, notes] => {
                format!("{id}\t{form}\t_\t_\t_\t_\t{head}\t{label}\t_\t{notes}\r\n")
            }
            _ => format!("{row}\n"),
        };
        let Parsed { words, tree } =
            parse(&rows.split('|').map(line).collect::<String>(), Path::new("f"))?.remove(0);
        let show = |(word, arc): (&Word, &Arc)| {
            format!(
                "{}<{}:{} ",
                word.text,
                arc.head.map_or("", |head| &words[head].text),
                arc.relation.name()
            )
        };
        Ok(words.iter().zip(&tree).map(show).collect())
    }

    #[test]
    fn a_tree_moves_onto_our_words() {
        let merged =
            "# text|1 sopa 0 root _|2-3 del _ _ _|2 de 4 case _|3 el 4 det _|4 día 1 nmod:poss _|4.1 x _ _ _";
        assert_eq!(read(merged).unwrap(), "sopa<:root del<día:case día<sopa:nmod ");
        let split =
            "1-2 Don't _ _ _|1 Do 3 aux _|2 n't 3 advmod _|3 e-mail 0 root SpaceAfter=No|4 ! 3 punct _";
        assert_eq!(read(split).unwrap(), "Do<e:aux n't<e:advmod e<:root -<e:punct mail<e:flat !<e:punct ");
    }

    #[test]
    fn a_broken_sentence_is_reported_with_its_line() {
        let message = |rows| read(rows).unwrap_err().to_string();
        assert_eq!(message("1 a 0 root _|oops"), "f, line 2: expected ten fields between tabs");
        assert!(message("1 a 0 root _|2-3 del _ _ _").contains("no word in that range"));
        for rows in ["1 a 0 root _|2 b 3 dep _|3 c 2 dep _", "1 a 0 root _|2 b 9 dep _", "1 a 1 dep _"] {
            assert_eq!(message(rows), "f, line 1: the heads of this sentence do not make one tree");
        }
    }
}
