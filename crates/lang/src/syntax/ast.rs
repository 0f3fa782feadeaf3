//! A protocol as it was written.

use std::rc::Rc;

use stabcheck_network::Family;

use crate::fault_model::Lies;
use crate::model::Operator;
use crate::scheduling::{Fairness, Scheduler};
use crate::source::Span;

pub struct Name {
    pub text: String,
    pub span: Span,
}

pub struct File {
    pub header: Header,
    pub declarations: Vec<Declaration>,
}

pub struct Header {
    pub name: Name,
    pub family: Family,
    pub root: bool,
    pub ids: bool,
    pub fakes: Option<usize>,
}

pub enum Declaration {
    Use(Use),
    Constant { name: Name, is_parameter: bool, value: Expr },
    Type(Name, Type),
    Variable(Variable),
    Def(Rc<Macro<Expr>>),
    Action(Rc<Macro<Vec<Stmt>>>),
    Rule(Rc<Rule>),
    Compose(Composition),
    Requires(Expr),
    Assume(Assume),
    AssumeThat(Expr),
    Init(Expr),
    Legitimate(Rc<Macro<Expr>>),
    Timeout(Rc<Macro<Expr>>),
    Property(Name, Claim),
}

/// The words of one `assume`.
#[derive(Default)]
pub struct Assume {
    pub span: Span,
    pub scheduler: Option<Scheduler>,
    pub fairness: Option<Fairness>,
    /// The most Byzantine nodes.
    pub byzantine: Option<Expr>,
    pub lies: Option<Lies>,
    pub read_write: Option<Span>,
}

pub struct Use {
    pub name: Name,
    pub path: Name,
    pub settings: Vec<(Name, Expr)>,
}

/// A `def` or an `action`.
pub struct Macro<Body> {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Body,
}

pub struct Variable {
    pub name: Name,
    pub home: Home,
    pub ty: Type,
    pub is_input: bool,
    pub exists: Option<Expr>,
    /// The value that a `ghost var` starts at.
    pub ghost: Option<Expr>,
}

pub enum Home {
    Node { shared: bool },
    Register,
    InPort,
    OutPort,
    Channel(Channel),
}

pub struct Channel {
    pub capacity: Expr,
    pub when_full: WhenFull,
    pub loses: Option<Expr>,
    pub is_unordered: bool,
}

/// What a send on a full channel does.
#[derive(Clone, Copy)]
pub enum WhenFull {
    Fails,
    Drops,
    /// What the first edition took for `Drops`, with the place of the word.
    Lossy(Span),
}

pub enum Type {
    /// `bool`, `ident`, a declared type or a range.
    Written(Expr),
    Neighbor {
        span: Span,
        or_none: bool,
        or_self: bool,
    },
    /// `floor.. from starts`.
    Unbounded {
        floor: Expr,
        starts: Expr,
    },
    Enum(Vec<Variant>),
    /// With the types of its members.
    Collection(Collection, Vec<Type>, Span),
}

pub enum Collection {
    Tuple,
    Optional,
    /// With the type of its indices.
    Array(Expr),
    /// With its `up to`.
    Set(Option<Expr>),
    List(Expr),
}

pub struct Variant {
    pub name: Name,
    pub fields: Vec<(Option<Name>, Type)>,
}

pub struct Rule {
    pub name: Name,
    pub fair: bool,
    /// An `else rule`.
    pub yields: bool,
    /// The `for` of an indexed rule, and then its `if`s.
    pub index: Vec<Clause>,
    pub guard: Expr,
    pub body: Vec<Stmt>,
    pub span: Span,
}

pub enum Composition {
    Own(Span),
    Part(Name),
    /// `part when condition`.
    When(Box<Composition>, Rc<Expr>),
    /// An operator and its operands, each perhaps with its role.
    Of(Name, Vec<(Option<Name>, Composition)>),
}

pub struct Claim {
    pub bindings: Vec<Clause>,
    pub form: ClaimKind,
    pub span: Span,
}

pub enum ClaimKind {
    Always(Expr),
    Step(Expr),
    Closed(Expr),
    Converges(Expr),
    LeadsTo(Expr, Expr),
    Recurs(Expr),
    EventuallyAlways(Expr),
    Silent,
}

pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

pub enum StmtKind {
    Assign(Expr, Expr),
    /// Several names take a tuple apart.
    Let(Vec<Name>, Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    For(Vec<Clause>, Vec<Stmt>),
    With(Expr, Vec<Stmt>, Vec<Stmt>),
    Choose(Vec<Clause>, Vec<Stmt>),
    Send(Expr, Expr),
    Receive(Name, Expr),
    Action(Expr),
}

pub struct Expr {
    pub kind: Box<ExprKind>,
    pub span: Span,
}

pub enum ExprKind {
    Integer(i64),
    /// A decimal, as a numerator and a denominator.
    Fraction(i64, i64),
    Bool(bool),
    None,
    This,
    Name(Name),
    Member(Expr, Name),
    Index(Expr, Expr),
    Call(Expr, Vec<Expr>),
    /// Only ever the one argument of a call, or the one item of a list or a set.
    Generator(Expr, Vec<Clause>),
    /// `COST until GOAL`, as the one argument of a call.
    Until(Expr, Expr),
    /// `GOAL within STEPS`, as the one argument of a call.
    Within(Expr, Expr),
    /// `default = value`, as the last argument of a call.
    Default(Expr),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Set(Vec<Expr>),
    Concatenation(Vec<Expr>),
    Range(Expr, Expr),
    Not(Expr),
    Negate(Expr),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Implies(Expr, Expr),
    If(Expr, Expr, Expr),
    /// `a < b <= c`.
    Compare(Expr, Vec<(Relation, Expr)>),
    In(Expr, Expr),
    Is(Expr, Name),
    /// Operators of one precedence, from the left.
    Arithmetic(Expr, Vec<(Operator, Expr)>),
}

#[derive(Clone, Copy)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

pub enum Clause {
    For(Name, Expr),
    If(Expr),
}

impl File {
    pub fn assumes(&self) -> impl Iterator<Item = &Assume> {
        self.declarations.iter().filter_map(|declaration| match declaration {
            Declaration::Assume(assume) => Some(assume),
            _ => None,
        })
    }
}

impl Clause {
    /// The name that it binds.
    pub fn name(&self) -> Option<&Name> {
        match self {
            Self::For(name, _) => Some(name),
            Self::If(_) => None,
        }
    }
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind: Box::new(kind), span }
    }

    /// The name, if it is no more than one.
    pub fn word(&self) -> Option<&str> {
        match &*self.kind {
            ExprKind::Name(name) => Some(&name.text),
            _ => None,
        }
    }
}
