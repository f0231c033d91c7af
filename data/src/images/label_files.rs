//! Classes that a file lists: StyleGAN's `dataset.json`, or a `labels.csv`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ganzoo_core::prelude::*;
use ganzoo_core::serde_json::{self, Value};

use super::source::Source;
use crate::names::listed;
use crate::table::{Rows, Separator, check_decoded, decoded};

const STYLEGAN: &str = "dataset.json";
const TABLE: &str = "labels.csv";
/// What the column of classes may be called, where there are several columns.
const HEADINGS: [&str; 6] = ["label", "labels", "class", "category", "target", "y"];

/// Each listed image's class.
type Listing = HashMap<PathBuf, String>;

pub fn is_one(path: &Path) -> bool {
    [STYLEGAN, TABLE].iter().any(|name| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)))
}

/// The classes that the source's files give its images, if they say anything of them. They then stand in for the
/// names of folders.
pub fn classes(source: &Source, notes: &mut Vec<String>) -> Result<Option<Listing>> {
    let mut all: Option<Listing> = None;
    for file in &source.label_files {
        let images = Finder::of(&source.images, file.parent().unwrap_or(Path::new("")));
        let read = || {
            let bytes = source.read(file)?;
            if super::ending(file) == "json" { from_json(&bytes, &images) } else { from_table(&bytes, &images) }
        };
        match read().with_context(|| format!("cannot read {}", source.root.join(file).display()))? {
            Ok(listing) => {
                notes.push(format!("{} gives the classes of {} images", file.display(), listing.len()));
                all.get_or_insert_default().extend(listing);
            }
            Err(reason) => notes.push(format!("left out {}, since {reason}", file.display())),
        }
    }
    Ok(all)
}

/// A listing, or why the file is about something else.
type Reading = Result<Result<Listing, String>>;

fn from_json(bytes: &[u8], images: &Finder) -> Reading {
    let document: Value = serde_json::from_reader(decoded(bytes, None))?;
    let Some(labels) = document.get("labels") else { return Ok(Err("it has no `labels`".into())) };
    // With `null`, or with vectors such as camera poses, the folders are still only shards.
    let pairs = labels.as_array().into_iter().flatten().filter(|pair| pair[1].is_i64());
    Ok(Ok(pairs.filter_map(|pair| Some((images.find(pair[0].as_str()?)?.clone(), pair[1].to_string()))).collect()))
}

fn from_table(bytes: &[u8], images: &Finder) -> Reading {
    let mut readings = Vec::new();
    for separator in Separator::ALL {
        let (mut reader, mut rows) = (Rows::new(decoded(bytes, None), separator), Vec::new());
        while let Some(row) = reader.read()? {
            rows.push(row.into_owned());
        }
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0).min(16);
        let named = |column: usize| rows.iter().filter(|row| images.find(row.cell(column)).is_some()).count();
        let files = (0..width).rev().map(|column| (named(column), column)).max_by_key(|(count, _)| *count);
        readings
            .extend(files.filter(|(count, _)| *count > 0 && width > 1).map(|(count, column)| (count, column, rows)));
    }
    let Some((_, files, rows)) = readings.into_iter().rev().max_by_key(|(count, ..)| *count) else {
        return Ok(Err("it names none of the images".into()));
    };
    let (above, body) = rows.split_at(rows.iter().take_while(|row| images.find(row.cell(files)).is_none()).count());
    let width = body.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let others: Vec<usize> = (0..width).filter(|column| *column != files).collect();
    let heading = |column: usize| above.last().map_or("", |header| header.cell(column)).to_lowercase();
    // pandas writes the row numbers first, with no name.
    let others: Vec<usize> =
        others.iter().copied().filter(|&it| others.len() == 1 || !heading(it).is_empty()).collect();
    let by_heading = others.iter().copied().find(|&column| HEADINGS.contains(&heading(column).as_str()));
    let Some(classes) = by_heading.or(others.first().copied().filter(|_| others.len() == 1)) else {
        return Ok(Err(format!("none of its columns is called {}", listed(&HEADINGS))));
    };
    let pairs = body.iter().filter_map(|row| Some((images.find(row.cell(files))?, row.cell(classes))));
    let pairs = pairs.filter(|(_, class)| !crate::table::is_missing(class));
    pairs
        .map(|(image, class)| check_decoded(class).map(|()| (image.clone(), class.into())))
        .collect::<Result<_>>()
        .map(Ok)
}

/// Finds the images under a folder by the ways that a list may name them.
struct Finder<'a>(HashMap<String, Option<&'a PathBuf>>);

impl<'a> Finder<'a> {
    fn of(images: &'a [PathBuf], folder: &Path) -> Self {
        let mut names = HashMap::new();
        for (image, path) in images.iter().filter_map(|image| Some((image, image.strip_prefix(folder).ok()?))) {
            let bare = path.with_extension("");
            for name in [Some(path.as_os_str()), Some(bare.as_os_str()), path.file_name(), path.file_stem()]
                .into_iter()
                .flatten()
            {
                // A name that two images share stands for neither.
                let found = names.entry(name.to_string_lossy().to_lowercase()).or_insert(Some(image));
                *found = found.filter(|other| *other == image);
            }
        }
        Self(names)
    }

    fn find(&self, name: &str) -> Option<&'a PathBuf> {
        let name = name.replace('\\', "/").to_lowercase();
        // The list may have been written from further up.
        let tails = std::iter::successors(Some(name.as_str()), |name| Some(name.split_once('/')?.1));
        tails.filter_map(|tail| self.0.get(tail)).next().copied().flatten()
    }
}
