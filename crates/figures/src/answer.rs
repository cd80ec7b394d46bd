//! The figure of an answer. It shows the review with each term marked by its polarity, and then the aspects.

use polyaspect_core::analysis::{Analysis, Aspect};

use crate::{
    canvas::{Canvas, Colour, SMALL_FONT, WORD_GAP, WORD_HEIGHT, WordStyle, word_width},
    format::{percent, sign},
    layout::{Block, Rows, group_at},
    markup::{Element, element},
};

/// Describes an aspect's polarity and confidence, such as "+ positive 97%".
pub fn aspect_verdict(aspect: &Aspect) -> String {
    match (aspect.polarity, aspect.confidence) {
        (Some(polarity), Some(confidence)) => {
            format!("{} {} {}", sign(polarity), polarity.name(), percent(confidence))
        }
        _ => "not discussed".into(),
    }
}

/// Draws an analysis. It must carry its trace, because the words come from there.
pub fn figure(analysis: &Analysis, canvas: Canvas) -> Element {
    let mut blocks = vec![marked_review(analysis, canvas)];
    for aspect in &analysis.aspects {
        let line = format!("{}: {}", aspect.aspect, aspect_verdict(aspect));
        let colour = aspect.polarity.map_or(Colour::Faint, Colour::Of);
        blocks.push(canvas.paragraph(SMALL_FONT, colour, &line));
    }
    canvas.svg("img", "The review, with its terms marked by polarity", Block::stack(4.0, blocks))
}

fn marked_review(analysis: &Analysis, canvas: Canvas) -> Block {
    let mut boxes = Vec::new();
    for word in analysis.sentences.iter().flatten().flat_map(|sentence| &sentence.words) {
        match analysis.terms.iter().find(|term| term.span.overlaps(word.span)) {
            None => boxes.push((word.plain_text().into(), WordStyle::outlined(Colour::Paper, Colour::Ink))),
            Some(term) if term.span.start == word.span.start => {
                let text = format!("{} {}", sign(term.polarity), term.text);
                boxes.push((text, WordStyle::filled(Colour::Of(term.polarity))));
            }
            // The box of a term's first word already holds the whole term.
            Some(_) => {}
        }
    }
    let widths = boxes.iter().map(|(text, _)| word_width(text));
    let rows = Rows::fill(widths, 0.0, WORD_HEIGHT + WORD_GAP, canvas.width);
    let mut group = element("g");
    for ((text, style), [x, y]) in boxes.into_iter().zip(rows.corners) {
        group.push(group_at(x, y).with(canvas.word(&text, style)));
    }
    Block::new(group, rows.height)
}
