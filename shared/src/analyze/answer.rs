//! Puts the results for a text's sentences together into its [`Analysis`].

use polyaspect_core::{
    analysis::{Analysis, Aspect, DISCUSSED, Logits, Polarity, Probabilities, Span, Term},
    text::{Word, span_of},
};

use super::{reading::SentenceResult, request::ResolvedRequest};

/// `calibration` is the temperature that divides the logits.
pub(super) fn assemble(
    asked: &ResolvedRequest,
    sentences: Vec<SentenceResult>,
    calibration: f32,
) -> Analysis {
    let code_points: Vec<char> = asked.request.text.chars().collect();
    let mut terms = Vec::new();
    let mut aspects = Vec::new();
    let mut traces = Vec::new();
    // For each named aspect, its result in each sentence.
    let mut by_name = vec![Vec::new(); asked.named.len()];
    for SentenceResult { mut trace, term_categories, .. } in sentences {
        let mut term_categories = term_categories.into_iter();
        for judgement in &mut trace.judgements {
            let probabilities = judgement.logits.softened(calibration);
            if let (Some(words), Some(category)) = (judgement.term.clone(), term_categories.next()) {
                let span = span_of(&trace.words[words]);
                let polarity = probabilities.best();
                judgement.aspect = code_points[span.start..span.end].iter().collect();
                terms.push(Term {
                    text: judgement.aspect.clone(),
                    span,
                    score: judgement.score,
                    category,
                    polarity,
                    confidence: probabilities.of(polarity),
                });
            } else {
                let evidence = evidence(&trace.words, &judgement.kept);
                aspects.push(judged_aspect(
                    &judgement.aspect,
                    trace.span,
                    judgement.score,
                    probabilities,
                    evidence,
                ));
            }
        }
        // The judgements of each sentence end with every named aspect, in order.
        let named = aspects.split_off(aspects.len() - by_name.len());
        for (by_sentence, aspect) in by_name.iter_mut().zip(named) {
            by_sentence.push(aspect);
        }
        if asked.request.trace {
            traces.push(trace);
        }
    }
    for (named, by_sentence) in asked.named.iter().zip(by_name) {
        aspects.push(over_the_text(&named.name, &by_sentence));
    }
    let sentences = asked.request.trace.then_some(traces);
    Analysis { text: asked.request.text.into(), terms, aspects, sentences, ..Analysis::default() }
}

/// An aspect gets a polarity only if its score says that it is discussed.
fn judged_aspect(
    aspect: &str,
    span: Span,
    score: f32,
    probabilities: Probabilities,
    evidence: Vec<[usize; 2]>,
) -> Aspect {
    let polarity = (score >= DISCUSSED).then(|| probabilities.best());
    let confidence = polarity.map(|polarity| probabilities.of(polarity));
    Aspect {
        aspect: aspect.into(),
        span,
        score,
        polarity,
        confidence,
        probabilities,
        evidence,
        mentions: None,
    }
}

/// Joins neighbouring kept words into one span.
fn evidence(words: &[Word], kept: &[bool]) -> Vec<[usize; 2]> {
    let marked: Vec<_> = words.iter().zip(kept).collect();
    let kept_runs = marked.chunk_by(|a, b| a.1 == b.1).filter(|run| *run[0].1);
    kept_runs.map(|run| [run[0].0.span.start, run[run.len() - 1].0.span.end]).collect()
}

/// One result for a named aspect: the mean, weighted by score, over the sentences that discuss it.
/// Where none does, the probabilities are those of the sentence that comes closest.
fn over_the_text(name: &str, by_sentence: &[Aspect]) -> Aspect {
    let mentions: Vec<Aspect> =
        by_sentence.iter().filter(|aspect| aspect.polarity.is_some()).cloned().collect();
    let closest = by_sentence.iter().max_by(|a, b| a.score.total_cmp(&b.score));
    let overall = match (closest, mentions.first().zip(mentions.last())) {
        (Some(closest), Some((first, last))) => {
            let weight = |polarity| {
                mentions.iter().map(|mention| mention.score * mention.probabilities.of(polarity)).sum()
            };
            let evidence = mentions.iter().flat_map(|mention| mention.evidence.clone()).collect();
            judged_aspect(
                name,
                first.span.to(last.span),
                closest.score,
                Probabilities::normalised(Polarity::ALL.map(weight)),
                evidence,
            )
        }
        (Some(closest), None) => closest.clone(),
        (None, _) => judged_aspect(name, Span::default(), 0.0, Logits::default().softened(1.0), vec![]),
    };
    Aspect { mentions: Some(mentions), ..overall }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_sentence(start: usize, score: f32, weights: [f32; 3]) -> Aspect {
        judged_aspect(
            "soup",
            Span { start, end: start + 9 },
            score,
            Probabilities::normalised(weights),
            vec![[start, start + 4]],
        )
    }

    #[test]
    fn a_named_aspect_is_judged_on_the_sentences_that_discuss_it() {
        let sentences = [
            in_sentence(0, 0.1, [1.0, 0.0, 0.0]),
            in_sentence(10, 1.0, [0.0, 1.0, 0.0]),
            in_sentence(20, 0.5, [1.0, 0.0, 0.0]),
        ];
        let overall = over_the_text("soup", &sentences);
        assert_eq!((overall.span, overall.score), (Span { start: 10, end: 29 }, 1.0));
        assert_eq!((overall.polarity, overall.confidence), (Some(Polarity::Negative), Some(1.0 / 1.5)));
        assert_eq!(overall.evidence, [[10, 14], [20, 24]]);
        assert_eq!(overall.mentions.unwrap(), sentences[1..]);
    }

    #[test]
    fn an_aspect_that_is_not_discussed_has_probabilities_and_no_polarity() {
        let overall = over_the_text(
            "soup",
            &[in_sentence(0, 0.1, [1.0, 0.0, 0.0]), in_sentence(10, 0.3, [0.0, 1.0, 0.0])],
        );
        assert_eq!((overall.score, overall.polarity, overall.probabilities.negative), (0.3, None, 1.0));
        assert_eq!(over_the_text("soup", &[]).polarity, None);
    }
}
