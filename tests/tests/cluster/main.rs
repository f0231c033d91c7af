//! `compare --slurm`, on a real Slurm cluster that the test starts on loopback.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use ganzoo_tests::{Outcome, Sandbox, root, skip};

const SPEC: &str = "
data: {type: ring, count: 200}
generator: {hidden: [8]}
critic: {hidden: [8]}
train: {steps: 10, batch: 8, critic_steps: 1, checkpoint_every: 100%, log_every: 10}
eval: {every: 100%, samples: 50}
compare:
  seeds: 1
  variants:
    long: {objective: fisher, train.steps: 1500}
    $(touch x) 'y': {objective: standard}
  slurm: {partition: other, time: '00:10:00'}
";
/// A name that a careless script would split or expand.
const OUT: &str = "my $runs";

struct Cluster {
    home: Sandbox,
    server: Child,
}

impl Cluster {
    fn start() -> Option<Self> {
        Command::new("sbatch").arg("--usage").env("SLURM_CONF", "/dev/null").output().ok()?;
        let is_free = |port: u16| TcpListener::bind(("127.0.0.1", port)).is_ok();
        let port = (20_000..30_000).step_by(3).find(|&port| (port..port + 3).all(is_free)).unwrap();
        let home = Sandbox::default();
        let mut script = Command::new(root().join("scripts/slurm.sh"));
        script.arg("serve").arg(home.path("")).arg(port.to_string());
        let server = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut cluster = Self { home, server };
        if BufReader::new(cluster.server.stdout.take().unwrap()).lines().next().is_none() {
            assert_eq!(cluster.server.wait().unwrap().code(), Some(3), "Slurm did not start");
            return None;
        }
        Some(cluster)
    }

    fn run(&self, command: &mut Command) -> Outcome {
        Outcome::of(command.env("SLURM_CONF", self.home.path("slurm.conf")))
    }

    fn client(&self, line: &str) -> String {
        let mut words = line.split(' ');
        self.run(Command::new(words.next().unwrap()).args(words)).ok()
    }

    fn submit(&self, sandbox: &Sandbox, more: &str) -> Outcome {
        self.run(sandbox.command(&format!("compare spec.yaml --slurm {more} --out")).arg(OUT))
    }

    fn drain(&self) {
        wait_until(500, || self.client("squeue --noheader").is_empty());
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Waiting closes the script's input, which stops the daemons.
        let _ = self.server.wait();
    }
}

#[track_caller]
fn wait_until(milliseconds: u64, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(180), "the cluster hangs");
        thread::sleep(Duration::from_millis(milliseconds));
    }
}

fn assert_same_as_local(sandbox: &Sandbox, more: &str) {
    sandbox.run(&format!("compare spec.yaml --out local {more}")).ok();
    let results = |out: &str| -> Vec<Vec<String>> {
        let rows = csv::Reader::from_path(sandbox.path(out).join("results.csv")).unwrap().into_deserialize();
        rows.map(|row: Result<Vec<String>, _>| row.unwrap()).map(|row| [&row[..3], &row[4..]].concat()).collect()
    };
    assert_eq!(results(OUT), results("local"));
    for row in results(OUT) {
        let folder = row.iter().find(|cell| cell.starts_with("runs/")).unwrap();
        assert!(sandbox.state(&format!("{OUT}/{folder}")) == sandbox.state(&format!("local/{folder}")), "{row:?}");
    }
}

