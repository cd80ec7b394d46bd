//! The HTML that scraped and exported reviews carry.
//!
//! An HTML parser would also swallow `<3` and `<a bit slow>`, so only the tags that format text are removed.

use std::sync::LazyLock;

use regex::Regex;

use super::edit::Edit;

/// Tags that start a new paragraph.
const BLOCK_TAGS: &str =
    "p|div|li|ul|ol|dl|dt|dd|h[1-6]|hr|pre|blockquote|table|tbody|thead|tr|td|th|section|article|body|html";
/// Tags that may stand inside a sentence, or even a word.
const INLINE_TAGS: &str = "a|b|i|u|s|em|strong|span|font|small|big|sub|sup|mark|strike|del|ins|code|img|wbr";
const ATTRIBUTES: &str = r#"(?:\s+[a-z:_-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>]+))*"#;

static ENTITY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("&#?[0-9A-Za-z]+;").expect("the pattern is valid"));
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let name = format!("(?<line>br)|(?<block>{BLOCK_TAGS})|{INLINE_TAGS}");
    Regex::new(&format!(r"(?i)</?(?:{name}){ATTRIBUTES}\s*/?>(?<end>\r?\n)?|<!--[^<>]*-->"))
        .expect("the pattern is valid")
});

/// Each entity, such as `&eacute;` or `&#39;`, becomes its character.
pub fn entities(text: &str) -> Vec<Edit> {
    if !text.contains('&') {
        return vec![];
    }
    let mut edits = Vec::new();
    for entity in ENTITY.find_iter(text) {
        let decoded = htmlize::unescape_attribute(entity.as_str());
        // A few entities stand for two characters. They stay, because they could become two words with
        // one span.
        if decoded.chars().count() == 1 {
            edits.push(Edit { bytes: entity.range(), replacement: decoded.into_owned() });
        }
    }
    edits
}

/// `<br>` becomes a line break, and a block tag becomes an empty line. Any other tag is removed.
pub fn tags(text: &str) -> Vec<Edit> {
    if !text.contains('<') {
        return vec![];
    }
    let edit = |tag: regex::Captures| {
        let replacement = if tag.name("block").is_some() {
            "\n\n"
        } else if tag.name("line").is_some() || tag.name("end").is_some() {
            "\n"
        } else {
            ""
        };
        Edit { bytes: tag.get_match().range(), replacement: replacement.into() }
    };
    TAG.captures_iter(text).map(edit).collect()
}
