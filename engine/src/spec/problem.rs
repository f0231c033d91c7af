//! What is wrong with a spec.

use std::fmt;

/// One fault.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// The line of the file, if the key came from one.
    pub line: Option<u64>,
    /// Where the key came from, such as `spec.yaml` or `--set`.
    pub origin: String,
    /// The dotted key.
    pub key: String,
    /// What is wrong, and how to mend it.
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        write!(formatter, "{}{line}: {}: {}", self.origin, self.key, self.message)
    }
}

/// Every fault of a spec.
#[derive(Clone, Debug)]
pub struct Problems(pub Vec<Problem>);

impl fmt::Display for Problems {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let [only] = &self.0[..] {
            return only.fmt(formatter);
        }
        write!(formatter, "the spec has {} problems", self.0.len())?;
        self.0.iter().try_for_each(|problem| write!(formatter, "\n  {problem}"))
    }
}

impl std::error::Error for Problems {}
