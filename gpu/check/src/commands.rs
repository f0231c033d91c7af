//! Every command, and every source of data, as a user runs them.

use std::process::Command;
use std::{env, fs};

use clap::CommandFactory;
use ganzoo_core::anyhow::{Context, Result, bail, ensure};
use ganzoo_core::registry::{self, Kind};
use ganzoo_core::tch::{CModule, Cuda, Device, Tensor};
use ganzoo_core::tensor_file::load_tensors;
use serde_json::{Value, json};

use crate::fixtures::Fixtures;
use crate::table::{Skipped, Table, gap, score_gap};

/// It has classes on both sides, batch norm, chains and kept samples, so that every command has work to do.
const SPEC: &str = "
data: {type: images, path: photos}
objective: standard
generator: {width: 8}
critic: {width: 8}
sampler: {type: sghmc, lr: 1e-5, precondition: false}
critic_sampler: {type: sgd, lr: 1e-3}
chains: {generator: 2}
labels: {conditional: true}
train: {steps: 6, batch: 16, critic_steps: 1}
eval: {every: 100%, features: classifier, metrics: [fid, kid, is, js], samples: 100}
speed: {host_random: true}
";
/// For what has been trained apart, and for the same weights run on each device.
const TRAINED_LIMIT: f64 = 5e-2;
const OUTPUT_LIMIT: f64 = 2e-3;

/// Each later command uses the run of `train`.
const ORDER: [&str; 3] = ["train", "resume", "compare"];

pub fn check(table: &mut Table, fixtures: &Fixtures) {
    let cli = ganzoo_cli::Cli::command();
    let mut names: Vec<&str> = cli.get_subcommands().map(|command| command.get_name()).collect();
    names.sort_by_key(|name| ORDER.iter().position(|early| early == name).unwrap_or(ORDER.len()));
    for name in names {
        table.run("commands", name, || Shell(fixtures).check(name));
    }
}

/// Trains and scores on each source, with its defaults or with whichever file it reads.
pub fn check_data(table: &mut Table, fixtures: &Fixtures) {
    for entry in registry::entries(Kind::Data) {
        table.run("data", entry.name, || {
            let schema = entry.describe();
            ensure!(
                schema["properties"].get("mirror").is_none(),
                Skipped("it is a download, in a format that is checked".into())
            );
            let options = Fixtures::DATA.map(|file| json!({"path": fixtures.path(file)}));
            let loads = |block: &Value| {
                let draft =
                    ganzoo_engine::spec::Draft::parse(&json!({"data": block}).to_string(), "check", fixtures.folder());
                draft.and_then(|draft| draft.data()?.load()).is_ok()
            };
            let mut blocks = [json!({})].into_iter().chain(options).map(|mut block| {
                block["type"] = json!(entry.name);
                block
            });
            let data = blocks.find(loads).context("it loads neither with its defaults nor from any of the files")?;
            let scoring =
                json!({"samples": 50, "real_samples": 50, "features": null, "metrics": ["swd"], "every": "100%"});
            let spec = json!({"data": data, "device": "cuda", "train": {"steps": 2, "batch": 4}, "eval": scoring});
            fs::write(fixtures.path("data.yaml"), spec.to_string())?;
            let (shell, run) = (Shell(fixtures), format!("on-{}", entry.name));
            shell.run(&format!("train data.yaml --out {run}"))?;
            shell.summary(&run, "cuda").map(|_| 0.0)
        });
    }
}

struct Shell<'a>(&'a Fixtures);

