//! What the names of folders say about splits and classes.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::names::{Classes, UNLABELLED};

const TRAIN: &[&str] = &["train", "training"];
const TEST: &[&str] = &["test", "testing"];
const VALIDATION: &[&str] = &["val", "valid", "validation", "dev", "eval"];
const NO_CLASS: &[&str] = &["unlabelled", "unlabeled"];

/// An image's path from the root, and its label.
pub type Labelled = (PathBuf, i64);

/// Where each image belongs.
#[derive(Default)]
pub struct Layout {
    pub train: Vec<Labelled>,
    pub held_out: Vec<Labelled>,
    pub classes: Vec<String>,
}

/// The names on the way from the root to a folder of images.
type Route = Vec<String>;

impl Layout {
    /// Sorts images into splits and classes, keeping their order. Classes that are `listed` stand in for those of the
    /// folders. `notes` gains what was decided.
    pub fn of(images: Vec<PathBuf>, listed: Option<HashMap<PathBuf, String>>, notes: &mut Vec<String>) -> Self {
        let folders: BTreeSet<PathBuf> = images.iter().map(|image| folder_of(image).to_owned()).collect();
        let routes: Vec<Route> = folders.iter().map(|folder| route(folder)).collect();
        let splits = Splits::find(&routes);
        let training: Vec<Route> = match &splits {
            Some(splits) => routes.iter().filter_map(|route| splits.within(route, splits.train)).collect(),
            None => routes.clone(),
        };
        let depth = first_fork(&training);
        let classes = Classes::new(depth.map(|depth| names_at(&training, depth)).unwrap_or_default());
        let class_of = |route: &Route| route.iter().find_map(|name| classes.index(name));
        let held_out = splits.as_ref().map(|splits| splits.held_out(&routes, |route| class_of(route).is_some()));

        // Whether a folder is held out, and its label.
        let place = |route: &Route| -> Option<(bool, i64)> {
            let train = |route: &Route| depth.and_then(|depth| classes.index(route.get(depth)?));
            let (held, label) = match splits.as_ref().zip(held_out) {
                None => (false, train(route)),
                Some((splits, name)) => match (splits.within(route, splits.train), splits.within(route, name)) {
                    (Some(route), _) => (false, train(&route)),
                    (_, Some(route)) => (true, class_of(&route)),
                    _ if is_unlabelled(route) => (false, None),
                    _ => return None,
                },
            };
            Some((held, label.filter(|_| !is_unlabelled(route)).unwrap_or(UNLABELLED)))
        };
        let places: HashMap<&Path, _> = folders.iter().map(PathBuf::as_path).zip(routes.iter().map(place)).collect();

        let listed = listed.map(|listed| (Classes::new(listed.values().map(String::as_str)), listed));
        let classes = listed.as_ref().map_or(&classes, |(classes, _)| classes);
        let (mut layout, mut unused) = (Self { classes: classes.names.clone(), ..Self::default() }, Vec::new());
        for image in images {
            let own = listed
                .as_ref()
                .map(|(_, listed)| listed.get(&image).and_then(|name| classes.index(name)).unwrap_or(UNLABELLED));
            match places[folder_of(&image)].map(|(is_held, label)| (is_held, own.unwrap_or(label))) {
                Some((false, label)) => layout.train.push((image, label)),
                Some((true, label)) => layout.held_out.push((image, label)),
                None => unused.push(image),
            }
        }
        if let Some((splits, held_out)) = splits.as_ref().zip(held_out) {
            notes.push(format!("`{}` is for training, and `{held_out}` is held out", splits.train));
        }
        if let Some(first) = unused.first() {
            notes.push(format!("left out {} images that are in neither, such as {}", unused.len(), first.display()));
        }
        notes.extend(classes.notes());
        for (images, split) in [(&layout.train, "training"), (&layout.held_out, "held-out")] {
            let count = images.iter().filter(|(_, label)| *label == UNLABELLED).count();
            if count > 0 && !layout.classes.is_empty() {
                notes.push(format!("{count} {split} images have no class"));
            }
        }
        layout
    }
}

/// Folders such as `train` and `test`, side by side.
struct Splits<'a> {
    depth: usize,
    train: &'a str,
    /// Test folders, then validation folders.
    others: Vec<&'a str>,
}

impl<'a> Splits<'a> {
    /// They stand where the tree first forks, or just below, inside each class.
    fn find(routes: &'a [Route]) -> Option<Self> {
        let fork = first_fork(routes)?;
        (fork..=fork + 1).find_map(|depth| {
            let names = names_at(routes, depth);
            let matching = |test: fn(&str, &[&str]) -> bool| {
                let of = |words| names.iter().copied().filter(move |name| test(name, words));
                let (train, others): (Vec<_>, Vec<_>) = (of(TRAIN).collect(), of(TEST).chain(of(VALIDATION)).collect());
                (train.len() == 1 && others.iter().any(|other| *other != train[0])).then(|| Self {
                    depth,
                    train: train[0],
                    others,
                })
            };
            // `seg_train` is a split among splits, but `bullet_train` is a class among classes.
            let alone = matching(has_word).filter(|splits| splits.others.len() + 1 == names.len());
            alone.or_else(|| matching(is_word).filter(|_| depth == fork))
        })
    }

    /// The route without the split's own name, if it leads through that split.
    fn within(&self, route: &Route, split: &str) -> Option<Route> {
        (route.get(self.depth)? == split).then(|| [&route[..self.depth], &route[self.depth + 1..]].concat())
    }

    /// The first split that has classes, or else the first.
    fn held_out(&self, routes: &[Route], has_class: impl Fn(&Route) -> bool) -> &'a str {
        let labelled =
            |split: &&str| routes.iter().filter_map(|route| self.within(route, split)).any(|r| has_class(&r));
        self.others.iter().copied().find(labelled).unwrap_or(self.others[0])
    }
}

fn folder_of(image: &Path) -> &Path {
    image.parent().unwrap_or(Path::new(""))
}

fn route(folder: &Path) -> Route {
    folder.iter().map(|name| name.to_string_lossy().into_owned()).collect()
}

/// The first depth with two names or more. Above it are only wrappers, such as an archive's own folder.
fn first_fork(routes: &[Route]) -> Option<usize> {
    (0..routes.iter().map(Vec::len).max()?).find(|&depth| names_at(routes, depth).len() > 1)
}

fn names_at(routes: &[Route], depth: usize) -> BTreeSet<&str> {
    routes
        .iter()
        .filter(|route| !is_unlabelled(route))
        .filter_map(|route| route.get(depth))
        .map(String::as_str)
        .collect()
}

fn is_unlabelled(route: &Route) -> bool {
    route.iter().any(|name| has_word(name, NO_CLASS))
}

fn is_word(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| name.eq_ignore_ascii_case(word))
}

fn has_word(name: &str, words: &[&str]) -> bool {
    name.split(|letter: char| !letter.is_alphabetic()).any(|part| is_word(part, words))
}
