//! Runs Luau's type checker and linter on the files that are named, with furyd's types declared.

use std::error::Error;
use std::process::ExitCode;

use luau_analyze::Checker;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut checker = Checker::new()?;
    checker.add_definitions(include_str!("../../../data/rules/furyd.d.luau"))?;
    let mut code = ExitCode::SUCCESS;
    for path in std::env::args().skip(1) {
        for finding in checker.check(&std::fs::read_to_string(&path)?)?.diagnostics {
            eprintln!("{path}:{}: {}", finding.line + 1, finding.message);
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}
