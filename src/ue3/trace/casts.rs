//! The casts between plain types.

use std::f64::consts::TAU;

use super::value::{Data, ROTATOR, VECTOR, Value};
use crate::base::text::same;

const UNITS_PER_RADIAN: f64 = 65536.0 / TAU;

const INTERFACE_TO_OBJECT: u8 = 0x36;
const INTERFACE_TO_STRING: u8 = 0x37;
const INTERFACE_TO_BOOL: u8 = 0x38;
const ROTATOR_TO_VECTOR: u8 = 0x39;
const BYTE_TO_INT: u8 = 0x3A;
const BYTE_TO_BOOL: u8 = 0x3B;
const BYTE_TO_FLOAT: u8 = 0x3C;
const INT_TO_BYTE: u8 = 0x3D;
const INT_TO_BOOL: u8 = 0x3E;
const INT_TO_FLOAT: u8 = 0x3F;
const BOOL_TO_BYTE: u8 = 0x40;
const BOOL_TO_INT: u8 = 0x41;
const BOOL_TO_FLOAT: u8 = 0x42;
const FLOAT_TO_BYTE: u8 = 0x43;
const FLOAT_TO_INT: u8 = 0x44;
const FLOAT_TO_BOOL: u8 = 0x45;
const OBJECT_TO_INTERFACE: u8 = 0x46;
const OBJECT_TO_BOOL: u8 = 0x47;
const NAME_TO_BOOL: u8 = 0x48;
const STRING_TO_BYTE: u8 = 0x49;
const STRING_TO_INT: u8 = 0x4A;
const STRING_TO_BOOL: u8 = 0x4B;
const STRING_TO_FLOAT: u8 = 0x4C;
const STRING_TO_VECTOR: u8 = 0x4D;
const STRING_TO_ROTATOR: u8 = 0x4E;
const VECTOR_TO_BOOL: u8 = 0x4F;
const VECTOR_TO_ROTATOR: u8 = 0x50;
const ROTATOR_TO_BOOL: u8 = 0x51;
const BYTE_TO_STRING: u8 = 0x52;
const INT_TO_STRING: u8 = 0x53;
const BOOL_TO_STRING: u8 = 0x54;
const FLOAT_TO_STRING: u8 = 0x55;
const OBJECT_TO_STRING: u8 = 0x56;
const NAME_TO_STRING: u8 = 0x57;
const VECTOR_TO_STRING: u8 = 0x58;
const ROTATOR_TO_STRING: u8 = 0x59;
const STRING_TO_NAME: u8 = 0x60;

/// `object_name` is the name of the value's object. `None` is a cast that is not known.
pub(super) fn cast(code: u8, value: &Value, object_name: &str) -> Option<Data> {
    let text = value.text();
    Some(match code {
        BYTE_TO_INT | BOOL_TO_INT | FLOAT_TO_INT => Data::Int(value.int()),
        INT_TO_BYTE | BOOL_TO_BYTE | FLOAT_TO_BYTE => Data::Int(value.int() & 0xFF),
        BYTE_TO_FLOAT | INT_TO_FLOAT | BOOL_TO_FLOAT => Data::Float((value.float() as f32).into()),
        INTERFACE_TO_BOOL | BYTE_TO_BOOL | INT_TO_BOOL | FLOAT_TO_BOOL | OBJECT_TO_BOOL
        | NAME_TO_BOOL | VECTOR_TO_BOOL | ROTATOR_TO_BOOL => Data::Bool(value.bool()),
        INTERFACE_TO_OBJECT | OBJECT_TO_INTERFACE => value.data.clone(),
        STRING_TO_BYTE => Data::Int(leading_int(text) & 0xFF),
        STRING_TO_INT => Data::Int(leading_int(text)),
        STRING_TO_BOOL => Data::Bool(same(text, "true") || leading_int(text) != 0),
        STRING_TO_FLOAT => Data::Float(leading_float(text)),
        STRING_TO_VECTOR => Data::vector(three_parts(text).map(leading_float)),
        STRING_TO_ROTATOR => Data::rotator(three_parts(text).map(leading_int)),
        STRING_TO_NAME => Data::name(text),
        BYTE_TO_STRING | INT_TO_STRING => Data::Text(value.int().to_string()),
        BOOL_TO_STRING => Data::Text(if value.bool() { "True" } else { "False" }.into()),
        FLOAT_TO_STRING => Data::Text(format!("{:.4}", value.float())),
        INTERFACE_TO_STRING | OBJECT_TO_STRING => Data::Text(object_name.into()),
        NAME_TO_STRING => Data::Text(value.name().into()),
        VECTOR_TO_STRING => {
            Data::Text(value.triple(VECTOR).map(|part| format!("{part:.2}")).join(","))
        }
        ROTATOR_TO_STRING => Data::Text(
            value.triple(ROTATOR).map(|part| (part as i32 & 0xFFFF).to_string()).join(","),
        ),
        ROTATOR_TO_VECTOR => {
            let [pitch, yaw, _] = value.triple(ROTATOR).map(|angle| angle / UNITS_PER_RADIAN);
            Data::vector([pitch.cos() * yaw.cos(), pitch.cos() * yaw.sin(), pitch.sin()])
        }
        VECTOR_TO_ROTATOR => {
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
