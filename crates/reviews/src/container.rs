//! Recognises a file by its first bytes, its *signature*. The name cannot be trusted: an `.xls` is often
//! a CSV.

use std::io::{BufRead, BufReader, Cursor, Read};

use flate2::bufread::MultiGzDecoder;

use crate::problem::Problem;

/// This is as much as a pipe holds, so that one read takes all that has arrived.
pub const BUFFER_BYTES: usize = 1 << 16;

/// The length of the longest signature.
const SIGNATURE_BYTES: usize = 16;
const GZIP: &[u8] = b"\x1f\x8b";
/// An xlsx or an ods is a zip archive.
const ZIP: &[u8] = b"PK\x03\x04";
/// An xls is a compound file, and so is an xlsx that has a password.
pub const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

const EXPORT: &str = "export its reviews as CSV or JSON Lines";
const UNPACK: &str = "unpack it first";
/// The formats that we recognise but do not read. Each has its signature, its name, and advice for the user.
const REFUSED: [(&[u8], &str, &str); 12] = [
    (b"PAR1\x15", "a Parquet file", EXPORT),
    (b"ARROW1\0", "an Arrow file", EXPORT),
    (b"SQLite format 3\0", "an SQLite database", EXPORT),
    (b"%PDF-", "a PDF", EXPORT),
    (b"{\\rtf", "rich text (RTF)", "save it as plain text"),
    (b"\xff\xfe\0\0", "UTF-32 text", "save it as UTF-8"),
    (b"\0\0\xfe\xff", "UTF-32 text", "save it as UTF-8"),
    (b"\x28\xb5\x2f\xfd", "a Zstandard archive", UNPACK),
    (b"\xfd7zXZ", "an xz archive", UNPACK),
    (b"BZh91AY", "a bzip2 archive", UNPACK),
    (b"7z\xbc\xaf", "a 7-Zip archive", UNPACK),
    (b"Rar!\x1a", "a RAR archive", UNPACK),
];

pub enum Container<'a> {
    /// Bytes that should be text, with any gzip removed.
    Text(Box<dyn BufRead + 'a>),
    Workbook(Vec<u8>),
}

impl<'a> Container<'a> {
    pub fn open(bytes: impl Read + 'a) -> Result<Self, Problem> {
        let (start, mut bytes) = with_start(bytes)?;
        if start.starts_with(GZIP) {
            let (start, bytes) = with_start(MultiGzDecoder::new(bytes))?;
            if is_packed(&start) {
                return Err(Problem::whole(format!("this is gzip of a file that is not text: {UNPACK}")));
            }
            return Ok(Self::Text(bytes));
        }
        if is_packed(&start) {
            let mut all = Vec::new();
            bytes.read_to_end(&mut all).map_err(Problem::whole)?;
            return Ok(Self::Workbook(all));
        }
        Ok(Self::Text(bytes))
    }
}

/// Whether a file starts as a workbook or as gzip does.
pub fn is_packed(bytes: &[u8]) -> bool {
    [GZIP, ZIP, COMPOUND_FILE].iter().any(|signature| bytes.starts_with(signature))
}

/// Returns the first bytes, and a reader of all the bytes, including those. A format that we do not read
/// is refused. It never waits for more than one line, because the bytes may come from a pipe.
fn with_start<'a>(bytes: impl Read + 'a) -> Result<(Vec<u8>, Box<dyn BufRead + 'a>), Problem> {
    let mut bytes = BufReader::with_capacity(BUFFER_BYTES, bytes);
    let mut start = Vec::new();
    while start.len() < SIGNATURE_BYTES && !start.iter().any(|byte| matches!(byte, b'\r' | b'\n')) {
        let arrived = bytes.fill_buf().map_err(Problem::whole)?;
        let length = arrived.len();
        if length == 0 {
            break;
        }
        start.extend(arrived);
        bytes.consume(length);
    }
    if let Some((_, format, advice)) = REFUSED.iter().find(|(signature, ..)| start.starts_with(signature)) {
        return Err(Problem::whole(format!("this is {format}, which cannot be read: {advice}")));
    }
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}
