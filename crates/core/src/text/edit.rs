//! One change to a text. The rules for HTML and for hard wraps each give a list of them.

use std::ops::Range;

/// Replaces a part of a text.
pub struct Edit {
    /// The bytes to remove.
    pub bytes: Range<usize>,
    pub replacement: String,
}
