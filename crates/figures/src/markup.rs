//! A tree of HTML or SVG elements, and the code that writes it as text.

use std::fmt::{self, Display, Write};

/// A node of the tree.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// An element, which may have children.
    Element(Element),
    /// A text, which is escaped when it is written.
    Text(String),
}

/// An HTML or SVG element. Its tag and the names of its attributes are not escaped. They are static
/// strings, so that they cannot come from a user.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    /// The name of the tag.
    pub name: &'static str,
    /// The name and the value of each attribute, in the order in which they are written.
    pub attributes: Vec<(&'static str, String)>,
    /// Identifies the element among its siblings. When the page draws a figure again, it moves the
    /// element with the same key and does not replace it, so the move can be animated.
    pub key: Option<String>,
    /// The nodes inside the element.
    pub children: Vec<Node>,
}

/// Makes an element with no attributes and no children.
pub fn element(name: &'static str) -> Element {
    Element { name, ..Element::default() }
}

impl Element {
    /// Adds an attribute.
    pub fn set(mut self, name: &'static str, value: impl ToString) -> Self {
        self.attributes.push((name, value.to_string()));
        self
    }

    /// Adds attributes that are lengths, each rounded to a tenth of a pixel.
    pub(crate) fn set_lengths<const N: usize>(mut self, lengths: [(&'static str, f32); N]) -> Self {
        for (name, length) in lengths {
            self = self.set(name, (length * 10.0).round() / 10.0);
        }
        self
    }

    /// Sets the key.
    pub(crate) fn keyed(self, key: impl ToString) -> Self {
        Self { key: Some(key.to_string()), ..self }
    }

    /// Adds a child in place.
    pub(crate) fn push(&mut self, child: impl Into<Node>) {
        self.children.push(child.into());
    }

    /// Adds a child, and returns the element for the next call.
    pub(crate) fn with(mut self, child: impl Into<Node>) -> Self {
        self.push(child);
        self
    }

    /// Adds several children, and returns the element for the next call.
    pub(crate) fn with_all(mut self, children: impl IntoIterator<Item = impl Into<Node>>) -> Self {
        self.children.extend(children.into_iter().map(Into::into));
        self
    }
}

impl From<Element> for Node {
    fn from(element: Element) -> Self {
        Self::Element(element)
    }
}

impl From<String> for Node {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// Writes a text so that no part of it is read as markup. XML forbids control characters other than
/// white space even when they are escaped, so they become the replacement character.
fn escape(text: &str, output: &mut fmt::Formatter) -> fmt::Result {
    text.chars().try_for_each(|c| match c {
        '&' => output.write_str("&amp;"),
        '<' => output.write_str("&lt;"),
        '>' => output.write_str("&gt;"),
        '"' => output.write_str("&quot;"),
        '\t' | '\n' | '\r' => output.write_char(c),
        '\0'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => output.write_char('\u{fffd}'),
        _ => output.write_char(c),
    })
}

impl Display for Element {
    fn fmt(&self, output: &mut fmt::Formatter) -> fmt::Result {
        write!(output, "<{}", self.name)?;
        for (name, value) in &self.attributes {
            write!(output, " {name}=\"")?;
            escape(value, output)?;
            output.write_char('"')?;
        }
        output.write_char('>')?;
        for child in &self.children {
            match child {
                Node::Element(element) => element.fmt(output)?,
                Node::Text(text) => escape(text, output)?,
            }
        }
        write!(output, "</{}>", self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_content_and_in_attributes() {
        let hostile = "\"><b>&\u{1b}";
        let escaped = "&quot;&gt;&lt;b&gt;&amp;\u{fffd}";
        assert_eq!(
            element("p").set("title", hostile).with(hostile).to_string(),
            format!("<p title=\"{escaped}\">{escaped}</p>")
        );
    }
}
