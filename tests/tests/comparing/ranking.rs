//! What the tables say about given scores.

use ganzoo_records::Flag;
use ganzoo_records::Status;
use ganzoo_report::csv_text;
use ganzoo_report::pictures;
use serde_json::json;

use crate::fixture::{column, report, scored};

fn row<'a>(table: &'a str, name: &str) -> &'a str {
    table.lines().find(|line| line.split_whitespace().nth(1) == Some(name)).expect(table)
}

#[test]
fn variants_are_ranked_and_tested_against_the_best() {
    let variants: [(&str, &[f64]); 4] = [
        ("far", &[30.0, 31.0, 32.0]),
        ("lost", &[f64::NAN; 3]),
        ("near", &[10.5, 12.0, f64::NAN]),
        ("top", &[10.0, 11.0, 12.0]),
    ];
    let sandbox = scored("fid", &variants, |_, _| {});
    let table = report(&sandbox);

    assert_eq!(column(&sandbox, "summary.csv", "variant"), ["top", "near", "far", "lost"]);
    assert_eq!(column(&sandbox, "summary.csv", "best_mean"), ["10", "10.25", "30", ""]);
    assert_eq!(column(&sandbox, "summary.csv", "verdict"), ["best", "too few seeds", "worse", "worse"]);
    // The diverged run counts as the table's worst score, 32.
    assert!(column(&sandbox, "summary.csv", "mean")[1].starts_with("18.16"));
    // Student's t for 2 degrees of freedom is 4.303, and 4.303 / √3 is 2.48.
    assert!(row(&table, "top").contains("11.0 ± 2.5") && row(&table, "top").ends_with("best"), "{table}");
    assert!(row(&table, "near").contains("2/3, 1 diverged") && row(&table, "far").contains(" 2.83 ("), "{table}");
    assert!(table.contains("A diverged run counts as") && table.contains("budget: 10 generator steps"), "{table}");
    assert!(table.contains("far differs from top in rate 0 (against 3)"), "{table}");
}

#[test]
fn flags_stand_beside_the_verdict_in_every_format() {
    let sandbox = scored("fid", &[("honest", &[5.0, 6.0]), ("cheat", &[1.0, 1.0])], |name, summary| {
        summary.flags.extend((name == "cheat").then_some(Flag::Copies));
    });
    let texts =
        [report(&sandbox), sandbox.read("report.html"), sandbox.read("summary.md"), sandbox.read("summary.tex")];
    assert!(texts.iter().all(|text| text.contains("cheat: copies the training set on 2 of 2 seeds")));
}

#[test]
fn a_higher_score_can_be_the_better_one() {
    let higher =
        |_: &str, summary: &mut ganzoo_records::Summary| summary.directions = [("is".into(), "higher".into())].into();
    let sandbox = scored("is", &[("low", &[2.0]), ("high", &[9.0])], higher);
    let table = report(&sandbox);
    assert_eq!(column(&sandbox, "summary.csv", "variant"), ["high", "low"]);
    assert_eq!(column(&sandbox, "summary.csv", "best_mean"), ["9", "2"]);
    assert!(row(&table, "low").ends_with("too few seeds"), "{table}");
}

#[test]
fn other_protocols_and_other_data_are_never_ranked_together() {
    let variants: [(&str, &[f64]); 5] =
        [("a", &[5.0]), ("samples", &[1.0]), ("features", &[2.0]), ("data", &[3.0]), ("b", &[4.0])];
    let sandbox = scored("fid", &variants, |name, summary| match name {
        "samples" => summary.protocol["samples"] = json!(50_000),
        "features" => summary.protocol["features"] = json!("other"),
        "data" => summary.fingerprint = "other".into(),
        _ => {}
    });
    assert!(report(&sandbox).contains("ranked apart"));
    assert_eq!(column(&sandbox, "results.csv", "group"), ["1", "2", "3", "4", "1"]);
    assert_eq!(column(&sandbox, "summary.csv", "rank"), ["1", "2", "1", "1", "1"]);
}

#[test]
fn only_the_papers_features_go_without_a_warning() {
    for comparable in [false, true] {
        let sandbox =
            scored("fid", &[("a", &[5.0])], |_, it| it.protocol["comparable_with_papers"] = json!(comparable));
        report(&sandbox);
        for file in ["report.html", "summary.md", "summary.tex"] {
            assert_eq!(sandbox.read(file).contains("not comparable"), !comparable, "{file}");
        }
    }
}

