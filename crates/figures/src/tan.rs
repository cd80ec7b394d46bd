//! The TAN figure, which shows one configuration.
//!
//! The buffer and the two stacks are three horizontal lanes. Each word keeps its place in the sentence,
//! and rises from lane to lane as the actions move it. The partial trees are drawn above the output stack.

use std::ops::Range;

use polyaspect_core::{
    tan::{Action, Configuration, roots},
    text::Word,
    trace::Step,
};

use crate::{
    canvas::{Canvas, Colour, SMALL_FONT, WORD_GAP, WordStyle, word_width},
    format::percent,
    layout::{Block, group_at},
    markup::{Element, element},
};

/// The distance between an arc and the next one above it.
const ARC_SPACING: f32 = 15.0;
/// If the arcs would need more height than this, they are drawn closer together.
const MAX_ARCS_HEIGHT: f32 = 135.0;
const LANE_HEIGHT: f32 = 52.0;
const LANE_GAP: f32 = 4.0;
const LEFT_PADDING: f32 = 8.0;
/// The lanes from top to bottom.
const LANE_NAMES: [&str; 3] = ["Output stack", "Candidate stack", "Buffer"];
// The two panels under the lanes keep their heights when they are empty, so that the page's controls
// below them do not move.
const ACTION_PANEL_HEIGHT: f32 = 84.0;
const RELATION_PANEL_HEIGHT: f32 = 64.0;

/// What the TAN figure shows: a sentence after some actions, which the model or a learner has chosen.
pub struct TanFigure<'a> {
    /// The words of the sentence.
    pub words: &'a [Word],
    /// The state of the stacks and the buffer.
    pub configuration: Configuration,
    /// The words of each term that has been reduced.
    pub terms: Vec<Range<usize>>,
    /// The model's next step. It is `None` at the end, and when a learner chooses the actions.
    next_step: Option<&'a Step>,
}

impl<'a> TanFigure<'a> {
    /// Takes these actions, and stops at the first one that is illegal.
    pub fn after_actions(words: &'a [Word], actions: impl IntoIterator<Item = Action>) -> Self {
        let mut configuration = Configuration::new(words.len());
        let mut terms = Vec::new();
        for action in actions {
            if !configuration.allows(action) {
                break;
            }
            if action == Action::Reduce {
                terms.push(configuration.candidate());
            }
            configuration = configuration.after(action);
        }
        Self { words, configuration, terms, next_step: None }
    }

    /// Takes the first `count` of the model's steps. The figure also shows the step that follows them.
    pub fn after_steps(words: &'a [Word], steps: &'a [Step], count: usize) -> Self {
        let actions = steps.iter().take(count).map(|step| step.action);
        Self { next_step: steps.get(count), ..Self::after_actions(words, actions) }
    }

    /// Returns the left edge of the buffer's first word, so that the page can scroll to it.
    pub fn buffer_left(&self) -> f32 {
        word_edges(self.words)[self.configuration.buffer().start]
    }

    /// Draws the figure, which is wider than the canvas if the sentence is long. When the page scrolls
    /// it, the group with the class `pinned` stays in view.
    pub fn draw(&self, canvas: Canvas) -> Element {
        let geometry = Geometry::of(self.words);
        let width = canvas.width.max(geometry.edges[self.words.len()]);

        let mut lanes = element("g");
        let mut pinned = element("g").set("class", "pinned");
        for (lane, name) in LANE_NAMES.into_iter().enumerate() {
            let top = geometry.lane_top(lane);
            lanes.push(canvas.rectangle([0.0, top, width, LANE_HEIGHT], 6.0, Colour::Panel));
            pinned.push(canvas.text([LEFT_PADDING, top + 46.0], 11.0, Colour::Faint, name));
        }
        let panels =
            canvas.columns([self.action_panel(canvas.column()), self.relation_panel(canvas.column())]);
        let panels_top = geometry.lane_top(LANE_NAMES.len()) + 8.0;
        pinned.push(group_at(0.0, panels_top).with(panels.group));

        let words = (0..self.words.len()).map(|word| self.word(canvas, &geometry, word));
        let group = element("g").with_all([
            lanes,
            self.partial_trees(canvas, &geometry),
            self.root_labels(canvas, &geometry),
            element("g").with_all(words),
            pinned,
        ]);
        let content = Block::new(group, panels_top + panels.height);
        Canvas { width, ..canvas }.svg("img", &self.description(), content)
    }

    /// Draws the arcs whose two ends are both on the output stack.
    fn partial_trees(&self, canvas: Canvas, geometry: &Geometry) -> Element {
        let output = self.configuration.output();
        let mut arcs = element("g");
        for word in output.clone() {
            if let Some(dependency) = &self.words[word].dependency
                && let Some(head) = dependency.head
                && output.contains(&head)
            {
                arcs.push(geometry.arc(canvas, head, word, &dependency.relation).keyed(word));
            }
        }
        arcs
    }

