//! The bytes of classes, fields, tags and placed actors.

use super::{Export, Piece, Writer, int, name, reference, size, string, zeros};

pub const NET: u64 = 0x20;
pub const PARAMETER: u64 = 0x80;
pub const RETURN: u64 = 0x80 | 0x100 | 0x400;
pub const TO_SERVER: u32 = 0x40 | 0x20_0000;
pub const TO_CLIENT: u32 = 0x40 | 0x100_0000;
pub const RELIABLE: u32 = 0x80;
const SCRIPT: [u8; 6] = [0x1B, 0x53, 0x40, 0x04, 0x0B, 0x53];

#[derive(Clone, Debug)]
pub struct Field {
    name: String,
    class: String,
    parent: String,
    children: Vec<Field>,
    body: Body,
}

#[derive(Clone, Debug)]
enum Body {
    Property {
        count: i32,
        flags: u64,
        targets: Vec<String>,
    },
    /// What follows the bytecode.
    Scope(Vec<Piece>),
    Plain(Vec<Piece>),
}

fn field(name: &str, class: &str, children: Vec<Field>, body: Body) -> Field {
    Field {
        name: name.into(),
        class: format!("Core.{class}"),
        parent: String::new(),
        children,
        body,
    }
}

pub fn property(name: &str, class: &str, flags: u64, targets: &[&str]) -> Field {
    let targets = targets.iter().map(ToString::to_string).collect();
    field(name, class, Vec::new(), Body::Property { count: 1, flags, targets })
}

pub fn net_int(name: &str) -> Field {
    property(name, "IntProperty", NET, &[])
}

pub fn function(title: &str, flags: u32, children: Vec<Field>) -> Field {
    let mut tail = vec![zeros(3), int(flags as i32)];
    tail.extend((flags & 0x40 != 0).then(|| Piece::Bytes(vec![0xFF; 2])));
    tail.push(name(title));
    field(title, "Function", children, Body::Scope(tail))
}

pub fn enumeration(title: &str, entries: &[&str]) -> Field {
    let names = entries.iter().map(|entry| name(entry));
    let body = [int(entries.len() as i32)].into_iter().chain(names).collect();
    field(title, "Enum", Vec::new(), Body::Plain(body))
}

pub fn structure(title: &str, members: Vec<Field>) -> Field {
    field(title, "ScriptStruct", members, Body::Scope(vec![int(0), name("None")]))
}

pub fn state(title: &str, functions: Vec<Field>) -> Field {
    field(title, "State", functions, Body::Scope(vec![zeros(8 + 8 + 2 + 4), int(0)]))
}

pub fn constant(title: &str) -> Field {
    plain(title, "Const", vec![string("3.14")])
}

pub fn plain(title: &str, class: &str, body: Vec<Piece>) -> Field {
    field(title, class, Vec::new(), Body::Plain(body))
}

impl Field {
    /// The function that it overrides, or the struct that it extends.
    pub fn over(self, parent: &str) -> Self {
        Self { parent: parent.into(), ..self }
    }

    /// The property that describes a dynamic array's elements.
    pub fn holding(self, element: Field) -> Self {
        Self { children: vec![element], ..self }
    }

    pub fn times(mut self, elements: i32) -> Self {
        if let Body::Property { count, .. } = &mut self.body {
            *count = elements;
        }
        self
    }
}

pub type Tag = Vec<Piece>;

pub fn tag(title: &str, kind: &str, value: Vec<Piece>) -> Tag {
    [vec![name(title), name(kind), int(size(&value) as i32), int(0)], value].concat()
}

pub fn bool_tag(title: &str, set: bool) -> Tag {
    [tag(title, "BoolProperty", Vec::new()), vec![int(set.into())]].concat()
}

pub fn struct_tag(title: &str, of: &str, value: Vec<Piece>) -> Tag {
    let mut pieces = tag(title, "StructProperty", value);
    pieces.insert(4, name(of));
    pieces
}

pub fn float(value: f32) -> Piece {
    Piece::Bytes(value.to_le_bytes().into())
}

