//! `ganzoo new`: writes a plugin's crate and wires it in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ganzoo_core::files;
use ganzoo_core::registry::{self, Kind};

const LONGEST_NAME: usize = 40;
const MANIFEST: &str = "zoo/Cargo.toml";
const PLUGIN_LIST: &str = "zoo/src/lib.rs";
/// The other files of a new crate.
const TEMPLATES: [(&str, &str); 2] = [
    ("Cargo.toml", include_str!("new/template/manifest.toml")),
    ("tests/template-name.rs", include_str!("new/template/tests.rs")),
];
const RULES: (&str, &str) = ("src/defaults.yaml", include_str!("new/template/defaults.yaml"));

/// The folder of a kind's crates, and its `lib.rs`. It names its plugin `template-name`, so that it compiles as it is.
fn scaffold(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Objective => ("objectives", include_str!("new/template/objective.rs")),
        Kind::Regularizer => ("regularizers", include_str!("new/template/regularizer.rs")),
        Kind::Sampler => ("samplers", include_str!("new/template/sampler.rs")),
        Kind::Update => ("updates", include_str!("new/template/update.rs")),
        Kind::Generator => ("models", include_str!("new/template/generator.rs")),
        Kind::Critic => ("models", include_str!("new/template/critic.rs")),
        Kind::Head => ("models", include_str!("new/template/head.rs")),
        Kind::Augmentation => ("augmentations", include_str!("new/template/augmentation.rs")),
        Kind::Data => ("data", include_str!("new/template/data.rs")),
        Kind::Metric => ("metrics", include_str!("new/template/metric.rs")),
        Kind::Features => ("metrics", include_str!("new/template/features.rs")),
    }
}

fn kind_parser() -> impl TypedValueParser<Value = Kind> {
    let names = PossibleValuesParser::new(Kind::ALL.iter().map(|kind| kind.name()));
    names.map(|name| *Kind::ALL.iter().find(|kind| kind.name() == name).expect("it is one of the names"))
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ganzoo new objective soft-margin\n  ganzoo new sampler lion")]
pub struct Args {
    /// What to write
    #[arg(value_parser = kind_parser())]
    kind: Kind,
    /// Its name in specs: lower-case words of letters and digits, joined by hyphens
    name: String,
}

pub fn run(Args { kind, name }: Args) -> Result<()> {
    let (root, (parent, source)) = (checkout()?, scaffold(kind));
    let (snake, folder) = (name.replace('-', "_"), format!("{parent}/{name}"));
    check_name(&name, &root, &folder)?;
    let dependency = format!("ganzoo-{name} = {{ path = \"../{folder}\" }}");
    let manifest = with_line(&root.join(MANIFEST), &dependency, |line| line.contains("= { path = \"../"))?;
    let import = format!("use ganzoo_{snake} as _;");
    let list = with_line(&root.join(PLUGIN_LIST), &import, |line| line.contains("use ganzoo_"))?;

    // A half-written folder among the crates would stop the whole workspace from building.
    let draft = tempfile::tempdir_in(&root).with_context(|| format!("cannot write in {}", root.display()))?;
    let camel: String = name.split('-').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    let fill = |text: &str| {
        let words = text.split_inclusive(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter));
        let forms = [("template-name", &name), ("template_name", &snake), ("TemplateName", &camel)];
        let filled = words.map(|word| match forms.iter().find(|(blank, _)| word.contains(blank)) {
            Some((blank, form)) => word.replace(blank, form),
            None => word.into(),
        });
        filled.collect::<String>()
    };
    let rules = source.contains("recommends").then_some(RULES);
    for (file, text) in TEMPLATES.into_iter().chain([("src/lib.rs", source)]).chain(rules) {
        let path = draft.path().join(&name).join(fill(file));
        fs::create_dir_all(path.parent().expect("a file is in a folder"))?;
        files::save(&path, fill(text))?;
    }
    fs::create_dir_all(root.join(parent))?;
    fs::rename(draft.path().join(&name), root.join(&folder)).with_context(|| format!("cannot create {folder}"))?;
    files::save(&root.join(MANIFEST), manifest)?;
    files::save(&root.join(PLUGIN_LIST), list)?;
    // `make` builds with `--locked`, which refuses a lock file that lacks the new crate.
    let updated =
        Command::new("cargo").args(["update", "--workspace", "--offline", "--quiet"]).current_dir(&root).output();
    if !updated.is_ok_and(|output| output.status.success()) {
        note!("Cargo.lock lacks the new crate until you run `cargo update --workspace`.");
    }

    println!("{}", root.join(&folder).display());
    note!(
        "Added it to {MANIFEST} and {PLUGIN_LIST}. Write it in {folder}/src/lib.rs, then from {}:\n  \
         make build\n  \
         target/release/ganzoo verify {name}\n  \
         target/release/ganzoo list --reference docs/reference",
        root.display()
    );
    Ok(())
}

fn checkout() -> Result<PathBuf> {
    let here = std::env::current_dir()?;
    let root = here.ancestors().find(|folder| folder.join(PLUGIN_LIST).is_file() && folder.join("objectives").is_dir());
    let advice = "this folder is not in a ganzoo checkout; for a crate of your own, start from its examples/outside";
    Ok(root.context(advice)?.into())
}

fn check_name(name: &str, root: &Path, folder: &str) -> Result<()> {
    let plain = |word: &str| !word.is_empty() && word.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit());
    ensure!(
        name.split('-').all(plain) && name.starts_with(char::is_alphabetic) && name.len() <= LONGEST_NAME,
        "{name:?} cannot name a plugin: use lower-case words joined by hyphens, such as `soft-margin`, starting \
         with a letter and of at most {LONGEST_NAME} characters"
    );
    let reserved = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    ensure!(!reserved.contains(&name), "`{name}` cannot name a plugin, because YAML does not read it as a name");
    if let Some(kind) = Kind::ALL.iter().find(|&&kind| registry::find(kind, name).is_some()) {
        bail!("`{name}` is taken by a plugin of the kind `{}`", kind.name());
    }
    let folder = root.join(folder);
    ensure!(fs::symlink_metadata(&folder).is_err(), "{} already exists, and is left as it is", folder.display());
    let lock = fs::read_to_string(root.join("Cargo.lock")).context("cannot read the checkout's Cargo.lock")?;
    ensure!(!lock.contains(&format!("name = \"ganzoo-{name}\"")), "`{name}` is taken by the crate `ganzoo-{name}`");
    Ok(())
}

/// The file's text with `new` in its sorted place among the lines that `belongs` picks, unless it is there already.
fn with_line(path: &Path, new: &str, belongs: impl Fn(&str) -> bool) -> Result<String> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut lines: Vec<&str> = text.lines().collect();
    if !lines.contains(&new) {
        let peers: Vec<usize> = (0..lines.len()).filter(|&index| belongs(lines[index])).collect();
        let last = peers.last().with_context(|| format!("{} lists no plugins to add one to", path.display()))?;
        let later = peers.iter().find(|&&index| lines[index].trim_start_matches("pub ") > new);
        lines.insert(later.copied().unwrap_or(last + 1), new);
    }
    Ok(lines.join("\n") + "\n")
}