    fn root_labels(&self, canvas: Canvas, geometry: &Geometry) -> Element {
        let mut labels = element("g");
        let is_parsed = self.words.iter().any(|word| word.dependency.is_some());
        if !is_parsed {
            return labels;
        }
        for word in roots(self.words[self.configuration.output()].iter().map(head_of)) {
            let position = [geometry.middles[word], geometry.lane_top(0) - 1.0];
            // An outline in the colour of the background keeps the label readable where an arc crosses it.
            let label = canvas
                .text(position, 10.0, Colour::Accent, "▼ root")
                .set("text-anchor", "middle")
                .set("stroke", canvas.css_colour(Colour::Paper))
                .set("stroke-width", 4)
                .set("paint-order", "stroke");
            labels
                .push(label.set("class", "root").set("font-weight", 600).set("data-word", word).keyed(word));
        }
        labels
    }

    fn word(&self, canvas: Canvas, geometry: &Geometry, word: usize) -> Element {
        let is_term = self.terms.iter().any(|term| term.contains(&word));
        let plain = WordStyle::outlined(Colour::Line, Colour::Ink);
        let (lane, class, style) = if self.configuration.buffer().contains(&word) {
            (2, "word buffer", plain)
        } else if self.configuration.candidate().contains(&word) {
            (1, "word candidate", WordStyle::outlined(Colour::Accent, Colour::Ink))
        } else if is_term {
            (0, "word output term", WordStyle::filled(Colour::Accent))
        } else {
            (0, "word output", plain)
        };
        let font_weight = if is_term { 600 } else { 400 };
        group_at(geometry.edges[word], geometry.lane_top(lane) + 5.0)
            .set("class", class)
            .keyed(word)
            .with(canvas.word(self.words[word].plain_text(), style).set("font-weight", font_weight))
    }

    fn action_panel(&self, canvas: Canvas) -> Block {
        let title = match self.next_step {
            Some(step) => format!("Next action: {}", step.action.name()),
            None if self.configuration.is_final() => "Done: every word is on the output stack".into(),
            None => "Next action: your choice".into(),
        };
        let mut bars = Vec::new();
        if let Some(step) = self.next_step {
            for action in Action::ALL {
                let probability = step.legal.contains(&action).then(|| step.probabilities.of(action));
                let colour = if action == step.action { Colour::Accent } else { Colour::Faint };
                bars.push(canvas.probability_bar(action.name(), probability, colour));
            }
        }
        let panel = Block::stack(4.0, [canvas.heading(&title), Block::stack(0.0, bars)]);
        Block::new(panel.group, ACTION_PANEL_HEIGHT)
    }

    /// Shows what TAN's auxiliary task predicts for the next word, above the parser's answer.
    fn relation_panel(&self, canvas: Canvas) -> Block {
        let mut lines = Vec::new();
        if let Some(step) = self.next_step
            && let Some(guess) = &step.next_relation
            && let Some(next_word) = self.words.get(step.candidate.end)
        {
            let prediction =
                format!("TAN predicts {}: {}", guess.group.join(" / "), percent(guess.probability));
            let parsed = next_word.dependency.as_ref().map_or("", |dependency| &dependency.relation);
            lines.push(canvas.heading("Relation of the next word"));
            lines.push(canvas.paragraph(SMALL_FONT, Colour::Ink, &prediction));
            lines.push(canvas.note(&format!("The parser says {parsed}")));
        }
        Block::new(Block::stack(3.0, lines).group, RELATION_PANEL_HEIGHT)
    }

    fn description(&self) -> String {
        let configuration = &self.configuration;
        let lanes = [configuration.output(), configuration.candidate(), configuration.buffer()];
        let mut sentences = Vec::new();
        for (name, range) in LANE_NAMES.into_iter().zip(lanes) {
            sentences.push(format!("{name}: {}.", phrase(self.words, range)));
        }
        if let Some(step) = self.next_step {
            let probability = percent(step.probabilities.of(step.action));
            sentences.push(format!("Next action: {}, {probability}.", step.action.name()));
        }
        sentences.join(" ")
    }
}

/// Joins some words of a sentence, with a space wherever the input has one.
pub fn phrase(words: &[Word], range: Range<usize>) -> String {
    let mut text = String::new();
    for index in range.clone() {
        if index > range.start && words[index].is_spaced_from(&words[index - 1]) {
            text.push(' ');
        }
        text += words[index].plain_text();
    }
    text
}

/// The positions of a sentence's words and arcs. They leave room for the whole tree, so they are the
/// same in every configuration.
struct Geometry {
    /// The left edge of each word, followed by the right edge of the sentence.
    edges: Vec<f32>,
    /// The horizontal middle of each word.
    middles: Vec<f32>,
    /// The level of the arc that points to each word.
    arc_levels: Vec<usize>,
    arc_spacing: f32,
    /// The height of the space above the lanes.
    arcs_height: f32,
}

