//! What a benchmark prints: lines for people, or with `--json` one object of its ratios.

use serde_json::{Map, Value};

pub struct Output {
    is_json: bool,
    ratios: Map<String, Value>,
}

impl Output {
    /// Returns the other arguments too.
    pub fn from_arguments() -> (Self, Vec<String>) {
        let (flags, rest): (Vec<_>, _) = std::env::args().skip(1).partition(|it| it == "--json");
        (Self { is_json: !flags.is_empty(), ratios: Map::new() }, rest)
    }

    pub fn say(&self, line: String) {
        if self.is_json { eprintln!("{line}") } else { println!("{line}") }
    }

    pub fn ratio(&mut self, key: &str, ratio: f64) {
        self.say(format!("{key}: {ratio:.2}"));
        self.ratios.insert(key.into(), ((ratio * 1000.0).round() / 1000.0).into());
    }

    pub fn finish(self) {
        if self.is_json {
            println!("{}", Value::Object(self.ratios));
        }
    }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
