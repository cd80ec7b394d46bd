//! Short ways to read a file and to check the outcome.

use std::io::Read;

use polyaspect_reviews::{Options, Problem, Review, read};

pub fn read_all(name: &str, bytes: impl Read, options: &Options) -> Result<Vec<Review>, Problem> {
    read(name, bytes, options, |reviews| reviews.collect())?
}

#[track_caller]
pub fn texts_with(name: &str, bytes: impl AsRef<[u8]>, options: &Options) -> Vec<String> {
    let reviews = read_all(name, bytes.as_ref(), options);
    let reviews =
        reviews.unwrap_or_else(|problem| panic!("{problem}: {}", String::from_utf8_lossy(bytes.as_ref())));
    reviews.into_iter().map(|review| review.text).collect()
}

#[track_caller]
pub fn texts(name: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    texts_with(name, bytes, &Options::default())
}

#[track_caller]
pub fn assert_refused_with(name: &str, bytes: impl AsRef<[u8]>, options: &Options, cause: &str) {
    let message = read_all(name, bytes.as_ref(), options).unwrap_err().to_string();
    assert!(message.contains(cause), "{cause:?} is not in {message:?}");
}

#[track_caller]
pub fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    assert_refused_with(name, bytes, &Options::default(), cause);
}

pub fn columns(names: &[&str]) -> Options {
    Options { columns: names.iter().map(|name| name.to_string()).collect(), ..Options::default() }
}
