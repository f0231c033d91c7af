//! A run's log as TensorBoard events.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use ganzoo_records::Line;
use prost::Message;

const PREFIX: &str = "events.out.tfevents.";
const SUFFIX: &str = ".ganzoo";

/// An events file.
pub struct Events {
    file: File,
    /// When it was created, in seconds since 1970.
    start: f64,
}

impl Events {
    /// Starts the events of a run folder anew.
    pub fn create(folder: &Path) -> Result<Self> {
        let create = || -> Result<Self> {
            for entry in fs::read_dir(folder)? {
                let name = entry?.file_name().to_string_lossy().into_owned();
                if name.starts_with(PREFIX) && name.ends_with(SUFFIX) {
                    fs::remove_file(folder.join(name))?;
                }
            }
            // A TensorBoard that is running notices a file with a later name, but not one that is rewritten.
            let start = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs_f64();
            let mut events = Self { file: File::create(folder.join(format!("{PREFIX}{start:.3}{SUFFIX}")))?, start };
            events.append(&Event { wall_time: start, file_version: "brain.Event:2".into(), ..Event::default() })?;
            Ok(events)
        };
        create().with_context(|| format!("cannot write TensorBoard events in {}", folder.display()))
    }

    /// Writes each number of `line` as a scalar. TensorBoard's relative time is then training time.
    pub fn write(&mut self, line: &Line) -> Result<()> {
        let mut values = Vec::new();
        for (group, numbers) in [("", &line.train), ("fit/", &line.fit), ("eval/", &line.eval)] {
            let scalar = |(name, &number)| Scalar { tag: format!("{group}{name}"), value: Some(number as f32) };
            values.extend(numbers.iter().map(scalar));
        }
        let (wall_time, step) = (self.start + line.seconds, line.step);
        self.append(&Event { wall_time, step, summary: Some(Summary { values }), ..Event::default() })
            .context("cannot write TensorBoard events")
    }

    /// A TFRecord is a length and a payload, each followed by its masked checksum.
    fn append(&mut self, event: &Event) -> Result<()> {
        let payload = event.encode_to_vec();
        let length = (payload.len() as u64).to_le_bytes();
        let masked = |bytes| crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes();
        Ok(self.file.write_all(&[&length[..], &masked(&length), &payload, &masked(&payload)].concat())?)
    }
}

/// The fields of TensorBoard's `event.proto` and `summary.proto` that scalars need.
#[derive(Message)]
struct Event {
    #[prost(double, tag = 1)]
    wall_time: f64,
    #[prost(uint64, tag = 2)]
    step: u64,
    #[prost(string, tag = 3)]
    file_version: String,
    #[prost(message, optional, tag = 5)]
    summary: Option<Summary>,
}

#[derive(Message)]
struct Summary {
    #[prost(message, repeated, tag = 1)]
    values: Vec<Scalar>,
}

#[derive(Message)]
struct Scalar {
    #[prost(string, tag = 1)]
    tag: String,
    /// Optional, so that 0 is written too.
    #[prost(float, optional, tag = 2)]
    value: Option<f32>,
}
