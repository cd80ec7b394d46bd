//! The RATS figure. It shows the mask of each aspect of a sentence, side by side.

use polyaspect_core::{
    analysis::{DISCUSSED, Probabilities},
    trace::{Judgement, SentenceTrace},
};

use crate::{
    canvas::{Canvas, Colour, NORMAL_FONT, WORD_GAP, WORD_HEIGHT, WordStyle, word_width},
    format::percent,
    layout::{Block, Rows, group_at},
    markup::{Element, element},
};

const ROW_HEIGHT: f32 = WORD_HEIGHT + 13.0;

/// The part of the figure that shows one aspect's mask.
pub struct MaskPanel<'a> {
    /// The title of the aspect.
    pub title: String,
    /// The words of the sentence.
    pub words: Vec<&'a str>,
    /// The policy's probability of keeping each word.
    pub keep_probabilities: &'a [f32],
    /// Whether the mask keeps each word.
    pub kept: Vec<bool>,
    /// The indices of the words for which a learner has reversed the policy's choice.
    pub forced: Vec<usize>,
    /// The probability of each polarity under the mask, or `None` if the aspect is not discussed.
    pub probabilities: Option<Probabilities>,
}

/// Returns the title of a judgement's aspect. A term gets quotation marks, and a category or a phrase does not.
pub fn aspect_title(judgement: &Judgement) -> String {
    if judgement.term.is_some() { format!("“{}”", judgement.aspect) } else { judgement.aspect.clone() }
}

impl<'a> MaskPanel<'a> {
    /// Makes a panel for each judgement of a sentence. The logits are divided by the model's `calibration`.
    pub fn all_of(sentence: &'a SentenceTrace, calibration: f32) -> Vec<Self> {
        let panel = |judgement: &'a Judgement| {
            let is_discussed = judgement.term.is_some() || judgement.score >= DISCUSSED;
            Self {
                title: aspect_title(judgement),
                words: sentence.words.iter().map(|word| word.plain_text()).collect(),
                keep_probabilities: &judgement.keep_probabilities,
                kept: judgement.kept.clone(),
                forced: vec![],
                probabilities: is_discussed.then(|| judgement.logits.softened(calibration)),
            }
        };
        sentence.judgements.iter().map(panel).collect()
    }

    /// Draws the panel. If `judgement_index` is given, the words are buttons.
    pub(crate) fn block(&self, canvas: Canvas, judgement_index: Option<usize>) -> Block {
        let widths = self.words.iter().map(|word| word_width(word));
        let rows = Rows::fill(widths, WORD_GAP, ROW_HEIGHT, canvas.width);
        let mut words = element("g");
        for (word_index, [x, y]) in rows.corners.into_iter().enumerate() {
            let mut word = self.word(canvas, word_index);
            if let Some(judgement_index) = judgement_index {
                word = self.make_button(word, judgement_index, word_index);
            }
            words.push(word.set("transform", format!("translate({x:.1} {y})")));
        }
        let polarity = match self.probabilities {
            Some(probabilities) => canvas.polarity_bars(probabilities),
            None => canvas.note("Not discussed in this sentence"),
        };
        Block::stack(3.0, [canvas.heading(&self.title), Block::new(words, rows.height), polarity])
            .set("class", "mask")
            .set("role", "group")
            .set("aria-label", &self.title)
    }

    fn word(&self, canvas: Canvas, index: usize) -> Element {
        let text = self.words[index];
        let width = word_width(text);
        let (class, style, font_weight) = if self.kept[index] {
            ("word kept", WordStyle::filled(Colour::Accent), 600)
        } else {
            ("word dropped", WordStyle::outlined(Colour::Line, Colour::Faint), 400)
        };
        let bar =
            |share: f32, fill| canvas.rectangle([0.0, WORD_HEIGHT + 3.0, width * share, 3.0], 1.5, fill);
        let mut group = element("g").set("class", class).with_all([
            canvas.word(text, style).set("font-weight", font_weight),
            bar(1.0, Colour::Panel),
            bar(self.keep_probabilities[index], Colour::Accent),
        ]);
        if self.forced.contains(&index) {
            let dot = element("circle")
                .set("r", 4.5)
                .set("fill", canvas.css_colour(Colour::Ink))
                .set("stroke", canvas.css_colour(Colour::Paper));
            group.push(group_at(width - 2.0, 2.0).with(dot));
        }
        group
    }

    /// The page reads `data-act` to learn which word was pressed. The Tab key stops only at the first word
    /// of a panel, and the arrow keys reach the others.
    fn make_button(&self, word: Element, judgement_index: usize, word_index: usize) -> Element {
        let probability = percent(self.keep_probabilities[word_index]);
        word.set("role", "button")
            .set("aria-pressed", self.kept[word_index])
            .set("aria-label", format!("{}, kept with probability {probability}", self.words[word_index]))
            .set("tabindex", if word_index == 0 { 0 } else { -1 })
            .set("data-act", format!("{judgement_index}.{word_index}"))
    }
}

/// Draws some panels. A kept word is filled, and the bar under each word is its keep probability.
///
/// `first_index` is the index of the first panel's judgement. It is above 0 when the page shows only
/// the later masks of a long sentence.
pub fn figure(panels: &[MaskPanel], first_index: usize, canvas: Canvas) -> Element {
    let content = if panels.is_empty() {
        canvas.paragraph(NORMAL_FONT, Colour::Faint, "This sentence has no aspect to judge.")
    } else {
        let blocks = (first_index..)
            .zip(panels)
            .map(|(index, panel)| panel.block(canvas.column(), canvas.is_page.then_some(index)));
        canvas.columns(blocks)
    };
    canvas.svg("group", "The words that RATS keeps for each aspect", content)
}
