//! Measures text and arranges the parts of a figure. All lengths are in pixels.

use unicode_width::UnicodeWidthChar;

use crate::markup::{Element, element};

/// Estimates the width of a text. We cannot know which fonts will show an SVG file, so the estimate
/// is a little too large.
pub fn text_width(text: &str, font_size: f32) -> f32 {
    font_size * text.chars().map(width_in_ems).sum::<f32>()
}

fn width_in_ems(character: char) -> f32 {
    let terminal_columns = character.width().unwrap_or(0);
    match character {
        _ if terminal_columns == 0 => 0.0,
        // Most emoji are in this range.
        '\u{1f000}'.. => 1.3,
        _ if terminal_columns >= 2 => 1.02,
        'i' | 'l' | 'j' | 'I' | '.' | ',' | '\'' | ' ' | '!' | ':' | ';' => 0.32,
        'f' | 'r' | 't' => 0.43,
        'm' | 'w' | 'M' | 'W' | 'ж' | 'ш' | 'щ' | 'ю' | 'ы' | 'ф' | '%' | '#' => 0.95,
        _ if character.is_uppercase() => 0.74,
        _ => 0.64,
    }
}

/// Breaks a text into lines. A line may end at a space or after a wide character, as in Chinese. A
/// word that is wider than a whole line may be broken anywhere.
pub fn wrap_text(text: &str, font_size: f32, max_width: f32) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    for word in text.split_inclusive(|c: char| c.is_whitespace() || c.width() == Some(2)) {
        let is_too_long = text_width(word, font_size) > max_width;
        // A part is the whole word, or one character of a word that is too long.
        for part in word.split_inclusive(|_| is_too_long) {
            // A line should not start with a lone punctuation mark, which has at most three bytes.
            let may_start_line = is_too_long || part.contains(char::is_alphanumeric) || part.len() > 3;
            let width_with_part = text_width(&line, font_size) + text_width(part.trim_end(), font_size);
            if may_start_line && width_with_part > max_width - font_size {
                lines.push(std::mem::take(&mut line));
            }
            line += part;
        }
    }
    lines.push(line);
    lines
}

/// The positions of boxes that fill one row after another, as words fill lines.
pub struct Rows {
    /// The top left corner of each box, as `[x, y]`.
    pub corners: Vec<[f32; 2]>,
    /// The height of all the rows together.
    pub height: f32,
}

impl Rows {
    /// Places boxes of these widths, with `gap` between two boxes of a row.
    pub fn fill(widths: impl IntoIterator<Item = f32>, gap: f32, row_height: f32, max_width: f32) -> Self {
        let mut rows = Self { corners: Vec::new(), height: 0.0 };
        let mut x = 0.0;
        let mut y = 0.0;
        for width in widths {
            if x > 0.0 && x + width > max_width {
                x = 0.0;
                y += row_height;
            }
            rows.corners.push([x, y]);
            rows.height = y + row_height;
            x += width + gap;
        }
        rows
    }
}

/// Makes an empty SVG group whose origin is at this point.
pub fn group_at(x: f32, y: f32) -> Element {
    element("g").set("transform", format!("translate({x:.1} {y:.1})"))
}

/// A part of a figure whose top left corner is at the origin.
pub struct Block {
    pub group: Element,
    pub height: f32,
}

impl Block {
    pub fn new(group: Element, height: f32) -> Self {
        Self { group, height }
    }

    /// Puts each block below the one before it.
    pub fn stack(gap: f32, blocks: impl IntoIterator<Item = Block>) -> Self {
        let mut group = element("g");
        let mut y = 0.0;
        for block in blocks {
            group.push(group_at(0.0, y).with(block.group));
            y += block.height + gap;
        }
        Self { group, height: (y - gap).max(0.0) }
    }

    /// Adds an attribute to the block's group.
    pub fn set(self, name: &'static str, value: impl ToString) -> Self {
        Self { group: self.group.set(name, value), ..self }
    }
}
