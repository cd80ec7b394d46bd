//! What can go wrong in loading or running a model.

/// An error of the model crate. Each message is one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are cut off, altered, or no safetensors file at all.
    #[error("the file is damaged or is not a safetensors file: {0}")]
    Damaged(String),
    /// A sound safetensors file that holds something else.
    #[error("this is a safetensors file, but not a {expected}")]
    WrongKind {
        /// What the caller wanted to open.
        expected: &'static str,
    },
    /// A later release wrote the file.
    #[error(
        "the file has format version {found}, newer than this release reads ({newest}): upgrade polyaspect"
    )]
    NewerFormat {
        /// The version in the file.
        found: u32,
        /// The newest version that this release reads.
        newest: u32,
    },
    /// The network needs a weight that the file lacks.
    #[error("the weight `{0}` is missing")]
    MissingWeight(String),
    /// A weight does not fit the configuration.
    #[error("the weight `{name}` has shape {found:?}, but the configuration needs {expected:?}")]
    WrongShape {
        /// The weight's name.
        name: String,
        /// Its shape in the file.
        found: Vec<usize>,
        /// The shape that the network has.
        expected: Vec<usize>,
    },
    /// A configuration that describes no network that we can build.
    #[error("unsupported configuration: {0}")]
    Config(String),
    /// The tokenizer could not be read or run.
    #[error("tokenizer: {0}")]
    Tokenizer(String),
    /// The caller named an aspect that has no words.
    #[error("an aspect must not be empty")]
    EmptyAspect,
    /// The caller named an aspect in a script that the model lacks.
    #[error("the aspect `{0}` is in a script that this model cannot read")]
    UnreadableAspect(String),
    /// The caller named a domain that the model lacks.
    #[error("this model does not know the domain `{name}`, only `{}`", known.join("`, `"))]
    UnknownDomain {
        /// The caller's name for it.
        name: String,
        /// The model's domains.
        known: Vec<String>,
    },
    /// A question about a changed decision names words that its sentence lacks.
    #[error("{0} does not fit the sentence")]
    InvalidProbe(&'static str),
    /// The device failed while it ran the encoder.
    #[error("the device failed: {0}")]
    Device(String),
}

/// A result with the model crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Fails with [`Error::Config`] unless `holds`.
pub(crate) fn require(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Config(rule.into())) }
}
