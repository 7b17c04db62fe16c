//! The native operators. Each is told by its symbol and the types of its operands, never by its index.

use super::value::{Data, ROTATOR, VECTOR, Value};
use crate::base::Vec3;
use crate::base::text::{leaf, same};
use crate::ue3::package::{FunctionOutline, VariableKind};

/// `~=` takes numbers for equal that are nearer than this.
const TOLERANCE: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Type {
    Bool,
    Byte,
    Int,
    Float,
    Double,
    Text,
    Vector,
    Rotator,
    Other,
}

impl Type {
    fn of(kind: &VariableKind) -> Self {
        match kind {
            VariableKind::Bool => Self::Bool,
            VariableKind::Byte | VariableKind::Enum(_) => Self::Byte,
            VariableKind::Int | VariableKind::Id => Self::Int,
            VariableKind::Float => Self::Float,
            VariableKind::Double => Self::Double,
            VariableKind::Str => Self::Text,
            VariableKind::Struct(path) if same(leaf(path), "Vector") => Self::Vector,
            VariableKind::Struct(path) if same(leaf(path), "Rotator") => Self::Rotator,
            _ => Self::Other,
        }
    }

    fn is_whole(self) -> bool {
        matches!(self, Self::Byte | Self::Int)
    }

    fn is_number(self) -> bool {
        self.is_whole() || matches!(self, Self::Float | Self::Double)
    }

    /// Rounds a result as a variable of this type would.
    fn fit(self, data: Data) -> Data {
        let value = Value::from(data);
        match (self, &value.data) {
            (Self::Byte, Data::Int(_) | Data::Float(_)) => Data::Int(value.int() & 0xFF),
            (Self::Int, Data::Float(_)) => Data::Int(value.int()),
            (Self::Float, Data::Float(number)) => Data::Float((*number as f32).into()),
            _ => value.data,
        }
    }

    /// A number stands for three of itself.
    fn spread(self, value: &Value) -> [f64; 3] {
        match self {
            Self::Vector => value.triple(VECTOR),
            Self::Rotator => value.triple(ROTATOR),
            _ => [value.float(); 3],
        }
    }
}

/// An operator such as `+=` also changes its first operand. `None` is an operator that is not known.
pub(super) fn apply(operator: &FunctionOutline, operands: &mut [Value]) -> Option<Data> {
    let types: Vec<_> = operator.parameters().map(|parameter| Type::of(&parameter.kind)).collect();
    let result = operator.result().map_or(Type::Other, |result| Type::of(&result.kind));
    let symbol = operator.symbol.as_str();
    let is_assigning = operator.parameters().next()?.is_out();
    let unknown = operands.iter().find_map(Value::any_unknown);
    match (operands, &types[..]) {
        ([operand], &[of]) if is_assigning => {
            let step = Data::Int(if symbol == "++" { 1 } else { -1 }).into();
            let stepped = of.fit(binary("+", (operand, of), (&step, Type::Int))?);
            let before = std::mem::replace(&mut operand.data, stepped.clone());
            Some(if operator.flags.is_prefix_operator() { stepped } else { before })
        }
        ([operand], &[of]) => unary(symbol, operand, of),
        ([left, right], &[left_type, right_type]) if is_assigning => {
            let data = binary(symbol.strip_suffix('=')?, (left, left_type), (right, right_type))?;
            *left = Value { data: left_type.fit(data), unknown };
            Some(left.data.clone())
        }
        ([left, right], &[left_type, right_type]) => {
            Some(result.fit(binary(symbol, (left, left_type), (right, right_type))?))
        }
        _ => None,
    }
}

/// The operators that mean the same for every type, for a game whose Core declares none.
pub(super) fn apply_untyped(symbol: &str, operands: &[Value]) -> Option<Data> {
    match operands {
        [operand] => unary(symbol, operand, Type::Other),
        [left, right] => binary(symbol, (left, Type::Other), (right, Type::Other)),
        _ => None,
    }
}

