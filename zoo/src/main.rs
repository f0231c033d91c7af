fn main() -> std::process::ExitCode {
    ganzoo::main()
}
