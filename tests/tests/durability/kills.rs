//! `kill -9` at random moments. The runs save every other step, so many kills land in the middle of a write.

use std::time::{Duration, SystemTime};
use std::{fs, thread};

use ganzoo_core::random::stream;
use ganzoo_core::tch::Device;
use ganzoo_core::units::numbers;
use ganzoo_tests::Sandbox;

use crate::live::{Live, SPEC, assert_same, logged};

const KILLS: usize = 50;

/// Kills and restarts a command until it finishes, over as many output folders as it takes to land every kill. Each of
/// its `runs` must end as it does unbroken.
fn survives(sandbox: &Sandbox, runs: &[&str], command: impl Fn(&str) -> String) {
    sandbox.run(&command("unbroken")).ok();
    let random = stream(0, "kills", Device::Cpu);
    let mut kills = 0;
    for round in 0.. {
        let out = format!("broken-{round}");
        let steps = || runs.iter().map(|run| logged(sandbox, &format!("{out}/{run}"))).sum::<usize>();
        let locked_at =
            || -> Option<SystemTime> { fs::metadata(sandbox.path(&out).join(".lock")).ok()?.modified().ok() };
        loop {
            let [kind, advance, delay] = numbers(&random.uniform(&[3]))[..] else { unreachable!() };
            let (last_lock, goal) = (locked_at(), steps() + 1 + (4.0 * advance) as usize * runs.len());
            let live = Live::start(sandbox, &command(&out));
            let outcome = if kills == KILLS {
                live.wait()
            } else {
                // One kill in four lands while the folder is being read and tidied.
                let live = live.until(|| if kind < 0.25 { locked_at() != last_lock } else { steps() >= goal });
                thread::sleep(Duration::from_secs_f64(0.01 * delay));
                live.kill()
            };
            if outcome.code.is_some() {
                outcome.ok();
                break;
            }
            assert!(!outcome.stderr.contains("damaged"), "{}", outcome.stderr);
            kills += 1;
        }
        runs.iter().for_each(|run| assert_same(sandbox, &format!("{out}/{run}"), &format!("unbroken/{run}")));
        if kills == KILLS {
            return;
        }
    }
}

#[test]
fn train_resumes_to_the_same_weights_after_any_kill() {
    let sandbox = Sandbox::with_spec(SPEC);
    survives(&sandbox, &[""], |out| match sandbox.path(out).join("spec.yaml").exists() {
        true => format!("resume {out}"),
        false => format!("train spec.yaml --out {out}"),
    });
}

#[test]
fn compare_resumes_to_the_same_weights_after_any_kill() {
    let sandbox = Sandbox::with_spec(&format!("{SPEC}compare: {{seeds: 3}}"));
    let runs = ["runs/base/seed-0", "runs/base/seed-1", "runs/base/seed-2"];
    survives(&sandbox, &runs, |out| format!("compare spec.yaml --out {out} --jobs 2 --set train.steps=80"));
}
