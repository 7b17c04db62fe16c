//! Reads a request's JSON, and says what is wrong with it in a person's words.

use regex_lite::Regex;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::error::{ApiError, ApiResult};

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> ApiResult<T> {
    let not_json = |error| ApiError::invalid(format!("the body is not JSON: {error}"));
    serde_json::from_slice::<Value>(bytes).map_err(not_json)?;
    read(&mut serde_json::Deserializer::from_slice(bytes))
}

pub fn read<'a, T: DeserializeOwned>(
    json: impl serde::Deserializer<'a, Error = serde_json::Error>,
) -> ApiResult<T> {
    serde_path_to_error::deserialize(json).map_err(|error| {
        let message = error.inner().to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(words, _)| words);
        ApiError::invalid(reworded(&error.path().to_string(), message))
    })
}

fn reworded(path: &str, message: &str) -> String {
    let pattern = r"^invalid (?:type|value): (?:(?:integer|string|floating point|boolean) )?(.*), expected (.*)$";
    if let Some(found) = Regex::new(pattern).expect("the pattern is valid").captures(message) {
        format!("`{path}` must be {}, not {}", kind(&found[2]), kind(found[1].trim_matches('`')))
    } else if let Some(key) = message.strip_prefix("missing field ") {
        format!("{key} is missing")
    } else if message.starts_with("data did not match") {
        format!("`{path}` cannot have a value of that kind")
    } else if path == "." || message.starts_with("unknown field") {
        message.into()
    } else {
        format!("`{path}`: {message}")
    }
}

fn kind(in_rust: &str) -> &str {
    match in_rust {
        "u8" => "a whole number from 0 to 255",
        "u16" => "a whole number from 0 to 65535",
        "u32" => "a whole number from 0 to 4294967295",
        "i32" => "a whole number from -2147483648 to 2147483647",
        "u64" | "usize" => "a whole number from 0 up",
        "i64" => "a whole number",
        "f32" | "f64" => "a number",
        "a boolean" => "true or false",
        "a string" => "text",
        "a sequence" | "sequence" => "a list",
        "a map" | "map" => "an object",
        _ if in_rust.starts_with("struct ") => "an object",
        other => other,
    }
}
