//! Reading and writing whole files.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use crate::{Result, error::InFile};

/// In hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A name for a value that no other value has.
pub fn digest(value: impl Serialize) -> String {
    sha256(&serde_json::to_vec(&value).expect("plain data has a JSON form"))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).in_file(path)
}

/// UTF-8, or UTF-16 after a byte-order mark. Bytes that are not UTF-8 fail in whoever reads them.
pub fn as_text(bytes: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
}

pub fn read_text(path: &Path) -> Result<String> {
    File::open(path).map(as_text).and_then(io::read_to_string).in_file(path)
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = read_text(path)?;
    toml::from_str(&text).or_else(|error| {
        let line = 1 + text.as_bytes()[..error.span().map_or(0, |span| span.start)]
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count();
        Err(error.message()).on_line(path, line)
    })
}

/// Replaces a file only once `write` has succeeded and its bytes are on the disk, so that a failure
/// or a kill leaves the old file as it was.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let fill = |file: &File| {
        let mut buffer = BufWriter::new(file);
        write(&mut buffer)?;
        buffer.flush().in_file(path)
    };
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A device or a pipe must be written to, not replaced.
        return fill(&File::create(path).in_file(path)?);
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path)).in_file(path)?;
    let folder = target.parent().unwrap_or(&target);
    let temporary = tempfile::Builder::new().make_in(folder, |name| File::create_new(name)).in_file(path)?;
    if let Some(metadata) = existing {
        temporary.as_file().set_permissions(metadata.permissions()).in_file(path)?;
    }
    fill(temporary.as_file())?;
    temporary.as_file().sync_all().in_file(path)?;
    temporary.persist(target).map(drop).in_file(path)
}

pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, |file| file.write_all(bytes).in_file(path))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_bytes(path, (serde_json::to_string_pretty(value).in_file(path)? + "\n").as_bytes())
}
