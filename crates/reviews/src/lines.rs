//! Splits a text into lines, and refuses a line that is too long or is not text.

use std::io::{self, BufRead};

use crate::{limit::MAX_RECORD_BYTES, problem::Problem};

pub struct Line {
    /// The line's number, counted from 1.
    pub number: usize,
    pub text: String,
    /// The line break before this line: LF, CRLF or CR. A line is returned as soon as its CR arrives, so
    /// only the next line knows whether an LF followed.
    pub break_before: &'static str,
}

/// An iterator over the lines of a text. It ends after the first problem.
pub struct Lines<R> {
    /// It is `None` after the last line or a problem.
    reader: Option<R>,
    number: usize,
    /// The CR or LF that ended the last line, if there was one.
    last_end: Option<u8>,
}

impl<R: BufRead> Lines<R> {
    /// The reader must give UTF-8.
    pub fn new(reader: R) -> Self {
        Self { reader: Some(reader), number: 0, last_end: None }
    }

    fn next_line(&mut self, reader: &mut R) -> io::Result<Option<(Vec<u8>, &'static str)>> {
        let break_before = match self.last_end.take() {
            Some(b'\r') if reader.fill_buf()?.starts_with(b"\n") => {
                reader.consume(1);
                "\r\n"
            }
            Some(b'\r') => "\r",
            _ => "\n",
        };
        let mut line = Vec::new();
        while line.len() <= MAX_RECORD_BYTES {
            let buffer = reader.fill_buf()?;
            let length = buffer.iter().position(|byte| matches!(byte, b'\r' | b'\n')).unwrap_or(buffer.len());
            self.last_end = buffer.get(length).copied();
            line.extend(&buffer[..length]);
            reader.consume(length + usize::from(self.last_end.is_some()));
            if self.last_end.is_some() || length == 0 {
                break;
            }
        }
        if self.last_end.is_none() && line.is_empty() {
            return Ok(None);
        }
        Ok(Some((line, break_before)))
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = Result<Line, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut reader = self.reader.take()?;
        self.number += 1;
        Some(match self.next_line(&mut reader).transpose()? {
            Err(error) => Err(Problem::reading(self.number, error)),
            Ok((bytes, _)) if bytes.len() > MAX_RECORD_BYTES => Err(Problem::too_long(self.number)),
            Ok((bytes, _)) if is_binary(&bytes) => Err(not_text(self.number)),
            Ok((bytes, break_before)) => {
                if self.last_end.is_some() {
                    self.reader = Some(reader);
                }
                Ok(Line { number: self.number, text: String::from_utf8_lossy_owned(bytes), break_before })
            }
        })
    }
}

/// How many lines end in these bytes.
pub fn line_ends(bytes: &[u8]) -> usize {
    let ends = bytes.iter().filter(|byte| matches!(byte, b'\r' | b'\n')).count();
    ends - bytes.windows(2).filter(|pair| pair == b"\r\n").count()
}

/// Whether the bytes have too many control characters to be text. In random bytes, a tenth are control
/// characters. Text has very few, apart from a terminal's escape character, which is not counted.
pub fn is_binary(bytes: &[u8]) -> bool {
    let controls = bytes.iter().filter(|byte| matches!(byte, 0..=0x08 | 0x0e..=0x1a | 0x1c..=0x1f)).count();
    controls >= 6 && controls * 25 > bytes.len()
}

pub fn not_text(line: usize) -> Problem {
    Problem::at(line, "this is not text, nor a workbook or gzip, so it holds no reviews that can be read")
}
