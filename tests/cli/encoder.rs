use polyaspect::model::{
    encoder::{Pretrained, word_states},
    packed::values,
    text,
};

use crate::support::*;

fn pretrained(name: &str) -> Pretrained {
    let read = |file| std::fs::read(in_repository(&format!("tests/fixtures/{name}/{file}"))).unwrap();
    let text = |file| String::from_utf8(read(file)).unwrap();
    let device = polyaspect::Backend::Cpu.device().unwrap();
    Pretrained::new(&text("config.json"), text("tokenizer.json"), &read("model.safetensors"), &device)
        .unwrap()
}

#[test]
fn both_layouts_match_transformers_on_cpu_and_wgpu() {
    for (folder, backend) in [("tiny-bert", "cpu"), ("tiny-xlmr", "cpu"), ("tiny-xlmr", "wgpu")] {
        let folder = format!("tests/fixtures/{folder}");
        let report = polyaspect(&[
            "check-encoder",
            &folder,
            &format!("{folder}/reference.json"),
            "--backend",
            backend,
        ])
        .succeeds();
        assert!(report.rsplit(' ').next().unwrap().trim().parse::<f32>().unwrap() < 1e-4);
    }
}

#[test]
fn a_missing_weight_or_a_wrong_configuration_is_an_error() {
    for (file, old, new, cause) in [
        (
            "model.safetensors",
            "layer.1.output.dense.bias",
            "layer.1.output.dense.gone",
            "`encoder.layer.1.output.dense.bias` is missing",
        ),
        ("config.json", "\"intermediate_size\": 32", "\"intermediate_size\": 64", "has shape [32, 16]"),
        ("config.json", "\"bert\"", "\"gpt2\"", "the model type is `gpt2`"),
        ("config.json", "1e-12", "0.1", "the states differ"),
    ] {
        let scratch = Scratch::new();
        let folder = scratch.copy("tests/fixtures/tiny-bert", "encoder");
        let file = format!("encoder/{file}");
        scratch.write(&file, replaced(&scratch.read(&file), old, new));
        polyaspect(&["check-encoder", &folder, &format!("{folder}/reference.json")]).fails_with(cause);
    }
}

#[test]
fn a_text_longer_than_the_encoder_is_read_in_windows_to_its_end() {
    let Pretrained { encoder, vocabulary, config } = pretrained("tiny-xlmr");
    let last_state = |last_word: &str| {
        let pieces = vocabulary.pieces(&text::words(&format!("{} {last_word}", "xz".repeat(100)))).unwrap();
        assert!(pieces.len() > 4 * config.positions);
        let states = encoder.forward(&vocabulary, &[&pieces]);
        assert_eq!(states.vectors.dims()[0], pieces.len());
        // The run of letters is two words.
        values(word_states(&states, &[&pieces]).vectors).split_off(2 * 16)
    };
    assert_eq!(last_state("soup").len(), 16);
    assert_ne!(last_state("soup"), last_state("staff"));
}

#[test]
fn pruning_keeps_the_corpus_whole_and_splits_other_words() {
    for name in ["tiny-bert", "tiny-xlmr"] {
        let full = pretrained(name).vocabulary;
        let seen = text::words("staff");
        let unseen = text::words("restaurante");
        let smallest = (1..).find_map(|size| full.pruned([], size, 8, |_| true).ok()).unwrap().size();
        let pruned = full.pruned([&full.pieces(&seen).unwrap()], smallest + 1, 8, |_| true).unwrap();
        assert_eq!([full.pieces(&unseen).unwrap().len(), pruned.pieces(&seen).unwrap().len()], [1, 1]);

        let unknown = *pruned.pieces(&text::words("ᚠ")).unwrap().ids().last().unwrap();
        let split = pruned.pieces(&unseen).unwrap();
        assert!(split.len() >= "restaurante".len() && !split.ids().contains(&unknown), "{name}: {split:?}");
    }
}
