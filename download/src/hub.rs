//! Files of the Hugging Face hub, through its own client and its own cache.

use std::fs::File;
use std::path::PathBuf;
use std::pin::pin;

use anyhow::{Context, Result, bail, ensure};
use hf_hub::HFClient;
use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use indicatif::ProgressBar;

use crate::{ATTEMPTS, Checksum, PATIENCE, announce};

const FILE: &str = "model.safetensors";

/// A model's weights, at one commit.
#[derive(Clone, Copy)]
pub struct Weights {
    /// `owner/name`.
    pub model: &'static str,
    pub commit: &'static str,
    pub sha256: &'static str,
}

impl Weights {
    /// The file in the hub's cache, which is downloaded first if it is missing. `HF_HOME`, `HF_HUB_CACHE`,
    /// `HF_ENDPOINT`, `HF_TOKEN` and `HF_HUB_OFFLINE` mean what they do to the hub's Python client.
    pub fn fetch(&self) -> Result<PathBuf> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let path = runtime.block_on(self.download());
        // A look-up of a name that gets no answer would hold up an orderly end.
        runtime.shutdown_background();
        let path = path?;

        let shown = path.canonicalize()?;
        let verified = Checksum::Sha256(self.sha256).verify(&File::open(&path)?);
        verified.with_context(|| format!("{} is damaged; delete it and try again", shown.display()))?;
        Ok(path)
    }

    async fn download(&self) -> Result<PathBuf> {
        let (owner, name) = hf_hub::split_id(self.model);
        let repository = HFClient::new()?.model(owner, name);
        let request = || repository.download_file().filename(FILE).revision(self.commit);
        if let Ok(path) = request().local_files_only(true).send().await {
            return Ok(path);
        }
        let offline = std::env::var("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        ensure!(
            !["1", "on", "yes", "true"].contains(&offline.as_str()),
            "they are not cached, and HF_HUB_OFFLINE is set"
        );

        let bar = announce(self.model);
        for attempt in 1..=ATTEMPTS {
            let mut transfer = pin!(request().progress(Meter(bar.clone())).send());
            loop {
                let before = bar.position();
                match tokio::time::timeout(PATIENCE, &mut transfer).await {
                    Ok(Err(_)) if bar.position() > 0 && attempt < ATTEMPTS => break,
                    Ok(outcome) => return outcome.context("the download failed"),
                    Err(_) if bar.position() == 0 => bail!("the hub did not answer in {PATIENCE:?}"),
                    Err(_) if bar.position() == before => break,
                    Err(_) => {}
                }
            }
        }
        bail!("the download stalled {ATTEMPTS} times")
    }
}

struct Meter(ProgressBar);

impl ProgressHandler for Meter {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        match event {
            DownloadEvent::Start { total_bytes, .. } => self.0.set_length(*total_bytes),
            DownloadEvent::Progress { files } => files.iter().for_each(|it| self.0.set_position(it.bytes_completed)),
            DownloadEvent::AggregateProgress { bytes_completed, .. } => self.0.set_position(*bytes_completed),
            DownloadEvent::Complete => {}
        }
    }
}
