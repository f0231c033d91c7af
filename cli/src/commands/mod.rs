//! One module for each command.

macro_rules! commands {
    ($($(#[$doc:meta])* $variant:ident => $module:ident),* $(,)?) => {
        #[derive(clap::Subcommand)]
        pub(crate) enum Command {
            $($(#[$doc])* $variant($module::Args)),*
        }

        impl Command {
            pub(crate) fn run(self) -> anyhow::Result<()> {
                match self {
                    $(Command::$variant(args) => $module::run(args)),*
                }
            }
        }
    };
}

pub mod check;
pub mod compare;
pub mod completions;
pub mod distance;
pub mod doctor;
pub mod eval;
pub mod export;
pub mod list;
pub mod new;
pub mod predict;
pub mod report;
pub mod resume;
pub mod sample;
pub mod train;
pub mod verify;

commands! {
    /// Train one run
    Train => train,
    /// Continue a stopped or killed run, or extend a finished one
    Resume => resume,
    /// Train every variant and seed of a comparison, and report on them
    Compare => compare,
    /// Draw samples from a run
    Sample => sample,
    /// Score a run, or any two sets of samples
    Eval => eval,
    /// Estimate the distance between two sets of samples
    Distance => distance,
    /// Classify samples with a semi-supervised run
    Predict => predict,
    /// Write a run's generator as safetensors or TorchScript
    Export => export,
    /// Rebuild the report of a run or a comparison
    Report => report,
    /// Show the plugins, or one plugin's options and defaults
    List => list,
    /// Check a spec, and print it with every default filled in
    Check => check,
    /// Show the state of libtorch, CUDA and the devices
    Doctor => doctor,
    /// Write the crate of a new plugin, and wire it in
    New => new,
    /// Run the conformance checks on a plugin
    Verify => verify,
    /// Print the completion script for a shell
    Completions => completions,
}
