//! Joins two training sentences into one.
//!
//! Few sentences of a corpus praise one thing and fault another, so a student can do well by giving
//! every aspect the polarity of the whole sentence. Joined sentences take that short cut away.

use std::collections::BTreeMap;

use fastrand::Rng;
use polyaspect_model::{
    analysis::{DISCUSSED, Polarity, Span},
    rtcld::Target,
    text,
};

use crate::{
    recipe::Joining,
    train::{
        dataset::Subject,
        sample::{Sample, SampleTerm, TextOrigin},
    },
};

/// A sentence gets a partner only if it has at most this many words.
const MAX_SENTENCE_WORDS: usize = 24;
/// A partner has at most this many words.
const MAX_PARTNER_WORDS: usize = 12;
/// The share of partners that have the opposite polarity. If all of them did, the student could infer
/// the polarity of one half from that of the other.
const OPPOSITE_SHARE: f32 = 0.7;

/// A sample's domain, language and convention for terms. Only samples of one kind are joined.
type Kind = (usize, usize, Option<usize>);

fn kind_of(sample: &Sample) -> Kind {
    (sample.domain, sample.language, sample.convention)
}

pub struct Joiner<'a> {
    settings: Joining,
    /// The short samples whose labels agree, by their kind and polarity.
    partners: BTreeMap<(Kind, Polarity), Vec<&'a Sample>>,
}

impl<'a> Joiner<'a> {
    pub fn new(settings: Joining, samples: &'a [Sample]) -> Self {
        let mut partners: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for sample in samples.iter().filter(|sample| text::words(&sample.text).len() <= MAX_PARTNER_WORDS) {
            if let Some(polarity) = sample.sole_polarity() {
                partners.entry((kind_of(sample), polarity)).or_default().push(sample);
            }
        }
        Self { settings, partners }
    }

    /// The sample as it is, or by chance joined to another of its kind.
    pub fn maybe_join(&self, sample: &Sample, random: &mut Rng) -> Sample {
        if random.f32() < self.settings.share
            && text::words(&sample.text).len() <= MAX_SENTENCE_WORDS
            && let Some(joined) = self.join_with_partner(sample, random)
        {
            return joined;
        }
        sample.clone()
    }

    fn join_with_partner(&self, sample: &Sample, random: &mut Rng) -> Option<Sample> {
        // A neutral sentence is treated as a positive one.
        let is_negative = sample.sole_polarity()? == Polarity::Negative;
        let is_opposite = random.f32() < OPPOSITE_SHARE;
        let polarity = if is_negative == is_opposite { Polarity::Positive } else { Polarity::Negative };
        let partners = self.partners.get(&(kind_of(sample), polarity))?;
        let partner = partners[random.usize(..partners.len())];
        let conjunctions = self.settings.conjunctions.get(sample.language).into_iter().flatten();
        let conjunction = random.choice(Vec::from_iter(conjunctions.map(String::as_str).chain([", "])))?;
        if random.bool() { join(sample, conjunction, partner) } else { join(partner, conjunction, sample) }
    }
}

/// Two sentences with a conjunction between them. It is `None` unless the terms and aspects of both are
/// known. A category that both discuss loses its polarity, which is now ambiguous.
fn join(first: &Sample, conjunction: &str, second: &Sample) -> Option<Sample> {
    let first_terms = first.terms.as_ref()?;
    let second_terms = second.terms.as_ref()?;
    let opening = first.text.trim_end_matches(|c: char| c.is_whitespace() || ".!?…。！？".contains(c));
    let opening_length = opening.chars().count();
    if first_terms.iter().any(|term| term.span.end > opening_length) {
        return None;
    }
    let mut rest = second.text.chars();
    let initial = rest.next()?.to_lowercase().next()?;
    let shift = opening_length + conjunction.chars().count();

    let moved = second_terms.iter().map(|term| SampleTerm {
        span: Span { start: term.span.start + shift, end: term.span.end + shift },
        ..term.clone()
    });
    let renumbered = second.targets.iter().map(|&(subject, target)| match subject {
        Subject::Term(at) => (Subject::Term(first_terms.len() + at), target),
        Subject::Category(_) => (subject, target),
    });
    let mut aspects = first.aspects.clone()?;
    for (&aspect, &probability) in second.aspects.as_ref()? {
        aspects.entry(aspect).and_modify(|known| *known = known.max(probability)).or_insert(probability);
    }
    let is_shared =
        |aspect| [first, second].iter().all(|half| half.discusses(aspect) >= Some(DISCUSSED / 2.0));
    let is_unambiguous = |&(subject, _): &(Subject, Target)| !matches!(subject, Subject::Category(aspect) if is_shared(aspect));
    Some(Sample {
        sentence: first.sentence,
        domain: first.domain,
        language: first.language,
        origin: TextOrigin::Augmented,
        text: format!("{opening}{conjunction}{initial}{}", rest.as_str()),
        terms: Some(first_terms.iter().cloned().chain(moved).collect()),
        convention: first.convention,
        soft_actions: vec![],
        aspects: Some(aspects),
        targets: first.targets.iter().copied().chain(renumbered).filter(is_unambiguous).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use Polarity::{Negative, Positive};

    fn sample(text: &str, term: Span, categories: [usize; 2], polarity: Polarity) -> Sample {
        let subjects = categories.map(Subject::Category).into_iter().chain([Subject::Term(0)]);
        Sample {
            text: text.into(),
            terms: Some(vec![SampleTerm { span: term, category: None, english: None }]),
            aspects: Some(categories.map(|category| (category, 1.0)).into()),
            targets: subjects.map(|subject| (subject, Target { polarity, teacher_logits: None })).collect(),
            ..Sample::default()
        }
    }

    #[test]
    fn a_joined_sentence_keeps_each_label_with_its_own_words() {
        let praise = sample("Qué café! ", Span { start: 4, end: 8 }, [0, 1], Positive);
        let complaint = sample("Mal servicio.", Span { start: 4, end: 12 }, [2, 1], Negative);
        let joined = join(&praise, ", pero ", &complaint).unwrap();
        assert_eq!(joined.text, "Qué café, pero mal servicio.");
        assert_eq!(
            joined.terms.iter().flatten().map(|term| term.span.of(&joined.text)).collect::<Vec<_>>(),
            ["café", "servicio"]
        );
        assert_eq!(joined.aspects, Some([(0, 1.0), (1, 1.0), (2, 1.0)].into()));
        let labels: Vec<_> =
            joined.targets.iter().map(|(subject, target)| (*subject, target.polarity)).collect();
        assert_eq!(
            labels,
            [
                (Subject::Category(0), Positive),
                (Subject::Term(0), Positive),
                (Subject::Category(2), Negative),
                (Subject::Term(1), Negative)
            ]
        );
        assert_eq!((praise.sole_polarity(), joined.sole_polarity()), (Some(Positive), None));
    }
}
