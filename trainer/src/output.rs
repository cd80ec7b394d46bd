//! Where a command's results go. It never harms an input, a read-only file, or the old results of a run that fails.

use std::{
    fs::{self, File},
    io::{self, BufWriter, IsTerminal, Seek, Write},
    path::{Path, PathBuf},
};

use same_file::Handle;
use serde::Serialize;

use crate::{Error, Result, error::InFile, files, journal::Journal};

pub enum Output {
    Standard,
    /// A device, a pipe or an open descriptor, which is added to and never replaced.
    Stream(PathBuf),
    File(PathBuf),
}

impl Output {
    /// Checks the path of `-o` before any work is done.
    pub fn new(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::Standard) };
        let is_named_stdout = ["-", "/dev/stdout", "/dev/fd/1"].iter().any(|name| path == Path::new(name));
        if is_named_stdout || regular_file(path).is_some_and(|file| Some(file) == stdout_file()) {
            return Ok(Self::Standard);
        }
        let is_descriptor = ["/dev/stderr", "/dev/fd", "/proc"].iter().any(|folder| path.starts_with(folder));
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => {
                Err("it is a folder: name a file for the results").in_file(path)
            }
            Ok(metadata) if is_descriptor || !metadata.is_file() => Ok(Self::Stream(path.into())),
            Ok(metadata) if metadata.permissions().readonly() => {
                Err("it is read-only, so it is not replaced").in_file(path)
            }
            // Replacing a file needs no permission to write to it, so that permission is tried here.
            Ok(_) => File::options().write(true).open(path).map(|_| Self::File(path.into())).in_file(path),
            Err(_) => Ok(Self::File(path.into())),
        }
    }

    /// Refuses an output that is a file which the command reads. `role` says what that file is, and `-` is standard input.
    pub fn sparing(self, input: Option<&Path>, role: &str) -> Result<Self> {
        let source =
            input.and_then(|path| if path == "-" { Handle::stdin().ok() } else { regular_file(path) });
        let target = match &self {
            Self::Standard => stdout_file(),
            Self::Stream(path) | Self::File(path) => regular_file(path),
        };
        if target.is_some() && target == source {
            return Err(Error::Usage(format!("the output may not be {role}")));
        }
        Ok(self)
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self, Self::Standard) && io::stdout().is_terminal()
    }

    /// Whether the results are the start of a file, by `-o` or by the shell's `>`.
    pub fn starts_a_file(&self) -> bool {
        match self {
            Self::Standard => stdout_file()
                .is_some_and(|file| file.as_file().metadata().is_ok_and(|metadata| metadata.len() == 0)),
            Self::Stream(_) => false,
            Self::File(_) => true,
        }
    }

    /// Runs `write`, which may keep its work in a journal. A file is replaced only once `write` has
    /// succeeded, and until then the journal stands beside it. `job` gives all that the work depends on.
    pub fn write_resumably<Job: Serialize>(
        &self,
        job: impl FnOnce() -> Result<Job>,
        write: impl FnOnce(&mut dyn Write, &mut Journal) -> Result<()>,
    ) -> Result<()> {
        let Self::File(path) = self else {
            return self.write(|output| write(output, &mut Journal::none()));
        };
        let mut journal = Journal::open(path.with_added_extension("partial"), job()?)?;
        let outcome = self.write(|output| write(output, &mut journal));
        journal.close(outcome)
    }

    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let fill = |output: &mut dyn Write| {
            let mut buffer = BufWriter::new(output);
            write(&mut buffer)?;
            Ok(buffer.flush()?)
        };
        match self {
            Self::Standard => fill(&mut io::stdout().lock()),
            Self::Stream(path) => fill(&mut File::options().append(true).open(path).in_file(path)?),
            Self::File(path) => {
                // The results gather in a file with no name, which not even a kill can leave behind.
                let target = files::resolved(path)?;
                let mut gathered = tempfile::tempfile_in(target.parent().unwrap_or(&target)).in_file(path)?;
                fill(&mut gathered)?;
                gathered.rewind()?;
                files::write_atomically(path, |file| io::copy(&mut gathered, file).map(drop))
            }
        }
    }
}

/// Refuses an output that would replace the file of the model.
pub fn spare_model(output: Option<&Path>, model: Option<&Path>) -> Result<()> {
    Output::new(output)?.sparing(model, "the model").map(drop)
}

/// Opening a pipe to compare it could wait for ever, so only a regular file has a handle.
fn regular_file(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

fn stdout_file() -> Option<Handle> {
    Handle::stdout()
        .ok()
        .filter(|handle| handle.as_file().metadata().is_ok_and(|metadata| metadata.is_file()))
}
