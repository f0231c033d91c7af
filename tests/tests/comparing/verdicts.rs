//! The verdict rule, on simulated and on chosen scores. With `--nocapture`, it prints the figures of docs/verdicts.md.

use ganzoo_core::random::stream;
use ganzoo_core::tch::Device;
use ganzoo_core::units::numbers;
use ganzoo_report::verdict::Verdict::{self, Best, Better, Control, Tied, TooFewSeeds, Worse};
use ganzoo_report::verdict::{Contest, Outcome};

const TABLES: usize = 2000;
const SEEDS: [usize; 3] = [3, 5, 10];

/// Makes a run's score from its variant's number, its own unit Gaussian and its seed's. NaN is a diverged run.
type Scores = fn(usize, f64, f64) -> f64;

fn contest(rows: &[&[f64]], control: Option<usize>) -> Contest {
    let outcome = |&score: &f64| if score.is_nan() { Outcome::Diverged } else { Outcome::Scored(score) };
    Contest {
        outcomes: rows.iter().map(|row| row.iter().map(outcome).collect()).collect(),
        lower_is_better: true,
        is_count: false,
        worst: rows.concat().into_iter().fold(f64::MIN, f64::max),
        control,
    }
}

fn verdicts(contest: &Contest) -> Vec<Verdict> {
    contest.standings(contest.pairs()).iter().map(|standing| standing.verdict).collect()
}

/// The share of simulated tables whose verdicts are `counted`.
fn share_of_tables(
    [variants, seeds]: [usize; 2],
    control: Option<usize>,
    score: impl Fn(usize, f64, f64) -> f64,
    counted: impl Fn(&[Verdict]) -> bool,
) -> f64 {
    let draws = numbers(&stream(0, "verdicts", Device::Cpu).normal(&[(TABLES * (variants + 1) * seeds) as i64]));
    let tables = draws.chunks((variants + 1) * seeds).filter(|draws| {
        let (shared, own) = draws.split_at(seeds);
        let row = |(variant, own): (usize, &[f64])| {
            own.iter().zip(shared).map(|(own, shared)| score(variant, *own, *shared)).collect()
        };
        let rows: Vec<Vec<f64>> = own.chunks(seeds).enumerate().map(row).collect();
        let is_count = rows.concat().iter().all(|score| score.fract() == 0.0);
        counted(&verdicts(&Contest {
            is_count,
            ..contest(&rows.iter().map(Vec::as_slice).collect::<Vec<_>>(), control)
        }))
    });
    tables.count() as f64 / TABLES as f64
}

#[test]
fn equal_methods_get_a_verdict_in_at_most_one_table_of_twenty() {
    let kinds: [(&str, Scores); 8] = [
        ("Gaussian", |_, own, _| 10.0 + own),
        ("log-normal", |_, own, _| own.exp()),
        ("chi-squared", |_, own, _| own * own),
        ("skewed, of either sign", |_, own, _| own.exp() - 1.0),
        ("a fifth of the runs collapse", |_, own, _| if own > 0.84 { 20.0 + own } else { (0.2 * own).exp() }),
        ("seeds that matter", |_, own, shared| (0.3 * own + shared).exp()),
        ("a tenth of the runs diverge", |_, own, _| if own > 1.28 { f64::NAN } else { own.exp() }),
        ("counts", |_, own, _| (7.0 + own).round().min(8.0)),
    ];
    let unequal_scatter: Scores = |variant, own, _| own * (1.0 + variant as f64);
    for (kind, score) in kinds.into_iter().chain([("unequal scatter", unequal_scatter)]) {
        let mut shares = Vec::new();
        for seeds in SEEDS {
            let designs = [(8, None), (8, Some(0)), (2, None)].into_iter();
            let is_false = |verdicts: &[Verdict]| verdicts.contains(&Worse) || verdicts.contains(&Better);
            let each = designs.map(|(variants, control)| share_of_tables([variants, seeds], control, score, is_false));
            shares.push(each.collect::<Vec<_>>());
        }
        println!("{kind}: {shares:?}");
        assert!(shares.concat().iter().all(|share| *share <= 0.05), "{kind}: {shares:?}");
    }
}

