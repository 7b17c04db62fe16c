fn main() -> std::process::ExitCode {
    furyd::run()
}
