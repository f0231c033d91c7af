//! Sorts variants into groups that can be compared, and ranks each group.

use serde_json::{Value, json};

use super::Entry;
use crate::folder::Run;
use crate::scores::{self, Score};
use crate::verdict::{Contest, Outcome, Scale, Standing};
use crate::{Floor, plan};

/// Variants that were scored on the same data, in the same way.
pub struct Group<'a> {
    /// The one that it is ranked by comes first.
    pub scores: Vec<Score>,
    /// For each score, the worst value of any finished run at any checkpoint.
    worst: Vec<f64>,
    /// Best first.
    pub rows: Vec<Row<'a>>,
    /// How each row stands. It is empty if nothing has been scored.
    pub standings: Vec<Standing>,
    /// The row that the others are tested against.
    pub reference: Option<usize>,
    pub scale: Scale,
}

/// A variant's runs within a group, with their seeds.
pub struct Row<'a> {
    pub entry: &'a Entry<'a>,
    pub runs: Vec<(u64, &'a Run)>,
}

impl<'a> Row<'a> {
    pub fn finished(&self) -> Vec<&'a Run> {
        self.runs.iter().map(|(_, run)| *run).filter(|run| run.is_ok()).collect()
    }

    /// A number from each finished run that has it.
    pub fn each(&self, number: impl Fn(&Run) -> Option<f64>) -> Vec<f64> {
        self.finished().into_iter().filter_map(number).collect()
    }

    pub fn best(&self, score: &Score) -> Vec<f64> {
        self.each(|run| Some(run.best(score)?.0))
    }

    /// How it did on each of the comparison's seeds.
    fn outcomes(&self, score: &Score) -> Vec<Outcome> {
        let own = |seed: &u64| self.runs.iter().find(|(own, _)| own == seed).map(|(_, run)| run.outcome(score));
        self.entry.runs.iter().map(|(seed, _)| own(seed).unwrap_or(Outcome::Missing)).collect()
    }
}

impl<'a> Group<'a> {
    pub fn all(entries: &'a [Entry<'a>], control: Option<&str>) -> Vec<Self> {
        let mut groups: Vec<Self> = partition(entries).into_iter().map(Self::unranked).collect();
        let contests: Vec<Option<Contest>> = groups.iter().map(|group| group.contest(control)).collect();
        let pairs = contests.iter().flatten().map(Contest::pairs).sum();
        for (group, contest) in groups.iter_mut().zip(contests) {
            let Some(contest) = contest else { continue };
            let (order, standings, reference) = (contest.ranking(), contest.standings(pairs), contest.reference());
            let mut rows: Vec<Option<Row>> = group.rows.drain(..).map(Some).collect();
            group.rows = order.iter().filter_map(|&index| rows[index].take()).collect();
            group.standings = order.iter().map(|&index| standings[index]).collect();
            group.reference = order.iter().position(|&index| Some(index) == reference);
            group.scale = contest.scale();
        }
        groups
    }

    fn unranked(rows: Vec<Row<'a>>) -> Self {
        let finished: Vec<&Run> = rows.iter().flat_map(Row::finished).collect();
        let mut scores = Score::all(finished.iter().map(|run| &run.summary));
        let is_shared = |name: &&str| finished.iter().all(|run| run.last(name).is_some());
        let shared = || scores.iter().map(|score| score.name.as_str()).filter(is_shared);
        let planned = shared().find(|name| rows[0].entry.variant.rank_by.as_deref() == Some(name));
        let chosen = planned.or_else(|| scores::default_rank(shared(), rows.iter().map(|row| row.entry.spec())));
        if let Some(place) = scores.iter().position(|score| Some(score.name.as_str()) == chosen) {
            scores[..=place].rotate_right(1);
        }
        let worst = scores.iter().map(|score| {
            let history =
                finished.iter().flat_map(|run| &run.lines).filter_map(|line| line.eval.get(&score.name).copied());
            let values = history.chain(finished.iter().filter_map(|run| run.last(&score.name)));
            values.max_by(|a, b| score.order(Some(*a), Some(*b))).unwrap_or(f64::NAN)
        });
        Self { worst: worst.collect(), scores, rows, standings: Vec::new(), reference: None, scale: Scale::Difference }
    }

    fn contest(&self, control: Option<&str>) -> Option<Contest> {
        let score = self.scores.first()?;
        Some(Contest {
            outcomes: self.rows.iter().map(|row| row.outcomes(score)).collect(),
            lower_is_better: score.lower_is_better,
            is_count: score.is_count(),
            worst: self.worst[0],
            control: self.rows.iter().position(|row| Some(row.entry.variant.method.as_str()) == control),
        })
    }

    /// A row's last values of a score, in which a diverged run has the worst. It is empty unless some runs
    /// finished, and all of those have the score.
    pub fn last(&self, row: &Row, score: &Score) -> Vec<f64> {
        let worst = self.scores.iter().zip(&self.worst).find(|(other, _)| *other == score).map_or(f64::NAN, |it| *it.1);
        let finished = row.finished();
        let is_whole = !finished.is_empty() && finished.iter().all(|run| run.last(&score.name).is_some());
        row.outcomes(score).into_iter().filter(|_| is_whole).filter_map(|outcome| outcome.score(worst)).collect()
    }

    /// Any run that speaks for the data and the protocol.
    pub fn example(&self) -> Option<&'a Run> {
        let runs = || self.rows.iter().flat_map(|row| &row.runs).map(|(_, run)| *run);
        runs().find(|run| run.is_ok()).or_else(|| runs().find(|run| !run.summary.data.is_empty()))
    }

    pub fn floor(&self) -> Option<&'a Floor> {
        self.rows.iter().flat_map(Row::finished).find_map(|run| run.summary.floor.as_ref())
    }
}

/// The rows of each group.
fn partition<'a>(entries: &'a [Entry<'a>]) -> Vec<Vec<Row<'a>>> {
    let basis = |run: &Run| json!([run.summary.fingerprint, run.summary.protocol]);
    let own_basis = |entry: &Entry| entry.runs.iter().find(|(_, run)| run.is_ok()).map(|(_, run)| basis(run));
    let scorings: Vec<Value> = entries.iter().map(|entry| plan::scoring_of(entry.spec())).collect();

    let mut groups: Vec<(Value, Vec<Row>)> = Vec::new();
    for (entry, scoring) in entries.iter().zip(&scorings) {
        // A run that did not finish has no score to mix up, so it stays beside those that are planned like it.
        let mut peers = entries.iter().zip(&scorings).filter(|(_, other)| *other == scoring).map(|(peer, _)| peer);
        let expected = own_basis(entry).or_else(|| peers.find_map(own_basis)).unwrap_or_else(|| scoring.clone());
        for (seed, run) in &entry.runs {
            let key = json!([entry.variant.dataset, if run.is_ok() { basis(run) } else { expected.clone() }]);
            let place = groups.iter().position(|(other, _)| *other == key).unwrap_or_else(|| {
                groups.push((key, Vec::new()));
                groups.len() - 1
            });
            let rows = &mut groups[place].1;
            match rows.last_mut().filter(|row| row.entry.index == entry.index) {
                Some(row) => row.runs.push((*seed, run)),
                None => rows.push(Row { entry, runs: vec![(*seed, run)] }),
            }
        }
    }
    groups.into_iter().map(|(_, rows)| rows).collect()
}
