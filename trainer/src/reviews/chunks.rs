//! Reads reviews on a thread of their own, and hands them on in chunks.
//!
//! A model is fastest on many reviews at once, but a program at the other end of a pipe may be
//! waiting for the answer to its last line. So on a pipe a chunk is what arrives within a moment.

use std::{
    io::Read,
    sync::mpsc::{self, Receiver},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use polyaspect_reviews::{Options, Problem, Review};

/// Reviews analysed at once. More would sort into slightly better batches, and take more memory.
const CHUNK_REVIEWS: usize = 512;
/// A chunk ends early once it has this much text.
const CHUNK_TEXT_BYTES: usize = 1 << 17;
/// A chunk also ends early once it takes this much memory with its other columns.
const CHUNK_HELD_BYTES: usize = 1 << 23;
/// How long the first review of a chunk waits for others on a pipe.
const GATHERING: Duration = Duration::from_millis(5);
/// The reader runs so many reviews ahead.
const READ_AHEAD: usize = 64;

pub struct Chunks {
    /// How the file is read.
    pub description: String,
    reviews: Receiver<Result<Review, Problem>>,
    reader: Option<JoinHandle<Result<(), Problem>>>,
    is_pipe: bool,
    /// A problem waits here until the reviews before it have been handed on.
    problem: Option<Problem>,
}

impl Chunks {
    pub fn open(name: String, bytes: impl Read + Send + 'static, options: Options) -> Result<Self, Problem> {
        let is_pipe = options.is_pipe;
        let (describe, description) = mpsc::channel();
        let (sender, reviews) = mpsc::sync_channel(READ_AHEAD);
        let reader = thread::spawn(move || {
            polyaspect_reviews::read(&name, bytes, &options, |mut reviews| {
                describe.send(reviews.description.clone()).ok();
                // Sending fails once nobody wants any more.
                reviews.try_for_each(|review| sender.send(review).ok());
            })
        });
        let mut chunks =
            Self { description: String::new(), reviews, reader: Some(reader), is_pipe, problem: None };
        match description.recv() {
            Ok(description) => chunks.description = description,
            Err(_) => chunks.join_reader()?,
        }
        Ok(chunks)
    }

    /// One more review for a chunk. A pipe is waited for only until the deadline, and a problem is kept for later.
    fn further_review(&mut self, deadline: Instant) -> Option<Review> {
        let next = if self.is_pipe {
            self.reviews.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()?
        } else {
            self.reviews.recv().ok()?
        };
        next.map_err(|problem| self.problem = Some(problem)).ok()
    }

    /// A reader that panicked must not pass for the end of the file.
    fn join_reader(&mut self) -> Result<(), Problem> {
        let outcome = self.reader.take().map_or(Ok(Ok(())), JoinHandle::join);
        outcome.unwrap_or(Err(Problem::whole("it is damaged, and could not be read")))
    }
}

impl Iterator for Chunks {
    type Item = Result<Vec<Review>, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(problem) = self.problem.take() {
            return Some(Err(problem));
        }
        let first = match self.reviews.recv() {
            Ok(Ok(review)) => review,
            Ok(Err(problem)) => return Some(Err(problem)),
            Err(_) => return self.join_reader().err().map(Err),
        };
        let deadline = Instant::now() + GATHERING;
        let mut text_bytes = first.text.len();
        let mut held_bytes = first.size();
        let mut chunk = vec![first];
        while chunk.len() < CHUNK_REVIEWS && text_bytes < CHUNK_TEXT_BYTES && held_bytes < CHUNK_HELD_BYTES {
            let Some(review) = self.further_review(deadline) else { break };
            text_bytes += review.text.len();
            held_bytes += review.size();
            chunk.push(review);
        }
        Some(Ok(chunk))
    }
}