fn unary(symbol: &str, operand: &Value, of: Type) -> Option<Data> {
    match (symbol, of) {
        ("!", _) => Some(Data::Bool(!operand.bool())),
        ("~", Type::Int) => Some(Data::Int(!operand.int())),
        ("-", _) => binary("-", (&Value::default(), of), (operand, of)),
        _ => None,
    }
}

fn binary(
    symbol: &str,
    (left, left_type): (&Value, Type),
    (right, right_type): (&Value, Type),
) -> Option<Data> {
    let has = |wanted| left_type == wanted || right_type == wanted;
    match symbol {
        _ if left_type == Type::Text && right_type == Type::Text => {
            on_texts(symbol, left.text(), right.text())
        }
        "==" => Some(Data::Bool(left.equals(right))),
        "!=" => Some(Data::Bool(!left.equals(right))),
        "^^" => Some(Data::Bool(left.bool() != right.bool())),
        _ if left_type.is_whole() && right_type.is_whole() => {
            on_ints(symbol, left.int(), right.int())
        }
        _ if left_type.is_number() && right_type.is_number() => {
            on_floats(symbol, left.float(), right.float())
        }
        _ if has(Type::Other) || has(Type::Vector) == has(Type::Rotator) => None,
        _ if has(Type::Vector) => {
            on_vectors(symbol, left_type.spread(left), right_type.spread(right))
        }
        _ => {
            let parts = part_by_part(symbol, left_type.spread(left), right_type.spread(right))?;
            Some(Data::rotator(parts.map(|part| part as i32)))
        }
    }
}

fn compare<T: PartialOrd>(symbol: &str, left: T, right: T) -> Option<Data> {
    Some(Data::Bool(match symbol {
        "==" => left == right,
        "!=" => left != right,
        "<" => left < right,
        ">" => left > right,
        "<=" => left <= right,
        ">=" => left >= right,
        _ => return None,
    }))
}

fn on_texts(symbol: &str, left: &str, right: &str) -> Option<Data> {
    match symbol {
        "$" => Some(Data::Text(format!("{left}{right}"))),
        "@" => Some(Data::Text(format!("{left} {right}"))),
        "-" => Some(Data::Text(left.replace(right, ""))),
        "~=" => Some(Data::Bool(same(left, right))),
        _ => compare(symbol, left, right),
    }
}

fn on_ints(symbol: &str, left: i32, right: i32) -> Option<Data> {
    Some(Data::Int(match symbol {
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right).unwrap_or(0),
        "%" => left.checked_rem(right).unwrap_or(0),
        "<<" => left.wrapping_shl(right as u32),
        ">>" => left.wrapping_shr(right as u32),
        ">>>" => (left as u32).wrapping_shr(right as u32) as i32,
        "&" => left & right,
        "|" => left | right,
        "^" => left ^ right,
        _ => return compare(symbol, left, right),
    }))
}

fn on_floats(symbol: &str, left: f64, right: f64) -> Option<Data> {
    match symbol {
        "~=" => Some(Data::Bool((left - right).abs() < TOLERANCE)),
        _ => arithmetic(symbol, left, right)
            .map(Data::Float)
            .or_else(|| compare(symbol, left, right)),
    }
}

fn arithmetic(symbol: &str, left: f64, right: f64) -> Option<f64> {
    Some(match symbol {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        "%" => left % right,
        "**" => left.powf(right),
        _ => return None,
    })
}

fn on_vectors(symbol: &str, left: [f64; 3], right: [f64; 3]) -> Option<Data> {
    let vector = |parts: [f64; 3]| Vec3::from(parts.map(|part| part as f32));
    match symbol {
        _ if same(symbol, "Dot") => Some(Data::Float(vector(left).dot(vector(right)).into())),
        _ if same(symbol, "Cross") => {
            Some(Data::vector(vector(left).cross(vector(right)).to_array().map(f64::from)))
        }
        _ => part_by_part(symbol, left, right).map(Data::vector),
    }
}

fn part_by_part(symbol: &str, left: [f64; 3], right: [f64; 3]) -> Option<[f64; 3]> {
    let [x, y, z] = [0, 1, 2].map(|axis| arithmetic(symbol, left[axis], right[axis]));
    Some([x?, y?, z?])
}
