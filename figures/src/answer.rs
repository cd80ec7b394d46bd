//! The answer: a review with its terms marked by polarity, and its aspects.

use polyaspect_model::analysis::{Analysis, Aspect};

use crate::{
    Canvas, Element,
    canvas::{Block, Colour, SMALL, WORD_GAP, WORD_HEIGHT, flow, moved, sign, verdict, word_width},
    element,
};

/// What is said of an aspect.
pub fn aspect_verdict(aspect: &Aspect) -> String {
    aspect
        .polarity
        .zip(aspect.confidence)
        .map_or("not discussed".into(), |(polarity, confidence)| verdict(polarity, confidence))
}

/// For an analysis with its trace.
pub fn figure(analysis: &Analysis, canvas: Canvas) -> Element {
    let mut parts = Vec::new();
    for word in analysis.sentences.iter().flatten().flat_map(|sentence| &sentence.words) {
        match analysis.terms.iter().find(|term| term.span.overlaps(word.span)) {
            None => parts.push((word.plain_text().to_owned(), [Colour::Paper, Colour::Paper, Colour::Ink])),
            Some(term) if term.span.start == word.span.start => {
                let colour = Colour::Of(term.polarity);
                parts.push((
                    format!("{} {}", sign(term.polarity), term.text),
                    [colour, colour, Colour::Paper],
                ));
            }
            Some(_) => {}
        }
    }
    let (places, pitch) =
        (flow(parts.iter().map(|part| word_width(&part.0)), 0.0, canvas.width), WORD_HEIGHT + WORD_GAP);
    let words = parts
        .iter()
        .zip(&places)
        .map(|((text, colours), (x, row))| moved(*x, row * pitch).with(canvas.word(text, *colours)));
    let review =
        Block::new(element("g").with_all(words), places.last().map_or(0.0, |(_, row)| (row + 1.0) * pitch));
    let aspects = analysis.aspects.iter().map(|aspect| {
        let line = format!("{}: {}", aspect.aspect, aspect_verdict(aspect));
        canvas.paragraph(SMALL, aspect.polarity.map_or(Colour::Faint, Colour::Of), &line)
    });
    canvas.figure(
        "img",
        "The review, with its terms marked by polarity",
        Block::stack(4.0, [review].into_iter().chain(aspects)),
    )
}
