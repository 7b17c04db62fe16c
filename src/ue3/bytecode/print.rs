//! One expression as UnrealScript.

use super::expression::{Callee, CastTarget, Constant, Expression, Kind};
use super::symbols::{EQUALITY_PRECEDENCE, Notation, Symbols};
use crate::base::text::leaf;

/// The one cast that is left out. Every comparison of enums has it, and it changes no value.
const BYTE_TO_INT: u8 = 0x3A;
const CASTS: [(&str, &[u8]); 10] = [
    ("byte", &[0x3D, 0x40, 0x43, 0x49]),
    ("int", &[BYTE_TO_INT, 0x41, 0x44, 0x4A]),
    ("bool", &[0x38, 0x3B, 0x3E, 0x45, 0x47, 0x48, 0x4B, 0x4F, 0x51]),
    ("float", &[0x3C, 0x3F, 0x42, 0x4C]),
    ("string", &[0x37, 0x52, 0x53, 0x54, 0x55, 0x56, 0x57, 0x58, 0x59, 0x5A]),
    ("vector", &[0x39, 0x4D]),
    ("rotator", &[0x4E, 0x50]),
    ("name", &[0x60]),
    ("interface", &[0x46]),
    ("Object", &[0x36]),
];

/// Precedences beside those of the infix operators. Lower binds tighter.
const ATOM: u16 = 0;
const UNARY: u16 = 1;
const LOOSEST: u16 = 256;

#[derive(Clone, Copy)]
pub(super) struct Printer<'a> {
    pub symbols: &'a Symbols,
    /// The path of the function whose script it is.
    pub function: &'a str,
}

impl<'a> Printer<'a> {
    pub fn text(&self, expression: &Expression) -> String {
        self.with_precedence(expression).0
    }

    /// A byte is shown as an entry, if `other` is of an enum.
    pub fn text_beside(&self, expression: &Expression, other: &Expression) -> String {
        self.entry(expression, other).unwrap_or_else(|| self.text(expression))
    }

    pub fn list(&self, expressions: &[Expression]) -> String {
        let given =
            expressions.iter().rposition(|it| it.kind != Kind::Nothing).map_or(0, |last| last + 1);
        expressions[..given].iter().map(|it| self.text(it)).collect::<Vec<_>>().join(", ")
    }

    /// In brackets, if it binds more loosely than `most`.
    fn within(&self, expression: &Expression, most: u16) -> String {
        match self.with_precedence(expression) {
            (text, precedence) if precedence > most => format!("({text})"),
            (text, _) => text,
        }
    }

    fn with_precedence(&self, expression: &Expression) -> (String, u16) {
        let atom = |it| self.within(it, ATOM);
        let text = match (&expression.kind, &expression.operands[..]) {
            (Kind::Call(callee), arguments) => return self.call(callee, arguments),
            (Kind::Compare(symbol), [left, right]) => {
                return self.infix(left, symbol, right, EQUALITY_PRECEDENCE);
            }
            (Kind::Cast(CastTarget::Primitive(BYTE_TO_INT)), [value]) => {
                return self.with_precedence(value);
            }
            (Kind::Assign, [target, value]) => {
                return (
                    format!("{} = {}", self.text(target), self.text_beside(value, target)),
                    LOOSEST,
                );
            }
            (Kind::Conditional, parts @ [_, _, _]) => {
                let [condition, yes, no] = [0, 1, 2].map(|it| self.within(&parts[it], LOOSEST - 1));
                return (format!("{condition} ? {yes} : {no}"), LOOSEST);
            }
            (Kind::New, [place @ .., class, template]) => {
                return (self.new_object(place, class, template), UNARY);
            }
            (Kind::Local(path) | Kind::Member(path), _) => leaf(path).into(),
            (Kind::Default(path), _) => format!("default.{}", leaf(path)),
            (Kind::Element, [index, array]) => format!("{}[{}]", atom(array), self.text(index)),
            (Kind::StructMember(path), [owner]) => format!("{}.{}", atom(owner), leaf(path)),
            (
                Kind::Context | Kind::ClassContext,
                [owner, Expression { kind: Kind::Constant(value), .. }],
            ) if !matches!(value, Constant::Function(_)) => {
                self.constant_of(owner, value, expression.kind == Kind::ClassContext)
            }
            (Kind::ClassContext, [class, call]) if matches!(call.kind, Kind::Call(_)) => {
                format!("{}.static.{}", atom(class), self.member(call))
            }
            (Kind::Context | Kind::ClassContext, [owner, member]) => {
                format!("{}.{}", atom(owner), self.member(member))
            }
            (Kind::Length, [array]) => format!("{}.Length", atom(array)),
            (Kind::ArrayMethod(name), [array, arguments @ ..]) => {
                format!("{}.{name}({})", atom(array), self.list(arguments))
            }
            (Kind::Cast(cast), [value]) => format!("{}({})", cast_name(cast), self.text(value)),
            (Kind::Constant(constant), _) => constant_text(constant),
            (Kind::Nothing, _) => String::new(),
            // A statement inside an expression, or a comparison of other than two.
            (other, operands) => format!("{other:?}({})", self.list(operands)),
        };
        (text, ATOM)
    }

