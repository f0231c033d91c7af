//! Intervals and tests, against SciPy.

use ganzoo_core::random::stream;
use ganzoo_core::tch::Device;
use ganzoo_core::units::numbers;
use ganzoo_report::statistics::{margin, welch};
use ganzoo_tests::{Outcome, python};
use serde_json::json;

const SCIPY: &str = "
import json, sys
from scipy import stats
half = lambda a: stats.t.interval(0.95, len(a) - 1, scale=stats.sem(a))[1]
print(json.dumps([[half(a), stats.ttest_ind(a, b, equal_var=False).pvalue] for a, b in json.loads(sys.argv[1])]))
";

#[test]
fn intervals_and_p_values_agree_with_scipy() {
    let random = stream(0, "test", Device::Cpu);
    let pairs = (0..40).map(|case| {
        let scale = 10_f64.powi(case as i32 % 7 - 3);
        let b = random.normal(&[2 + case % 5]) * 3.0 + (case % 4) as f64;
        [random.normal(&[2 + case % 9]), b].map(|values| numbers(&(values * scale)))
    });
    let pairs: Vec<[Vec<f64>; 2]> = pairs.collect();
    let output = Outcome::of(python().args(["-c", SCIPY, &json!(pairs).to_string()])).ok();
    let expected: Vec<[f64; 2]> = serde_json::from_str(&output).unwrap();
    assert_eq!(expected.len(), pairs.len());
    for ([a, b], [half_width, p_value]) in pairs.iter().zip(expected) {
        assert!((margin(a).unwrap() / half_width - 1.0).abs() < 1e-6, "{a:?}");
        assert!((welch(a, b).unwrap() - p_value).abs() < 1e-8, "{a:?} {b:?}");
    }
}

#[test]
fn too_few_values_and_constant_values_have_plain_answers() {
    assert_eq!([margin(&[]), margin(&[1.0]), margin(&[0.1; 3])], [None, None, Some(0.0)]);
    assert_eq!(welch(&[1.0], &[1.0, 2.0]), None);
    assert_eq!([welch(&[0.1; 3], &[0.1; 7]), welch(&[8.0; 3], &[7.0; 3])], [Some(1.0), Some(0.0)]);
}
