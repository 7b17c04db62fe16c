//! `furyd script --gates`, and the listings of delegates and constants.

use crate::commands::assert_has;
use crate::scripted::*;
use crate::support::Home;
use crate::trace::home_with;
use crate::writer::*;

fn home() -> Home {
    let classes = vec![
        Class {
            name: "MyShell",
            parent: "Engine.Actor",
            variables: "int Mode",
            functions: &[
                (
                    "void Run(int Slot)",
                    "05 04 %MyShell.Mode 0A >d 26 1B 'ServerUse $Slot ; 06 >d d: 0A FFFF",
                ),
                ("server void ServerUse(int Slot)", ""),
                ("server void ServerCheat()", ""),
            ],
            types: vec![plain("VERSION", "Const", vec![string("\"1.7\"")])],
            ..Class::default()
        },
        Class {
            name: "MyKeys",
            parent: "Engine.Actor",
            variables: "net GOGame.MyShell Shell, bool bArmed, bool bBusy, bool bAsleep, delegate __OnKey__Delegate",
            functions: &[
                ("bool IsArmed()", "04 %MyKeys.bArmed"),
                (
                    "void HotKey(int Slot)",
                    "07 >a !129 1B 'IsArmed ; ; 04 0B a: \
                    07 >b %MyKeys.bBusy 07 >b %MyKeys.bAsleep 04 0B b: \
                    07 >c 28 19 %MyKeys.Shell ^ 1B 'ServerCheat ; c: \
                    07 >d !150 $Slot 2C 18 ; 19 %MyKeys.Shell ^ 1B 'Run $Slot ; d:",
                ),
                (
                    "void SetUp()",
                    "07 >e 28 0F %MyKeys.Shell !Spawn #MyShell 17 ; e: 14 %MyKeys.bArmed 27",
                ),
                (
                    "void Show(delegate Handler)",
                    "42 01 @GOGame.MyKeys.Show.Handler 'OnKey ;  42 00 @GOGame.MyKeys.__OnKey__Delegate 'OnKey ; \
                    !LogInternal 19 %MyKeys.Shell ^ 1F \"1.7 ;  !LogInternal 12 #MyShell ^ 1F \"1.7 ; \
                    !LogInternal 19 %MyKeys.Shell ^ 1F \"2 ;",
                ),
            ],
            ..Class::default()
        },
    ];
    home_with(classes)
}

#[test]
fn each_test_before_a_server_call_is_listed_with_who_sets_what_it_reads() {
    let home = home();
    let due = "\
== MyKeys.HotKey -> MyShell.Run -> MyShell.ServerUse
!IsArmed() must be false  // MyKeys.HotKey
    MyKeys.bArmed is not replicated
        bArmed = true  // MyKeys.SetUp
(bBusy) && (bAsleep) must be false  // MyKeys.HotKey
    MyKeys.bBusy is not replicated. No script assigns it
    MyKeys.bAsleep is not replicated. No script assigns it
Slot < 24 must be true  // MyKeys.HotKey
Shell != none must be true  // MyKeys.HotKey
    MyKeys.Shell is replicated, so a server can set it
        Shell = Spawn(Class'GOGame.MyShell', self)  // MyKeys.SetUp, switched off
Mode == 1 must be true  // MyShell.Run
    MyShell.Mode is not replicated. No script assigns it
";
    assert_eq!(home.ok(&["script", "--game", "plain", "--gates", "MyKeys.HotKey"]), due);
    assert_has(
        &home.ok(&["script", "--game", "plain", "--gates", "SetUp"]),
        &["reaches no server function"],
    );
    assert_has(
        &home.fails(&["script", "--game", "plain", "--gates", "HotKy"]),
        &["did you mean MyKeys.HotKey?"],
    );
}

#[test]
fn a_delegate_is_listed_by_its_variable_and_a_constant_by_its_name() {
    assert_has(
        &home().ok(&["script", "--game", "plain", "MyKeys.Show"]),
        &[
            "    Handler();\n    OnKey();",
            "LogInternal(Shell.VERSION);",
            "'GOGame.MyShell'.const.VERSION);",
            "LogInternal(\"2\" /* a constant of Shell */);",
        ],
    );
}

#[test]
fn a_call_that_is_made_in_several_places_is_gated_only_by_what_all_of_them_need() {
    let functions = [
        ("server void ServerUse()", ""),
        (
            "void Both(bool A, bool B)",
            "07 >e $A 07 >b $B 1B 'ServerUse ; 06 >e b: 1B 'ServerUse ; e:",
        ),
        ("void Either(bool A, bool B)", "07 >b $A 1B 'ServerUse ; b: 07 >e $B 1B 'ServerUse ; e:"),
        ("void Unread()", "5F"),
    ];
    let home = home_with(vec![Class {
        name: "MyKeys",
        parent: "Engine.Actor",
        functions: &functions,
        ..Class::default()
    }]);
    let lines_of = |function| {
        let text = home.ok(&["script", "--game", "plain", "--gates", function]);
        text.lines().skip(1).map(String::from).collect::<Vec<_>>()
    };
    let unread = "These scripts cannot be read, and may hold more: MyKeys.Unread";
    assert_eq!(lines_of("Both"), ["A must be true  // MyKeys.Both", unread]);
    assert_eq!(lines_of("Either"), ["(A) || (B) must be true  // MyKeys.Either", unread]);
    let refusal = home.fails(&["script", "--game", "plain", "--gates", "ServerUse"]);
    assert_has(&refusal, &["is itself a server function"]);
}
