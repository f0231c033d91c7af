//! How much memory this process may still take.

use std::path::Path;
use std::{env, fs};

/// The tightest limit on this process's memory.
pub struct Room {
    /// The bytes that are left under it.
    pub bytes: u64,
    /// What sets it, in words.
    pub set_by: &'static str,
}

impl Room {
    /// The least that the machine, a container, a Slurm job or `ulimit` allows.
    pub fn find() -> Self {
        let number = |name: &str| env::var(name).ok()?.parse::<u64>().ok().filter(|number| *number > 0);
        let per_cpu = || Some(number("SLURM_MEM_PER_CPU")?.saturating_mul(number("SLURM_CPUS_ON_NODE")?));
        let slurm = number("SLURM_MEM_PER_NODE").or_else(per_cpu).map(|mib| mib.saturating_mul(1 << 20));
        let limits = [
            ("this machine", kibibytes("/proc/meminfo", "MemTotal"), "RssAnon"),
            ("this container or job", control_group_limit(Path::new("/")), "RssAnon"),
            ("this Slurm job", slurm, "RssAnon"),
            ("`ulimit -d`", soft_limit("Max data size"), "VmData"),
            ("`ulimit -v`", soft_limit("Max address space"), "VmSize"),
        ];
        let rooms = limits.into_iter().filter_map(|(set_by, limit, used)| {
            Some(Self { bytes: limit?.saturating_sub(kibibytes("/proc/self/status", used)?), set_by })
        });
        rooms.min_by_key(|room| room.bytes).unwrap_or(Self { bytes: u64::MAX, set_by: "this machine" })
    }
}

/// The bytes that this process holds now, with its libraries and its data.
pub fn resident() -> u64 {
    kibibytes("/proc/self/status", "VmRSS").unwrap_or(0)
}

/// The bytes that other programs leave free.
pub fn unused() -> u64 {
    kibibytes("/proc/meminfo", "MemAvailable").unwrap_or(u64::MAX)
}

/// `1.5 GiB`.
pub fn in_words(bytes: u64) -> String {
    let mib = bytes as f64 / 1_048_576.0;
    if mib < 1024.0 { format!("{mib:.0} MiB") } else { format!("{:.1} GiB", mib / 1024.0) }
}

/// The least limit of this process's control group and of those above it, in the file system at `root`.
pub fn control_group_limit(root: &Path) -> Option<u64> {
    let groups = fs::read_to_string(root.join("proc/self/cgroup")).ok()?;
    let limits = groups.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (mount, file) = match controllers {
            "" => ("sys/fs/cgroup", "memory.max"),
            "memory" => ("sys/fs/cgroup/memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let limit =
            |group: &Path| fs::read_to_string(root.join(mount).join(group).join(file)).ok()?.trim().parse::<u64>().ok();
        Path::new(group).ancestors().filter_map(limit).min()
    });
    limits.min()
}

/// The first number after `key` in one of the kernel's tables.
fn entry(file: &str, key: &str) -> Option<u64> {
    let table = fs::read_to_string(file).ok()?;
    table
        .lines()
        .find_map(|line| line.strip_prefix(key))?
        .trim_start_matches(':')
        .split_whitespace()
        .next()?
        .parse()
        .ok()
}

fn kibibytes(file: &str, key: &str) -> Option<u64> {
    entry(file, key).map(|count| count << 10)
}

fn soft_limit(name: &str) -> Option<u64> {
    entry("/proc/self/limits", name)
}
