//! The answers that a long command has so far, kept beside its output so that it can go on after a failure or an interrupt.
//!
//! After a first line that says what the file is, each line has a key and an answer in JSON. The key is a
//! digest of the question and of the job, so an answer is never reused for another text, model or option.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::PathBuf,
};

use serde::{Serialize, de::DeserializeOwned};

use crate::{Result, error::InFile, files};

const FIRST_LINE: &str =
    "Unfinished work of polyaspect. The same command goes on from it, and then removes it.\n";

pub struct Journal {
    /// `None` for a journal that keeps nothing.
    path: Option<PathBuf>,
    /// Made when there is a first answer to keep.
    file: Option<File>,
    job: String,
    /// Where the answers of earlier runs start in the file.
    offsets: HashMap<String, u64>,
    has_said_so: bool,
}

impl Journal {
    pub fn none() -> Self {
        Self { path: None, file: None, job: String::new(), offsets: HashMap::new(), has_said_so: false }
    }

    pub fn open(path: PathBuf, job: impl Serialize) -> Result<Self> {
        let job = files::digest((env!("CARGO_PKG_VERSION"), job));
        let mut journal = Self { path: Some(path.clone()), job, ..Self::none() };
        if path.exists() {
            journal.file().in_file(&path)?;
        }
        Ok(journal)
    }

    /// The answer to each question. `compute` gets the positions of those that no earlier run has answered.
    pub fn answers<Answer: Serialize + DeserializeOwned>(
        &mut self,
        questions: &[impl Serialize],
        compute: impl FnOnce(&[usize]) -> Result<Vec<Answer>>,
    ) -> Result<Vec<Answer>> {
        let Some(path) = self.path.clone() else { return compute(&Vec::from_iter(0..questions.len())) };
        let keys = Vec::from_iter(questions.iter().map(|question| files::digest((&self.job, question))));
        let mut answers = Vec::from_iter(keys.iter().map(|key| self.recall(key)));
        let missing = Vec::from_iter((0..keys.len()).filter(|&at| answers[at].is_none()));
        if missing.len() < keys.len() && !std::mem::replace(&mut self.has_said_so, true) {
            eprintln!("going on from the work in {}", path.display());
        }
        if !missing.is_empty() {
            let mut lines = String::new();
            for (&at, answer) in missing.iter().zip(compute(&missing)?) {
                lines += &format!("{} {}\n", keys[at], serde_json::to_string(&answer).in_file(&path)?);
                answers[at] = Some(answer);
            }
            self.file().and_then(|mut file| file.write_all(lines.as_bytes())).in_file(&path)?;
        }
        Ok(answers.into_iter().map(|answer| answer.expect("each question was answered")).collect())
    }

    /// Removes the journal after a success, and otherwise says where the work is.
    pub fn close(self, outcome: Result<()>) -> Result<()> {
        let (Some(path), Some(file)) = (self.path, self.file) else { return outcome };
        let has_work = file.metadata().is_ok_and(|metadata| metadata.len() > FIRST_LINE.len() as u64);
        drop(file);
        if outcome.is_err() && has_work {
            eprintln!("the work so far is kept in {}, and the same command goes on from it", path.display());
            return outcome;
        }
        outcome.and(fs::remove_file(&path).in_file(&path))
    }

    /// An answer that cannot be read is simply computed again.
    fn recall<Answer: DeserializeOwned>(&self, key: &str) -> Option<Answer> {
        let mut file = self.file.as_ref()?;
        file.seek(SeekFrom::Start(*self.offsets.get(key)?)).ok()?;
        serde_json::from_str(&BufReader::new(file).lines().next()?.ok()?).ok()
    }

    fn file(&mut self) -> io::Result<&File> {
        if let (None, Some(path)) = (&self.file, &self.path) {
            let mut options = File::options();
            // It holds reviews, which the output's own permissions may keep private.
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let mut file = options.read(true).append(true).create(true).open(path)?;
            if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
                return Err(io::Error::other("another run is writing the same output"));
            }
            self.offsets = index(&mut file)?;
            self.file = Some(file);
        }
        self.file.as_ref().ok_or(io::ErrorKind::NotFound.into())
    }
}

/// Finds each answer in a journal, and completes a line that a kill or a full disk left unfinished.
fn index(file: &mut File) -> io::Result<HashMap<String, u64>> {
    let mut reader = BufReader::new(&*file);
    let mut line = Vec::new();
    reader.by_ref().take(FIRST_LINE.len() as u64).read_to_end(&mut line)?;
    let Some(lacking) = FIRST_LINE.as_bytes().strip_prefix(&line[..]) else {
        return Err(io::Error::other(
            "this file is in the way of the unfinished work: move it, or name another output",
        ));
    };
    let mut ending = lacking;
    let mut offsets = HashMap::new();
    let mut offset = line.len();
    line.clear();
    while reader.read_until(b'\n', &mut line)? > 0 {
        if !line.ends_with(b"\n") {
            ending = b"\n";
        } else if let Some(space) = line.iter().position(|&byte| byte == b' ') {
            offsets.insert(String::from_utf8_lossy(&line[..space]).into(), (offset + space + 1) as u64);
        }
        offset += line.len();
        line.clear();
    }
    file.write_all(ending)?;
    Ok(offsets)
}
