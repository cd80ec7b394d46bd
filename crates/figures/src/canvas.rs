//! The colours and the shapes that all the figures share: text, words in boxes, and bars. All lengths
//! are in pixels.

use polyaspect_core::analysis::{Polarity, Probabilities};

use crate::{
    format::percent,
    layout::{Block, group_at, text_width, wrap_text},
    markup::{Element, element},
};

pub const NORMAL_FONT: f32 = 14.0;
pub const SMALL_FONT: f32 = 12.0;
pub const WORD_HEIGHT: f32 = 26.0;
pub const WORD_GAP: f32 = 5.0;
pub const BAR_ROW_HEIGHT: f32 = 20.0;
/// The space to the left of a bar, for its label.
pub const BAR_LABEL_WIDTH: f32 = 68.0;
/// The space to the right of a bar, for its value.
const BAR_VALUE_WIDTH: f32 = 46.0;
/// The space on the two sides of a word in its box, together.
const WORD_PADDING: f32 = 12.0;
/// The letters of a longer word are squeezed into this width.
const MAX_WORD_WIDTH: f32 = 260.0;
const MIN_WIDTH_FOR_TWO_COLUMNS: f32 = 600.0;
const COLUMN_GAP: f32 = 28.0;
/// Bold text is about this many times as wide as normal text.
const BOLD_WIDTH_RATIO: f32 = 1.12;

/// A colour, named for its purpose. Its value depends on the page's theme.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Colour {
    Paper,
    Panel,
    Ink,
    Faint,
    Line,
    Accent,
    Of(Polarity),
}

/// The colours of a word in its box.
#[derive(Clone, Copy)]
pub struct WordStyle {
    pub fill: Colour,
    pub border: Colour,
    pub text: Colour,
}

impl WordStyle {
    pub fn filled(colour: Colour) -> Self {
        Self { fill: colour, border: colour, text: Colour::Paper }
    }

    pub fn outlined(border: Colour, text: Colour) -> Self {
        Self { fill: Colour::Paper, border, text }
    }
}

/// Returns the width of the box around a word.
pub fn word_width(text: &str) -> f32 {
    (text_width(text, NORMAL_FONT) + WORD_PADDING).clamp(24.0, MAX_WORD_WIDTH)
}

/// The place where a figure is drawn: the page, or an SVG file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Canvas {
    /// The available width, in pixels.
    pub width: f32,
    /// On the page, the colours follow the theme and words can be buttons. A file has fixed light colours.
    pub is_page: bool,
}

impl Canvas {
    /// The canvas of an SVG file. It is about as wide as the text on a slide.
    pub const FILE: Self = Self { width: 760.0, is_page: false };

