//! Small changes to a training sentence that leave its labels true.

use fastrand::Rng;
use polyaspect_model::{analysis::Span, text::without_accent};

use crate::{
    recipe::Variation,
    train::sample::{Sample, TextOrigin},
};

/// Makes each kind of change with its chance.
pub fn vary(mut sample: Sample, chances: &Variation, random: &mut Rng) -> Sample {
    let mut happens = |chance: f32| chance > 0.0 && random.f32() < chance;
    let before = sample.text.clone();
    if happens(chances.switched_terms) && sample.language > 0 {
        switch_terms(&mut sample);
    }
    // Each character is replaced by one other, so the spans stay right.
    if happens(chances.lower_case) {
        sample.text = sample.text.chars().map(|c| c.to_lowercase().next().unwrap_or(c)).collect();
    }
    if happens(chances.no_accents) {
        sample.text = sample.text.chars().map(without_accent).collect();
    }
    if sample.text != before {
        sample.origin = TextOrigin::Augmented;
        sample.soft_actions.clear();
    }
    sample
}

/// Aspect code-switching (Zhang et al. 2021): each term is replaced by its English words.
fn switch_terms(Sample { text, terms, .. }: &mut Sample) {
    let Some(terms) = terms else { return };
    if !terms.is_sorted_by(|a, b| a.span.end <= b.span.start) {
        return;
    }
    let old = Vec::from_iter(text.chars());
    let mut new = Vec::new();
    let mut copied = 0;
    for term in terms {
        new.extend(&old[copied..term.span.start]);
        copied = term.span.end;
        let start = new.len();
        new.extend(term.english.clone().unwrap_or_else(|| term.span.of(text)).chars());
        term.span = Span { start, end: new.len() };
    }
    *text = new.iter().chain(&old[copied..]).collect();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::train::sample::SampleTerm;

    #[test]
    fn the_terms_move_with_their_words() {
        let term = |start, end, english: Option<&str>| SampleTerm {
            span: Span { start, end },
            category: None,
            english: english.map(Into::into),
        };
        let terms = Some(vec![term(4, 6, Some("green tea")), term(13, 17, None)]);
        let sample = Sample { language: 1, text: "Qué té y qué café".into(), terms, ..Sample::default() };
        let always = Variation { switched_terms: 1.0, lower_case: 1.0, no_accents: 1.0 };
        let varied = vary(sample, &always, &mut Rng::with_seed(1));
        assert_eq!(varied.text, "que green tea y que cafe");
        assert_eq!(
            Vec::from_iter(varied.terms.iter().flatten().map(|term| term.span.of(&varied.text))),
            ["green tea", "cafe"]
        );
    }
}
