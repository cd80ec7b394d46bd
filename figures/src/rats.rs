//! RATS's mask for each aspect of a sentence, side by side.

use polyaspect_model::{
    analysis::{DISCUSSED, Probabilities},
    trace::{Judgement, SentenceTrace},
};

use crate::{
    Canvas, Element,
    canvas::{Block, Colour, SMALL, WORD_GAP, WORD_HEIGHT, flow, moved, percent, word_width},
    element,
};

const ROW_PITCH: f32 = WORD_HEIGHT + 13.0;

/// One aspect's mask.
pub struct Panel<'a> {
    /// The aspect, as it is shown.
    pub title: String,
    /// The sentence.
    pub words: Vec<&'a str>,
    /// The policy's probability of keeping each word.
    pub keep_probabilities: &'a [f32],
    /// The mask.
    pub kept: Vec<bool>,
    /// The words on which a learner has overruled the policy.
    pub forced: Vec<usize>,
    /// The polarity under the mask. `None` for an aspect that is not discussed.
    pub probabilities: Option<Probabilities>,
}

/// How a judgement's aspect is shown: a term in quotes, and a category or phrase as it is.
pub fn title(judgement: &Judgement) -> String {
    if judgement.term.is_some() { format!("“{}”", judgement.aspect) } else { judgement.aspect.clone() }
}

impl<'a> Panel<'a> {
    /// One for each judgement of a sentence. `calibration` is the model's.
    pub fn all_of(sentence: &'a SentenceTrace, calibration: f32) -> Vec<Self> {
        let panel = |judgement: &'a Judgement| Self {
            title: title(judgement),
            words: sentence.words.iter().map(|word| word.plain_text()).collect(),
            keep_probabilities: &judgement.keep_probabilities,
            kept: judgement.kept.clone(),
            forced: vec![],
            probabilities: (judgement.term.is_some() || judgement.score >= DISCUSSED)
                .then(|| judgement.logits.softened(calibration)),
        };
        sentence.judgements.iter().map(panel).collect()
    }

    /// With a `number`, its words are buttons whose `data-act` is that number and their own.
    pub(crate) fn block(&self, canvas: Canvas, number: Option<usize>) -> Block {
        let places = flow(self.words.iter().map(|word| word_width(word)), WORD_GAP, canvas.width);
        let words = places.iter().enumerate().map(|(at, &(x, row))| {
            self.word(canvas, at, number).set("transform", format!("translate({x:.1} {})", row * ROW_PITCH))
        });
        let words = Block::new(
            element("g").with_all(words),
            places.last().map_or(0.0, |(_, row)| (row + 1.0) * ROW_PITCH),
        );
        let verdict = match self.probabilities {
            Some(probabilities) => canvas.polarity_bars(probabilities),
            None => canvas.paragraph(SMALL, Colour::Faint, "Not discussed in this sentence"),
        };
        let Block { group, height } = Block::stack(3.0, [canvas.heading(&self.title), words, verdict]);
        Block::new(group.set("class", "mask").set("role", "group").set("aria-label", &self.title), height)
    }

    fn word(&self, canvas: Canvas, at: usize, number: Option<usize>) -> Element {
        let (text, is_kept, probability) = (self.words[at], self.kept[at], self.keep_probabilities[at]);
        let width = word_width(text);
        let colours = if is_kept {
            [Colour::Accent, Colour::Accent, Colour::Paper]
        } else {
            [Colour::Paper, Colour::Line, Colour::Faint]
        };
        let mut group =
            element("g").set("class", if is_kept { "word kept" } else { "word dropped" }).with_all([
                canvas.word(text, colours).set("font-weight", if is_kept { 600 } else { 400 }),
                canvas.rectangle([0.0, WORD_HEIGHT + 3.0, width, 3.0], 1.5, Colour::Panel),
                canvas.rectangle([0.0, WORD_HEIGHT + 3.0, width * probability, 3.0], 1.5, Colour::Accent),
            ]);
        if self.forced.contains(&at) {
            let pin = element("circle")
                .set("r", 4.5)
                .set("fill", canvas.paint(Colour::Ink))
                .set("stroke", canvas.paint(Colour::Paper));
            group = group.with(moved(width - 2.0, 2.0).with(pin));
        }
        let Some(number) = number else { return group };
        let label = format!("{text}, kept with probability {}", percent(probability));
        let button = group.set("role", "button").set("aria-pressed", is_kept).set("aria-label", label);
        button.set("tabindex", if at == 0 { 0 } else { -1 }).set("data-act", format!("{number}.{at}"))
    }
}

/// A filled word is kept, and the bar under each word is its probability of being kept. `first` is
/// the number of the first panel, where there are more before it.
pub fn figure(panels: &[Panel], first: usize, canvas: Canvas) -> Element {
    let block = match panels {
        [] => canvas.paragraph(14.0, Colour::Faint, "This sentence has no aspect to judge."),
        _ => canvas.columns((first..).zip(panels), |canvas, (at, panel)| {
            panel.block(canvas, canvas.is_page.then_some(at))
        }),
    };
    canvas.figure("group", "The words that RATS keeps for each aspect", block)
}
