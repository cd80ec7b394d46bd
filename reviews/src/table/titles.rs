//! The titles of columns: those that we know, and how each is shown.

use std::collections::HashSet;

/// The [`key`] of each title that plainly means the review itself. A key has no spaces, nor Hindi's virama.
#[rustfmt::skip]
const TEXT_TITLES: [&str; 54] = [
    "text", "review", "reviews", "reviewtext", "reviewbody", "reviewcontent", "body", "content", "comment", "comments",
    "feedback", "sentence", "message", "texto", "reseña", "comentario", "opinión", "texte", "avis", "commentaire",
    "tekst", "recensie", "текст", "отзыв", "комментарий", "kommentar", "rezension", "comentário", "resenha", "metin",
    "yorum", "testo", "recensione", "commento", "opinia", "komentarz", "ulasan", "komentar", "bìnhluận", "nộidung",
    "文本", "评论", "评论内容", "评价内容", "内容", "レビュー", "本文", "コメント", "리뷰", "내용", "تعليق", "التعليق", "النص", "समीकषा",
];

/// Other titles by which a header is known.
#[rustfmt::skip]
const OTHER_TITLES: [&str; 18] = [
    "id", "name", "author", "user", "date", "title", "rating", "score", "stars", "city", "product", "language",
    "label", "sentiment", "polarity", "category", "term", "type",
];

/// What the ways of writing one title share: `Review Text` and `review_text` meet in it.
pub fn key(title: &str) -> String {
    let letters: String =
        title.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    if letters.is_empty() { title.trim().into() } else { letters }
}

pub fn names_text(title: &str) -> bool {
    TEXT_TITLES.contains(&&key(title)[..])
}

pub fn is_common_title(cell: &str) -> bool {
    // "Review!" is a review.
    let is_plain =
        cell.len() < 100 && cell.chars().all(|c| c.is_alphanumeric() || " _-#:".contains(c) || !c.is_ascii());
    is_plain && (names_text(cell) || OTHER_TITLES.contains(&&key(cell)[..]))
}

/// A title as a message shows it.
pub fn shown(title: &str) -> String {
    let start = String::from_iter(title.trim().chars().take(60)).replace(char::is_control, " ");
    format!("\"{start}{}\"", if title.trim().chars().nth(60).is_some() { "…" } else { "" })
}

pub fn unnamed(column: usize) -> String {
    format!("column {}", column + 1)
}

/// A name for each column that no other has, so that none overwrites another in the results.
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
