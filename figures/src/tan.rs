//! TAN in one configuration. Each word keeps its place in the sentence, and rises from the buffer
//! to the candidate stack and on to the output stack, above which the partial trees grow.

use std::ops::Range;

use polyaspect_model::{
    trace::{Action, Step, Word},
    transition::{Configuration, roots},
};

use crate::{
    Canvas, Element,
    canvas::{Block, Colour, SMALL, WORD_GAP, moved, percent, word_width},
    element,
};

const LEVEL_HEIGHT: f32 = 15.0;
/// Higher arcs are drawn closer together.
const MAX_ARCS_HEIGHT: f32 = 135.0;
const LANE_HEIGHT: f32 = 52.0;
const LANE_PITCH: f32 = LANE_HEIGHT + 4.0;
const PADDING: f32 = 8.0;
const LANES: [&str; 3] = ["Output stack", "Candidate stack", "Buffer"];

/// A sentence after some actions, which may be the model's or a learner's.
pub struct Moment<'a> {
    /// The sentence.
    pub words: &'a [Word],
    /// Its stacks.
    pub configuration: Configuration,
    /// The words of each term so far.
    pub terms: Vec<Range<usize>>,
    /// What the model would do next, where that is to be shown.
    pub next: Option<&'a Step>,
}

impl<'a> Moment<'a> {
    /// After these actions, or as many of them as are legal.
    pub fn after(words: &'a [Word], actions: impl IntoIterator<Item = Action>) -> Self {
        let (mut configuration, mut terms) = (Configuration::new(words.len()), Vec::new());
        for action in actions {
            if !configuration.allows(action) {
                break;
            }
            terms.extend((action == Action::Reduce).then(|| configuration.candidate()));
            configuration = configuration.after(action);
        }
        Self { words, configuration, terms, next: None }
    }

    /// After the first `taken` of the model's own steps.
    pub fn of_model(words: &'a [Word], steps: &'a [Step], taken: usize) -> Self {
        Self {
            next: steps.get(taken),
            ..Self::after(words, steps.iter().take(taken).map(|step| step.action))
        }
    }

    /// The left edge of each word, and then the right edge of them all.
    fn edges(&self) -> Vec<f32> {
        let ends = self.words.iter().scan(PADDING, |x, word| {
            *x += word_width(word.plain_text()) + 2.0 * WORD_GAP;
            Some(*x)
        });
        [PADDING].into_iter().chain(ends).collect()
    }

    /// Where the next word to move stands, for a page that must scroll to it.
    pub fn focus(&self) -> f32 {
        self.edges()[self.configuration.buffer().start]
    }

    fn heads(&self) -> Vec<Option<usize>> {
        self.words
            .iter()
            .map(|word| {
                word.dependency.as_ref().and_then(|own| own.head).filter(|&head| head < self.words.len())
            })
            .collect()
    }

    /// It is as wide as the sentence needs. On the page, what is `pinned` stays in view as it scrolls.
    pub fn figure(&self, canvas: Canvas) -> Element {
        let (edges, heads) = (self.edges(), self.heads());
        let levels = levels(&heads);
        let highest = levels.iter().copied().max().unwrap_or(0) as f32;
        let level_height = LEVEL_HEIGHT.min(MAX_ARCS_HEIGHT / highest.max(1.0));
        let top = highest * level_height + 12.0;
        let (width, output) = (canvas.width.max(edges[self.words.len()]), self.configuration.output());

        let lanes = (0..LANES.len()).map(|lane| {
            canvas.rectangle([0.0, top + lane as f32 * LANE_PITCH, width, LANE_HEIGHT], 6.0, Colour::Panel)
        });
        let names = (0..).zip(LANES).map(|(lane, name)| {
            canvas.text([PADDING, top + lane as f32 * LANE_PITCH + 46.0], 11.0, Colour::Faint, name)
        });
        let middle = |word: usize| edges[word] + word_width(self.words[word].plain_text()) / 2.0;
        let arcs = output.clone().filter_map(|word| {
            let (head, relation) = (
                heads[word].filter(|head| output.contains(head))?,
                &self.words[word].dependency.as_ref()?.relation,
            );
            // Each arc leaves its head a little to the side, so that the one that comes in stands out.
            let from = middle(head) + if word < head { -6.0 } else { 6.0 };
            Some(
                arc(
                    canvas,
                    [from, middle(word)],
                    [top + 5.0, top - levels[word] as f32 * level_height],
                    relation,
                )
                .keyed(word),
            )
        });
        let has_tree = self.words.iter().any(|word| word.dependency.is_some());
        let roots =
            roots(heads[output.clone()].iter().copied()).into_iter().filter(|_| has_tree).map(|word| {
                let label = canvas
                    .text([middle(word), top - 1.0], 10.0, Colour::Accent, "▼ root")
                    .set("text-anchor", "middle");
                let label = label
                    .set("stroke", canvas.paint(Colour::Paper))
                    .set("stroke-width", 4)
                    .set("paint-order", "stroke");
                label.set("class", "root").set("font-weight", 600).set("data-word", word).keyed(word)
            });
        let words = (0..self.words.len()).map(|word| self.word(canvas, word, [edges[word], top + 5.0]));

        let panel = self.panel(canvas);
        let below = top + 3.0 * LANE_PITCH + 8.0;
        let group = element("g").with_all([
            element("g").with_all(lanes),
            element("g").with_all(arcs),
            element("g").with_all(roots),
            element("g").with_all(words),
            element("g").set("class", "pinned").with_all(names).with(moved(0.0, below).with(panel.group)),
        ]);
        Canvas { width, ..canvas }.figure("img", &self.description(), Block::new(group, below + panel.height))
    }

