//! The limit on the size of a record, which keeps a damaged file from using up the memory.

/// The largest number of bytes that one record may have, in UTF-8. That is about 300 pages.
pub const MAX_RECORD_BYTES: usize = 1_000_000;
