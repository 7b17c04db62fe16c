//! A script as it was compiled. Objects are given by their whole paths.

/// Bytes from the start of a script.
pub type Offset = u16;

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub offset: Offset,
    pub expression: Expression,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    pub kind: Kind,
    pub operands: Vec<Expression>,
}

/// Each comment lists the operands.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Local(String),
    Member(String),
    Default(String),
    /// Index, array.
    Element,
    /// The struct.
    StructMember(String),
    /// Owner, member.
    Context,
    /// Class, member.
    ClassContext,
    /// The array.
    Length,
    /// The array, then the arguments.
    ArrayMethod(&'static str),
    /// Target, value.
    Assign,
    /// The arguments.
    Call(Callee),
    /// Left, right. Of structs and of delegates.
    Compare(&'static str),
    /// Condition, if true, if false.
    Conditional,
    /// Outer, name, flags, class, template.
    New,
    /// The value.
    Cast(CastTarget),
    Constant(Constant),
    /// An argument, a result or an operand of `new` that was left out.
    Nothing,

    /// The value.
    Return,
    Jump(Offset),
    /// The condition.
    JumpUnless(Offset),
    /// The value.
    Switch,
    /// The value. It holds where the next case is.
    Case(Offset),
    DefaultCase,
    /// The iterator's call; or array, item, index. It holds where its `EndIteration` is.
    ForEach(Offset),
    NextIteration,
    EndIteration,
    /// The condition.
    Assert,
    /// The value of the next optional parameter.
    DefaultValue,
    /// The label's name.
    GotoLabel,
    /// A state's labels.
    Labels(Vec<(String, Offset)>),
    Stop,
    /// It serves the engine, and stands for nothing in the source.
    Bookkeeping,
    EndOfArguments,
    EndOfScript,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Callee {
    Virtual(String),
    /// The function is the one that is run while the variable holds no other.
    Delegate {
        variable: String,
        is_local: bool,
        function: String,
    },
    Global(String),
    /// A final function, or one of an ancestor.
    Final(String),
    Native(u16),
}

#[derive(Clone, Debug, PartialEq)]
pub enum CastTarget {
    Object(String),
    Class(String),
    Primitive(u8),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Bool(bool),
    /// Also an enum's entry.
    Byte(u8),
    Int(i32),
    Float(f32),
    Text(String),
    Name(String),
    /// A function, as the value of a delegate.
    Function(String),
    None,
    Object {
        class: String,
        path: String,
    },
    Itself,
    Vector([f32; 3]),
    Rotator([i32; 3]),
}

impl Expression {
    /// Itself and all inside it.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.operands.iter().for_each(|operand| operand.visit(visit));
    }

    /// Every place that it can jump to.
    pub fn jumps(&self) -> Vec<Offset> {
        match &self.kind {
            Kind::Jump(to) | Kind::JumpUnless(to) | Kind::Case(to) | Kind::ForEach(to) => vec![*to],
            Kind::Labels(labels) => labels.iter().map(|(_, at)| *at).collect(),
            _ => Vec::new(),
        }
    }

    /// The variable that changes if this is assigned to.
    pub fn root_variable(&self) -> Option<&Self> {
        match (&self.kind, &self.operands[..]) {
            (Kind::Local(_) | Kind::Member(_) | Kind::Default(_), _) => Some(self),
            (
                Kind::Length
                | Kind::StructMember(_)
                | Kind::Context
                | Kind::ClassContext
                | Kind::Element,
                [.., last],
            ) => last.root_variable(),
            _ => None,
        }
    }
}
