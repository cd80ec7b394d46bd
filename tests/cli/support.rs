use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

use serde_json::{Value, json};

/// A model that the tiny recipe gave, in format version 1.
pub const TINY_MODEL: &str = "tests/fixtures/format-1/model.safetensors";

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The command, run from the repository's root.
pub fn polyaspect(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_polyaspect"));
    command.args(arguments).current_dir(in_repository(""));
    command
}

pub trait Outcome {
    fn with_input(&mut self, input: &[u8]) -> Output;

    /// Kills the command once a line of its progress starts with `moment`.
    fn killed_at(&mut self, moment: &str);

    /// Standard output, after a success.
    fn succeeds(&mut self) -> String {
        stdout(self.with_input(b""))
    }

    /// Asserts a failure with one line of error, which holds `cause`.
    #[track_caller]
    fn fails_with(&mut self, cause: &str) {
        let output = self.with_input(b"");
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{stderr}");
        let error = &stderr[stderr.find("error: ").expect(&stderr)..];
        assert!(
            error.contains(cause) && error.lines().count() == 1,
            "{cause:?} is not the one line of {error:?}"
        );
    }
}

impl Outcome for Command {
    fn with_input(&mut self, input: &[u8]) -> Output {
        let mut child =
            self.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap()
    }

    fn killed_at(&mut self, moment: &str) {
        let mut child = self.stderr(Stdio::piped()).spawn().unwrap();
        let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
        let has_come = progress.any(|line| line.unwrap().starts_with(moment));
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(has_come, "{moment}");
    }
}

pub fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The value of `key` in each element of a JSON array.
pub fn each<'a>(array: &'a Value, key: &str) -> Vec<&'a Value> {
    array.as_array().unwrap().iter().map(|element| &element[key]).collect()
}

/// Equal, but for the last digits of numbers.
#[track_caller]
pub fn assert_close(a: &Value, b: &Value) {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => {
            assert!((a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 1e-3, "{a} and {b}")
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).for_each(|(a, b)| assert_close(a, b))
        }
        (Value::Object(a), Value::Object(b)) if a.keys().eq(b.keys()) => {
            a.iter().for_each(|(key, a)| assert_close(a, &b[key]))
        }
        _ => assert_eq!(a, b),
    }
}

/// A temporary folder.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().into()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names of the files in one of its folders, in order.
    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names =
            Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }

    /// Copies one of the repository's folders.
    pub fn copy(&self, folder: &str, name: &str) -> String {
        for (path, bytes) in
            polyaspect_serve::read_folder(&in_repository(folder), &format!("{name}/")).unwrap()
        {
            fs::create_dir_all(Path::new(&self.path(&path)).parent().unwrap()).unwrap();
            self.write(&path, bytes);
        }
        self.path(name)
    }
}

/// The bytes with the first `old` in them replaced.
pub fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|window| window == old.as_bytes()).expect(old);
    [&bytes[..at], new.as_bytes(), &bytes[at + old.len()..]].concat()
}

/// Checks that each sentence has one tree, and that each step's roots follow from it.
#[track_caller]
pub fn assert_trace_has_syntax(answer: &Value) {
    for sentence in answer["sentences"].as_array().unwrap() {
        let heads: Vec<_> = each(&sentence["words"], "head").into_iter().map(Value::as_u64).collect();
        let relations = each(&sentence["words"], "relation");
        assert_eq!(heads.iter().filter(|head| head.is_none()).count(), 1);
        assert!(
            heads
                .iter()
                .zip(relations)
                .all(|(head, name)| head.is_none() == (name.as_str().unwrap() == "root"))
        );
        for step in sentence["steps"].as_array().unwrap() {
            let done = step["candidate"]["start"].as_u64().unwrap();
            let roots = (0..done).filter(|&word| heads[word as usize].is_none_or(|head| head >= done));
            assert_eq!(step["roots"], json!(roots.collect::<Vec<_>>()));
        }
    }
}