impl Shell<'_> {
    fn check(&self, command: &str) -> Result<f64> {
        fs::write(self.0.path("spec.yaml"), SPEC)?;
        if !self.0.path("cuda").exists() {
            self.run("train spec.yaml --out cuda")?;
        }
        match command {
            "train" => {
                self.run("train spec.yaml --out cpu --set device=cpu")?;
                score_gap(
                    &self.summary("cpu", "cpu")?["scores"],
                    &self.summary("cuda", "cuda")?["scores"],
                    TRAINED_LIMIT,
                )
            }
            "resume" => self.resume(),
            "compare" => self.compare(),
            "sample" => self.same_output("sample cuda -n 300", "npy", |file| {
                Ok(ganzoo_data::open(&self.0.path(file), None)?.train.samples)
            }),
            "predict" => self.same_output("predict cuda photos", "csv", |file| {
                let text = fs::read_to_string(self.0.path(file))?;
                Ok(Tensor::from_slice(
                    &text.split([',', '\n']).filter_map(|cell| cell.parse().ok()).collect::<Vec<f64>>(),
                ))
            }),
            "export" => self.export(),
            "eval" => self.same_scores("eval cuda --json --device ", TRAINED_LIMIT),
            "distance" => {
                let distance = "distance a.csv b.csv --json --set train.steps=20";
                self.run(&format!("{distance} --set speed.graphs=true"))?;
                self.same_scores(&format!("{distance} --set speed.host_random=true --set device="), TRAINED_LIMIT)
            }
            "doctor" => {
                let findings = self.run("doctor")?;
                ensure!(
                    findings.contains("with CUDA graphs") && !findings.contains("not available"),
                    "it says:\n{findings}"
                );
                Ok(0.0)
            }
            // These compute nothing on a GPU, and must only work beside one.
            "report" => self.run("report cuda").map(|_| 0.0),
            "check" => self.run("check spec.yaml").map(|_| 0.0),
            "list" => self.run("list").map(|_| 0.0),
            "verify" => self.run("verify sgd").map(|_| 0.0),
            "new" => self.run("new --help").map(|_| 0.0),
            "completions" => self.run("completions bash").map(|_| 0.0),
            _ => bail!("this command has no check yet; add one to {}", file!()),
        }
    }

    /// With graphs, on the GPU and then with the GPU hidden.
    fn resume(&self) -> Result<f64> {
        self.run("train spec.yaml --out moved --set speed.graphs=true --set speed.host_random=false")?;
        self.run("resume moved --set train.steps=8")?;
        self.summary("moved", "cuda")?;
        output_of(
            self.command("resume moved --set train.steps=10 --set speed.graphs=false")?.env("CUDA_VISIBLE_DEVICES", ""),
        )?;
        self.summary("moved", "cpu").map(|_| 0.0)
    }

    /// Runs side by side, each with its graphs, and then with the CPU's random numbers.
    fn compare(&self) -> Result<f64> {
        let compare = "compare spec.yaml --set compare.seeds=2 --jobs 2";
        self.run(&format!("{compare} --out graphs --set speed.graphs=true --set speed.host_random=false"))?;
        self.run(&format!("{compare} --out many-cuda"))?;
        self.run(&format!("{compare} --out many-cpu --set device=cpu"))?;
        let (mut closest, mut used) = (0.0, Vec::new());
        for run in ["runs/base/seed-0", "runs/base/seed-1"] {
            used.push(self.summary(&format!("graphs/{run}"), "cuda")?["device"].clone());
            let [cpu, cuda] = ["cpu", "cuda"].map(|device| self.summary(&format!("many-{device}/{run}"), device));
            closest = score_gap(&cpu?["scores"], &cuda?["scores"], TRAINED_LIMIT)?.max(closest);
        }
        ensure!(Cuda::device_count() < 2 || used[0] != used[1], "both runs went to {}", used[0]);
        Ok(closest)
    }

    fn export(&self) -> Result<f64> {
        let weights = self.same_output("export cuda", "safetensors", |file| {
            let tensors = load_tensors(&self.0.path(file))?.0.into_values().map(|tensor| tensor.flatten(0, -1));
            Ok(Tensor::cat(&tensors.collect::<Vec<_>>(), 0))
        })?;
        let latents = ganzoo_core::random::stream(0, "check", Device::Cpu).normal(&[3, 100]);
        let inputs = [latents, Tensor::from_slice(&[0_i64, 1, 2])];
        Ok(weights.max(
            self.same_output("export cuda", "pt", |file| Ok(CModule::load(self.0.path(file))?.forward_ts(&inputs)?))?,
        ))
    }

    /// Runs a command with each `--device`, and compares what `read` finds in the files that it writes.
    fn same_output(&self, command: &str, ending: &str, read: impl Fn(&str) -> Result<Tensor>) -> Result<f64> {
        let [cpu, cuda] = ["cpu", "cuda"].map(|device| {
            self.run(&format!("{command} --device {device} --out by-{device}.{ending}"))?;
            read(&format!("by-{device}.{ending}"))
        });
        gap(&format!("the .{ending} file"), &cpu?, &cuda?, 1e-30, OUTPUT_LIMIT)
    }

    /// Ends a command with each device's name, and compares the numbers that it prints.
    fn same_scores(&self, command: &str, limit: f64) -> Result<f64> {
        let [cpu, cuda] = ["cpu", "cuda"].map(|device| self.run(&format!("{command}{device}")));
        score_gap(&serde_json::from_str(&cpu?)?, &serde_json::from_str(&cuda?)?, limit)
    }

    /// The summary of a run that has finished on this kind of device.
    fn summary(&self, run: &str, device: &str) -> Result<Value> {
        let summary: Value = serde_json::from_slice(&fs::read(self.0.path(run).join("summary.json"))?)?;
        let (status, used) = (&summary["status"], summary["device"].as_str().unwrap_or_default());
        ensure!(status == "ok" && used.starts_with(device), "the run `{run}` ended as {status}, on {used}");
        Ok(summary)
    }

    fn command(&self, arguments: &str) -> Result<Command> {
        let mut command = Command::new(env::current_exe()?);
        command.args(arguments.split(' ')).current_dir(self.0.folder());
        Ok(command)
    }

    fn run(&self, arguments: &str) -> Result<String> {
        output_of(&mut self.command(arguments)?).with_context(|| format!("`{arguments}`"))
    }
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let messages = String::from_utf8_lossy(&output.stderr);
    // A run that was asked for graphs and stays eager says so, and goes on.
    let fault =
        messages.lines().find(|line| line.starts_with("error:") || line.contains("`speed.graphs` has no effect"));
    ensure!(output.status.success() && fault.is_none(), "{}: {}", output.status, fault.unwrap_or(messages.trim()));
    Ok(String::from_utf8(output.stdout)?)
}
