//! Divides a labelled review into its sentences, since a model reads one sentence at a time.

use polyaspect_model::{
    analysis::Span,
    metrics::{Labelled, Opinion},
    text,
};

use super::record::CorpusSentence;

impl CorpusSentence {
    /// The sentences of a text that is a whole review.
    ///
    /// An opinion goes to the sentence that expresses it or, if the corpus does not say where that is, to
    /// the one with its term. It keeps its term only if that is in the same sentence.
    pub fn divided(&self) -> Vec<Self> {
        let Labelled { text, opinions } = &self.labelled;
        let divide = |sentence: Span| {
            let inside = |span: Span| {
                let is_inside = sentence.start <= span.start && span.end <= sentence.end;
                is_inside.then(|| Span { start: span.start - sentence.start, end: span.end - sentence.start })
            };
            let mut kept = Vec::new();
            let mut expressions = Vec::new();
            for (opinion, &expression) in opinions.iter().zip(&self.expressions) {
                if expression.or(opinion.target).is_some_and(|place| place.overlaps(sentence)) {
                    kept.push(Opinion { target: opinion.target.and_then(inside), ..opinion.clone() });
                    expressions.push(expression.and_then(inside));
                }
            }
            Self { labelled: Labelled { text: sentence.of(text), opinions: kept }, expressions, ..*self }
        };
        text::sentences(text).iter().map(|words| divide(text::span_of(words))).collect()
    }
}

#[cfg(test)]
mod tests {
    use polyaspect_model::analysis::Polarity::{Negative, Positive};

    use crate::corpus::LabelFile;

    #[test]
    fn an_opinion_goes_to_the_sentence_that_expresses_it() {
        let line = "Soft café rug . It sheds . I moved . The rug is cheap .####[\
                    ([1, 2], [0], 'POS'), ([1, 2], [5], 'NEG'), ([11], [13], 'POS')]####Home";
        let (_, review) = LabelFile::of("a.txt", line.as_bytes()).sentences.remove(0);
        let mut found = Vec::new();
        for sentence in review.divided() {
            let text = sentence.labelled.text;
            let opinions = sentence.labelled.opinions.iter();
            let terms = opinions.map(|opinion| (opinion.target.map(|term| term.of(&text)), opinion.polarity));
            found.push((Vec::from_iter(terms), text));
        }
        let expected = [
            (vec![(Some("café rug".into()), Some(Positive))], "Soft café rug .".into()),
            (vec![(None, Some(Negative))], "It sheds .".into()),
            (vec![], "I moved .".into()),
            (vec![(Some("rug".into()), Some(Positive))], "The rug is cheap .".into()),
        ];
        assert_eq!(found, expected);
    }
}
