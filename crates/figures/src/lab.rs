//! The figure of the lab during training. It shows RATS's masks and the sentences of both languages,
//! each beside its learning curves.

use polyaspect_core::lab::{Point, Scores, Snapshot};

use crate::{
    canvas::{Canvas, Colour, SMALL_FONT},
    format::percent,
    layout::Block,
    markup::{Element, element},
    rats::{MaskPanel, aspect_title},
};

const PLOT_HEIGHT: f32 = 110.0;
/// The space to the left of a plot, for the labels of its axis.
const PLOT_LEFT: f32 = 36.0;
/// The horizontal axis of a plot grows by this many steps at a time.
const AXIS_STEPS: usize = 200;
const LEGEND_HEIGHT: f32 = 16.0;
const SCATTER_HEIGHT: f32 = 200.0;
/// The scatter plot covers this many standard deviations on each side of the mean.
const SCATTER_RANGE: f32 = 2.6;

struct Curve {
    name: &'static str,
    /// The value of SVG's `stroke-dasharray`.
    dashes: &'static str,
    colour: Colour,
    score: fn(&Scores) -> f32,
}

const MASK_CURVES: [Curve; 2] = [
    Curve { name: "words kept", dashes: "none", colour: Colour::Accent, score: |scores| scores.keep_rate },
    Curve { name: "polarity right", dashes: "2 3", colour: Colour::Ink, score: |scores| scores.accuracy },
];

const LANGUAGE_CURVES: [Curve; 2] = [
    Curve {
        name: "language told apart",
        dashes: "none",
        colour: Colour::Accent,
        score: |scores| scores.discriminator_accuracy,
    },
    Curve { name: "chance", dashes: "2 3", colour: Colour::Ink, score: |_| 0.5 },
];

/// Draws a snapshot. `history` holds the scores of all the snapshots so far, and this one is its last.
pub fn figure(snapshot: &Snapshot, history: &[Scores], canvas: Canvas) -> Element {
    let column = canvas.column();
    let blocks = [
        masks(column, snapshot),
        learning_curves(column, history, &MASK_CURVES),
        scatter_plot(column, &snapshot.points),
        learning_curves(column, history, &LANGUAGE_CURVES),
    ];
    let scores = snapshot.scores;
    let description = format!(
        "After {} steps the masks keep {} of the words, {} of the polarities are right, and the \
         discriminator tells the language of {} of the words.",
        scores.step,
        percent(scores.keep_rate),
        percent(scores.accuracy),
        percent(scores.discriminator_accuracy),
    );
    canvas.svg("img", &description, canvas.columns(blocks))
}

fn masks(canvas: Canvas, snapshot: &Snapshot) -> Block {
    let panels = snapshot.masks.iter().map(|judgement| MaskPanel {
        title: aspect_title(judgement),
        words: snapshot.words.iter().map(String::as_str).collect(),
        keep_probabilities: &judgement.keep_probabilities,
        kept: judgement.kept.clone(),
        forced: vec![],
        probabilities: Some(judgement.logits.softened(1.0)),
    });
    Block::stack(10.0, panels.map(|panel| panel.block(canvas, None)))
}

fn learning_curves(canvas: Canvas, history: &[Scores], curves: &[Curve]) -> Block {
    let latest = history.last().copied().unwrap_or_default();
    let last_step = latest.step.max(AXIS_STEPS).next_multiple_of(AXIS_STEPS);
    let plot_width = canvas.width - PLOT_LEFT;
    let x = |step: usize| PLOT_LEFT + plot_width * step as f32 / last_step as f32;
    let y = |share: f32| 6.0 + PLOT_HEIGHT * (1.0 - share);
    let axis_label =
        |position, text: &str| canvas.text(position, 10.0, Colour::Faint, text).set("text-anchor", "end");

    let mut plot = element("g");
    plot.push(canvas.rectangle([PLOT_LEFT, y(1.0), plot_width, PLOT_HEIGHT], 0.0, Colour::Panel));
    for share in [0.0, 0.5, 1.0] {
        plot.push(axis_label([PLOT_LEFT - 4.0, y(share) + 4.0], &percent(share)));
    }
    plot.push(axis_label([canvas.width, y(0.0) + 13.0], &format!("{last_step} steps")));

    let mut legend = Vec::new();
    for Curve { name, dashes, colour, score } in curves {
        let line = |data| canvas.path(data, *colour, 2.0).set("stroke-dasharray", dashes);
        let points: Vec<_> =
            history.iter().map(|scores| format!("{:.1} {:.1}", x(scores.step), y(score(scores)))).collect();
        plot.push(line(format!("M{}", points.join("L"))));

        let sample = line(format!("M{PLOT_LEFT} 8h22"));
        let caption = format!("{name}: {}", percent(score(&latest)));
        let label = canvas.text([PLOT_LEFT + 28.0, 12.0], SMALL_FONT, Colour::Ink, &caption);
        legend.push(Block::new(element("g").with(sample).with(label), LEGEND_HEIGHT));
    }

    let mut blocks = vec![canvas.heading("On held-out sentences"), Block::new(plot, PLOT_HEIGHT + 12.0)];
    blocks.extend(legend);
    Block::stack(2.0, blocks)
}

/// Draws English sentences as dots and Spanish ones as crosses, so that colour is not the only difference.
fn scatter_plot(canvas: Canvas, points: &[Point]) -> Block {
    let dot = |x: f32, y: f32| {
        element("circle")
            .set_lengths([("cx", x), ("cy", y), ("r", 3.5)])
            .set("fill", canvas.css_colour(Colour::Accent))
    };
    let cross = |x: f32, y: f32| {
        canvas.path(format!("M{:.1} {:.1}l7 7m0 -7l-7 7", x - 3.5, y - 3.5), Colour::Ink, 1.5)
    };

    let mut plot = element("g");
    plot.push(canvas.rectangle([0.0, 0.0, canvas.width, SCATTER_HEIGHT], 6.0, Colour::Panel));
    for point in points {
        let x = scatter_position(point.language, canvas.width);
        let y = scatter_position(-point.other, SCATTER_HEIGHT);
        plot.push(if point.is_english { dot(x, y) } else { cross(x, y) });
    }
    let legend = element("g").with_all([
        dot(5.0, 8.0),
        canvas.text([14.0, 12.0], SMALL_FONT, Colour::Ink, "English"),
        cross(80.0, 8.0),
        canvas.text([89.0, 12.0], SMALL_FONT, Colour::Ink, "Spanish"),
    ]);
    let blocks = [
        canvas.heading("The sentences, after the projection"),
        Block::new(plot, SCATTER_HEIGHT),
        Block::new(legend, LEGEND_HEIGHT),
        canvas.note(
            "Across: the direction that parted the languages before training. The discriminator may still \
             find another.",
        ),
    ];
    Block::stack(4.0, blocks)
}

/// Converts standard deviations into pixels along an axis. An outlier is drawn just inside the edge.
fn scatter_position(deviations: f32, axis_length: f32) -> f32 {
    let from_middle = deviations.clamp(-SCATTER_RANGE, SCATTER_RANGE) / (SCATTER_RANGE + 0.1);
    axis_length / 2.0 * (1.0 + from_middle)
}
