//! What a run's scores would hide.

use ganzoo_glossary::Role;
use serde::{Deserialize, Serialize};

use crate::Line;

/// A fault of a run at its last evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Flag {
    Collapsed,
    Copies,
    Overfitted,
}

impl Flag {
    pub const ALL: [Flag; 3] = [Flag::Collapsed, Flag::Copies, Flag::Overfitted];

    /// Whether the evaluation in `line` shows it.
    pub fn shows_in(self, line: &Line) -> bool {
        match self {
            Flag::Collapsed => line.fit.get("diversity").is_some_and(|&diversity| diversity < 0.25),
            Flag::Copies => Role::Copies.names().filter_map(|name| line.eval.get(name)).any(|&share| share > 0.25),
            Flag::Overfitted => match line.fit.get("overfitting") {
                Some(&chance) => chance > 0.75,
                // With nothing held out, the sign is a critic that is never wrong on samples that it knows well.
                None => line.epochs >= 100.0 && line.fit.get("auc/train").is_some_and(|&chance| chance > 0.995),
            },
        }
    }

    /// A few words, for a table.
    pub fn label(self) -> &'static str {
        match self {
            Flag::Collapsed => "collapsed generator",
            Flag::Copies => "copies the training set",
            Flag::Overfitted => "overfitted critic",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Flag::Collapsed => {
                "The generator has collapsed: its samples, or its modes, have under a quarter of the real spread."
            }
            Flag::Copies => {
                "Over a quarter of the samples are near copies of training samples, which flatters every score."
            }
            Flag::Overfitted => "The critic is overfitted: it appears to know the training samples by heart.",
        }
    }
}
