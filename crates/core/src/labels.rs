//! What a model knows how to find: its domains, and the aspect categories of each.

use serde::{Deserialize, Serialize};

/// A kind of review, with the aspect categories that belong to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Domain {
    /// The domain's name, such as `restaurants`.
    pub name: String,
    /// Its categories, as indices of [`Labels::categories`].
    pub categories: Vec<usize>,
}

/// A model's domains and categories.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Labels {
    /// The domains. There is always at least one.
    pub domains: Vec<Domain>,
    /// The categories of all domains. Two domains may share one.
    pub categories: Vec<String>,
}

/// The labels as a model file stores them. Formats 1 and 2 have no `domains`. They name a single
/// `domain`, which has all the categories.
#[derive(Deserialize)]
struct Stored {
    domain: Option<String>,
    #[serde(default)]
    domains: Vec<Domain>,
    categories: Vec<String>,
}

impl TryFrom<Stored> for Labels {
    type Error = &'static str;

    fn try_from(Stored { domain, mut domains, categories }: Stored) -> Result<Self, Self::Error> {
        if let Some(name) = domain {
            domains.push(Domain { name, categories: (0..categories.len()).collect() });
        }
        let is_valid = |domain: &Domain| {
            !domain.categories.is_empty() && domain.categories.iter().all(|&index| index < categories.len())
        };
        if domains.is_empty() || !domains.iter().all(is_valid) {
            return Err(
                "there must be a domain, and each domain must have one or more of the listed categories",
            );
        }
        Ok(Self { domains, categories })
    }
}

impl Labels {
    /// The index of the domain with this name, in any letter case.
    pub fn domain(&self, name: &str) -> Option<usize> {
        self.domains.iter().position(|domain| domain.name.eq_ignore_ascii_case(name.trim()))
    }

    /// The index of the category with this name, in any letter case.
    pub fn category(&self, name: &str) -> Option<usize> {
        self.categories.iter().position(|category| category.eq_ignore_ascii_case(name.trim()))
    }

    /// The names of a domain's categories.
    pub fn categories_of(&self, domain: usize) -> impl Iterator<Item = &String> {
        self.domains[domain].categories.iter().map(|&category| &self.categories[category])
    }
}

/// The words that the model reads for an aspect. A category such as `FOOD#STYLE_OPTIONS` becomes "food
/// style options", and a phrase stays as it is.
pub fn aspect_wording(aspect: &str) -> String {
    if aspect.contains('#') { plain_spelling(aspect) } else { aspect.into() }
}

/// A category in lower case and with spaces, so that different spellings can be compared. Both
/// `FOOD#STYLE_OPTIONS` and `food style_options` become "food style options".
pub fn plain_spelling(category: &str) -> String {
    category.replace(['#', '_'], " ").to_lowercase()
}
