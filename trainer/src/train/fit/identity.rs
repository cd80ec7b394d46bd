//! Decides whether a checkpoint belongs to the run that wants to resume it.

use std::collections::BTreeMap;

use polyaspect_model::model::HeadsConfig;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::recipe::{BUILT_IN, Rtcld, Training, is_model_file};

/// The settings that decide a stage's outcome, by the name that an error gives them. A missing one is null.
pub type Identity = BTreeMap<String, Value>;

/// The entry of a student's identity that holds the checksum of the encoder that it starts from.
pub const ENCODER_WEIGHTS: &str = "encoder_weights";

/// Gives the reason why a run cannot go on from a checkpoint, if there is one. `has_our_rules` says
/// whether the checkpoint's release split text as this one does.
pub fn check_unchanged(stored: Identity, current: &Identity, has_our_rules: bool) -> Result<(), String> {
    let mut stored = upgraded(stored);
    // An earlier release stored no checksum of the encoder, so that one is taken on trust.
    if let Some(checksum) = current.get(ENCODER_WEIGHTS) {
        stored.entry(ENCODER_WEIGHTS.into()).or_insert(checksum.clone());
    }
    // The built-in model changes with releases. A run that started from one goes on with that model
    // under any name.
    if student_encoder(&stored) == Some(BUILT_IN)
        && let Some(encoder) =
            student_encoder(current).filter(|&name| name == BUILT_IN || is_model_file(name))
    {
        if ["vocabulary", ENCODER_WEIGHTS].iter().any(|&name| stored.get(name) != current.get(name)) {
            return Err("cannot resume, because this run began from another release's built-in model. \
                Set `encoder` to the path of that release's static/model.safetensors"
                .into());
        }
        stored.entry("student".into()).or_default()["encoder"] = encoder.into();
    }
    let has_changed = |&(name, value): &(&String, &Value)| {
        let stored = stored.get(name).unwrap_or(&Value::Null);
        stored != value
            && (has_our_rules || without_text_digests(name, stored) != without_text_digests(name, value))
    };
    match current.iter().find(has_changed) {
        Some((name, _)) => Err(format!("cannot resume, because `{name}` has changed since this run began")),
        None => Ok(()),
    }
}

fn student_encoder(identity: &Identity) -> Option<&str> {
    identity.get("student")?["encoder"].as_str()
}

/// A stored identity with the defaults of the settings that its release did not have.
fn upgraded(mut identity: Identity) -> Identity {
    fn fill<Section: Serialize + DeserializeOwned>(value: &mut Value) {
        if let Ok(section) = Section::deserialize(&*value) {
            *value = json!(section);
        }
    }
    for (name, value) in &mut identity {
        match name.as_str() {
            "teacher" | "labeller" | "student" => fill::<Training>(value),
            "heads" => fill::<HeadsConfig>(value),
            "rtcld" => fill::<Rtcld>(value),
            _ => {}
        }
    }
    identity
}

/// An entry of an identity, less any digest of sentences, words or pieces. Those change with the rules
/// for splitting text, though the files and the settings stay the same.
fn without_text_digests(name: &str, value: &Value) -> Value {
    match (name, value) {
        ("treebanks" | "parser", Value::String(_)) | ("vocabulary", _) => true.into(),
        ("unlabelled", Value::Array(batch_size_and_digest)) => batch_size_and_digest.first().cloned().into(),
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_from_an_earlier_built_in_model_goes_on_with_that_models_file_and_no_other() {
        let identity = |encoder: &str, vocabulary: u32| {
            Identity::from([
                ("student".into(), json!({"encoder": encoder})),
                ("vocabulary".into(), json!(vocabulary)),
            ])
        };
        for has_our_rules in [true, false] {
            let resume = |encoder, vocabulary| {
                check_unchanged(identity(BUILT_IN, 1), &identity(encoder, vocabulary), has_our_rules)
            };
            assert_eq!([resume(BUILT_IN, 1), resume("./earlier.safetensors", 1)], [Ok(()), Ok(())]);
            for encoder in [BUILT_IN, "./other.safetensors"] {
                assert!(resume(encoder, 2).unwrap_err().contains("another release's built-in model"));
            }
            assert!(resume("someone/encoder", 1).unwrap_err().contains("`student` has changed"));
        }
    }

    #[test]
    fn other_weights_under_the_same_name_are_refused_unless_the_checkpoint_has_no_checksum() {
        let identity = |encoder: &str, checksum: Option<u32>| {
            let mut identity = Identity::from([("student".into(), json!({"encoder": encoder}))]);
            identity.extend(checksum.map(|checksum| (ENCODER_WEIGHTS.into(), json!(checksum))));
            identity
        };
        for (encoder, reason) in [(BUILT_IN, "another release's"), ("someone/encoder", ENCODER_WEIGHTS)] {
            let resume =
                |stored| check_unchanged(identity(encoder, stored), &identity(encoder, Some(1)), true);
            assert_eq!([resume(Some(1)), resume(None)], [Ok(()), Ok(())]);
            assert!(resume(Some(2)).unwrap_err().contains(reason));
        }
    }
}
