//! Classes with script that can be run, from a shorthand, and a small engine that is made of them.

use crate::writer::*;

/// Each native's index, and its declaration with the symbol for its name.
const NATIVES: &[(u16, &str)] = &[
    (129, "preoperator bool !(bool A)"),
    (130, "operator bool &&(bool A, bool B)"),
    (132, "operator bool ||(bool A, bool B)"),
    (114, "operator bool ==(Core.Object A, Core.Object B)"),
    (119, "operator bool !=(Core.Object A, Core.Object B)"),
    (144, "operator int *(int A, int B)"),
    (145, "operator int /(int A, int B)"),
    (146, "operator int +(int A, int B)"),
    (147, "operator int -(int A, int B)"),
    (150, "operator bool <(int A, int B)"),
    (151, "operator bool >(int A, int B)"),
    (154, "operator bool ==(int A, int B)"),
    (161, "operator int +=(out int A, int B)"),
    (165, "postoperator int ++(out int A)"),
    (171, "operator float *(float A, float B)"),
    (212, "operator vector *(vector A, float B)"),
    (112, "operator string $(string A, string B)"),
    (122, "operator bool ==(string A, string B)"),
    (123, "operator bool !=(string A, string B)"),
    (124, "operator bool ~=(string A, string B)"),
    (322, "operator string $=(out string A, string B)"),
    (254, "operator bool ==(name A, name B)"),
    (125, "native int Len(string S)"),
    (126, "native int InStr(string S, string T)"),
    (127, "native string Mid(string S, int I, optional int J)"),
    (128, "native string Left(string S, int I)"),
    (235, "native string Caps(string S)"),
    (226, "native vector Normal(vector A)"),
    (231, "native void LogInternal(string S)"),
    (113, "native void GotoState(optional name NewState, optional name Label)"),
    (256, "native latent void Sleep(float Seconds)"),
    (279, "native bool Destroy()"),
    (304, "native void AllActors(class Base, out Engine.Actor Item)"),
    (1001, "native Engine.Actor Spawn(class Base, optional Engine.Actor SpawnOwner)"),
    (1002, "native bool AskDatabase(out int Rating)"),
    (
        0,
        "native void ParseStringIntoArray(string Whole, out array<string> Pieces, string Mark, bool bCull)",
    ),
];

/// `out int Slots[4]`. `path` is that of the function, the struct or the class that has it.
fn variable(path: &str, text: &str, mut flags: u64) -> Field {
    let [modifiers @ .., kind, name] = &text.split_whitespace().collect::<Vec<_>>()[..] else {
        panic!("{text}")
    };
    for (word, bits) in [("net", NET), ("out", 0x100), ("optional", 0x10)] {
        flags |= if modifiers.contains(&word) { bits } else { 0 };
    }
    let (name, count) = name.trim_end_matches(']').split_once('[').unwrap_or((name, "1"));
    let own_path = format!("{path}.{name}");
    let of =
        |class: &str, targets: &[&str]| property(name, &format!("{class}Property"), flags, targets);
    let field = match kind.trim_end_matches('>').split_once('<').unwrap_or((kind, "")) {
        ("array", element) => of("Array", &[&format!("{own_path}.{name}")]).holding(variable(
            &own_path,
            &format!("{element} {name}"),
            0,
        )),
        ("enum", path) => of("Byte", &[path]),
        ("struct", path) => of("Struct", &[path]),
        ("vector", _) => of("Struct", &["Core.Object.Vector"]),
        ("class", base) => {
            of("Class", &["Core.Class", if base.is_empty() { "Core.Object" } else { base }])
        }
        ("string", _) => of("Str", &[]),
        (class, _) if class.contains('.') => of("Object", &[class]),
        ("delegate", _) => of("Delegate", &["", ""]),
        (plain, _) => of(&(plain[..1].to_uppercase() + &plain[1..]), &[]),
    };
    field.times(count.parse().unwrap())
}

fn variables(path: &str, text: &str, flags: u64) -> Vec<Field> {
    text.split(',')
        .filter(|part| !part.trim().is_empty())
        .map(|part| variable(path, part, flags))
        .collect()
}

