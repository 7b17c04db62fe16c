//! Compiles the scripts.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::ScriptError;
use super::error::split_place;
use super::sandbox;
use crate::base::text::Escaped;
use crate::settings::rules::{EMBEDDED_SCRIPTS, ScriptKind};

pub const MAX_SCRIPT_BYTES: usize = 256 << 10;
const COMPILER_STACK_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Script {
    pub path: String,
    pub is_embedded: bool,
    /// Always compiled here. Luau does not check bytecode, so none is ever taken from outside.
    pub bytecode: Vec<u8>,
}

impl Script {
    pub fn is(&self, kind: ScriptKind) -> bool {
        ScriptKind::of(&self.path) == Some(kind)
    }
}

/// On an owner's script, Luau's parser can recurse deeper than the stack of a main thread on
/// Windows allows. The C library keeps a thread's stack after its end, so the embedded ones get none.
pub(super) fn compile_all(texts: BTreeMap<&str, &str>) -> Result<Vec<Script>, String> {
    static EMBEDDED: LazyLock<Vec<Result<Script, String>>> =
        LazyLock::new(|| EMBEDDED_SCRIPTS.iter().map(|(path, text)| compile(path, text)).collect());
    let position = |path, text| EMBEDDED_SCRIPTS.iter().position(|script| *script == (path, text));
    let work = || {
        let script = |(&path, &text)| {
            position(path, text).map_or_else(|| compile(path, text), |at| EMBEDDED[at].clone())
        };
        texts.iter().map(script).collect()
    };
    if texts.iter().all(|(path, text)| position(path, text).is_some()) {
        return work();
    }
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| format!("the scripts cannot be compiled: {error}"))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn compile(path: &str, text: &str) -> Result<Script, String> {
    let path_shown = Escaped(path);
    if text.len() > MAX_SCRIPT_BYTES {
        return Err(format!(
            "{path_shown} has {} bytes; {MAX_SCRIPT_BYTES} is the limit",
            text.len()
        ));
    }
    // The text is compiled as it was written first, so that a syntax error speaks of that.
    let compiler = sandbox::compiler();
    match compiler.compile(text).and_then(|_| compiler.compile(sandbox::order_loops(text))) {
        Ok(bytecode) => Ok(Script {
            path: path.into(),
            is_embedded: EMBEDDED_SCRIPTS.contains(&(path, text)),
            bytecode,
        }),
        Err(mlua::Error::SyntaxError { message, .. })
            if let Some((place, message)) = split_place(
                &format!("{path}:{}", message.trim_start_matches(':')),
                [path].into_iter(),
            ) =>
        {
            Err(ScriptError::new(place, message).to_string())
        }
        Err(other) => Err(format!("{path_shown}: {other}")),
    }
}
