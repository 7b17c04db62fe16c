//! The native functions that only work a value out: those for texts, numbers and vectors.

use super::budget::{MAX_LENGTH, Run, check_length};
use super::value::{Data, Value};

/// The arguments of a native. One that the caller has left out is `None`.
pub(super) struct Arguments(pub Vec<Option<Value>>);

static ZERO: Value = Value { data: Data::Zero, unknown: None };

impl Arguments {
    pub fn given(&self, position: usize) -> Option<&Value> {
        self.0.get(position)?.as_ref()
    }

    pub fn set(&mut self, position: usize, value: Value) {
        if let Some(argument) = self.0.get_mut(position) {
            *argument = Some(value);
        }
    }
}

impl std::ops::Index<usize> for Arguments {
    type Output = Value;

    fn index(&self, position: usize) -> &Value {
        self.given(position).unwrap_or(&ZERO)
    }
}

/// `name` is in lower case. `None` is a function that is not among these.
pub(super) fn call(name: &str, arguments: &mut Arguments) -> Run<Option<Data>> {
    if name == "repl" {
        return replace(arguments).map(Some);
    }
    Ok(on_numbers(name, arguments).or_else(|| on_texts(name, arguments)))
}

fn on_numbers(name: &str, arguments: &Arguments) -> Option<Data> {
    let [first, second, third] = [0, 1, 2].map(|position| arguments[position].float());
    let vector = arguments[0].vector();
    let float = |number: f64| Data::Float((number as f32).into());
    Some(match name {
        "min" => Data::Int(first.min(second) as i32),
        "max" => Data::Int(first.max(second) as i32),
        "clamp" => Data::Int(first.min(third).max(second) as i32),
        "round" => Data::Int((first + 0.5).floor() as i32),
        "fmin" => float(first.min(second)),
        "fmax" => float(first.max(second)),
        "fclamp" => float(first.min(third).max(second)),
        "abs" => float(first.abs()),
        "sqrt" => float(first.sqrt()),
        "square" => float(first * first),
        "sin" => float(first.sin()),
        "cos" => float(first.cos()),
        "tan" => float(first.tan()),
        "acos" => float(first.acos()),
        "vsize" => float(vector.length().into()),
        "vsize2d" => float(vector.truncate().length().into()),
        "vsizesq" => float(vector.length_squared().into()),
        "normal" => Data::vector(vector.normalize_or_zero().to_array().map(f64::from)),
        "iszero" => Data::Bool(arguments[0].is_zero()),
        _ => return None,
    })
}

fn on_texts(name: &str, arguments: &mut Arguments) -> Option<Data> {
    let text = arguments[0].text();
    let length = text.chars().count() as i64;
    let count = i64::from(arguments[1].int());
    let slice = |from: i64, to: i64| {
        let letters = text.chars().take(to.max(0) as usize);
        Data::Text(letters.skip(from.max(0) as usize).collect())
    };
    Some(match name {
        "len" => Data::Int(length as i32),
        "left" => slice(0, count),
        "right" => slice(length - count, length),
        "mid" => slice(
            count,
            count + arguments.given(2).map_or(MAX_LENGTH as i64, |most| most.int().into()),
        ),
        "caps" => Data::Text(text.to_ascii_uppercase()),
        "locs" => Data::Text(text.to_ascii_lowercase()),
        "asc" => Data::Int(text.chars().next().map_or(0, |letter| letter as i32)),
        "chr" => Data::Text(char::from_u32(arguments[0].int() as u32).into_iter().collect()),
        "instr" => {
            let wanted = arguments[1].text();
            let found = if arguments[2].bool() { text.rfind(wanted) } else { text.find(wanted) };
            Data::Int(found.map_or(-1, |at| text[..at].chars().count() as i32))
        }
        "parsestringintoarray" => {
            let keeps_empty = !arguments[3].bool();
            let pieces =
                text.split(arguments[2].text()).filter(|piece| keeps_empty || !piece.is_empty());
            let pieces = Data::Array(pieces.map(|piece| Data::Text(piece.into()).into()).collect());
            arguments.set(1, Value { data: pieces, unknown: arguments[0].unknown });
            Data::Zero
        }
        _ => return None,
    })
}

fn replace(arguments: &Arguments) -> Run<Data> {
    let [source, wanted, replacement] = [0, 1, 2].map(|position| arguments[position].text());
    let fold =
        |text: &str| if arguments[3].bool() { text.into() } else { text.to_ascii_lowercase() };
    let mut result = String::new();
    let mut copied = 0;
    for (at, _) in fold(source).match_indices(&fold(wanted)).filter(|_| !wanted.is_empty()) {
        result += &source[copied..at];
        result += replacement;
        check_length(result.len())?;
        copied = at + wanted.len();
    }
    Ok(Data::Text(result + &source[copied..]))
}
