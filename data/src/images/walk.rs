//! Finding the images in a folder.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use ganzoo_core::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::decode::{ENDINGS, ending};
use crate::names::{listed, natural_key};

/// What operating systems and file servers leave in folders, besides hidden files.
const CLUTTER: &[&str] = &["__MACOSX", "Thumbs.db", "desktop.ini", "@eaDir", "$RECYCLE.BIN", "lost+found"];

/// The images at any depth, in natural order, as paths from `root`. `notes` gains what was passed over.
pub fn find_images(root: &Path, notes: &mut Vec<String>) -> Result<Vec<PathBuf>> {
    fs::read_dir(root).with_context(|| format!("cannot open the folder {}", root.display()))?;
    let (mut images, mut strays) = (Vec::new(), BTreeMap::<String, usize>::new());
    let walk = WalkDir::new(root).follow_links(true).min_depth(1);
    for entry in walk.into_iter().filter_entry(|entry| !is_clutter(entry)) {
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
        match ending(&path) {
            ending if ENDINGS.contains(&ending.as_str()) => images.push(path.strip_prefix(root)?.to_owned()),
            ending if ending.is_empty() => *strays.entry("with no ending".into()).or_default() += 1,
            ending => *strays.entry(format!(".{ending}")).or_default() += 1,
        }
    }
    let strays = listed(&strays.iter().map(|(ending, count)| format!("{count} {ending}")).collect::<Vec<_>>());
    let formats = "JPEG, PNG, WebP, BMP, GIF, TIFF or PNM";
    if images.is_empty() {
        let others = if strays.is_empty() { strays } else { format!(", only other files ({strays})") };
        bail!("{} has no {formats} images{others}", root.display());
    }
    if !strays.is_empty() {
        notes.push(format!("left out files that are not {formats} images: {strays}"));
    }
    images.sort_by_cached_key(|path| natural_key(path.as_os_str().as_bytes()));
    Ok(images)
}

fn is_clutter(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    name.as_bytes().starts_with(b".") || CLUTTER.iter().any(|clutter| name.eq_ignore_ascii_case(clutter))
}