/// `server bool Ask(int A) int Local`. Returns its name too.
fn declare(owner: &str, text: &str, own_name: Option<&str>) -> (String, Field) {
    let (head, rest) = text.split_once('(').unwrap();
    let (parameters, locals) = rest.split_once(')').unwrap();
    let [modifiers @ .., result, name] = &head.split_whitespace().collect::<Vec<_>>()[..] else {
        panic!("{text}")
    };
    let name = own_name.unwrap_or(name);
    let path = format!("{owner}.{name}");
    let flags = modifiers.iter().map(|word| match *word {
        "client" => TO_CLIENT | RELIABLE,
        "server" => TO_SERVER | RELIABLE,
        "native" => 0x400,
        "latent" => 0x8,
        "static" => 0x2000,
        "operator" | "postoperator" => 0x1400,
        "preoperator" => 0x1410,
        other => panic!("{other}"),
    });
    let mut children = variables(&path, parameters, PARAMETER);
    children.extend(
        (*result != "void").then(|| variable(&path, &format!("{result} ReturnValue"), RETURN)),
    );
    children.extend(variables(&path, locals, 0));
    (name.into(), function(name, flags.sum(), children))
}

/// Names that begin with one of these are in `GOGame`, and all others in `Engine`.
fn qualified(name: &str) -> String {
    let is_games = ["GO", "My", "Practice"].iter().any(|start| name.starts_with(start));
    format!("{}.{name}", if is_games { "GOGame" } else { "Engine" })
}

/// Adds to the words of `set_script`: `$A` is a local, `%Actor.Role` a member, `#Pawn` a class,
/// `!Spawn` or `!146` a native, `^` what follows the owner of a member, and `;` the end of arguments.
fn expand(path: &str, script: &str) -> String {
    let native = |wanted: &str| {
        let is_wanted = |(index, text): &&(u16, &str)| {
            index.to_string() == wanted || text.contains(&format!(" {wanted}("))
        };
        match NATIVES
            .iter()
            .find(is_wanted)
            .map_or_else(|| wanted.parse().unwrap(), |(index, _)| *index)
        {
            index @ ..256 => format!("{index:02X}"),
            index => format!("{:04X}", index + 0x6000),
        }
    };
    let word = |word: &str| match word.split_at(1) {
        ("$", local) => format!("00 @{path}.{local}"),
        ("%", member) => format!("01 @{}", qualified(member)),
        ("#", class) => format!("20 @{}", qualified(class)),
        ("!", wanted) => native(wanted),
        ("^", _) => "000000".into(),
        (";", _) => "16".into(),
        _ => word.into(),
    };
    script.split_whitespace().map(word).collect::<Vec<_>>().join(" ")
}

/// Each has its declaration, and its script without the closing return.
type Functions<'a> = &'a [(&'a str, &'a str)];

#[derive(Default)]
pub struct Class<'a> {
    pub name: &'a str,
    pub parent: &'a str,
    /// As in `net int Health, string Title`.
    pub variables: &'a str,
    pub functions: Functions<'a>,
    /// Each has its name, its functions, and its code with any labels.
    pub states: &'a [(&'a str, Functions<'a>, &'a str)],
    pub types: Vec<Field>,
    pub defaults: Vec<Tag>,
}

impl Class<'_> {
    /// A state whose name begins with `Auto` is the one that an actor begins in.
    pub fn add_to(self, package: &mut Writer) {
        let path = format!("{}.{}", package.name, self.name);
        let mut scripts = Vec::new();
        let mut functions = |owner: &str, functions: &[(&str, &str)]| -> Vec<_> {
            let declared = functions.iter().map(|(declaration, script)| {
                let (name, field) = declare(owner, declaration, None);
                scripts.push((format!("{owner}.{name}"), format!("{script} 04 0B 53")));
                field
            });
            declared.collect()
        };
        let mut fields =
            [self.types, variables(&path, self.variables, 0), functions(&path, self.functions)]
                .concat();
        fields.extend(
            self.states
                .iter()
                .map(|(name, own, _)| state(name, functions(&format!("{path}.{name}"), own))),
        );
        package.class(self.name, self.parent, fields, self.defaults).set_script("53");
        for (name, _, code) in self.states {
            scripts.push((format!("{path}.{name}"), format!("{code} 53")));
            if name.starts_with("Auto") {
                package.export(&format!("{path}.{name}")).make_auto();
            }
        }
        for (path, script) in scripts {
            package.export(&path).set_script(&expand(&path, &script));
        }
    }
}

/// `title` is the name of the class that declares them.
pub fn add_natives(package: &mut Writer, title: &str) {
    let path = format!("{}.{title}", package.name);
    let own_name = |&(index, text): &(u16, &str)| {
        text.contains("operator").then(|| format!("Operator{index}"))
    };
    let declared: Vec<_> = NATIVES
        .iter()
        .map(|native| declare(&path, native.1, own_name(native).as_deref()))
        .collect();
    let mut fields: Vec<_> = declared.iter().map(|(_, field)| field.clone()).collect();
    fields.push(structure("Vector", variables("", "float X, float Y, float Z", 0)));
    package.class(title, "", fields, vec![]).set_script("53");
    for ((index, text), (name, _)) in NATIVES.iter().zip(&declared) {
        let symbol = text.split_once('(').unwrap().0.rsplit(' ').next().unwrap();
        let export = package.export(&format!("{path}.{name}"));
        export.make_native(*index, if text.starts_with("operator") { 24 } else { 0 }, symbol);
        export.set_script("0B 53");
    }
}

