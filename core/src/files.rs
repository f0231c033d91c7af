//! Reading and writing files safely.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Writes a file that is either whole or absent, whenever the process dies or the disk fills.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    let attempt = || -> Result<()> {
        let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let partial = tempfile::Builder::new()
            .prefix(PARTIAL_PREFIX)
            .permissions(PermissionsExt::from_mode(0o666))
            .tempfile_in(folder)?;
        let mut writer = BufWriter::new(partial.as_file());
        write(&mut writer)?;
        writer.flush()?;
        drop(writer);
        partial.as_file().sync_data()?;
        partial.persist(path)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// [`write_atomically`] for bytes that are already at hand.
pub fn save(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_atomically(path, |file| Ok(file.write_all(bytes.as_ref())?))
}

/// How the name of a file that [`write_atomically`] has not finished starts.
pub const PARTIAL_PREFIX: &str = ".partial-";

/// Opens a text file as UTF-8, honouring a byte-order mark.
pub fn open_text(path: &Path) -> io::Result<impl Read + use<>> {
    Ok(encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(path)?))
}

/// Where downloads and derived data are kept: `$GANZOO_CACHE`, or `ganzoo` in the user's cache folder.
pub fn cache_folder() -> Result<PathBuf> {
    std::env::var_os("GANZOO_CACHE")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("ganzoo")))
        .context("this user has no cache folder; set GANZOO_CACHE")
}

/// Whether ganzoo keeps a run or a comparison in this folder.
pub fn is_run_folder(path: &Path) -> bool {
    let has = |name: &str| path.join(name).exists();
    has("spec.yaml") && has("samples") && (has("checkpoints") || has("summary.json"))
        || has("plan.json") && has("summary.tex")
}
