//! The casts between plain types.

use std::f64::consts::TAU;

use super::value::{Data, ROTATOR, VECTOR, Value};
use crate::base::text::same;

const UNITS_PER_RADIAN: f64 = 65536.0 / TAU;

/// `object_name` is the name of the value's object. `None` is a cast that is not known.
pub(super) fn cast(code: u8, value: &Value, object_name: &str) -> Option<Data> {
    let text = value.text();
    Some(match code {
        0x3A | 0x41 | 0x44 => Data::Int(value.int()),
        0x3D | 0x40 | 0x43 => Data::Int(value.int() & 0xFF),
        0x3C | 0x3F | 0x42 => Data::Float((value.float() as f32).into()),
        0x38 | 0x3B | 0x3E | 0x45 | 0x47 | 0x48 | 0x4F | 0x51 => Data::Bool(value.bool()),
        0x36 | 0x46 => value.data.clone(),
        0x49 => Data::Int(leading_int(text) & 0xFF),
        0x4A => Data::Int(leading_int(text)),
        0x4B => Data::Bool(same(text, "true") || leading_int(text) != 0),
        0x4C => Data::Float(leading_float(text)),
        0x4D => Data::vector(three_parts(text).map(leading_float)),
        0x4E => Data::rotator(three_parts(text).map(leading_int)),
        0x60 => Data::name(text),
        0x52 | 0x53 => Data::Text(value.int().to_string()),
        0x54 => Data::Text(if value.bool() { "True" } else { "False" }.into()),
        0x55 => Data::Text(format!("{:.4}", value.float())),
        0x37 | 0x56 => Data::Text(object_name.into()),
        0x57 => Data::Text(value.name().into()),
        0x58 => Data::Text(value.triple(VECTOR).map(|part| format!("{part:.2}")).join(",")),
        0x59 => Data::Text(
            value.triple(ROTATOR).map(|part| (part as i32 & 0xFFFF).to_string()).join(","),
        ),
        0x39 => {
            let [pitch, yaw, _] = value.triple(ROTATOR).map(|angle| angle / UNITS_PER_RADIAN);
            Data::vector([pitch.cos() * yaw.cos(), pitch.cos() * yaw.sin(), pitch.sin()])
        }
        0x50 => {
            let [x, y, z] = value.triple(VECTOR);
            let angles = [z.atan2(x.hypot(y)), y.atan2(x), 0.0];
            Data::rotator(angles.map(|angle| (angle * UNITS_PER_RADIAN) as i32))
        }
        _ => return None,
    })
}

/// The engine reads a number as far as it goes, and takes any other text for zero.
fn leading_number<'a>(text: &'a str, fraction_mark: &str) -> &'a str {
    let text = text.trim_start();
    let digits = |rest: &'a str| rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let rest = digits(text.strip_prefix(['-', '+']).unwrap_or(text));
    let rest = rest.strip_prefix(fraction_mark).map_or(rest, digits);
    &text[..text.len() - rest.len()]
}

fn leading_int(text: &str) -> i32 {
    leading_number(text, "").parse().unwrap_or(0)
}

fn leading_float(text: &str) -> f64 {
    leading_number(text, ".").parse::<f32>().unwrap_or(0.0).into()
}

fn three_parts(text: &str) -> [&str; 3] {
    let mut parts = text.split(',');
    [(); 3].map(|()| parts.next().unwrap_or(""))
}
