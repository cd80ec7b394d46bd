//! What can go wrong in the library or in a command. Each message is one line that names the cause.

use std::{
    io,
    path::{Path, PathBuf},
};

/// An error of the library or the command line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the operating system said.
        source: io::Error,
    },
    /// A file that should hold a model, an encoder or a checkpoint cannot be used as one.
    #[error("{}: {source}", path.display())]
    ModelFile {
        /// The file.
        path: PathBuf,
        /// Whether it is damaged, too new, or of another kind.
        source: polyaspect_model::Error,
    },
    /// The built-in model was asked for in a build without the `built-in-model` feature.
    #[error("this build has no built-in model: name a model file, or build with `--features built-in-model`")]
    NoBuiltInModel,
    /// The contents of a file are wrong.
    #[error("{}: {reason}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// One line of a file is wrong.
    #[error("{}, line {line}: {reason}", path.display())]
    Line {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong with it.
        reason: String,
    },
    /// An encoder could not be fetched.
    #[error("the encoder `{name}` is not a folder, and could not be downloaded: {reason}")]
    Download {
        /// The name on the hub.
        name: String,
        /// Why the download failed.
        reason: String,
    },
    /// A back end is not built in, or finds no device.
    #[error("the {backend} back end is not available: {reason}")]
    Backend {
        /// The name of the back end.
        backend: &'static str,
        /// Why it is not available.
        reason: String,
    },
    /// The loss or its gradient stopped being a number.
    #[error(
        "the {stage}'s training diverged at step {step}: lower its learning rate (the last checkpoint is intact)"
    )]
    Diverged {
        /// The parser, the teacher or the student.
        stage: &'static str,
        /// The step, counted from 1.
        step: usize,
    },
    /// A recipe does not fit its corpora, or the model that it starts from.
    #[error("{0}")]
    Recipe(String),
    /// A treebank was given to a model that has no parser.
    #[error("this model has no parser")]
    NoParser,
    /// Some files of labels have errors, which have been listed.
    #[error("errors in the labels: {count}")]
    InvalidLabels {
        /// The number of errors.
        count: usize,
    },
    /// The program that was to translate failed, or did not answer line by line.
    #[error("the command `{command}` {reason}")]
    Translator {
        /// The program with its arguments.
        command: String,
        /// What it did wrong.
        reason: String,
    },
    /// Options that do not fit each other or the model.
    #[error("{0}")]
    Usage(String),
    /// The results could not be written.
    #[error("cannot write the results: {0}")]
    Output(#[from] io::Error),
    /// The model crate failed.
    #[error(transparent)]
    Model(#[from] polyaspect_model::Error),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Something that can go wrong with a file, and that does not yet say which file it is.
pub(crate) trait FileError {
    fn at(self, path: PathBuf) -> Error;
}

impl FileError for io::Error {
    fn at(self, path: PathBuf) -> Error {
        Error::Io { path, source: self }
    }
}

impl FileError for polyaspect_model::Error {
    fn at(self, path: PathBuf) -> Error {
        Error::ModelFile { path, source: self }
    }
}

impl FileError for String {
    fn at(self, path: PathBuf) -> Error {
        Error::File { path, reason: self }
    }
}

impl FileError for &str {
    fn at(self, path: PathBuf) -> Error {
        self.to_string().at(path)
    }
}

#[cfg(feature = "cli")]
impl FileError for serde_json::Error {
    fn at(self, path: PathBuf) -> Error {
        self.to_string().at(path)
    }
}

#[cfg(feature = "cli")]
impl FileError for polyaspect_reviews::Problem {
    fn at(self, path: PathBuf) -> Error {
        match self.line {
            Some(line) => Error::Line { path, line, reason: self.reason },
            None => self.reason.at(path),
        }
    }
}

/// Says which file an error is about.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: FileError> InFile<T> for std::result::Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|error| error.at(path.into()))
    }
}

/// Says which line of which file an error is about.
#[cfg(feature = "cli")]
pub(crate) trait OnLine<T> {
    fn on_line(self, path: &Path, line: usize) -> Result<T>;
}

#[cfg(feature = "cli")]
impl<T, E: ToString> OnLine<T> for std::result::Result<T, E> {
    fn on_line(self, path: &Path, line: usize) -> Result<T> {
        self.map_err(|reason| Error::Line { path: path.into(), line, reason: reason.to_string() })
    }
}
