//! The `multiplane` program.

fn main() -> std::process::ExitCode {
    multiplane::unstable::app::cli::main()
}
