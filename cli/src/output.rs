//! The one way to a file that the user names with `--out`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ganzoo_core::files::is_run_folder;
use ganzoo_engine::spec::Spec;
use same_file::is_same_file;

use ganzoo_engine::run::stored;

/// What a run or a comparison keeps in its folder.
const RECORDS: &str = "spec.yaml summary.json metrics.jsonl report.html curves.csv samples plots .lock plan.json \
    results.csv summary.csv summary.md summary.tex";

/// Makes the folder that `out` goes in, unless writing there would harm a run, its data or the command's other
/// `inputs`. `out` is a folder if it ends in `/`.
pub fn prepare(out: &Path, run: &Path, spec: &Spec, inputs: &[&Path]) -> Result<()> {
    let tree = stored::relocated(spec, run)?.to_value();
    let blocks = [&tree["data"], &tree["eval"]["features"]].into_iter().filter_map(|block| block.as_object());
    let data = blocks.flat_map(|block| block.values()).filter_map(|value| value.as_str()).map(Path::new);
    let data = data.filter(|path| path.is_absolute()).map(|path| (path, "the run's data"));

    let (is_folder, place) = (out.to_string_lossy().ends_with('/'), resolved(out)?);
    let shown = out.display();
    for (input, role) in data.chain(inputs.iter().map(|input| (*input, "this command's input"))) {
        let is_input = |path: &Path| is_same_file(path, input).unwrap_or(false);
        // Nothing within a run's folder is read as data.
        let is_inside = place.ancestors().skip(1).take_while(|it| !is_run_folder(it)).any(is_input);
        if is_input(&place) {
            bail!("{shown} is {role}; choose another --out");
        } else if is_inside && (is_folder || ganzoo_data::is_part_of_folder(&place)) {
            bail!("{shown} lies in {role}, {}, and would be read with it; choose another --out", input.display());
        }
    }
    for owner in place.ancestors().skip(1).filter(|folder| is_run_folder(folder)) {
        let part = place.strip_prefix(owner)?.iter().next().unwrap_or_default();
        if part == "checkpoints" || place.is_file() && RECORDS.split(' ').any(|name| part == name) {
            bail!("{shown} belongs to the run in {}; choose another --out", owner.display());
        }
    }
    let folder = if is_folder { out } else { out.parent().unwrap_or(out) };
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))
}

/// The path with every link and `..` followed, though its last parts may not exist yet.
fn resolved(path: &Path) -> Result<PathBuf> {
    let mut place = PathBuf::new();
    for part in std::path::absolute(path)?.iter() {
        if part == ".." {
            place.pop();
        } else {
            place.push(part);
            place = place.canonicalize().unwrap_or(place);
        }
    }
    Ok(place)
}
