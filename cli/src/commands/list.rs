//! `ganzoo list`: the registry, as text for a terminal, as reference pages and as a JSON Schema.

mod markdown;
mod schema;
mod terminal;
mod topic;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ganzoo_core::files;
use ganzoo_core::spec::nearest;
use topic::Section;

const SCHEMA_FILE: &str = "spec.schema.json";

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ganzoo list\n  ganzoo list samplers\n  ganzoo list fisher\n  ganzoo list --schema > spec.schema.json"
)]
pub struct Args {
    /// A plugin or a block to describe in full, or a kind of plugin to list
    name: Option<String>,
    /// Print the spec's JSON Schema, which editors use to complete and check specs
    #[arg(long, conflicts_with = "name")]
    schema: bool,
    /// Write the reference pages and the JSON Schema to this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["name", "schema"])]
    reference: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let sections = topic::sections();
    let text = match args {
        Args { reference: Some(folder), .. } => return write_reference(&sections, &folder),
        Args { schema: true, .. } => schema::text(),
        Args { name: Some(name), .. } => look_up(&sections, &name.to_lowercase())?,
        _ => {
            let all: String = sections.iter().map(terminal::overview).collect();
            all + "`ganzoo list NAME` describes one in full, and `ganzoo check SPEC` shows what a spec resolves to.\n"
        }
    };
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => Ok(outcome?),
    }
}

fn look_up(sections: &[Section], name: &str) -> Result<String> {
    let kinds = sections.iter().filter(|section| section.kind == name || section.page == name).map(terminal::overview);
    let topics = || sections.iter().flat_map(|section| section.topics.iter().map(move |topic| (section, topic)));
    let named = topics().filter(|(_, topic)| topic.name == name).map(|(section, topic)| terminal::page(section, topic));
    let text: String = kinds.chain(named).collect();
    let names = topics().map(|(_, topic)| topic.name.as_str()).chain(sections.iter().map(|it| it.page.as_str()));
    ensure!(!text.is_empty(), "nothing is named `{name}`; {}", nearest(name, names));
    Ok(text)
}

fn write_reference(sections: &[Section], folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let pages = sections.iter().map(|section| (format!("{}.md", section.page), markdown::page(section)));
    let pages: Vec<_> = pages.chain([("index.md".into(), markdown::index(sections, SCHEMA_FILE))]).collect();
    for (name, _) in &pages {
        let path = folder.join(name);
        let generated = fs::read(&path).map_or(true, |old| old.starts_with(markdown::NOTICE.as_bytes()));
        ensure!(generated, "{} is not a generated page, so nothing was written; choose another folder", path.display());
    }
    pages.iter().try_for_each(|(name, text)| files::save(&folder.join(name), text))?;
    files::save(&folder.join(SCHEMA_FILE), schema::text())
}
