//! The `kswell` binary.

fn main() -> std::process::ExitCode {
    kswell::main()
}
