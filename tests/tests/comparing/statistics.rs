//! Intervals and tests, against SciPy.

use ganzoo_core::random::stream;
use ganzoo_core::tch::Device;
use ganzoo_core::units::numbers;
use ganzoo_records::statistics::margin;
use ganzoo_report::verdict::{Contest, Outcome::Scored, Scale};
use ganzoo_tests::{Outcome, python};
use serde_json::json;

/// The interval of a mean, and the narrower of the paired and the unpaired interval of a difference, for 3 pairs.
const SCIPY: &str = "
import json, sys
import numpy as np
from scipy import stats
def answer(a, b, logs):
    to, back = (np.log, np.exp) if logs else (np.array, float)
    tests = [stats.ttest_rel(to(a), to(b)), stats.ttest_ind(to(a), to(b), equal_var=False)]
    low, high = min((test.confidence_interval(1 - 0.05 / 7.5) for test in tests), key=lambda ends: ends[1] - ends[0])
    half = stats.t.interval(0.95, len(a) - 1, scale=stats.sem(a))[1]
    return [half, back(low), back(high), min(1, 7.5 * min(test.pvalue for test in tests))]
print(json.dumps([answer(*case) for case in json.loads(sys.argv[1])]))
";

#[test]
fn intervals_and_p_values_agree_with_scipy() {
    let random = stream(0, "test", Device::Cpu);
    let (mut cases, mut found) = (Vec::new(), Vec::new());
    for case in 0..40 {
        let (count, scale) = (3 + case % 7, 10_f64.powi(case as i32 % 5 - 2));
        let shared = random.normal(&[count]) * (case % 3) as f64;
        let sides = [random.normal(&[count]) * 0.5 + (case % 4) as f64, random.normal(&[count]) * 0.2];
        let [a, b] =
            sides.map(|own| numbers(&(if case % 2 == 0 { (own + &shared).exp() } else { own + &shared } * scale)));
        let outcomes = [&a, &b].map(|scores| scores.iter().copied().map(Scored).collect()).into();
        let contest = Contest { outcomes, control: Some(1), ..Contest::default() };
        let standing = contest.standings(3)[0];
        let [low, high] = standing.interval.unwrap();
        found.push([margin(&a).unwrap(), low, high, standing.p_value.unwrap()]);
        cases.push((a, b, contest.scale() == Scale::Ratio));
    }
    assert!(cases.iter().any(|case| case.2) && cases.iter().any(|case| !case.2));
    let output = Outcome::of(python().args(["-c", SCIPY, &json!(cases).to_string()])).ok();
    let expected: Vec<[f64; 4]> = serde_json::from_str(&output).unwrap();
    assert_eq!(expected.len(), cases.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!(
            found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-5 * b.abs() + 1e-9),
            "{found:?} {expected:?}"
        );
    }
}

#[test]
fn too_few_values_and_constant_values_have_plain_answers() {
    assert_eq!([margin(&[]), margin(&[1.0]), margin(&[0.1; 3])], [None, None, Some(0.0)]);
}