impl Geometry {
    fn of(words: &[Word]) -> Self {
        let edges = word_edges(words);
        let middles = words.iter().zip(&edges).map(|(word, left)| left + word_width(word.plain_text()) / 2.0);
        let middles = middles.collect();
        let heads: Vec<_> =
            words.iter().map(|word| head_of(word).filter(|&head| head < words.len())).collect();
        let arc_levels = arc_levels(&heads);
        let highest_level = arc_levels.iter().copied().max().unwrap_or(0) as f32;
        let arc_spacing = ARC_SPACING.min(MAX_ARCS_HEIGHT / highest_level.max(1.0));
        Self { edges, middles, arc_levels, arc_spacing, arcs_height: highest_level * arc_spacing + 12.0 }
    }

    fn lane_top(&self, lane: usize) -> f32 {
        self.arcs_height + lane as f32 * (LANE_HEIGHT + LANE_GAP)
    }

    /// Draws an arrow from a head to its dependent, with rounded corners.
    fn arc(&self, canvas: Canvas, head: usize, dependent: usize, relation: &str) -> Element {
        // The arc starts a little to the side of the head's middle, which stays free for the arc that ends there.
        let start = self.middles[head] + if dependent < head { -6.0 } else { 6.0 };
        let end = self.middles[dependent];
        let bottom = self.arcs_height + 5.0;
        let top = self.arcs_height - self.arc_levels[dependent] as f32 * self.arc_spacing;
        let below_corner = top + 6.0;
        let corner_width = 6.0 * (end - start).signum();

        let rise = format!("M{start:.1} {bottom}V{below_corner:.1}");
        let first_corner = format!("Q{start:.1} {top:.1} {:.1} {top:.1}", start + corner_width);
        let span = format!("H{:.1}", end - corner_width);
        let second_corner = format!("Q{end:.1} {top:.1} {end:.1} {below_corner:.1}");
        let fall_with_arrowhead = format!("V{bottom}m-3 -5l3 5l3 -5");
        let line = [rise, first_corner, span, second_corner, fall_with_arrowhead].concat();

        let label = canvas.text([(start + end) / 2.0, top - 2.5], 10.0, Colour::Faint, relation);
        element("g")
            .set("class", "arc")
            .with(canvas.path(line, Colour::Faint, 1.0).set("pathLength", 1))
            .with(label.set("text-anchor", "middle"))
    }
}

fn head_of(word: &Word) -> Option<usize> {
    word.dependency.as_ref()?.head
}

/// Returns the left edge of each word, followed by the right edge of the sentence.
fn word_edges(words: &[Word]) -> Vec<f32> {
    let mut x = LEFT_PADDING;
    let mut edges = vec![x];
    for word in words {
        x += word_width(word.plain_text()) + 2.0 * WORD_GAP;
        edges.push(x);
    }
    edges
}

/// Returns the level of the arc that points to each word, or 0 for a word without a head. An arc is one
/// level above the highest of the shorter arcs that it overlaps.
fn arc_levels(heads: &[Option<usize>]) -> Vec<usize> {
    // Gap `i` lies between the words `i` and `i + 1`.
    let mut arcs = Vec::new();
    for (word, &head) in heads.iter().enumerate() {
        if let Some(head) = head {
            arcs.push((word, word.min(head)..word.max(head)));
        }
    }
    arcs.sort_by_key(|(_, gaps)| gaps.len());

    let mut levels = vec![0; heads.len()];
    let mut highest_over_gap = vec![0; heads.len()];
    for (word, gaps) in arcs {
        levels[word] = 1 + highest_over_gap[gaps.clone()].iter().max().unwrap_or(&0);
        highest_over_gap[gaps].fill(levels[word]);
    }
    levels
}

#[cfg(test)]
mod tests {
    use polyaspect_core::analysis::Span;

    use super::*;

    #[test]
    fn a_tag_between_two_words_adds_no_space() {
        // The input is `Good <b>tea</b>!`.
        let words =
            [("Good", 0, false), ("tea", 8, false), ("!", 15, true)].map(|(text, start, is_joined)| Word {
                text: text.into(),
                span: Span { start, end: start + text.len() },
                plain: None,
                is_joined,
                dependency: None,
            });
        assert_eq!(phrase(&words, 0..3), "Good tea!");
    }

    #[test]
    fn an_arc_lies_above_those_that_it_spans() {
        // The sentence is "We love the pink pony".
        assert_eq!(arc_levels(&[Some(1), None, Some(4), Some(4), Some(1)]), [1, 0, 2, 1, 3]);
    }
}
