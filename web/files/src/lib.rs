//! A dropped file of reviews, read and written by the command's own code. The model is in another module.

use polyaspect_figures::{report, summary::Tally};
use polyaspect_model::{
    analysis::Analysis,
    question::{Question, Text},
};
use polyaspect_reviews::{BYTE_ORDER_MARK, CsvWriter, Problem, Review, Reviews, cell, json_line};
use wasm_bindgen::prelude::*;

/// So much text is analysed at once, which is as long as typing or a cancel has to wait.
const CHUNK_BYTES: usize = 1500;

/// A small file may unpack to far more than a page can hold.
const MAX_HELD_MEGABYTES: usize = 500;

/// All the reviews of a file.
fn held(reviews: Reviews) -> Result<Vec<Review>, Problem> {
    let mut all = Vec::new();
    let mut bytes = 0;
    for review in reviews {
        let review = review?;
        bytes += review.size();
        if bytes > MAX_HELD_MEGABYTES * 1_000_000 {
            return Err(Problem::whole(format!(
                "its reviews take more than the page's limit of {MAX_HELD_MEGABYTES} MB: analyse it with the command"
            )));
        }
        all.push(review);
    }
    Ok(all)
}

/// A file on its way through the model.
#[wasm_bindgen]
pub struct Job {
    name: String,
    /// How the file was read.
    description: String,
    reviews: Vec<Review>,
    /// Of the first reviews.
    analyses: Vec<Analysis>,
    tally: Tally,
}

#[wasm_bindgen]
impl Job {
    /// Reads the whole file, so that a fault in it shows at once. `options` is JSON.
    #[wasm_bindgen(constructor)]
    pub fn new(name: String, bytes: &[u8], options: &str) -> Result<Job, JsError> {
        let (description, reviews) =
            polyaspect_reviews::read(&name, bytes, &serde_json::from_str(options)?, |all| {
                (all.description.clone(), held(all))
            })?;
        Ok(Self { name, description, reviews: reviews?, analyses: vec![], tally: Tally::default() })
    }

    /// The next question for the model, as JSON, if any is left.
    pub fn question(&self, aspects: Vec<String>, domain: Option<String>) -> Option<String> {
        let mut bytes = 0;
        let next = self.reviews[self.analyses.len()..].iter().take_while(|review| {
            let has_room = bytes < CHUNK_BYTES;
            bytes += review.text.len() + 1;
            has_room
        });
        let text = |review: &Review| Text {
            text: review.text.clone(),
            aspects: if review.aspects.is_empty() { &aspects } else { &review.aspects }.clone(),
            domain: domain.clone(),
            trace: false,
        };
        let texts = Vec::from_iter(next.map(text));
        (!texts.is_empty()).then(|| Question::Analyze(texts).to_json())
    }

    /// Takes the model's answer.
    pub fn add(&mut self, answer: &str) -> Result<(), JsError> {
        for (review, analysis) in
            self.reviews[self.analyses.len()..].iter().zip(serde_json::from_str::<Vec<Analysis>>(answer)?)
        {
            self.tally.add(&cell(&review.id), &analysis);
            self.analyses.push(analysis);
        }
        Ok(())
    }

    /// How the file was read, the number of its reviews, and the summary of those that are done, as JSON.
    pub fn progress(&self) -> String {
        serde_json::json!({"description": self.description, "total": self.reviews.len(), "summary": self.tally.summary()})
            .to_string()
    }

    /// The results so far as a file: `csv`, `jsonl` or `html`.
    pub fn results(&self, extension: &str) -> Vec<u8> {
        let done = self.reviews.iter().zip(&self.analyses);
        match extension {
            "csv" => {
                let (writer, header) = CsvWriter::new(self.reviews.first());
                BYTE_ORDER_MARK
                    .iter()
                    .copied()
                    .chain(header)
                    .chain(done.flat_map(|(review, analysis)| writer.rows(review, analysis)))
                    .collect()
            }
            "jsonl" => done
                .flat_map(|(review, analysis)| (json_line(review, analysis) + "\n").into_bytes())
                .collect(),
            _ => report::page(&self.name, &self.tally.summary(), None).into_bytes(),
        }
    }
}
