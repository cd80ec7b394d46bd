use std::fs;

use polyaspect::{
    Backend, load_model,
    model::{Model, model::MODEL_FORMAT, storage::Archive},
};
use serde_json::{Value, json};

use crate::{mutation::damaged, support::*, tiny::syntax_and_unlabelled_text};

/// A later release may add fields to an answer.
fn only_fields_of(old: &Value, new: &Value) -> Value {
    match (old, new) {
        (Value::Object(old), _) => {
            old.iter().map(|(key, old)| (key.clone(), only_fields_of(old, &new[key]))).collect()
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).map(|(old, new)| only_fields_of(old, new)).collect()
        }
        _ => new.clone(),
    }
}

#[test]
fn a_model_of_each_format_gives_the_answer_that_it_always_gave() {
    for (format, options) in [
        ("format-1", &[][..]),
        ("format-2", &["--trace"]),
        ("format-3", &["--trace"]),
        ("format-4", &["--trace"]),
    ] {
        let file = |name| format!("tests/fixtures/{format}/{name}");
        let expected = &json_lines(&fs::read_to_string(in_repository(&file("answer.jsonl"))).unwrap())[0];
        let mut command = polyaspect(&["analyze", "--model", &file("model.safetensors")]);
        let answer = command.args(["--text", expected["text"].as_str().unwrap()]).args(options).succeeds();
        assert_close(&only_fields_of(expected, &json_lines(&answer)[0]), expected);
    }
}

#[test]
fn the_checkpoints_of_each_release_resume() {
    for (folder, recipe) in [("format-1", "tiny.toml"), ("format-2", "tiny-full.toml")] {
        let scratch = Scratch::new();
        let out = scratch.copy(&format!("tests/fixtures/{folder}"), "run");
        fs::remove_file(scratch.path("run/model.safetensors")).unwrap();
        syntax_and_unlabelled_text(&scratch);
        let mut command =
            polyaspect(&["train", &format!("tests/fixtures/{recipe}"), "--out", &out, "--resume"]);
        let output = command.args(["--data-dir", &scratch.path("")]).with_input(b"");
        let progress = String::from_utf8(output.stderr.clone()).unwrap();
        assert!(progress.contains("student 120/120") && !progress.contains(" 10/"), "{progress}");
        assert!(load_model(Some(stdout(output).trim().as_ref()), Backend::Cpu).is_ok());
    }
}

#[test]
fn a_checkpoint_resumes_though_its_release_split_text_in_another_way() {
    let scratch = Scratch::new();
    let out = scratch.copy("tests/fixtures/format-2", "run");
    syntax_and_unlabelled_text(&scratch);
    let resume = || {
        polyaspect(&[
            "train",
            "tests/fixtures/tiny-full.toml",
            "--out",
            &out,
            "--resume",
            "--data-dir",
            &scratch.path(""),
        ])
    };
    // Other words in the corpora give other digests, just as other rules do.
    let reword = |name: &str, old, new| scratch.write(name, replaced(&scratch.read(name), old, new));
    reword("toy.conllu", "menu", "view");
    reword("native.xml", "<text>", "<text>Oui ");
    resume().arg("--seed=9").fails_with("`seed` has changed");
    let progress = String::from_utf8(resume().with_input(b"").stderr).unwrap();
    assert!(progress.contains("student 120/120") && !progress.contains(" 10/"), "{progress}");

    // The checkpoint now has today's rules, so a change is a change of the data.
    reword("native.xml", "<text>", "<text>Non ");
    resume().fails_with("`unlabelled` has changed");
}

