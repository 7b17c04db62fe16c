//! From bytes to statements.

use super::expression::{Callee, CastTarget, Constant, Expression, Kind, Offset, Statement};
use crate::ue3::package::{Cursor, Fault, Located, Package};

/// A jump's offset has 16 bits.
const MAX_SCRIPT_BYTES: usize = 1 << 16;
/// Real scripts reach 62.
const MAX_DEPTH: usize = 200;
const DEFAULT_CASE: Offset = 0xFFFF;
/// How the debug record that may follow a call begins.
const DEBUG_RECORD: [u8; 5] = [0x41, 100, 0, 0, 0];
const DEBUG_RECORD_BYTES: usize = 14;

/// What differs between builds near version 407.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// A struct member's token has two flag bytes, as Fury's is reported to.
    TwoStructFlags,
    OneStructFlag,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("opcode {opcode:#04x} at offset {offset}: {fault}")]
pub struct ScriptError {
    pub opcode: u8,
    /// From the start of the script.
    pub offset: usize,
    pub fault: ScriptFault,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ScriptFault {
    #[error("it is unknown")]
    UnknownOpcode,
    #[error("{0}")]
    Operand(Fault),
    #[error("expressions are nested deeper than the limit of {MAX_DEPTH}")]
    TooDeep,
    #[error("the script is longer than the limit of {MAX_SCRIPT_BYTES} bytes")]
    TooLong,
    #[error("the script does not end with the end of script")]
    BadEnd,
    #[error("it jumps to {0}, where no statement starts")]
    BadJump(Offset),
}

/// Why an opcode's operands could not be read.
enum Failure {
    Own(ScriptFault),
    Inner(ScriptError),
}

impl From<Located> for Failure {
    fn from(error: Located) -> Self {
        Self::Own(ScriptFault::Operand(error.fault))
    }
}

pub fn read_script(
    bytes: &[u8],
    package: &Package,
    dialect: Dialect,
) -> Result<Vec<Statement>, ScriptError> {
    let error = |offset: usize, fault| ScriptError { opcode: bytes[offset], offset, fault };
    if bytes.len() > MAX_SCRIPT_BYTES {
        return Err(error(0, ScriptFault::TooLong));
    }
    let (mut reader, mut statements) =
        (Reader { rest: Cursor::from(bytes, 0), package, dialect, depth: 0 }, Vec::new());
    while !reader.rest.rest().is_empty() {
        let (offset, expression) = (reader.rest.offset(), reader.expression()?);
        if (expression.kind == Kind::EndOfScript) != reader.rest.rest().is_empty() {
            return Err(error(offset, ScriptFault::BadEnd));
        }
        statements.push(Statement { offset: offset as Offset, expression });
    }
    for Statement { offset, expression } in &statements {
        let lands = |to: &Offset| statements.binary_search_by_key(to, |it| it.offset).is_ok();
        if let Some(to) = expression.jumps().into_iter().find(|to| !lands(to)) {
            return Err(error((*offset).into(), ScriptFault::BadJump(to)));
        }
    }
    Ok(statements)
}

/// Returns the statement, and where the next begins. Past the script's end is the end of script.
pub fn read_statement(
    bytes: &[u8],
    offset: Offset,
    package: &Package,
    dialect: Dialect,
) -> Result<(Statement, Offset), ScriptError> {
    let rest = Cursor::new(bytes, offset.into()..Offset::MAX.into());
    let mut reader = Reader { rest, package, dialect, depth: 0 };
    let expression = match reader.rest.rest() {
        [] => Expression { kind: Kind::EndOfScript, operands: Vec::new() },
        _ => reader.expression()?,
    };
    Ok((Statement { offset, expression }, reader.rest.offset() as Offset))
}

struct Reader<'a> {
    rest: Cursor<'a>,
    package: &'a Package,
    dialect: Dialect,
    depth: usize,
}

