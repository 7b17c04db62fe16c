//! A Core package with operators, and a class with a function of every shape.

use crate::writer::*;

const OPERATOR: u32 = 0x1000 | 0x400;
const OUT: u64 = PARAMETER | 0x100;

pub fn variable(name: &str, flags: u64) -> Field {
    property(name, "IntProperty", flags, &[])
}

/// The indexes above 160 are made up, so that a listing can only have them from here.
pub fn add_operators(core: &mut Writer) {
    let operators = [
        (129, 0, "!"),
        (130, 30, "&&"),
        (132, 32, "||"),
        (154, 24, "=="),
        (0xE1, 24, "<"),
        (0xE2, 20, "+"),
        (0xE3, 20, "-"),
        (0xE4, 16, "*"),
        (0xE5, 0, "++"),
        (0xE6, 34, "+="),
        (0x123, 0, "AllActors"),
    ];
    let declare = |&(index, _, symbol): &(u16, u8, &str)| {
        let flags = match symbol {
            "!" => OPERATOR | 0x10,
            "AllActors" => 0x400,
            _ => OPERATOR,
        };
        function(
            &format!("Native{index}"),
            flags,
            vec![variable("A", if index == 0xE5 || index == 0xE6 { OUT } else { PARAMETER })],
        )
    };
    core.class("Operators", "", operators.iter().map(declare).collect(), vec![]).set_script("53");
    for (index, precedence, symbol) in operators {
        let export = core.export(&format!("Core.Operators.Native{index}"));
        export.make_native(index, precedence, symbol);
        export.set_script("0B 53");
    }
}

pub fn core() -> Writer {
    let mut core = Writer::new("Core");
    add_operators(&mut core);
    core
}

/// Each function's name, its bytecode before the closing return, and its listing on one line.
/// `A`, `B` and `I` stand for the class's variables, and `F` and `G` for calls.
pub const SHAPES: &[(&str, &str, &str)] = &[
    ("Precedence", "0F A E4 E2 A 26 16 E3 B E3 A 26 16 16 16", "A = (A + 1) * (B - (A - 1));"),
    (
        "Chain",
        "07 >x A F 06 >z x: 07 >y 81 B 16 G 06 >z y: F z:",
        "if (A) { F(); } else if (!B) { G(); } else { F(); }",
    ),
    ("EmptyElse", "07 >e A 07 >e B F 06 >e e:", "if (A) { if (B) { F(); } }"),
    (
        "Counted",
        "0F I 25 l: 07 >e E1 I B 16 07 >x A 06 >s x: F s: E5 I 16 06 >l e:",
        "for (I = 0; I < B; I++) { if (A) { } else { F(); } }",
    ),
    (
        "Plain",
        "l: 07 >e A 07 >x B 06 >e x: 07 >y I 06 >l y: F 06 >l e:",
        "while (A) { if (B) { break; } if (I) { continue; } F(); }",
    ),
    ("Guarded", "l: 07 >e A 07 >x B E5 A 16 x: 06 >l e:", "while (A) { if (B) { A++; } }"),
    ("Repeat", "l: F 07 >x B 06 >e x: 07 >l A e:", "do { F(); if (B) { break; } } until (A);"),
    (
        "Choose",
        "05 01 M 0A >b 24 00 b: 0A >d 24 01 F 06 >e d: 0A FFFF G e: F",
        "switch (Mode) { case Idle: case Busy: F(); break; default: G(); } F();",
    ),
    (
        "Returning",
        "05 04 A 0A >d 25 04 0B d: 0A FFFF F",
        "switch (A) { case 0: return; default: } F();",
    ),
    (
        "Each",
        "2F 6123 20 @Core.Shapes A 16 >e 07 >x A 31 06 >e x: 07 >y B 30 04 0B y: 07 >z I 06 >e z: F 31 e: 30",
        "foreach AllActors(Class'Core.Shapes', A) { if (A) { continue; } if (B) { return; } if (I) { break; } F(); }",
    ),
    ("Listed", "58 A B 00 4A >e E6 I B 16 31 e: 30", "foreach A(B) { I += B; }"),
    (
        "Server",
        "07 >x 28 F 06 >y x: G y: 07 >z 27 G 06 >e z: 0F B 26 e:",
        "if (false) { // switched off F(); } else { G(); } if (true) { G(); } else { // switched off B = 1; }",
    ),
    (
        "Client",
        "07 >x 81 27 16 F x: 07 >y 84 27 A 16 04 0B y: G",
        "if (!true) { // switched off F(); } if (true || A) { return; } // switched off, to the end of this block G();",
    ),
    ("Tangled", "06 >x l: 07 >e A F x: G 06 >l e:", "goto L21; while (A) { F(); L21: G(); }"),
    (
        "Values",
        "0F 35 @Core.Shapes.Pair.X @Core.Shapes.Pair 0000 10 I A 45 9A 38 3A M 38 3A 24 01 16 0000 1F \"a\\b 0000 21 'Wren 19 2E @Core.Shapes B 0000 00 1B 'F 4A 38 3F 2C 07 4A 16",
        r#"A[I].X = Mode == Busy ? "a\\b" : 'Wren'; Shapes(B).F(, float(7));"#,
    ),
    ("Unknown", "F0 A 16 0F A 38 5C B", "native_240(A); A = cast_5C(B);"),
];

pub fn expand(script: &str) -> String {
    let word = |word| match word {
        "A" | "B" | "I" => format!("01 @Core.Shapes.{word}"),
        "M" => "01 @Core.Shapes.Mode".into(),
        "F" | "G" => format!("1B '{word} 16"),
        other => other.into(),
    };
    script.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

pub fn add_shapes(core: &mut Writer) {
    let mut fields = vec![
        enumeration("EMode", &["Idle", "Busy", "EMode_MAX"]),
        property("Mode", "ByteProperty", 0, &["Core.Shapes.EMode"]),
        structure("Pair", vec![variable("X", 0)]),
        function(
            "Optional",
            0,
            vec![
                variable("First", PARAMETER | 0x10),
                variable("Second", PARAMETER | 0x10),
                variable("ReturnValue", RETURN),
                variable("Spare", 0),
            ],
        ),
        state("Waiting", vec![]),
    ];
    fields.extend(["A", "B", "I"].map(|name| variable(name, 0)));
    fields.extend(SHAPES.iter().map(|(name, ..)| function(name, 0, vec![])));
    core.class("Shapes", "", fields, vec![]).set_script("53");
    for (name, script, _) in SHAPES {
        core.export(&format!("Core.Shapes.{name}"))
            .set_script(&expand(&format!("{script} 04 0B 53")));
    }
    core.export("Core.Shapes.Optional")
        .set_script(&expand("0B 49 0000 2C 05 15 04 A 04 3A @Core.Shapes.Optional.ReturnValue 53"));
    core.export("Core.Shapes.Waiting")
        .set_script(&expand("b: 0F I 25 l: 07 >e E1 I B 16 F E5 I 16 06 >l e: 0D 21 'Begin 08 0B 0C 'Begin >>b 'None FFFF0000 53"));
}