pub fn core_with_natives() -> Writer {
    let mut core = Writer::new("Core");
    add_natives(&mut core, "Object");
    core
}

pub fn replicated() -> Tag {
    tag("RemoteRole", "ByteProperty", vec![name("ROLE_SimulatedProxy")])
}

pub fn class_default(variable: &str, class: &str) -> Tag {
    tag(variable, "ObjectProperty", vec![reference(&qualified(class))])
}

/// An engine whose login is a stock one in small. Its mode asks a database, and has a helper
/// behind a switch.
pub fn small_engine() -> Writer {
    let mut engine = Writer::new("Engine");
    let roles =
        ["ROLE_None", "ROLE_SimulatedProxy", "ROLE_AutonomousProxy", "ROLE_Authority", "ROLE_MAX"];
    let classes = [
        Class {
            name: "Actor",
            parent: "Core.Object",
            variables: "net enum<Engine.Actor.ENetRole> Role, net enum<Engine.Actor.ENetRole> RemoteRole, \
                net Engine.Actor Owner, Engine.WorldInfo WorldInfo",
            functions: &[("void SetInitialState()", "!GotoState 21 'Auto 4A ;")],
            types: vec![enumeration("ENetRole", &roles)],
            ..Class::default()
        },
        Class {
            name: "WorldInfo",
            parent: "Engine.Actor",
            variables: "Engine.GameInfo Game",
            ..Class::default()
        },
        Class { name: "PlayerStart", parent: "Engine.Actor", ..Class::default() },
        Class {
            name: "Pawn",
            parent: "Engine.Actor",
            variables: "net int Health",
            defaults: vec![replicated()],
            ..Class::default()
        },
        Class {
            name: "Helper",
            parent: "Engine.Actor",
            variables: "net int Rating, net int Slots[4], int Secret",
            functions: &[(
                "void PostBeginPlay()",
                "0F 1A 2C 02 %Helper.Slots 2C 07  0F %Helper.Secret 26",
            )],
            defaults: vec![replicated()],
            ..Class::default()
        },
        Class {
            name: "PlayerController",
            parent: "Engine.Actor",
            variables: "net Engine.Pawn Pawn, net Engine.Helper Helper",
            functions: &[
                (
                    "client void ClientRestart(Engine.Pawn NewPawn)",
                    "!LogInternal 1F \"on_the_client ;",
                ),
                ("client void ClientWelcome(string Text)", ""),
                ("server void ServerReady()", "!LogInternal 1F \"on_the_server ;"),
            ],
            ..Class::default()
        },
        Class {
            name: "GameInfo",
            parent: "Engine.Actor",
            variables: "class<Engine.Pawn> DefaultPawnClass, string Motto",
            functions: &[
                (
                    "void InitGame(string Options, out string Error)",
                    "0F %GameInfo.Motto !112 1F \"Hello $Options ;",
                ),
                (
                    "Engine.PlayerController Login(string Options, out string Error) Engine.PlayerStart Start",
                    "2F !AllActors #PlayerStart $Start ; >e 06 >e 31 e: 30 \
                    07 >f !114 $Start 2A ; 0F $Error 1F \"no_start 04 2A f: \
                    04 !Spawn #PlayerController 4A ;",
                ),
                (
                    "void PostLogin(Engine.PlayerController Player) int Rating",
                    "19 $Player ^ 1B 'ClientWelcome %GameInfo.Motto ;  19 $Player ^ 1B 'ServerReady ; \
                    07 >e 28 \
                    07 >a !129 !AskDatabase $Rating ; ; 04 0B a: \
                    0F 19 $Player ^ %PlayerController.Helper !Spawn #Helper $Player ; \
                    0F 19 19 $Player ^ %PlayerController.Helper ^ %Helper.Rating $Rating e:",
                ),
                (
                    "void StartMatch() Engine.PlayerController Player",
                    "2F !AllActors #PlayerController $Player ; >e \
                    0F 19 $Player ^ %PlayerController.Pawn !Spawn %GameInfo.DefaultPawnClass 4A ; \
                    19 $Player ^ 1B 'ClientRestart 19 $Player ^ %PlayerController.Pawn ; 31 e: 30",
                ),
            ],
            defaults: vec![class_default("DefaultPawnClass", "Pawn")],
            ..Class::default()
        },
    ];
    for class in classes {
        class.add_to(&mut engine);
    }
    engine
}
