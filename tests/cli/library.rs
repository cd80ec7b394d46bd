//! The crate as another program uses it.

use std::{assert_matches, io::ErrorKind};

use polyaspect::{Backend, Error, Request, load_model, model};

use crate::support::*;

#[test]
fn many_texts_are_analysed_in_one_plain_call() {
    let model = load_model(Some(&in_repository(TINY_MODEL)), Backend::Cpu).unwrap();
    let aspects = ["soup".to_owned()];
    let requests =
        ["The soup was cold.", ""].map(|text| Request { text, aspects: &aspects, ..Request::default() });
    let analyses = model.analyze(&requests).unwrap();
    assert_eq!(Vec::from_iter(analyses.iter().map(|analysis| &analysis.text)), ["The soup was cold.", ""]);
    assert!(analyses.iter().all(|analysis| analysis.aspects[0].aspect == "soup"));
}

#[test]
fn a_caller_can_tell_the_causes_of_an_error_apart() {
    let open = |path: &str| load_model(Some(&in_repository(path)), Backend::Cpu);
    assert_matches!(open("absent"), Err(Error::Io { source, .. }) if source.kind() == ErrorKind::NotFound);
    assert_matches!(open("README.md"), Err(Error::ModelFile { source: model::Error::Damaged(_), .. }));
    assert_matches!(
        open("tests/fixtures/tiny-bert/model.safetensors"),
        Err(Error::ModelFile { source: model::Error::WrongKind { .. }, .. })
    );
    let request = Request { domain: Some("hotels"), ..Request::default() };
    let outcome = open(TINY_MODEL).unwrap().analyze(&[request]);
    assert_matches!(outcome, Err(model::Error::UnknownDomain { known, .. }) if known == ["restaurants"]);
}
