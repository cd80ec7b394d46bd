//! Reads a file of reviews for the page and writes its results, with the same code as the command.
//!
//! The model is in another wasm module. `web/site/scripts/worker.js` passes the questions and the
//! answers between the two.

use polyaspect_core::{
    analysis::Analysis,
    domain::{TextSample, common_domain, description},
    question::{Question, TextRequest},
};
use polyaspect_figures::{report, summary::SummaryBuilder};
use polyaspect_reviews::{BYTE_ORDER_MARK, CsvWriter, Problem, Review, Reviews, cell, json_line};
use wasm_bindgen::prelude::*;

/// One question holds about this much text. A typed review or a cancellation must wait until the
/// question is answered, so it is small.
const QUESTION_BYTES: usize = 1500;

/// The limit on the memory of a file's reviews. A small compressed file can unpack to far more than a
/// page can hold.
const MAX_MEGABYTES_IN_MEMORY: usize = 500;

fn collect_within_limit(reviews: Reviews) -> Result<Vec<Review>, Problem> {
    let mut all = Vec::new();
    let mut bytes = 0;
    for review in reviews {
        let review = review?;
        bytes += review.size();
        if bytes > MAX_MEGABYTES_IN_MEMORY * 1_000_000 {
            return Err(Problem::whole(format!(
                "its reviews take more than the page's limit of {MAX_MEGABYTES_IN_MEMORY} MB: analyse it with the command"
            )));
        }
        all.push(review);
    }
    Ok(all)
}

/// A question about the first few of some requests, as JSON, unless there are none.
fn next_question(waiting: impl Iterator<Item = TextRequest>) -> Option<String> {
    let mut requests = Vec::new();
    let mut bytes = 0;
    for request in waiting {
        // The extra byte limits the number of empty reviews in one question.
        bytes += request.text.len() + 1;
        requests.push(request);
        if bytes >= QUESTION_BYTES {
            break;
        }
    }
    if requests.is_empty() { None } else { Some(Question::Analyze(requests).to_json()) }
}

/// The analysis of one file, which proceeds a few reviews at a time.
#[wasm_bindgen]
pub struct Job {
    file_name: String,
    /// Says how the file was read, for example which column holds the text.
    description: String,
    reviews: Vec<Review>,
    /// The domain that the visitor named, or the one on which the reviews have been found to agree.
    domain: Option<String>,
    /// If no domain was named, these texts are analysed first, in order to find it.
    sample: Vec<String>,
    sample_analyses: Vec<Analysis>,
    /// The analyses so far. They belong to the first reviews, in order.
    analyses: Vec<Analysis>,
    summary_builder: SummaryBuilder,
}

#[wasm_bindgen]
impl Job {
    /// Reads the whole file, so that a fault in it is reported at once. `options` holds the reader's
    /// options as JSON.
    #[wasm_bindgen(constructor)]
    pub fn new(
        file_name: String,
        bytes: &[u8],
        options: &str,
        domain: Option<String>,
    ) -> Result<Job, JsError> {
        let options = serde_json::from_str(options)?;
        let (description, reviews) = polyaspect_reviews::read(&file_name, bytes, &options, |reviews| {
            (reviews.description.clone(), collect_within_limit(reviews))
        })?;
        let reviews = reviews?;
        let mut sample = TextSample::default();
        if domain.is_none() {
            reviews.iter().for_each(|review| sample.add(&review.text));
        }
        Ok(Self {
            file_name,
            description,
            reviews,
            domain,
            sample: sample.into_texts(),
            sample_analyses: vec![],
            analyses: vec![],
            summary_builder: SummaryBuilder::default(),
        })
    }

    /// Returns the next question for the model as JSON, or `None` if every review has been analysed.
    /// `aspects` applies to each review that names no aspects itself.
    pub fn question(&self, aspects: Vec<String>) -> Option<String> {
        if self.is_sampling() {
            let request =
                |text: &String| TextRequest { text: text.clone(), trace: true, ..TextRequest::default() };
            return next_question(self.sample[self.sample_analyses.len()..].iter().map(request));
        }
        next_question(self.reviews[self.analyses.len()..].iter().map(|review| TextRequest {
            text: review.text.clone(),
            aspects: if review.aspects.is_empty() { aspects.clone() } else { review.aspects.clone() },
            domain: self.domain.clone(),
            trace: false,
        }))
    }

    fn is_sampling(&self) -> bool {
        self.sample_analyses.len() < self.sample.len()
    }

    fn add_to_sample(&mut self, analyses: Vec<Analysis>) {
        self.sample_analyses.extend(analyses);
        if !self.is_sampling()
            && let Some(domain) = common_domain(&self.sample_analyses)
        {
            self.description += &format!("; {}", description(&domain));
            self.domain = Some(domain);
        }
    }

    /// Stores the model's answer to the last question. The answer is JSON.
    pub fn add(&mut self, answer: &str) -> Result<(), JsError> {
        let analyses: Vec<Analysis> = serde_json::from_str(answer)?;
        if self.is_sampling() {
            self.add_to_sample(analyses);
            return Ok(());
        }
        let waiting = &self.reviews[self.analyses.len()..];
        for (review, analysis) in waiting.iter().zip(analyses) {
            self.summary_builder.add(&cell(&review.id), &analysis);
            self.analyses.push(analysis);
        }
        Ok(())
    }

    /// Returns JSON that says how the file was read and how many reviews it has, with the summary so far.
    pub fn progress(&self) -> String {
        let progress = serde_json::json!({
            "description": self.description,
            "total": self.reviews.len(),
            "summary": self.summary_builder.summary(),
        });
        progress.to_string()
    }

    /// Returns the results so far as the bytes of a file. `extension` is `csv`, `jsonl` or `html`.
    pub fn results(&self, extension: &str) -> Vec<u8> {
        match extension {
            "csv" => self.csv(),
            "jsonl" => self.json_lines(),
            _ => report::page(&self.file_name, &self.summary_builder.summary(), None).into_bytes(),
        }
    }

    fn csv(&self) -> Vec<u8> {
        let (writer, header) = CsvWriter::new(self.reviews.first());
        let mut bytes = BYTE_ORDER_MARK.to_vec();
        bytes.extend(header);
        for (review, analysis) in self.reviews.iter().zip(&self.analyses) {
            bytes.extend(writer.rows(review, analysis));
        }
        bytes
    }

    fn json_lines(&self) -> Vec<u8> {
        let mut lines = String::new();
        for (review, analysis) in self.reviews.iter().zip(&self.analyses) {
            lines += &json_line(review, analysis);
            lines.push('\n');
        }
        lines.into_bytes()
    }
}