impl Reader<'_> {
    /// There is a byte left.
    fn expression(&mut self) -> Result<Expression, ScriptError> {
        let (offset, opcode) = (self.rest.offset(), self.rest.u8().unwrap_or_default());
        self.depth += 1;
        let outcome = if self.depth > MAX_DEPTH {
            Err(Failure::Own(ScriptFault::TooDeep))
        } else {
            self.after_opcode(opcode)
        };
        self.depth -= 1;
        outcome.map_err(|failure| match failure {
            Failure::Own(fault) => ScriptError { opcode, offset, fault },
            Failure::Inner(error) => error,
        })
    }

    fn operand(&mut self) -> Result<Expression, Failure> {
        self.rest.clone().u8()?;
        self.expression().map_err(Failure::Inner)
    }

    /// In `form`, `e` is an expression, `a` is arguments up to their end, and a digit is so many
    /// bytes that are of no use here.
    fn operands(&mut self, form: &str) -> Result<Vec<Expression>, Failure> {
        let mut operands = Vec::new();
        for part in form.bytes() {
            match part {
                b'e' => operands.push(self.operand()?),
                b'a' => self.arguments(&mut operands)?,
                digit => self.rest.skip((digit - b'0').into())?,
            }
        }
        Ok(operands)
    }

    fn arguments(&mut self, arguments: &mut Vec<Expression>) -> Result<(), Failure> {
        while arguments.pop_if(|it| it.kind == Kind::EndOfArguments).is_none() {
            arguments.push(self.operand()?);
        }
        Ok(self.rest.skip(if self.rest.rest().starts_with(&DEBUG_RECORD) {
            DEBUG_RECORD_BYTES
        } else {
            0
        })?)
    }

    fn after_opcode(&mut self, opcode: u8) -> Result<Expression, Failure> {
        match opcode {
            // These wrap a bool, an interface, and the right side of `&&` and `||`.
            0x2D | 0x51 | 0x18 => {
                self.rest.skip(if opcode == 0x18 { 2 } else { 0 })?;
                self.operand()
            }
            0x2F | 0x58 => {
                let operands = self.operands(if opcode == 0x2F { "e" } else { "ee1e" })?;
                Ok(Expression { kind: Kind::ForEach(self.rest.u16()?), operands })
            }
            _ => {
                let (kind, form) =
                    self.head(opcode)?.ok_or(Failure::Own(ScriptFault::UnknownOpcode))?;
                Ok(Expression { kind, operands: self.operands(form)? })
            }
        }
    }

    /// Reads up to the first expression among the operands. Returns the form of the rest.
    #[inline(never)]
    fn head(&mut self, opcode: u8) -> Result<Option<(Kind, &'static str)>, Located> {
        let (package, rest) = (self.package, &mut self.rest);
        Ok(Some(match opcode {
            0x00 | 0x48 => (Kind::Local(package.read_path(rest)?), ""),
            0x01 => (Kind::Member(package.read_path(rest)?), ""),
            0x02 => (Kind::Default(package.read_path(rest)?), ""),
            0x10 | 0x1A => (Kind::Element, "ee"),
            0x35 => (
                Kind::StructMember(package.read_path(rest)?),
                if self.dialect == Dialect::TwoStructFlags { "42e" } else { "41e" },
            ),
            0x19 => (Kind::Context, "e3e"),
            0x12 => (Kind::ClassContext, "e3e"),
            0x0F | 0x14 | 0x44 => (Kind::Assign, "ee"),
            0x1B => (Kind::Call(Callee::Virtual(package.read_name(rest)?)), "a"),
            0x37 => (Kind::Call(Callee::Global(package.read_name(rest)?)), "a"),
            0x1C => (Kind::Call(Callee::Final(package.read_path(rest)?)), "a"),
            0x42 => {
                let is_local = rest.u8()? != 0;
                let variable = package.read_path(rest)?;
                let function = package.read_name(rest)?;
                (Kind::Call(Callee::Delegate { variable, is_local, function }), "a")
            }
            0x60..=0x6F => {
                (Kind::Call(Callee::Native(u16::from_be_bytes([opcode - 0x60, rest.u8()?]))), "a")
            }
            0x70.. => (Kind::Call(Callee::Native(opcode.into())), "a"),
            0x16 => (Kind::EndOfArguments, ""),
            0x0B | 0x4A | 0x50 => (Kind::Nothing, ""),
            0x3A => (Kind::Nothing, "4"),
            0x45 => (Kind::Conditional, "e2e2e"),
            0x11 => (Kind::New, "eeeee"),
            0x2E | 0x52 => (Kind::Cast(CastTarget::Object(package.read_path(rest)?)), "e"),
            0x13 => (Kind::Cast(CastTarget::Class(package.read_path(rest)?)), "e"),
            0x38 => (Kind::Cast(CastTarget::Primitive(rest.u8()?)), "e"),
            0x32 => (Kind::Compare("=="), "4ee"),
            0x33 => (Kind::Compare("!="), "4ee"),
            0x3B | 0x3D => (Kind::Compare("=="), "a"),
            0x3C | 0x3E => (Kind::Compare("!="), "a"),
            0x36 => (Kind::Length, "e"),
            0x39 => (Kind::ArrayMethod("Insert"), "eee"),
            0x40 => (Kind::ArrayMethod("Remove"), "eee"),
            0x54 => (Kind::ArrayMethod("Add"), "ee"),
            0x46 => (Kind::ArrayMethod("Find"), "e2e"),
            0x47 => (Kind::ArrayMethod("Find"), "e2ee"),
            0x55 => (Kind::ArrayMethod("AddItem"), "e2e"),
            0x56 => (Kind::ArrayMethod("RemoveItem"), "e2e"),
            0x57 => (Kind::ArrayMethod("InsertItem"), "e2ee"),
            0x04 => (Kind::Return, "e"),
            0x06 => (Kind::Jump(rest.u16()?), ""),
            0x07 => (Kind::JumpUnless(rest.u16()?), "e"),
            0x05 => (Kind::Switch, "1e"),
            0x0A => match rest.u16()? {
                DEFAULT_CASE => (Kind::DefaultCase, ""),
                next => (Kind::Case(next), "e"),
            },
            0x31 => (Kind::NextIteration, ""),
            0x30 => (Kind::EndIteration, ""),
            0x09 => (Kind::Assert, "3e"),
            0x49 => (Kind::DefaultValue, "2ee"),
            0x0D => (Kind::GotoLabel, "e"),
            0x0C => (Kind::Labels(self.labels()?), ""),
            0x08 => (Kind::Stop, ""),
            0x0E | 0x29 => (Kind::Bookkeeping, "4"),
            0x15 => (Kind::Bookkeeping, ""),
            0x41 => (Kind::Bookkeeping, "4441"),
            0x53 => (Kind::EndOfScript, ""),
            _ => return Ok(self.constant(opcode)?.map(|it| (Kind::Constant(it), ""))),
        }))
    }

    fn constant(&mut self, opcode: u8) -> Result<Option<Constant>, Located> {
        let (package, rest) = (self.package, &mut self.rest);
        Ok(Some(match opcode {
            0x17 => Constant::Itself,
            0x2A | 0x3F => Constant::None,
            0x25 | 0x26 => Constant::Int((opcode - 0x25).into()),
            0x27 | 0x28 => Constant::Bool(opcode == 0x27),
            0x24 => Constant::Byte(rest.u8()?),
            0x2C => Constant::Int(rest.u8()?.into()),
            0x1D => Constant::Int(rest.i32()?),
            0x1E => Constant::Float(rest.f32()?),
            0x1F => Constant::Text(rest.terminated(1)?),
            0x34 => Constant::Text(rest.terminated(2)?),
            0x20 => Constant::Object {
                class: package.read_class_of(&mut rest.clone())?,
                path: package.read_path(rest)?,
            },
            0x21 => Constant::Name(package.read_name(rest)?),
            0x43 | 0x4B => Constant::Function(package.read_name(rest)?),
            0x22 => Constant::Rotator([rest.i32()?, rest.i32()?, rest.i32()?]),
            0x23 => Constant::Vector([rest.f32()?, rest.f32()?, rest.f32()?]),
            _ => return Ok(None),
        }))
    }

    fn labels(&mut self) -> Result<Vec<(String, Offset)>, Located> {
        let mut labels = Vec::new();
        loop {
            let (name, offset) = (
                self.package.read_name(&mut self.rest)?,
                self.rest.up_to(Offset::MAX.into(), "a label's offset")?,
            );
            if name.eq_ignore_ascii_case("None") {
                return Ok(labels);
            }
            labels.push((name, offset as Offset));
        }
    }
}
