//! Chooses which training sentences are joined, to what, and how.

use std::{borrow::Cow, collections::BTreeMap};

use fastrand::Rng;
use polyaspect_model::{analysis::Polarity, text};

use super::sample::Sample;
use crate::recipe::Joining;

/// A sentence gets a partner only if it has at most this many words.
const MAX_HOST_WORDS: usize = 24;
/// A partner has at most this many.
const MAX_PARTNER_WORDS: usize = 12;
/// The share of partners with the opposite polarity. Were it all, a join would tell the polarity.
const OPPOSITE_SHARE: f32 = 0.7;

pub struct Joiner<'a> {
    settings: &'a Joining,
    samples: &'a [Sample],
    /// The short samples of each language and mood.
    partners: BTreeMap<(usize, Polarity), Vec<&'a Sample>>,
}

impl<'a> Joiner<'a> {
    pub fn new(settings: &'a Joining, samples: &'a [Sample]) -> Self {
        let mut partners: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for sample in samples.iter().filter(|sample| text::words(&sample.text).len() <= MAX_PARTNER_WORDS) {
            if let Some(mood) = sample.mood() {
                partners.entry((sample.language, mood)).or_default().push(sample);
            }
        }
        Self { settings, samples, partners }
    }

    /// A sample, by chance joined to another of its language.
    pub fn draw(&self, at: usize, random: &mut Rng) -> Cow<'a, Sample> {
        let host = &self.samples[at];
        let is_chosen = random.f32() < self.settings.share && text::words(&host.text).len() <= MAX_HOST_WORDS;
        is_chosen.then(|| self.join(host, random)).flatten().map_or(Cow::Borrowed(host), Cow::Owned)
    }

    fn join(&self, host: &Sample, random: &mut Rng) -> Option<Sample> {
        let mood = match (host.mood()?, random.f32() < OPPOSITE_SHARE) {
            (Polarity::Positive, true) | (Polarity::Negative, false) | (Polarity::Neutral, true) => {
                Polarity::Negative
            }
            _ => Polarity::Positive,
        };
        let partners = self.partners.get(&(host.language, mood))?;
        let partner = partners[random.usize(..partners.len())];
        let conjunctions = self.settings.conjunctions.get(host.language).into_iter().flatten();
        let conjunction =
            random.choice(conjunctions.map(String::as_str).chain([", "]).collect::<Vec<_>>())?;
        if random.bool() { host.joined(conjunction, partner) } else { partner.joined(conjunction, host) }
    }
}