    /// The compiler puts a constant's value in place of its name, also behind a dot.
    fn constant_of(&self, owner: &Expression, value: &Constant, is_of_class: bool) -> String {
        let class = self.symbols.class_of(owner, self.function);
        let owner = self.within(owner, ATOM);
        match class.and_then(|class| self.symbols.constant_named(class, value)) {
            Some(name) if is_of_class => format!("{owner}.const.{name}"),
            Some(name) => format!("{owner}.{name}"),
            None => format!("{} /* a constant of {owner} */", constant_text(value)),
        }
    }

    /// A function of another object is never `super`, whatever its name.
    fn member(&self, member: &Expression) -> String {
        match &member.kind {
            Kind::Call(callee @ Callee::Final(_)) => {
                format!("{}({})", self.symbols.name_of(callee), self.list(&member.operands))
            }
            _ => self.text(member),
        }
    }

    fn new_object(
        &self,
        place: &[Expression],
        class: &Expression,
        template: &Expression,
    ) -> String {
        let bracketed = |text: String| if text.is_empty() { text } else { format!("({text})") };
        format!(
            "new{} {}{}",
            bracketed(self.list(place)),
            self.within(class, ATOM),
            bracketed(self.text(template))
        )
    }

    fn call(&self, callee: &Callee, arguments: &[Expression]) -> (String, u16) {
        match (self.symbols.callable(callee).map(|it| (it.notation, &it.symbol)), arguments) {
            (Some((Notation::Infix(precedence), symbol)), [left, right]) => {
                self.infix(left, symbol, right, precedence)
            }
            (Some((Notation::Prefix, symbol)), [value]) => {
                (format!("{symbol}{}", self.within(value, ATOM)), UNARY)
            }
            (Some((Notation::Postfix, symbol)), [value]) => {
                (format!("{}{symbol}", self.within(value, ATOM)), UNARY)
            }
            _ => {
                let scope = match callee {
                    Callee::Global(_) => "global.".into(),
                    Callee::Final(path) => self.symbols.scope_of(path, self.function),
                    _ => String::new(),
                };
                (format!("{scope}{}({})", self.symbols.name_of(callee), self.list(arguments)), ATOM)
            }
        }
    }

    fn infix(
        &self,
        left: &Expression,
        symbol: &str,
        right: &Expression,
        precedence: u8,
    ) -> (String, u16) {
        let precedence = u16::from(precedence).clamp(UNARY + 1, LOOSEST - 1);
        let side =
            |own, other, most| self.entry(own, other).unwrap_or_else(|| self.within(own, most));
        (
            format!(
                "{} {symbol} {}",
                side(left, right, precedence),
                side(right, left, precedence - 1)
            ),
            precedence,
        )
    }

    fn entry(&self, value: &Expression, other: &Expression) -> Option<String> {
        match (&value.kind, &value.operands[..]) {
            (Kind::Cast(CastTarget::Primitive(BYTE_TO_INT)), [value]) => self.entry(value, other),
            (Kind::Constant(Constant::Byte(number)), _) => {
                self.entries(other)?.get(usize::from(*number)).cloned()
            }
            _ => None,
        }
    }

    fn entries(&self, expression: &Expression) -> Option<&'a [String]> {
        match (&expression.kind, expression.operands.last()) {
            (
                Kind::Local(path)
                | Kind::Member(path)
                | Kind::Default(path)
                | Kind::StructMember(path),
                _,
            ) => self.symbols.entries_of(path),
            (
                Kind::Cast(CastTarget::Primitive(BYTE_TO_INT))
                | Kind::Context
                | Kind::ClassContext
                | Kind::Element,
                Some(last),
            ) => self.entries(last),
            _ => None,
        }
    }
}

fn cast_name(cast: &CastTarget) -> String {
    match cast {
        CastTarget::Object(class) => leaf(class).into(),
        CastTarget::Class(class) => format!("class<{}>", leaf(class)),
        CastTarget::Primitive(code) => CASTS
            .iter()
            .find(|(_, codes)| codes.contains(code))
            .map_or_else(|| format!("cast_{code:02X}"), |(name, _)| (*name).into()),
    }
}

fn constant_text(constant: &Constant) -> String {
    match constant {
        Constant::Bool(value) => value.to_string(),
        Constant::Byte(number) => number.to_string(),
        Constant::Int(number) => number.to_string(),
        Constant::Float(number) => format!("{number:?}"),
        Constant::Text(text) => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
        Constant::Name(name) => format!("'{name}'"),
        Constant::Function(name) => name.clone(),
        Constant::None => "none".into(),
        Constant::Object { class, path } => format!("{class}'{path}'"),
        Constant::Itself => "self".into(),
        Constant::Vector([x, y, z]) => format!("vect({x}, {y}, {z})"),
        Constant::Rotator([pitch, yaw, roll]) => format!("rot({pitch}, {yaw}, {roll})"),
    }
}
