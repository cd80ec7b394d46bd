//! Which of section 4.3's parts a TAN has. The other choices are the ablations of table 3.

use serde::{Deserialize, Serialize};

use crate::parser::Relation;

/// How a TAN uses syntax. The default uses none, and so needs no parser.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TanDesign {
    /// How the stacks use the dependency tree.
    pub trees: Trees,
    /// What the auxiliary task predicts.
    pub auxiliary: Auxiliary,
}

/// How the stacks use the dependency tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Trees {
    /// The output stack reads the roots of its partial trees, as in the paper.
    Partial,
    /// `+ftree`: all three stacks read words that were composed over the complete tree.
    Full,
    /// `-ptree`: all three read plain words.
    #[default]
    None,
}

/// What the auxiliary task predicts of the buffer's first word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Auxiliary {
    /// The group of its relation, as in the paper.
    Groups,
    /// `-hier`: the relation itself.
    Relations,
    /// `-aux`: nothing.
    #[default]
    None,
}

impl Auxiliary {
    pub(super) fn classes(self) -> usize {
        if self == Self::Groups { Relation::GROUPS } else { Relation::COUNT }
    }

    pub(super) fn class(self, relation: Relation) -> usize {
        if self == Self::Groups { relation.group() } else { relation.index() }
    }
}
