//! The titles of columns: those that we know, and how each is shown.

use std::collections::HashSet;

use crate::key::key;

/// The [`key`] of each title that clearly means the review itself. A key has no spaces, and it drops
/// Hindi's virama sign.
#[rustfmt::skip]
const TEXT_TITLES: [&str; 54] = [
    "text", "review", "reviews", "reviewtext", "reviewbody", "reviewcontent", "body", "content", "comment", "comments",
    "feedback", "sentence", "message", "texto", "reseña", "comentario", "opinión", "texte", "avis", "commentaire",
    "tekst", "recensie", "текст", "отзыв", "комментарий", "kommentar", "rezension", "comentário", "resenha", "metin",
    "yorum", "testo", "recensione", "commento", "opinia", "komentarz", "ulasan", "komentar", "bìnhluận", "nộidung",
    "文本", "评论", "评论内容", "评价内容", "内容", "レビュー", "本文", "コメント", "리뷰", "내용", "تعليق", "التعليق", "النص", "समीकषा",
];

/// Other common titles, which help to recognise a header.
#[rustfmt::skip]
const OTHER_TITLES: [&str; 18] = [
    "id", "name", "author", "user", "date", "title", "rating", "score", "stars", "city", "product", "language",
    "label", "sentiment", "polarity", "category", "term", "type",
];

/// Whether a title is a common name for the column of reviews.
pub fn names_text(title: &str) -> bool {
    TEXT_TITLES.contains(&key(title).as_str())
}

pub fn is_common_title(cell: &str) -> bool {
    // A key ignores punctuation, but a cell such as "Review!" is a review and not a title.
    let is_plain =
        cell.len() < 100 && cell.chars().all(|c| c.is_alphanumeric() || " _-#:".contains(c) || !c.is_ascii());
    is_plain && (names_text(cell) || OTHER_TITLES.contains(&key(cell).as_str()))
}

/// A title as a message shows it.
pub fn shown(title: &str) -> String {
    let start = String::from_iter(title.trim().chars().take(60)).replace(char::is_control, " ");
    let ellipsis = if title.trim().chars().nth(60).is_some() { "…" } else { "" };
    format!("\"{start}{ellipsis}\"")
}

pub fn unnamed(column: usize) -> String {
    format!("column {}", column + 1)
}

/// Gives each column a different name, so that no column overwrites another in the results.
pub fn unique_names(titles: &[String]) -> Vec<String> {
    let mut seen = HashSet::new();
    let name = |(at, title): (usize, &String)| {
        let mut name = if title.trim().is_empty() { unnamed(at) } else { title.trim().into() };
        while !seen.insert(name.clone()) {
            name = format!("{name} ({})", unnamed(at));
        }
        name
    };
    titles.iter().enumerate().map(name).collect()
}