fn a_requeued_task_resumes(cluster: &Cluster) {
    let sandbox = Sandbox::with_spec(SPEC);
    cluster.submit(&sandbox, "--set compare.slurm.partition=absent").fails(2, &["`sbatch` refused", "partition"]);
    cluster.submit(&sandbox, "").ok();
    let jobs = sandbox.read(&format!("{OUT}/slurm/jobs"));
    let task = format!("{}_0", jobs.lines().next().unwrap());

    let log = sandbox.path(&format!("{OUT}/runs/long/seed-0/metrics.jsonl"));
    wait_until(10, || fs::metadata(&log).is_ok_and(|file| file.len() > 0));
    cluster.client(&format!("scontrol requeuehold {task}"));
    let describe = || cluster.client(&format!("squeue --noheader --jobs={task} --format=%T,%P,%l"));
    wait_until(200, || describe().trim() == "PENDING,other,10:00");
    cluster.submit(&sandbox, "").fails(2, &["still at work", "scancel"]);
    assert!(!sandbox.read(&format!("{OUT}/results.csv")).contains(",ok,"), "the report did not wait");
    // Slurm counts in whole seconds, and may refuse a job's new credential in the second that it revoked the old one.
    thread::sleep(Duration::from_secs(2));
    cluster.client(&format!("scontrol release {task}"));
    // Slurm would hold a requeued job back for two minutes.
    cluster.client(&format!("scontrol update JobId={task} StartTime=now"));
    cluster.drain();

    let output = sandbox.read(&format!("{OUT}/slurm/{task}.log"));
    let starts: Vec<&str> = output.lines().filter_map(|line| line.split_once(" from step ")).map(|it| it.1).collect();
    assert!(starts.len() == 2 && starts[1] != "0" && starts[1] != "1500", "{output}");
    assert!(!sandbox.path(OUT).join("x").exists());
    assert_same_as_local(&sandbox, "");
    assert!(cluster.submit(&sandbox, "").stderr.contains("already done"));
}

fn reported_runs_wait_for_tuning(cluster: &Cluster) {
    let sandbox =
        Sandbox::with_spec(&format!("{SPEC}  tune: {{seeds: 1, by: swd, grid: {{sampler.lr: [0.001, 0.1]}}}}"));
    cluster.submit(&sandbox, "--set compare.variants={}").ok();
    cluster.drain();
    assert_same_as_local(&sandbox, "--set compare.variants={}");
}

/// The test cluster takes arrays of at most 3.
fn arrays_fit_the_cluster_and_the_report_goes_where_it_is_taken(cluster: &Cluster) {
    let held = "--set compare.seeds=2 --set compare.slurm.options=[--hold]";
    for (more, jobs, report) in
        [("", 3, "other"), ("--set compare.slurm.array_size=1 --set compare.slurm.report_partition=main", 5, "main")]
    {
        let sandbox = Sandbox::with_spec(SPEC);
        cluster.submit(&sandbox, &format!("{held} {more}")).ok();
        let submitted = sandbox.read(&format!("{OUT}/slurm/jobs"));
        let ids: Vec<&str> = submitted.lines().collect();
        assert_eq!(ids.len(), jobs);
        assert_eq!(cluster.client(&format!("squeue --noheader --jobs={} --format=%P", ids[jobs - 1])).trim(), report);
        cluster.client(&format!("scancel {}", ids.join(" ")));
    }
}

#[test]
fn the_report_asks_for_a_gpu_where_the_runs_do() {
    let sandbox = Sandbox::with_spec(SPEC);
    sandbox.write("sbatch", "#!/bin/sh\necho \"$*\" >> asked; echo 1");
    for (out, more, asks) in [("a", "", true), ("b", "--set compare.slurm.report_partition=main", false)] {
        let submit = format!(
            "compare spec.yaml --slurm --out {out} --set compare.slurm.gpus=1 --set compare.slurm.array_size=9 {more}"
        );
        Outcome::of(&mut sandbox.shell(&format!("chmod +x sbatch; PATH=$PWD:$PATH $0 {submit}"))).ok();
        let asked = sandbox.read(&format!("{out}/asked"));
        assert_eq!(Vec::from_iter(asked.lines().map(|job| job.contains("--gres=gpu:1"))), [true, asks], "{asked}");
    }
}

#[test]
fn slurm_gives_the_same_scores_as_one_machine() {
    let Some(cluster) = Cluster::start() else { return skip("Slurm, and a host name that resolves to loopback") };
    a_requeued_task_resumes(&cluster);
    reported_runs_wait_for_tuning(&cluster);
    arrays_fit_the_cluster_and_the_report_goes_where_it_is_taken(&cluster);
}