    fn word(&self, canvas: Canvas, word: usize, [x, top]: [f32; 2]) -> Element {
        let lane = usize::from(word >= self.configuration.candidate().start)
            + usize::from(word >= self.configuration.buffer().start);
        let is_term = self.terms.iter().any(|term| term.contains(&word));
        let (colours, class) = match lane {
            0 if is_term => ([Colour::Accent, Colour::Accent, Colour::Paper], "word output term"),
            0 => ([Colour::Paper, Colour::Line, Colour::Ink], "word output"),
            1 => ([Colour::Paper, Colour::Accent, Colour::Ink], "word candidate"),
            _ => ([Colour::Paper, Colour::Line, Colour::Ink], "word buffer"),
        };
        let drawn = canvas
            .word(self.words[word].plain_text(), colours)
            .set("font-weight", if is_term { 600 } else { 400 });
        moved(x, top + lane as f32 * LANE_PITCH).set("class", class).keyed(word).with(drawn)
    }

    /// It keeps its height when there is nothing to say, so that the controls below it stay put.
    fn panel(&self, canvas: Canvas) -> Block {
        let actions = |canvas: Canvas| {
            let title = match self.next {
                Some(step) => format!("Next action: {}", step.action.name()),
                None if self.configuration.is_final() => "Done: every word is on the output stack".into(),
                None => "Next action: your choice".into(),
            };
            let bars = self.next.into_iter().flat_map(|step| {
                Action::ALL.map(|action| {
                    let probability = step.legal.contains(&action).then(|| step.probabilities.of(action));
                    (
                        action.name(),
                        probability,
                        if action == step.action { Colour::Accent } else { Colour::Faint },
                    )
                })
            });
            Block { height: 84.0, ..Block::stack(4.0, [canvas.heading(&title), canvas.bars(bars)]) }
        };
        let relation = |canvas: Canvas| {
            let guess = self
                .next
                .and_then(|step| Some((step.next_relation.as_ref()?, self.words.get(step.candidate.end)?)));
            let lines = guess.into_iter().flat_map(|(guess, word)| {
                let parsed = word.dependency.as_ref().map_or("", |own| &own.relation);
                [
                    canvas.heading("Relation of the next word"),
                    canvas.paragraph(
                        SMALL,
                        Colour::Ink,
                        &format!("TAN predicts {}: {}", guess.group.join(" / "), percent(guess.probability)),
                    ),
                    canvas.paragraph(SMALL, Colour::Faint, &format!("The parser says {parsed}")),
                ]
            });
            Block { height: 64.0, ..Block::stack(3.0, lines) }
        };
        canvas.columns([&actions as &dyn Fn(Canvas) -> Block, &relation], |canvas, draw| draw(canvas))
    }

    fn description(&self) -> String {
        let stacks =
            [self.configuration.output(), self.configuration.candidate(), self.configuration.buffer()];
        let list = |(name, words): (&str, Range<usize>)| format!("{name}: {}.", phrase(self.words, words));
        let next = self.next.map(|step| {
            format!("Next action: {}, {}.", step.action.name(), percent(step.probabilities.of(step.action)))
        });
        Vec::from_iter(LANES.into_iter().zip(stacks).map(list).chain(next)).join(" ")
    }
}

/// Some words of a sentence, spaced as they were written.
pub fn phrase(words: &[Word], range: Range<usize>) -> String {
    let spaced = |at: usize| {
        [
            if at > range.start && words[at].is_spaced_from(&words[at - 1]) { " " } else { "" },
            words[at].plain_text(),
        ]
    };
    range.clone().flat_map(spaced).collect()
}

/// For each word's arc, one more than the highest arc below it.
fn levels(heads: &[Option<usize>]) -> Vec<usize> {
    let mut arcs: Vec<_> = (0..)
        .zip(heads)
        .filter_map(|(word, head)| Some((word, word.min((*head)?)..word.max((*head)?))))
        .collect();
    arcs.sort_by_key(|(_, gaps)| gaps.len());
    let (mut levels, mut over_gap) = (vec![0; heads.len()], vec![0; heads.len()]);
    for (word, gaps) in arcs {
        levels[word] = 1 + over_gap[gaps.clone()].iter().max().unwrap_or(&0);
        over_gap[gaps].fill(levels[word]);
    }
    levels
}

fn arc(canvas: Canvas, [from, to]: [f32; 2], [bottom, top]: [f32; 2], relation: &str) -> Element {
    let bend = 6.0 * (to - from).signum();
    let [first, second, below] = [from + bend, to - bend, top + 6.0];
    let line = format!(
        "M{from:.1} {bottom}V{below:.1}Q{from:.1} {top:.1} {first:.1} {top:.1}H{second:.1}Q{to:.1} {top:.1} {to:.1} {below:.1}V{bottom}m-3 -5l3 5l3 -5"
    );
    let label = canvas
        .text([(from + to) / 2.0, top - 2.5], 10.0, Colour::Faint, relation)
        .set("text-anchor", "middle");
    element("g")
        .set("class", "arc")
        .with(canvas.path(line, Colour::Faint, 1.0).set("pathLength", 1))
        .with(label)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_between_two_words_is_no_space() {
        // Good <b>tea</b>!
        let words =
            [("Good", 0, false), ("tea", 8, false), ("!", 15, true)].map(|(text, start, is_joined)| Word {
                text: text.into(),
                span: polyaspect_model::analysis::Span { start, end: start + text.len() },
                plain: None,
                is_joined,
                dependency: None,
            });
        assert_eq!(phrase(&words, 0..3), "Good tea!");
    }

    #[test]
    fn an_arc_lies_above_those_that_it_spans() {
        // We love the pink pony
        assert_eq!(levels(&[Some(1), None, Some(4), Some(4), Some(1)]), [1, 0, 2, 1, 3]);
    }
}