    pub(crate) fn css_colour(self, colour: Colour) -> &'static str {
        let (on_page, in_file) = match colour {
            Colour::Paper => ("var(--paper)", "#fdfcfa"),
            Colour::Panel => ("var(--panel)", "#f2f0eb"),
            Colour::Ink => ("var(--ink)", "#1f2328"),
            Colour::Faint => ("var(--faint)", "#5b6067"),
            Colour::Line => ("var(--line)", "#c9c6be"),
            Colour::Accent => ("var(--accent)", "#3a53b4"),
            Colour::Of(Polarity::Positive) => ("var(--positive)", "#116b45"),
            Colour::Of(Polarity::Negative) => ("var(--negative)", "#b0301f"),
            Colour::Of(Polarity::Neutral) => ("var(--neutral)", "#755c00"),
        };
        if self.is_page { on_page } else { in_file }
    }

    /// Wraps a block in an `svg` element. A screen reader reads the `description` aloud.
    pub(crate) fn svg(self, role: &str, description: &str, content: Block) -> Element {
        let margin = if self.is_page { 2.0 } else { 16.0 };
        let width = (self.width + 2.0 * margin).ceil();
        let height = (content.height + 2.0 * margin).ceil();
        let mut svg = element("svg")
            .set_lengths([("width", width), ("height", height)])
            .set("viewBox", format!("0 0 {width} {height}"))
            .set("role", role)
            .set("aria-label", description)
            .set("font-family", "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif");
        if !self.is_page {
            let background = self.rectangle([0.0, 0.0, width, height], 0.0, Colour::Paper);
            svg = svg.set("xmlns", "http://www.w3.org/2000/svg").with(background);
        }
        svg.with(group_at(margin, margin).with(content.group))
    }

    fn column_count(self) -> usize {
        if self.width >= MIN_WIDTH_FOR_TWO_COLUMNS { 2 } else { 1 }
    }

    /// Returns the canvas for one of the blocks that [`Self::columns`] arranges.
    pub(crate) fn column(self) -> Self {
        Self { width: (self.width + COLUMN_GAP) / self.column_count() as f32 - COLUMN_GAP, ..self }
    }

    /// Arranges blocks in two columns if there is room, and otherwise in one.
    pub(crate) fn columns(self, blocks: impl IntoIterator<Item = Block>) -> Block {
        let mut blocks = blocks.into_iter();
        let mut rows = Vec::new();
        while let Some(left) = blocks.next() {
            let mut row = Block::new(element("g").with(left.group), left.height);
            if self.column_count() == 2
                && let Some(right) = blocks.next()
            {
                row.group.push(group_at(self.column().width + COLUMN_GAP, 0.0).with(right.group));
                row.height = row.height.max(right.height);
            }
            rows.push(row);
        }
        Block::stack(20.0, rows)
    }

    pub(crate) fn rectangle(self, [x, y, width, height]: [f32; 4], radius: f32, fill: Colour) -> Element {
        element("rect")
            .set_lengths([("x", x), ("y", y), ("width", width.max(0.0)), ("height", height), ("rx", radius)])
            .set("fill", self.css_colour(fill))
    }

    pub(crate) fn path(self, data: String, stroke: Colour, width: f32) -> Element {
        element("path")
            .set("d", data)
            .set("fill", "none")
            .set("stroke", self.css_colour(stroke))
            .set("stroke-width", width)
    }

    pub(crate) fn text(self, [x, baseline]: [f32; 2], font_size: f32, colour: Colour, text: &str) -> Element {
        element("text")
            .set_lengths([("x", x), ("y", baseline), ("font-size", font_size)])
            .set("fill", self.css_colour(colour))
            .with(text)
    }

    /// Draws a text in as many lines as it needs.
    pub(crate) fn paragraph(self, font_size: f32, colour: Colour, text: &str) -> Block {
        let line_height = (1.4 * font_size).round();
        let mut paragraph = Block::new(element("g"), 0.0);
        for line in wrap_text(text, font_size, self.width) {
            paragraph.height += line_height;
            let baseline = paragraph.height - 0.4 * font_size;
            paragraph.group.push(self.text([0.0, baseline], font_size, colour, &line));
        }
        paragraph
    }

    /// Draws a paragraph in small, faint letters.
    pub(crate) fn note(self, text: &str) -> Block {
        self.paragraph(SMALL_FONT, Colour::Faint, text)
    }

    pub(crate) fn heading(self, text: &str) -> Block {
        let narrower = Self { width: self.width / BOLD_WIDTH_RATIO, ..self };
        narrower.paragraph(NORMAL_FONT, Colour::Ink, text).set("font-weight", 600)
    }

    /// Draws a word in a box whose top left corner is at the origin.
    pub(crate) fn word(self, text: &str, style: WordStyle) -> Element {
        let width = word_width(text);
        let frame = self
            .rectangle([0.0, 0.0, width, WORD_HEIGHT], 5.0, style.fill)
            .set("stroke", self.css_colour(style.border));
        let mut label =
            self.text([width / 2.0, 18.0], NORMAL_FONT, style.text, text).set("text-anchor", "middle");
        if width == MAX_WORD_WIDTH {
            label = label.set("textLength", width - WORD_PADDING).set("lengthAdjust", "spacingAndGlyphs");
        }
        element("g").with(frame).with(label)
    }

    /// Returns the width that is left for a bar between its label and its value.
    pub(crate) fn bar_width(self) -> f32 {
        self.width - BAR_LABEL_WIDTH - BAR_VALUE_WIDTH
    }

    /// Draws one row of a bar chart: a label, the shapes of the bar, and a value.
    pub(crate) fn bar_row(self, label: &str, shapes: [Element; 2], value: &str) -> Block {
        let label = self.text([0.0, 13.0], SMALL_FONT, Colour::Ink, label);
        let value = self
            .text([self.width, 13.0], SMALL_FONT, Colour::Ink, value)
            .set("text-anchor", "end")
            .set("class", "value");
        Block::new(element("g").with(label).with_all(shapes).with(value), BAR_ROW_HEIGHT)
    }

    /// Draws a probability as a bar. `None` stands for an action that is illegal.
    pub(crate) fn probability_bar(self, label: &str, probability: Option<f32>, colour: Colour) -> Block {
        let bar = |share: f32, fill| {
            self.rectangle([BAR_LABEL_WIDTH, 5.0, self.bar_width() * share, 9.0], 4.5, fill)
        };
        let shapes = [bar(1.0, Colour::Panel), bar(probability.unwrap_or(0.0), colour)];
        let value = probability.map_or("illegal".into(), percent);
        self.bar_row(label, shapes, &value).set("class", "bar")
    }

    pub(crate) fn polarity_bars(self, probabilities: Probabilities) -> Block {
        let bars = Polarity::ALL.map(|polarity| {
            self.probability_bar(polarity.name(), Some(probabilities.of(polarity)), Colour::Of(polarity))
        });
        Block::stack(0.0, bars)
    }
}