#[test]
fn test_labels_never_choose_a_checkpoint() {
    for score in ["error", "log_likelihood", "calibration_error"] {
        let sandbox = scored(score, &[("a", &[3.0, 4.0])], |_, _| {});
        assert!(!report(&sandbox).contains("Best "));
        assert_eq!(column(&sandbox, "summary.csv", "best_mean"), [""]);
        ganzoo_report::write_run(&sandbox.path("runs/0/seed-0")).unwrap();
        assert!(sandbox.read("runs/0/seed-0/report.html").contains("last checkpoint only"));
    }
}

#[test]
fn variants_that_drop_modes_are_named() {
    let sandbox = scored("fair_modes", &[("whole", &[8.0, 8.0]), ("patchy", &[8.0, 6.0])], |_, _| {});
    assert!(report(&sandbox).contains("patchy drops or starves some of the 8 modes"));
    let page = sandbox.read("report.html");
    assert!(page.contains("drops or starves modes on 1 of 2 seeds") && page.contains("covers all 8 modes"));
}

#[test]
fn an_unfinished_run_has_no_score_in_the_tables() {
    let stop = |name: &str, it: &mut ganzoo_records::Summary| {
        it.status = if name == "a" { Status::Running } else { Status::Ok }
    };
    let sandbox = scored("fid", &[("a", &[1.0]), ("b", &[2.0])], stop);
    sandbox.write("runs/0/seed-0/metrics.jsonl", "{\"step\": 1, \"critic_up");
    assert!(row(&report(&sandbox), "a").contains("1 unfinished"));
    assert_eq!(column(&sandbox, "results.csv", "status"), ["stopped", "ok"]);
    assert_eq!(column(&sandbox, "results.csv", "fid"), ["", "2"]);
}

#[test]
fn a_run_that_was_extended_by_hand_is_pointed_out() {
    let sandbox = scored("fid", &[("a", &[1.0]), ("b", &[2.0])], |name, it| it.steps += u64::from(name == "b"));
    let table = report(&sandbox);
    assert!(table.contains("A run of b was resumed to another length") && !table.contains("A run of a"), "{table}");
}

#[test]
fn names_stay_text_in_every_format() {
    let sandbox =
        scored("fid", &[("<b>x</b>", &[1.0]), ("=1+1", &[2.0]), (r"a|b & \input{c}_100%", &[3.0])], |_, _| {});
    report(&sandbox);
    assert!(!sandbox.read("report.html").contains("<b>") && sandbox.read("report.html").contains("&lt;b&gt;x"));
    for file in ["results.csv", "summary.csv"] {
        assert_eq!(column(&sandbox, file, "variant")[..2], ["<b>x</b>", "'=1+1"]);
    }
    assert!(sandbox.read("summary.md").contains(r"\<b\>x\</b\>") && sandbox.read("summary.md").contains(r"a\|b"));
    assert!(sandbox.read("summary.tex").contains(r"a\textbar{}b \& \textbackslash{}input\{c\}\_100\%"));
    assert_eq!(["-1.5e3", "-x", " @a", "\t1", "a=b"].map(csv_text), ["-1.5e3", "'-x", "' @a", "'\t1", "a=b"]);
}

#[test]
fn a_report_of_hundreds_of_runs_stays_small() {
    let names: Vec<String> = (0..100).map(|index| format!("variant-{index}")).collect();
    let variants: Vec<(&str, &[f64])> = names.iter().map(|name| (name.as_str(), &[1.0, 2.0, 3.0][..])).collect();
    let sandbox = scored("fid", &variants, |_, _| {});
    let noise: Vec<u8> = (0..40_000_u64).map(|at| (at.wrapping_pow(7) >> 32) as u8).collect();
    sandbox.write("noise.png", pictures::Grid::new(&noise, [1, 200, 200, 1], 1).unwrap().png().unwrap());
    for folder in sample_folders(100, 3) {
        std::fs::create_dir(sandbox.path(&folder)).unwrap();
        for step in 1..=10 {
            std::fs::hard_link(sandbox.path("noise.png"), sandbox.path(&format!("{folder}/step-{step}.png"))).unwrap();
        }
    }
    report(&sandbox);
    let page = sandbox.read("report.html");
    assert!(page.len() < 10 << 20, "{} bytes", page.len());
    assert!(page.contains("variant-99") && page.matches("data:image/png").count() >= 60);
}

fn sample_folders(variants: usize, seeds: usize) -> impl Iterator<Item = String> {
    (0..variants).flat_map(move |variant| (0..seeds).map(move |seed| format!("runs/{variant}/seed-{seed}/samples")))
}
