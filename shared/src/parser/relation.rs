//! Trees, and the relations of Universal Dependencies, version 2, in the 15 groups of TAN's footnote 2.

/// Each relation with its group. The footnote lacks the last three, which go with `dep`.
#[rustfmt::skip]
const RELATIONS: [(&str, usize); 37] = [
    ("nsubj", 0), ("obj", 0), ("iobj", 0),
    ("csubj", 1), ("ccomp", 1), ("xcomp", 1),
    ("cc", 2), ("conj", 2),
    ("fixed", 3), ("flat", 3), ("compound", 3),
    ("expl", 4), ("obl", 4), ("vocative", 4), ("dislocated", 4),
    ("advcl", 5),
    ("advmod", 6), ("discourse", 6),
    ("aux", 7), ("cop", 7), ("mark", 7),
    ("nmod", 8), ("appos", 8), ("nummod", 8),
    ("acl", 9),
    ("amod", 10),
    ("det", 11), ("clf", 11), ("case", 11),
    ("list", 12), ("parataxis", 12),
    ("root", 13),
    ("punct", 14), ("dep", 14), ("goeswith", 14), ("orphan", 14), ("reparandum", 14),
];

/// A dependency relation, without its subtype. A model file's weights follow their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Relation(pub(super) usize);

impl Relation {
    /// The number of relations.
    pub const COUNT: usize = RELATIONS.len();
    /// The number of groups.
    pub const GROUPS: usize = 15;

    /// Every relation.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT).map(Self)
    }

    /// The relation of a treebank's label, such as `nmod:poss`. An unknown one is `dep`.
    pub fn named(label: &str) -> Self {
        let name = label.split(':').next().unwrap_or(label);
        RELATIONS.iter().position(|relation| relation.0 == name).map_or_else(|| Self::named("dep"), Self)
    }

    /// Its name in Universal Dependencies.
    pub fn name(self) -> &'static str {
        RELATIONS[self.0].0
    }

    /// Its number, below [`Relation::COUNT`].
    pub fn index(self) -> usize {
        self.0
    }

    /// The number of its group, below [`Relation::GROUPS`].
    pub fn group(self) -> usize {
        RELATIONS[self.0].1
    }
}

/// How a word hangs in its sentence's tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arc {
    /// The index of its parent, or `None` for the root.
    pub head: Option<usize>,
    /// What it is to its parent.
    pub relation: Relation,
}

/// One arc for each word of a sentence.
pub type Tree = Vec<Arc>;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subtypes_are_dropped_and_unlisted_relations_go_with_dep() {
        let group = |label| Relation::named(label).group();
        assert_eq!(Relation::named("nmod:poss").name(), "nmod");
        assert_eq!([group("nsubj:pass"), group("orphan"), group("new")], [group("obj"), 14, group("punct")]);
        assert_ne!(group("amod"), group("nmod"));
    }
}
