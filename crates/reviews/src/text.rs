//! Decodes a file's bytes as text. The start of the text, its *head*, is read ahead to find the format.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_rw::{DecodingReader, MalformedError};

use crate::{
    container::BUFFER_BYTES,
    limit::MAX_RECORD_BYTES,
    lines::{Lines, is_binary, line_ends, not_text},
    problem::Problem,
};

/// The size of the head. It has room for a header and the longest record.
const HEAD_BYTES: usize = 2 * MAX_RECORD_BYTES;

/// Decodes a whole file. `encoding` is as in [`crate::Options`].
pub fn decoded(bytes: impl Read, encoding: Option<&str>) -> Result<String, Problem> {
    let mut decoder = Decoder::new(Box::new(BufReader::new(bytes)), encoding)?;
    let mut text = Vec::new();
    decoder.read_to_end(&mut text).map_err(|error| Problem::reading(1 + line_ends(&text), error))?;
    String::from_utf8(text).map_err(Problem::whole)
}

/// Decoded text, in UTF-8.
pub struct Text<'a> {
    head: Vec<u8>,
    /// The text after the head, or `None` if the text has ended.
    rest: Option<Decoder<'a>>,
}

impl<'a> Text<'a> {
    pub fn open(bytes: Box<dyn BufRead + 'a>, encoding: Option<&str>) -> Result<Self, Problem> {
        Ok(Self { head: Vec::new(), rest: Some(Decoder::new(bytes, encoding)?) })
    }

    /// Reads more text into the head, and returns whether there was room for that. On a pipe it stops at the
    /// end of a line, where the writer may be waiting for an answer.
    pub fn read_ahead(&mut self, is_pipe: bool) -> Result<bool, Problem> {
        let limit = if is_pipe && self.head.is_empty() { BUFFER_BYTES } else { HEAD_BYTES };
        let has_room = self.head.len() < limit;
        let mut buffer = vec![0; BUFFER_BYTES];
        while self.head.len() < limit
            && let Some(rest) = &mut self.rest
        {
            let length =
                rest.read(&mut buffer).map_err(|error| Problem::reading(1 + line_ends(&self.head), error))?;
            self.head.extend(&buffer[..length]);
            if length == 0 {
                self.rest = None;
            } else if is_pipe && matches!(buffer[length - 1], b'\n' | b'\r') {
                break;
            }
        }
        Ok(has_room)
    }

    /// Whether the head holds the whole text.
    pub fn is_whole(&self) -> bool {
        self.rest.is_none()
    }

    /// The head, which may end in the middle of a line.
    pub fn head(&self) -> &[u8] {
        &self.head
    }

    /// The first few characters after any blank ones.
    pub fn start(&self) -> String {
        let start = self.head.trim_ascii_start();
        String::from_utf8_lossy(&start[..start.len().min(100)]).into()
    }

    pub fn head_lines(&self) -> usize {
        line_ends(&self.head)
    }

    /// The lines of the head that are complete.
    pub fn lines(&self) -> Lines<&[u8]> {
        let last_end = self.head.iter().rposition(|byte| matches!(byte, b'\n' | b'\r'));
        let length = if self.is_whole() { self.head.len() } else { last_end.map_or(0, |at| at + 1) };
        Lines::new(&self.head[..length])
    }

    /// The whole text, from its start.
    pub fn into_reader(self) -> Box<dyn BufRead + 'a> {
        match self.rest {
            Some(rest) => {
                Box::new(Cursor::new(self.head).chain(BufReader::with_capacity(BUFFER_BYTES, rest)))
            }
            None => Box::new(Cursor::new(self.head)),
        }
    }
}

/// Turns bytes into UTF-8. Invalid bytes give an I/O error that wraps a [`Problem`].
struct Decoder<'a> {
    reader: DecodingReader<Box<dyn BufRead + 'a>>,
    encoding: &'static Encoding,
}

impl<'a> Decoder<'a> {
    fn new(mut bytes: Box<dyn BufRead + 'a>, label: Option<&str>) -> Result<Self, Problem> {
        let label = label.unwrap_or(UTF_8.name());
        let Some(named) = Encoding::for_label_no_replacement(label.as_bytes()) else {
            return Err(Problem::whole(format!(
                "--encoding: `{label}` is unknown; try windows-1252, gb18030 or utf-16le"
            )));
        };
        let start = bytes.fill_buf().map_err(Problem::whole)?;
        let encoding = Encoding::for_bom(start).map_or(named, |(encoding, _)| encoding);
        refuse_binary(start, encoding)?;
        Ok(Self { reader: DecodingReader::new(bytes, named.new_decoder()), encoding })
    }
}

/// Refuses binary data at once. Otherwise the error would advise the user to name an encoding, and some
/// encodings accept any bytes.
fn refuse_binary(start: &[u8], encoding: &'static Encoding) -> Result<(), Problem> {
    let is_utf_16 = [UTF_16LE, UTF_16BE].contains(&encoding);
    let looks_binary = is_binary(start) || start.iter().take(4).any(|&byte| byte == 0);
    if is_utf_16 || !looks_binary {
        return Ok(());
    }
    let reads_well = |encoding: &&'static Encoding| {
        let (text, _) = encoding.decode_without_bom_handling(start);
        let is_odd = |c: char| c == char::REPLACEMENT_CHARACTER || (c.is_control() && !c.is_whitespace());
        // The last character is skipped, because the end of the buffer may have cut it in two.
        text.contains(|c: char| c.is_ascii()) && !text.chars().rev().skip(1).any(is_odd)
    };
    Err(match [UTF_16LE, UTF_16BE].into_iter().find(reads_well) {
        Some(encoding) => Problem::at(1, "this looks like UTF-16 without its byte-order mark")
            .advise(&format!("add --encoding {}", encoding.name().to_lowercase()), "save the file as UTF-8"),
        None => not_text(1),
    })
}

impl Read for Decoder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).map_err(|error| {
            if MalformedError::wrapped_in(&error).is_none() {
                return error;
            }
            let problem = Problem::whole(format!("the bytes are not valid {}", self.encoding.name()));
            io::Error::other(problem.advise(
                "name the file's encoding with --encoding, such as windows-1252",
                "save the file as UTF-8",
            ))
        })
    }
}
