//! Plugins with the mistakes that are common in public code. Each must fail the check for its fault.

mod losses;
mod samplers;

use ganzoo_verify::{Check, verify};

/// Asserts that `plugin` fails exactly these checks, and that the first one's message has `words`.
#[track_caller]
fn assert_fails(plugin: &str, checks: &[Check], words: &str) {
    let report = verify(plugin).unwrap().remove(0);
    let (failed, messages): (Vec<_>, Vec<_>) = report.faults().unzip();
    assert_eq!(failed, checks, "\n{report}");
    assert!(messages[0].contains(words), "\n{report}");
    assert!(report.to_string().contains(checks[0].remedy()));
}

#[test]
fn a_wrong_name_or_option_is_an_error_and_not_a_report() {
    let message = |plugin: &str| format!("{:#}", verify(plugin).unwrap_err());
    assert!(message("penalized").contains("did you mean `penalised`?"));
    assert!(message("{type: penalised, falt: none}").contains("did you mean `fault`?"));
    assert!(message("[1]").contains("neither a name nor a block"));
}

#[test]
#[should_panic(expected = "FAILED  every term reaches the weights")]
fn the_one_line_test_panics_with_the_report() {
    ganzoo_verify::assert_conforms("{type: added-penalty, detached: true}");
}
