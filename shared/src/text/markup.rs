//! The HTML that scraped and exported reviews carry.
//!
//! An HTML parser would also swallow `<3` and `<a bit slow>`, so only the tags that format text are removed.

use std::sync::LazyLock;

use regex::Regex;

use super::plain::Edit;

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
    let edit = |entity: regex::Match| {
        let character = htmlize::unescape_attribute(entity.as_str());
        // The few entities that stand for two characters could become two words with one span.
        (character.chars().count() == 1).then(|| (entity.range(), character.into_owned()))
    };
    ENTITY.find_iter(text).filter_map(edit).collect()
}

/// `<br>` becomes a line break, a block's tag an empty line, and any other tag nothing.
pub fn tags(text: &str) -> Vec<Edit> {
    if !text.contains('<') {
        return vec![];
    }
    let edit = |tag: regex::Captures| {
        let replacement = if tag.name("block").is_some() {
            "\n\n"
        } else if tag.name("line").or(tag.name("end")).is_some() {
            "\n"
        } else {
            ""
        };
        (tag.get_match().range(), replacement.into())
    };
    TAG.captures_iter(text).map(edit).collect()
}
