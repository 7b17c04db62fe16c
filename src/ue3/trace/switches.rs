//! The build's switches: constants that the compiler has folded to `true` or `false` in a test.
//! A build for clients has its server's code behind `if (false)`.

use crate::ue3::bytecode::{AND, Callee, Constant, Expression, Kind, NOT, OR};

fn is_logic(test: &Expression) -> bool {
    matches!(test.kind, Kind::Call(Callee::Native(NOT | AND | OR)))
}

/// Whether a constant is the test, or is joined to the rest of it by `!`, `&&` and `||` alone.
pub(super) fn has_switch(test: &Expression) -> bool {
    matches!(test.kind, Kind::Constant(Constant::Bool(_)))
        || (is_logic(test) && test.operands.iter().any(has_switch))
}

/// The test as the other build has it.
pub(super) fn turned(test: &Expression) -> Expression {
    match test.kind {
        Kind::Constant(Constant::Bool(value)) => {
            Expression { kind: Kind::Constant(Constant::Bool(!value)), operands: Vec::new() }
        }
        _ if is_logic(test) => Expression {
            kind: test.kind.clone(),
            operands: test.operands.iter().map(turned).collect(),
        },
        _ => test.clone(),
    }
}