#[test]
fn a_worse_method_is_found_as_often_as_the_manual_says() {
    let power = |design, control, ratio: f64, [own_part, shared_part]: [f64; 2]| {
        let score = |variant, own, shared| {
            f64::exp(0.2 * (own_part * own + shared_part * shared)) * if variant == 1 { ratio } else { 1.0 }
        };
        share_of_tables(design, control, score, |verdicts| verdicts[1] == Worse)
    };
    for (variants, control) in [(2, None), (8, None), (8, Some(0))] {
        for seeds in SEEDS {
            let shares = [1.25, 1.5, 2.0, 4.0].map(|ratio| power([variants, seeds], control, ratio, [1.0, 0.0]));
            println!("{variants} variants, control {control:?}, {seeds} seeds: {shares:?}");
            assert!(shares.is_sorted() && (seeds < 5 || shares[3] > 0.99), "{shares:?}");
        }
    }
    let [apart, paired] = [[1.0, 0.0], [0.2, 0.98]].map(|parts| power([2, 5], None, 1.25, parts));
    println!("2 variants, 5 seeds, a ratio of 1.25: {apart} if seeds share nothing, {paired} if they share 96%");
    assert!(apart < 0.4 && paired > 0.95);
}

#[test]
fn scatter_does_not_hide_a_large_difference() {
    let (good, wild): (&[f64], &[f64]) = (&[0.007, 0.009, 0.008, 0.006, 0.010], &[0.1, 0.3, 1.9, 0.2, 1.0]);
    assert_eq!(verdicts(&contest(&[good, wild], None)), [Best, Worse]);
    // Half of its seeds are as good as the best's, so only more seeds can tell.
    assert_eq!(verdicts(&contest(&[good, &[0.007, 1.7, 0.009, 1.8, 0.005]], None)), [Best, TooFewSeeds]);
}

#[test]
fn seeds_are_paired_whether_they_add_or_multiply() {
    let base = [10.0, 20.0, 30.0, 40.0, 50.0];
    for other in [[11.0, 21.1, 30.9, 41.0, 51.05], [11.0, 22.1, 32.9, 44.0, 55.1]] {
        assert_eq!(verdicts(&contest(&[&base, &other], None)), [Best, Worse]);
        let mut shuffled = other;
        shuffled.rotate_left(2);
        assert_eq!(verdicts(&contest(&[&base, &shuffled], None)), [Best, TooFewSeeds]);
    }
}

#[test]
fn a_control_has_variants_on_both_sides() {
    let rows: [&[f64]; 4] = [&[5.0, 5.1, 4.9], &[10.0, 10.2, 9.9], &[10.1, 9.9, 10.1], &[20.0, 20.3, 19.9]];
    assert_eq!(verdicts(&contest(&rows, Some(1))), [Better, Control, Tied, Worse]);
}

#[test]
fn two_seeds_are_too_few_whatever_they_show() {
    assert_eq!(verdicts(&contest(&[&[1.0, 1.001], &[9.0, 9.001]], None)), [Best, TooFewSeeds]);
}

#[test]
fn a_method_that_diverges_does_not_win_by_its_survivors() {
    let (lost, steady): (f64, &[f64]) = (f64::NAN, &[0.5, 0.52, 0.49, 0.51, 0.5]);
    for flaky in [[0.1, 0.1, lost, lost, lost], [0.1, 0.1, 0.11, 0.1, lost]] {
        assert_eq!(verdicts(&contest(&[&flaky, steady], None)), [TooFewSeeds, Best]);
        assert_eq!(verdicts(&contest(&[&flaky, steady], Some(1))), [TooFewSeeds, Control]);
    }
    assert_eq!(verdicts(&contest(&[&[lost; 5], steady], None)), [Worse, Best]);
}
