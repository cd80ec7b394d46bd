//! How the names of columns and fields are compared.

/// The letters and digits of a title, in lower case. Both `Review Text` and `review_text` become
/// `reviewtext`. A title without letters or digits is only trimmed.
pub fn key(title: &str) -> String {
    let letters: String =
        title.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    if letters.is_empty() { title.trim().into() } else { letters }
}