#[test]
fn a_file_that_is_missing_damaged_or_too_new_is_refused_in_one_line() {
    let sound = fs::read(in_repository(TINY_MODEL)).unwrap();
    let mut flipped = sound.clone();
    *flipped.last_mut().unwrap() ^= 1;
    let scratch = Scratch::new();
    for (bytes, cause) in [
        (vec![], "damaged"),
        (b"<html>404: not found</html>".to_vec(), "damaged"),
        (sound[..sound.len() / 2].to_vec(), "damaged"),
        ([&sound[..], b"more"].concat(), "its header says"),
        ([&u64::MAX.to_le_bytes(), &sound[8..]].concat(), "damaged"),
        (flipped, "checksum"),
        (replaced(&sound, "FOOD#QUALITY", "FOOD#QUALITZ"), "checksum"),
        (replaced(&sound, r#""format_version":"1""#, r#""format_version":"9""#), "format version 9, newer"),
        (
            fs::read(in_repository("tests/fixtures/tiny-bert/model.safetensors")).unwrap(),
            "not a polyaspect model",
        ),
    ] {
        polyaspect(&["analyze", "--text", "Hola", "--model", &scratch.write("m.safetensors", bytes)])
            .fails_with(cause);
    }
    polyaspect(&["analyze", "--text", "Hola", "--model", "absent.safetensors"])
        .fails_with("absent.safetensors: No such file");
}

#[test]
fn a_huge_file_is_refused_unread() {
    let scratch = Scratch::new();
    let path = scratch.write("m.safetensors", fs::read(in_repository(TINY_MODEL)).unwrap());
    fs::File::options().write(true).open(&path).unwrap().set_len(1 << 40).unwrap();
    polyaspect(&["analyze", "--text", "Hola", "--model", &path]).fails_with("it has 1099511627776 bytes");
}

#[test]
fn a_sound_file_whose_sizes_lie_is_refused() {
    let sound = fs::read(in_repository("tests/fixtures/format-3/model.safetensors")).unwrap();
    let stated: Value = Archive::from_bytes(&sound, MODEL_FORMAT).unwrap().take_json("config").unwrap();
    let sizes = [
        "/encoder/positions",
        "/encoder/segments",
        "/encoder/transformer/width",
        "/encoder/transformer/layers",
        "/encoder/transformer/intermediate",
        "/heads/tan_width",
        "/heads/blocks",
    ];
    for (place, size) in
        sizes.into_iter().flat_map(|place| [0u64, 4000, 1 << 31, 1 << 62].map(|size| (place, size)))
    {
        let mut archive = Archive::from_bytes(&sound, MODEL_FORMAT).unwrap();
        let mut config = stated.clone();
        *config.pointer_mut(place).unwrap() = size.into();
        archive.set_json("config", &config);
        assert!(
            Model::from_bytes(archive.into_bytes(MODEL_FORMAT), &Backend::Cpu.device().unwrap()).is_err(),
            "{place}"
        );
    }
    let opened =
        damaged(&sound).filter(|bytes| Model::from_bytes(bytes, &Backend::Cpu.device().unwrap()).is_ok());
    // Only damage that changed nothing, or only the header's padding, may pass.
    assert!(opened.into_iter().all(|bytes| bytes.ends_with(&sound[sound.len() / 2..])));
}

#[test]
fn a_matrix_is_int8_with_one_scale_for_each_output_row() {
    let bytes = fs::read(in_repository("static/model.safetensors")).unwrap();
    let header = header_of(&bytes);
    let matrix = &header["encoder.layers.0.intermediate.weight"];
    let outputs = &header["encoder.layers.0.intermediate.bias"]["shape"];
    assert_eq!((matrix["dtype"].as_str(), &matrix["shape"][0]), (Some("I8"), &outputs[0]));
    assert_eq!(&header["encoder.layers.0.intermediate.weight.scale"]["shape"], outputs);
    assert!(header["__metadata__"]["provenance"].as_str().unwrap().contains("non-commercial"));
    assert!(bytes.len() <= 40_000_000);
}

#[test]
fn pieces_of_three_bits_take_three_bytes_for_eight_values_and_are_written_as_they_were_read() {
    let bytes = fs::read(in_repository("tests/fixtures/format-4/model.safetensors")).unwrap();
    assert_eq!(header_of(&bytes)["encoder.pieces"]["shape"], json!([312, 2, 3]));
    let written = Model::from_bytes(&bytes, &Backend::Cpu.device().unwrap()).unwrap().to_bytes();
    let pieces =
        |bytes| Archive::from_bytes(bytes, MODEL_FORMAT).unwrap().take_array("encoder.pieces").unwrap();
    assert_eq!(pieces(&written), pieces(&bytes));
}

fn header_of(bytes: &[u8]) -> Value {
    let length = u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize;
    serde_json::from_slice(&bytes[8..8 + length]).unwrap()
}
