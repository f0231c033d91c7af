//! ganzoo with three plugins of its own.

mod governed;
mod lion;
mod waves;

fn main() -> std::process::ExitCode {
    ganzoo::main()
}
