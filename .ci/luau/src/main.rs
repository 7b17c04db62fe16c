//! Runs Luau's type checker and linter on the files that are named, with furyd's types declared.

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use luau_analyze::Checker;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut checker = Checker::new()?;
    checker.add_definitions(include_str!("../../../data/rules/furyd.d.luau"))?;
    let mut code = ExitCode::SUCCESS;
    for path in std::env::args().skip(1) {
        let (text, added_lines) = with_module(Path::new(&path))?;
        for finding in checker.check(&text)?.diagnostics {
            let line = (finding.line as usize + 1).saturating_sub(added_lines);
            eprintln!("{path}:{line}: {}", finding.message);
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}

/// The checker takes one text, so the module that a script requires is put in place of that call.
/// Returns the text, and how many lines it has gained.
fn with_module(path: &Path) -> Result<(String, usize), Box<dyn Error>> {
    let text = std::fs::read_to_string(path)?;
    let call = text
        .split_once("require(\"")
        .and_then(|(before, rest)| Some((before, rest.split_once("\")")?)));
    let Some((before, (name, after))) = call else { return Ok((text, 0)) };
    let module = std::fs::read_to_string(path.with_file_name(format!("{name}.luau")))?;
    let body = module.trim_start_matches("--!strict");
    Ok((format!("{before}(function() {body} end)(){after}"), body.matches('\n').count()))
}
