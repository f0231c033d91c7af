//! The binary of `scripts/gpu-check`. It is an example so that a plain build does not link it.

fn main() -> std::process::ExitCode {
    ganzoo_gpu_check::main()
}
