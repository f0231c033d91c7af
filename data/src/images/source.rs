//! The files of a folder or of a zip file.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use ganzoo_core::files::is_run_folder;
use ganzoo_core::prelude::*;
use walkdir::WalkDir;

use super::decode::{ENDINGS, MOST_BYTES, ending};
use super::label_files;
use crate::archive::Archive;
use crate::names::{listed, natural_key};

/// What operating systems and file servers leave in folders, besides hidden files.
const CLUTTER: &[&str] = &["__MACOSX", "Thumbs.db", "desktop.ini", "@eaDir", "$RECYCLE.BIN", "lost+found"];

pub struct Source {
    /// The folder, or the zip file.
    pub root: PathBuf,
    archive: Option<(Archive, HashMap<PathBuf, usize>)>,
    /// The images at any depth, in natural order, as paths from the root.
    pub images: Vec<PathBuf>,
    pub label_files: Vec<PathBuf>,
}

impl Source {
    /// Lists a folder, a zip file or a single image. `notes` gains what was passed over.
    pub fn open(path: &Path, notes: &mut Vec<String>) -> Result<Self> {
        let mut source = Self { root: path.into(), archive: None, images: Vec::new(), label_files: Vec::new() };
        let files = match path.parent().zip(path.file_name()).filter(|_| path.is_file()) {
            Some(_) if ending(path) == "zip" => {
                let archive = Archive::open(path).with_context(|| format!("cannot read {}", path.display()))?;
                let numbers: HashMap<PathBuf, usize> = archive.files.iter().cloned().collect();
                let files = numbers.keys().filter(|file| !file.iter().any(is_clutter)).cloned().collect();
                source.archive = Some((archive, numbers));
                files
            }
            Some((folder, name)) => {
                return Ok(Self { root: Path::new(".").join(folder), images: vec![name.into()], ..source });
            }
            None => walk(path)?,
        };

        let mut strays = BTreeMap::<String, usize>::new();
        for file in files {
            match ending(&file) {
                ending if ENDINGS.contains(&ending.as_str()) => source.images.push(file),
                _ if label_files::is_one(&file) => source.label_files.push(file),
                ending if ending.is_empty() => *strays.entry("with no ending".into()).or_default() += 1,
                ending => *strays.entry(format!(".{ending}")).or_default() += 1,
            }
        }
        let strays = listed(&strays.iter().map(|(ending, count)| format!("{count} {ending}")).collect::<Vec<_>>());
        let formats = "JPEG, PNG, WebP, BMP, GIF, TIFF or PNM";
        if source.images.is_empty() {
            let others = if strays.is_empty() { strays } else { format!(", only other files ({strays})") };
            bail!("{} has no {formats} images{others}", path.display());
        }
        if !strays.is_empty() {
            notes.push(format!("left out files that are not {formats} images: {strays}"));
        }
        source.images.sort_by_cached_key(|path| natural_key(path.as_os_str().as_bytes()));
        source.label_files.sort();
        Ok(source)
    }

    /// The content of the file at this path from the root.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if let Some((archive, numbers)) = &self.archive {
            archive.copy(numbers[path], MOST_BYTES, &mut bytes)?;
        } else {
            let length = fs::metadata(self.root.join(path))?.len();
            ensure!(length <= MOST_BYTES, "the file is over the limit of {} GiB", MOST_BYTES >> 30);
            bytes = fs::read(self.root.join(path))?;
        }
        Ok(bytes)
    }

    /// The size of the file that holds `path`, and then numbers that change whenever it does.
    pub fn state(&self, path: &Path) -> [i64; 5] {
        // The time of the last change of status also moves when a copy keeps the old modification time.
        match fs::metadata(if self.archive.is_some() { self.root.clone() } else { self.root.join(path) }) {
            Ok(file) => [file.len() as i64, file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()],
            Err(_) => [0; 5],
        }
    }
}

/// The files at any depth, as paths from `root`, but for those of ganzoo's own runs.
fn walk(root: &Path) -> Result<Vec<PathBuf>> {
    fs::read_dir(root).with_context(|| format!("cannot open the folder {}", root.display()))?;
    let walk = WalkDir::new(root).follow_links(true).min_depth(1).into_iter();
    let mut files = Vec::new();
    for entry in
        walk.filter_entry(|it| !(is_clutter(it.file_name()) || it.file_type().is_dir() && is_run_folder(it.path())))
    {
        let path = match entry {
            Ok(entry) if entry.file_type().is_file() => entry.into_path(),
            Ok(_) => continue,
            Err(error) if error.loop_ancestor().is_some() => continue,
            // A link to nothing stands for a file, which will be named if it should have been an image.
            Err(error) => match error.path().filter(|path| path.is_symlink() && !path.exists()) {
                Some(link) => link.to_owned(),
                None => bail!("cannot read all of {}: {error}", root.display()),
            },
        };
        files.push(path.strip_prefix(root)?.to_owned());
    }
    Ok(files)
}

fn is_clutter(name: &OsStr) -> bool {
    name.as_bytes().starts_with(b".") || CLUTTER.iter().any(|clutter| name.eq_ignore_ascii_case(clutter))
}
