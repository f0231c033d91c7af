//! The `compare` block of a spec.

use std::collections::BTreeMap;

use ganzoo_core::options;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

options! {
    /// Variants that are trained over several seeds, and ranked. The rest of the spec is shared by every run.
    pub struct Compare {
        /// How many seeds, counted up from the spec's `seed`, or a list of them.
        seeds: Seeds = Seeds::Count(5),
        /// A list of values for each dotted key. Every combination is a variant.
        #[schemars(with = "BTreeMap<String, Vec<Value>>")]
        grid: Map<String, Value> = Map::new(),
        /// Named overrides, added to the grid's combinations.
        #[schemars(with = "BTreeMap<String, BTreeMap<String, Value>>")]
        variants: Map<String, Value> = Map::new(),
        /// Named data sets, each with a `data` key and any other overrides that suit it. Every variant is run on each.
        #[schemars(with = "BTreeMap<String, BTreeMap<String, Value>>")]
        datasets: Map<String, Value> = Map::new(),
        /// The variant that the others are tested against. Left out, they are tested against the best.
        control: Option<String> = None,
        /// What every run is given. Left out, each runs for its `train.steps`.
        budget: Option<Allowance> = None,
        /// The score that ranks the variants. Left out, it is `error` for classifiers, and otherwise the first of
        /// `mode_error`, `fid` and `swd` that is measured.
        rank_by: Option<String> = None,
        /// The same search for each variant, on seeds that are not reported.
        tune: Option<Tune> = None,
        /// What `--slurm` asks of the cluster for each run.
        slurm: Slurm = Slurm::default(),
    }
}

/// A count, or a list.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Seeds {
    Count(#[schemars(range(min = 1, max = 1000))] u64),
    List(#[schemars(length(min = 1, max = 1000))] Vec<u64>),
}

impl Seeds {
    pub(super) fn starting_at(&self, first: u64) -> Vec<u64> {
        match self {
            Seeds::Count(count) => (0..*count).map(|offset| first.wrapping_add(offset)).collect(),
            Seeds::List(seeds) => seeds.clone(),
        }
    }
}

options! {
    /// Exactly one of these. It replaces `train.steps`.
    pub struct Allowance {
        /// Generator steps.
        #[schemars(range(min = 1, max = 1_000_000_000))]
        steps: Option<u64> = None,
        /// Critic updates, so that a variant with more critic steps takes fewer generator steps.
        #[schemars(range(min = 1, max = 1_000_000_000))]
        critic_updates: Option<u64> = None,
        /// Seconds of training, which a short timed pilot turns into steps.
        #[schemars(range(min = 0.1, max = 10_000_000))]
        seconds: Option<f64> = None,
    }
}

options! {
    /// Every variant tries the same settings, and is reported with its best.
    pub struct Tune {
        /// A list of values for each dotted key. Every combination is tried, less the keys that a variant lacks.
        #[schemars(with = "BTreeMap<String, Vec<Value>>")]
        grid: Map<String, Value> = Map::new(),
        /// How many seeds each setting gets, counted up from the spec's `seed` plus 1,000,000, or a list of them.
        seeds: Seeds = Seeds::Count(2),
        /// The score that chooses. Left out, it is the ranking score, or `validation_error` in place of `error`.
        by: Option<String> = None,
    }
}

options! {
    /// Options for `sbatch`. What is left out is the cluster's default.
    pub struct Slurm {
        /// The partition.
        partition: Option<String> = None,
        /// The partition of the job that writes the report, where it asks for no GPU. Left out, it goes where the runs
        /// go and asks for a GPU if they do, since some partitions take no job without one.
        report_partition: Option<String> = None,
        /// The most runs in one job array. Left out, it is what the cluster allows, up to 1,000.
        #[schemars(range(min = 1, max = 10_000))]
        array_size: Option<usize> = None,
        /// The time limit of one run: minutes, or `"HH:MM:SS"`, or `"DAYS-HH"`.
        time: Option<TimeLimit> = None,
        /// GPUs for each run, which can use one. Left out, it is 1 if `device` names CUDA, and else 0.
        #[schemars(range(max = 1))]
        gpus: Option<u64> = None,
        /// Cores for each run. Left out, a small model gets one and a large one gets four.
        #[schemars(range(min = 1, max = 1024))]
        cpus: Option<usize> = None,
        /// More options for every job, such as `--account=lab` or `--mem=16G`.
        options: Vec<String> = Vec::new(),
    }
}

/// Minutes, or any form that Slurm reads.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum TimeLimit {
    Minutes(u64),
    Text(String),
}