pub fn location(at: [f32; 3]) -> Tag {
    struct_tag("Location", "Vector", at.map(float).into())
}

fn scope(children: &str, tail: &[Piece]) -> Vec<Piece> {
    let head = [reference(""), reference(children), zeros(12), int(SCRIPT.len() as i32)];
    [&head[..], &[Piece::Bytes(SCRIPT.into())], tail].concat()
}

impl Export {
    fn next_at(&self) -> usize {
        if self.class.is_empty() { 2 } else { 3 }
    }

    pub fn set_next(&mut self, path: &str) {
        let at = self.next_at();
        self.data[at] = reference(path);
    }

    pub fn misstate_script_size(&mut self, by: i32) {
        let at = self.next_at() + 4;
        self.data[at] = int(SCRIPT.len() as i32 + by);
    }

    pub fn make_abstract(&mut self) {
        self.data[10] = int(1);
    }
}

impl Writer {
    /// `fields` are exported in the order given and chained in reverse, as the compiler does it.
    pub fn class(
        &mut self,
        title: &str,
        parent: &str,
        fields: Vec<Field>,
        defaults: Vec<Tag>,
    ) -> &mut Export {
        let (path, object) =
            (format!("{}.{title}", self.name), format!("{}.Default__{title}", self.name));
        let mut first = String::new();
        for field in &fields {
            first = self.field(&path, field, &first);
        }
        let tags = [vec![int(-1)], defaults.concat(), vec![name("None")]].concat();
        self.add(&object, &path, tags).flags = 0x200;
        let tail = [
            zeros(8 + 8 + 2 + 4),
            int(0),
            int(0), // class flags
            zeros(1),
            reference("Core.Object"),
            name("Game"),
            int(1),
            name("Hidden"),
            zeros(12), // no templates, interfaces or expanded categories
            reference(&object),
        ];
        // A stored net index that is of no use, as in the real files.
        let head = vec![int(7), reference(parent), reference("")];
        let class = self.add(&path, "", [head, scope(&first, &tail)].concat());
        class.parent = parent.into();
        class
    }

    fn field(&mut self, outer: &str, field: &Field, next: &str) -> String {
        let (path, mut first) = (format!("{outer}.{}", field.name), String::new());
        for child in field.children.iter().rev() {
            first = self.field(&path, child, &first);
        }
        let mut data = vec![int(-1), name("None"), reference(&field.parent), reference(next)];
        match &field.body {
            Body::Plain(body) => data.extend(body.clone()),
            Body::Scope(tail) => data.extend(scope(&first, tail)),
            Body::Property { count, flags, targets } => {
                data.extend([int(*count), Piece::Bytes(flags.to_le_bytes().into()), name("None")]);
                data.extend(self.array_enum.then(|| reference("")));
                data.extend((flags & NET != 0).then(|| Piece::Bytes(vec![9, 0])));
                data.extend(targets.iter().map(|target| reference(target)));
                if self.named_delegates && field.class == "Core.DelegateProperty" {
                    *data.last_mut().unwrap() = name("Source");
                }
            }
        }
        self.add(&path, &field.class, data).parent = field.parent.clone();
        path
    }

    /// Puts an actor in the level, with the state frame that placed actors have.
    pub fn place(&mut self, title: &str, class: &str, tags: Vec<Tag>) -> &mut Export {
        let (world, empty) = (format!("{}.TheWorld", self.name), vec![int(-1), name("None")]);
        let level = format!("{world}.PersistentLevel");
        if self.exports.iter().all(|export| export.path != level) {
            self.add(&world, "Engine.World", empty.clone());
            self.add(&level, "Engine.Level", empty);
        }
        let frame = vec![reference(class), reference(class), zeros(8), int(-77), int(0), int(-1)];
        let data = [frame, vec![int(5)], tags.concat(), vec![name("None")]].concat();
        let actor = self.add(&format!("{level}.{title}"), class, data);
        actor.flags = 0x0200_0000_0000_0000;
        actor
    }
}
