//! Reading and writing whole files.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;
use polyaspect_reviews::Problem;
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use crate::error::{InFile, OnLine, Result};

/// The SHA-256 of some bytes, in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The SHA-256 of a value's JSON, which serves as its key.
pub fn digest(value: impl Serialize) -> String {
    sha256(&serde_json::to_vec(&value).expect("plain data has a JSON form"))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).in_file(path)
}

/// Reads a file of UTF-8, or of UTF-16 after a byte-order mark.
pub fn read_text(path: &Path) -> Result<String> {
    polyaspect_reviews::decoded(File::open(path).in_file(path)?, None)
        .map_err(Problem::without_options)
        .in_file(path)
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

/// The file that a path leads to, through any symbolic links, whether or not it exists yet.
pub fn resolved(path: &Path) -> Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path)).in_file(path)
}

/// Replaces a file only once `write` has succeeded and its bytes are on the disk, so that a failure
/// or a kill leaves the old file as it was.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        // A device or a pipe must be written to, not replaced.
        return File::create(path).and_then(|mut file| write(&mut file)).in_file(path);
    }
    let mut file = AtomicWriteFile::open(resolved(path)?).in_file(path)?;
    write(file.as_file_mut()).and_then(|()| file.commit()).in_file(path)
}

pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, |file| file.write_all(bytes))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_bytes(path, (serde_json::to_string_pretty(value).in_file(path)? + "\n").as_bytes())
}
