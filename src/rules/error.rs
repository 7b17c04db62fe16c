//! A script's error, brought down to its file, its line and its cause.

use std::fmt;

use serde::Serialize;

use crate::base::text::{Escaped, leaf, shortened};

pub(super) const MAX_MESSAGE_BYTES: usize = 1000;

const BARRED_WAIT: &str = "furyd.wait cannot be used in a hook, at the top level of a module, or in a \
    function that a library function calls; use furyd.after";

/// Its lines mean nothing to a script's author.
pub(super) const SANDBOX_SCRIPT: &str = "sandbox";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Place {
    /// Below the folder of rules.
    pub file: String,
    pub line: usize,
}

impl Place {
    /// Where the function begins.
    pub(super) fn of(function: &mlua::Function) -> Self {
        let info = function.info();
        Self { file: info.short_src.unwrap_or_default(), line: info.line_defined.unwrap_or(0) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScriptError {
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    /// It has broken a limit, and is not run again in its match until a reload.
    pub is_switched_off: bool,
}

impl fmt::Display for ScriptError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let remark =
            if self.is_switched_off { ", so it is switched off in this match" } else { "" };
        write!(
            out,
            "{}:{}: {}{remark}",
            Escaped(&self.place.file),
            self.place.line,
            Escaped(&self.message)
        )
    }
}

impl ScriptError {
    /// It is blamed on the innermost line that is in one of `files`, or else on `handler`.
    pub(super) fn of<'a>(
        error: &mlua::Error,
        files: impl Iterator<Item = &'a str> + Clone,
        handler: &Place,
    ) -> Self {
        let text = error.to_string();
        let place =
            text.lines().find_map(|line| Some(split_place(line.trim_start(), files.clone())?.0));
        let cause = cause_of(error);
        let cause = cause.split("\nstack traceback:").next().unwrap_or_default();
        let cause =
            split_place(cause, [SANDBOX_SCRIPT].into_iter()).map_or(cause, |(_, rest)| rest);
        let (place, message) =
            split_place(cause, files).unwrap_or((place.unwrap_or_else(|| handler.clone()), cause));
        let is_barred_wait = message.starts_with("attempt to yield across");
        Self::new(place, if is_barred_wait { BARRED_WAIT } else { message })
    }

    pub(super) fn new(place: Place, message: &str) -> Self {
        Self {
            place,
            message: shortened(message, MAX_MESSAGE_BYTES).into(),
            is_switched_off: false,
        }
    }

    /// Only the first error of each line is reported, whatever its message.
    pub fn repeats(&self, earlier: &Self) -> bool {
        (&self.place, self.is_switched_off) == (&earlier.place, earlier.is_switched_off)
    }
}

/// Of `hunt.luau:12: it failed`.
pub(super) fn split_place<'t, 'a>(
    text: &'t str,
    mut files: impl Iterator<Item = &'a str>,
) -> Option<(Place, &'t str)> {
    files.find_map(|file| {
        let (line, rest) = text.strip_prefix(file)?.strip_prefix(':')?.split_once(':')?;
        Some((Place { file: file.into(), line: line.parse().ok()? }, rest.trim_start()))
    })
}

pub(super) fn is_out_of_memory(error: &mlua::Error) -> bool {
    match error {
        mlua::Error::CallbackError { cause, .. } | mlua::Error::BadArgument { cause, .. } => {
            is_out_of_memory(cause)
        }
        other => matches!(other, mlua::Error::MemoryError(_)),
    }
}

pub(super) fn cause_of(error: &mlua::Error) -> String {
    use mlua::Error::*;
    match error {
        CallbackError { cause, .. } | WithContext { cause, .. } => cause_of(cause),
        RuntimeError(text) | MemoryError(text) | DeserializeError(text) => text.clone(),
        BadArgument { name: Some(name), .. } if name == "self" => {
            "a method is called with a colon, as in match:players()".into()
        }
        BadArgument { to: Some(to), pos: 1, cause, .. }
            if matches!(**cause, FromLuaConversionError { from: "userdata", .. })
                && ["Furyd.", "Game."].iter().any(|it| to.starts_with(it)) =>
        {
            format!("it is called with a dot, as in {}(...)", to.to_lowercase())
        }
        BadArgument { to, cause, .. } => {
            let name = to.as_deref().map_or("the function", leaf);
            format!("a wrong argument to {name}: {}", cause_of(cause))
        }
        FromLuaConversionError { from, to, .. } => {
            let expected = match to.to_lowercase().as_str() {
                "f32" | "f64" => "a number",
                "function" => "a function",
                "string" => "a string",
                "bool" => "true or false",
                whole if whole.starts_with(['i', 'u']) => "a whole number that is in range",
                _ => "a table",
            };
            format!(
                "expected {expected}, and got {}",
                if *from == "integer" { "number" } else { from }
            )
        }
        other => other.to_string(),
    }
}
