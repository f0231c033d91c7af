//! `ganzoo completions`.

use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(ganzoo completions bash)
  ganzoo completions zsh > ~/.zfunc/_ganzoo
  ganzoo completions fish > ~/.config/fish/completions/ganzoo.fish")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: Args) -> Result<()> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "ganzoo", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
