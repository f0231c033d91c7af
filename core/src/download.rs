//! Fetching files whose checksums are known.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use flate2::bufread::MultiGzDecoder;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use md5::Md5;
use sha2::{Digest, Sha256};
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use crate::files::write_atomically;

/// How long a server may stay silent.
const PATIENCE: Duration = Duration::from_secs(60);
/// Stops a server that never ends its reply from filling the disk.
const MOST_BYTES: u64 = 4 << 30;

/// What a file must hash to, in hexadecimal.
#[derive(Clone, Copy, Debug)]
pub enum Checksum<'a> {
    /// Its MD5.
    Md5(&'a str),
    /// Its SHA-256.
    Sha256(&'a str),
    /// The MD5 of a gzip file's content, which is the same whichever program packed it.
    GunzippedMd5(&'a str),
}

impl Checksum<'_> {
    fn verify(self, file: &File) -> Result<()> {
        let file = BufReader::with_capacity(1 << 16, file);
        let (found, expected) = match self {
            Checksum::Md5(expected) => (digest::<Md5>(file), expected),
            Checksum::Sha256(expected) => (digest::<Sha256>(file), expected),
            Checksum::GunzippedMd5(expected) => (digest::<Md5>(MultiGzDecoder::new(file)), expected),
        };
        let found = found.context("its checksum cannot be computed")?;
        ensure!(found.eq_ignore_ascii_case(expected), "its checksum is {found}, and should be {expected}");
        Ok(())
    }
}

fn digest<D: Digest + Write>(content: impl Read) -> io::Result<String> {
    let mut hasher = D::new();
    io::copy(&mut content.take(MOST_BYTES), &mut hasher)?;
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Downloads `url` to `destination`, which appears only once it is whole and has this checksum.
///
/// A file that is already there is checked instead. The system's certificates and `HTTPS_PROXY` are honoured.
pub fn fetch(url: &str, destination: &Path, checksum: Checksum) -> Result<()> {
    if let Ok(file) = File::open(destination) {
        let advice = || format!("{} is damaged or is another file; delete it and try again", destination.display());
        return checksum.verify(&file).with_context(advice);
    }
    download(url, destination, checksum).with_context(|| format!("cannot download {url}"))
}

fn download(url: &str, destination: &Path, checksum: Checksum) -> Result<()> {
    let agent: Agent = Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_connect(Some(PATIENCE))
        .timeout_per_read(Some(PATIENCE))
        .build()
        .into();
    let body = agent.get(url).call()?.into_body();
    eprintln!("downloading {url}");
    let style = ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left")?;
    let bar = body.content_length().map_or_else(ProgressBar::no_length, ProgressBar::new);
    let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);

    let folder = destination.parent().context("the destination is not a file")?;
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    // A nameless file leaves nothing behind when the process is killed.
    let mut received =
        tempfile::tempfile_in(folder).with_context(|| format!("cannot write in {}", folder.display()))?;
    io::copy(&mut bar.wrap_read(body.into_with_config().limit(MOST_BYTES).reader()), &mut received)
        .context("the transfer broke off")?;
    received.rewind()?;
    checksum.verify(&received).context("the server sent another file")?;
    received.rewind()?;
    write_atomically(destination, |file| Ok(io::copy(&mut received, file).map(drop)?))
}
