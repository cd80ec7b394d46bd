//! The settings, which hold everything that a visitor can change. They are named strings, so that a link
//! or the attributes of an element can store the whole state. `docs/embedding.md` lists them.

use std::{collections::BTreeMap, ops::RangeInclusive, str::FromStr};

use serde::{Deserialize, Serialize};

#[rustfmt::skip]
const KEYS: [&str; 25] = [
    "view", "backend", "model", "hide", "theme", "text", "aspects", "domain", "sentence", "step", "mode",
    "actions", "forced", "masks", "focus", "draw", "gamma", "label", "temperature", "teacher", "lab",
    "lab-gamma", "lab-lambda", "lab-seed", "tour",
];
/// These settings decide which sentence is shown, and with which aspects.
const KEYS_THAT_CHOOSE_THE_SENTENCE: [&str; 4] = ["text", "aspects", "domain", "sentence"];
/// These settings refer to the words, steps or aspects of one sentence, so they are reset when it changes.
const KEYS_WITHIN_THE_SENTENCE: [&str; 8] =
    ["step", "actions", "forced", "masks", "focus", "draw", "label", "teacher"];
const VIEWS: [&str; 4] = ["tan", "rats", "distillation", "lab"];

/// The key of a setting and its new value. `None` restores the default.
pub type Change = (&'static str, Option<String>);

/// Makes a change in which an empty value restores the default.
pub fn change_or_reset(key: &'static str, value: String) -> Change {
    (key, if value.is_empty() { None } else { Some(value) })
}

/// Makes a change that stores an index. A setting counts from 1, and [`Settings::index`] reads it back.
pub fn index_change(key: &'static str, index: usize) -> Change {
    (key, Some((index + 1).to_string()))
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// Reads a number. A link can hold any text, so a value that is not a number in the range counts
    /// as missing.
    pub fn number<T: FromStr + PartialOrd>(&self, key: &str, range: RangeInclusive<T>) -> Option<T> {
        self.get(key)?.parse().ok().filter(|number| range.contains(number))
    }

    /// Reads a number from 1 to `length`, and returns it as an index from 0.
    pub fn index(&self, key: &str, length: usize) -> Option<usize> {
        Some(self.number(key, 1..=length)? - 1)
    }

    /// Reads a list whose items are separated by commas. An item without a letter or a digit is skipped.
    pub fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        let items = self.get(key).unwrap_or("").split([',', '，']).map(str::trim);
        items.filter(|item| item.chars().any(char::is_alphanumeric))
    }

    pub fn has_items(&self, key: &str) -> bool {
        self.list(key).next().is_some()
    }

    /// Returns the settings that have a value, in a fixed order. It leaves out unknown keys, because
    /// an embed's element can also have attributes such as `class`.
    pub fn entries(&self) -> impl Iterator<Item = (&'static str, &str)> {
        KEYS.into_iter().filter_map(|key| Some((key, self.get(key)?)))
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(&BTreeMap::from_iter(self.entries())).expect("a map of strings is valid JSON")
    }

    /// Applies some changes, in order.
    pub fn with(&self, changes: impl IntoIterator<Item = Change>) -> Self {
        let mut values = self.0.clone();
        for (key, value) in changes {
            if KEYS_THAT_CHOOSE_THE_SENTENCE.contains(&key) {
                for stale_key in KEYS_WITHIN_THE_SENTENCE {
                    values.remove(stale_key);
                }
            }
            match value {
                Some(value) => values.insert(key.into(), value),
                None => values.remove(key),
            };
        }
        Self(values)
    }

    /// Replaces or removes the text. Unlike [`Self::with`], this resets no other setting.
    pub fn with_text(&self, text: Option<String>) -> Self {
        let mut values: BTreeMap<_, _> =
            self.entries().map(|(key, value)| (key.into(), value.into())).collect();
        match text {
            Some(text) => values.insert("text".into(), text),
            None => values.remove("text"),
        };
        Self(values)
    }

    /// Returns the only view to show, or `None` if all the views are shown.
    pub fn single_view(&self) -> Option<&str> {
        self.get("view").filter(|view| VIEWS.contains(view))
    }

    pub fn shows_all_views(&self) -> bool {
        self.single_view().is_none()
    }

    pub fn shows(&self, view: &str) -> bool {
        self.shows_all_views() || self.single_view() == Some(view)
    }
}
