//! Fetching files whose checksums are known.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use flate2::bufread::MultiGzDecoder;
use indicatif::ProgressBar;
use md5::Md5;
use reqwest::StatusCode;
use reqwest::blocking::Client;
use reqwest::header::RANGE;
use sha2::{Digest, Sha256};

use crate::{ATTEMPTS, PATIENCE, announce};

const PAUSE: Duration = Duration::from_millis(500);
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
    pub(crate) fn verify(self, file: &File) -> Result<()> {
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

fn digest<D: Digest>(content: impl Read) -> io::Result<String> {
    let mut hashed = digest_io::HashReader::<D, _>::new(content.take(MOST_BYTES));
    io::copy(&mut hashed, &mut io::sink())?;
    Ok(hashed.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Downloads `url` to `destination`, which appears only once it is whole and has this checksum.
///
/// A file that is already there is checked instead. A transfer that breaks off goes on from where it was. The
/// system's certificates and the usual proxy variables are honoured.
pub fn fetch(url: &str, destination: &Path, checksum: Checksum) -> Result<()> {
    if let Ok(file) = File::open(destination) {
        let advice = || format!("{} is damaged or is another file; delete it and try again", destination.display());
        return checksum.verify(&file).with_context(advice);
    }
    download(url, destination, checksum).with_context(|| format!("cannot download {url}"))
}

fn download(url: &str, destination: &Path, checksum: Checksum) -> Result<()> {
    let folder = destination.parent().context("the destination is not a file")?;
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    // A nameless file leaves nothing behind when the process is killed.
    let mut received =
        tempfile::tempfile_in(folder).with_context(|| format!("cannot write in {}", folder.display()))?;
    let (client, bar) = (Client::builder().timeout(PATIENCE).build()?, announce(url));

    let (mut furthest, mut failures) = (0, Vec::new());
    while let Err(error) = receive_rest(&client, url, &mut received, &bar) {
        if bar.position() > furthest {
            (furthest, failures) = (bar.position(), Vec::new());
        }
        let status = error.downcast_ref::<reqwest::Error>().and_then(reqwest::Error::status);
        failures.push(error);
        if failures.len() == ATTEMPTS || status.is_some_and(|status| status.is_client_error()) {
            return Err(failures.remove(0));
        }
        thread::sleep(PAUSE);
    }
    received.rewind()?;
    checksum.verify(&received).context("the server sent another file")?;

    received.rewind()?;
    let mut whole = tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o666)).tempfile_in(folder)?;
    io::copy(&mut received, &mut whole)?;
    whole.as_file().sync_data()?;
    Ok(whole.persist(destination).map(drop)?)
}

/// Asks for what `received` lacks, and appends it.
fn receive_rest(client: &Client, url: &str, received: &mut File, bar: &ProgressBar) -> Result<()> {
    let mut request = client.get(url);
    if let start @ 1.. = received.stream_position()? {
        request = request.header(RANGE, format!("bytes={start}-"));
    }
    let response = request.send()?.error_for_status()?;
    if response.status() != StatusCode::PARTIAL_CONTENT {
        received.set_len(0)?;
        received.rewind()?;
    }
    let start = received.stream_position()?;
    bar.set_length(start + response.content_length().unwrap_or(0));
    bar.set_position(start);
    io::copy(&mut bar.wrap_read(response.take(MOST_BYTES - start)), received).context("the transfer broke off")?;
    Ok(())
}
