//! One step of the whole model: a single pass of the encoder, and the sum of every head's loss.

use std::ops::Range;

use burn::tensor::Tensor;
use polyaspect_model::{
    encoder::{Pieces, word_states},
    model::Heads,
    packed::{Packed, cross_entropy, means, rows},
    rtcld::{Detector, Queries, Target},
    text,
};

use super::{sample::Sample, stage::Step};
use crate::{Result, train::source::Subject};

/// One term in this many is also encoded alone, to teach the heads free phrases.
const TERMS_PER_PHRASE: usize = 4;
/// The action loss is a mean over steps, nearly all of them a plain OUTPUT.
const TAN_WEIGHT: f64 = 8.0;
/// The detector's loss is a sum over many aspects.
const DETECTOR_WEIGHT: f64 = 0.5;
const TERM_CATEGORY_WEIGHT: f64 = 0.3;

/// A term of a batch.
struct BatchTerm {
    sentence: usize,
    /// Its index in the sentence.
    number: usize,
    words: Range<usize>,
    category: usize,
    /// The term on its own, in English or in the sentence's language.
    phrase: Pieces,
}

/// A batch after the encoder.
struct Batch<'a> {
    samples: Vec<&'a Sample>,
    /// In random order. The first `phrase_count` were also encoded alone.
    terms: Vec<BatchTerm>,
    category_count: usize,
    phrase_count: usize,
    /// Of the samples.
    word_states: Packed,
    /// Of the samples and then the unlabelled sentences.
    with_native: Packed,
    /// `[categories + phrases, width]`
    aspect_vectors: Tensor<2>,
    /// `[terms, width]`, if there are any.
    term_vectors: Option<Tensor<2>>,
}

impl Step<'_> {
    pub fn learn_jointly(&mut self) -> Result<()> {
        let (batch, heads) = (Batch::encode(self)?, &self.trainee.heads);
        self.tally.add("detector", DETECTOR_WEIGHT, batch.detector_loss(heads));
        self.tally.add("term_category", TERM_CATEGORY_WEIGHT, batch.term_category_loss(heads));
        self.add_tan_losses(&batch.with_native, TAN_WEIGHT);
        self.add_translation_loss(&batch.with_native);
        if let Some((queries, targets)) = batch.queries() {
            self.add_rtcld_losses(batch.word_states, queries, &targets);
        }
        Ok(())
    }
}

impl<'a> Batch<'a> {
    /// Encodes the sentences, one name of each category, and a few terms on their own.
    fn encode(
        Step { student, trainee, samples, texts: sentences, random, .. }: &mut Step<'a>,
    ) -> Result<Self> {
        let mut terms = Vec::new();
        for (sentence, sample) in samples.iter().enumerate() {
            let words = text::words(&sample.text);
            for (number, term) in sample.terms.iter().flatten().enumerate() {
                let own = text::words_in(&words, term.span);
                let wording =
                    if random.bool() { text::words(&term.english) } else { words[own.clone()].to_vec() };
                let phrase = student.reader.frozen.vocabulary.pieces(&wording)?;
                terms.extend((!own.is_empty()).then_some(BatchTerm {
                    sentence,
                    number,
                    words: own,
                    category: term.category,
                    phrase,
                }));
            }
        }
        random.shuffle(&mut terms);
        let (category_count, phrase_count) =
            (student.category_names.len(), terms.len().div_ceil(TERMS_PER_PHRASE));

        let names = student.category_names.iter().map(|names| &names[random.usize(..names.len())]);
        let texts: Vec<_> = sentences
            .iter()
            .copied()
            .chain(names)
            .chain(terms[..phrase_count].iter().map(|term| &term.phrase))
            .collect();
        let states = student.reader.encode(&trainee.encoder, &texts);

        let with_native = word_states(&states, sentences);
        let word_states = with_native.select(0..samples.len());
        let aspect_vectors = means(states.vectors, &states.packing.ranges()[sentences.len()..]);
        let term_words: Vec<_> =
            terms.iter().map(|term| word_states.packing.part(term.sentence, &term.words)).collect();
        let term_vectors = (!terms.is_empty()).then(|| means(word_states.vectors.clone(), &term_words));
        let samples = samples.clone();
        Ok(Self {
            samples,
            terms,
            category_count,
            phrase_count,
            word_states,
            with_native,
            aspect_vectors,
            term_vectors,
        })
    }

    fn term_category_loss(&self, heads: &Heads) -> Option<Tensor<1>> {
        let categories = rows(self.aspect_vectors.clone(), 0..self.category_count);
        let logits = heads.detector.term_logits(self.term_vectors.clone()?, categories);
        Some(cross_entropy(logits, self.terms.iter().map(|term| term.category)).mean())
    }

    /// A phrase is discussed in the sentence that it came from, and not in one that lacks its
    /// category. Of the others the labels say nothing: "pizza" may or may not be their food.
    fn detector_loss(&self, heads: &Heads) -> Tensor<1> {
        let mut discussed = Vec::new();
        for (sentence, sample) in self.samples.iter().enumerate() {
            discussed
                .extend((0..self.category_count).map(|category| Some(sample.categories.contains(&category))));
            discussed.extend(self.terms[..self.phrase_count].iter().map(|phrase| {
                let is_own = phrase.sentence == sentence;
                (is_own || !sample.categories.contains(&phrase.category)).then_some(is_own)
            }));
        }
        Detector::loss(
            heads.detector.sentence_logits(&self.word_states, self.aspect_vectors.clone()),
            &discussed,
        )
    }

    /// Every category, term and phrase that has a polarity, with what the student should say of it.
    fn queries(&self) -> Option<(Queries, Vec<Target>)> {
        let (first_phrase, first_term) = (self.category_count, self.category_count + self.phrase_count);
        let (mut sentences, mut vector_rows, mut targets) = (vec![], vec![], vec![]);
        for (sentence, sample) in self.samples.iter().enumerate() {
            for &(subject, target) in &sample.targets {
                let own_rows = match subject {
                    Subject::Category(category) => [Some(category), None],
                    Subject::Term(number) => {
                        let at = self
                            .terms
                            .iter()
                            .position(|term| (term.sentence, term.number) == (sentence, number));
                        [
                            at.map(|at| first_term + at),
                            at.filter(|&at| at < self.phrase_count).map(|at| first_phrase + at),
                        ]
                    }
                };
                for row in own_rows.into_iter().flatten() {
                    sentences.push(sentence);
                    vector_rows.push(row);
                    targets.push(target);
                }
            }
        }
        let vectors = Tensor::cat(
            [self.aspect_vectors.clone()].into_iter().chain(self.term_vectors.clone()).collect(),
            0,
        );
        (!targets.is_empty()).then(|| (Queries { aspects: rows(vectors, vector_rows), sentences }, targets))
    }
}
