//! The statements and expressions of the typed model.

use crate::source::Span;

/// A position in [`Protocol::locals`](crate::Protocol::locals).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocalId(pub usize);
/// A position in [`Protocol::variables`](crate::Protocol::variables).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub usize);
/// A position in [`Protocol::constants`](crate::Protocol::constants).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstantId(pub usize);
/// A position in [`Protocol::enums`](crate::Protocol::enums).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EnumId(pub usize);
/// A position in [`Protocol::rules`](crate::Protocol::rules).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuleId(pub usize);
/// A position in [`Protocol::shapes`](crate::Protocol::shapes).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeId(pub usize);
/// A position in [`Protocol::packings`](crate::Protocol::packings).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PackingId(pub usize);

/// The node that runs a rule, or that a type or a mark is about.
pub const SELF: LocalId = LocalId(0);
/// The value of a pointer to no node.
pub const NONE: i64 = -1;
/// The name of the coin that says whether a channel loses a message.
pub const LOST: &str = "message lost";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// 0 or 1.
    Bool,
    Int,
    /// A fraction, or `infinite`. An `Int` may stand wherever one is expected.
    Ratio,
    /// A node's number, or [`NONE`]. Asking anything of `NONE` but equality is a failure.
    Node,
    /// A position in [`Instance::edges`](crate::Instance::edges): a port.
    Edge,
    /// A code of [`EnumLayout`](crate::instance::EnumLayout).
    Enum(EnumId),
    /// A sequence of values, none of them a fraction. They compare in dictionary order, a prefix first.
    Compound(ShapeId),
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Assign(Place, Expr),
    Let(LocalId, Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// The list is taken once, before the first turn.
    For(LocalId, List, Vec<Stmt>),
    /// `coin` records which way it fell: true for `then`. A branch of probability 0 never runs.
    With {
        coin: LocalId,
        probability: Expr,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    /// `uniform`: each item is equally likely, so a value that is listed twice counts twice.
    Draw(LocalId, Generator),
    /// The scheduler binds the local to one item. Neither the items, nor whether this statement runs,
    /// depend on a coin of the same move.
    Choose(LocalId, Generator),
    Send(Place, Expr),
    Receive(LocalId, Place),
    /// Removes this message, which must be there, from an unordered channel.
    Take(Place, Expr),
}

/// One copy of a variable: `at` is a node or an edge, as its [`Home`](crate::model::Home) says.
#[derive(Clone, Debug)]
pub struct Place {
    pub variable: VariableId,
    pub at: Box<Expr>,
}

impl Place {
    pub fn new(variable: VariableId, at: Expr) -> Self {
        Self { variable, at: Box::new(at) }
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub sort: Sort,
    pub span: Span,
    /// The user's text that it stands for, such as the name of a `def` whose body `span` covers. What the
    /// checker or a lowering adds has none.
    pub written: Option<Span>,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// An integer, a boolean or `none`.
    Literal(i64),
    Infinite,
    Local(LocalId),
    Constant(ConstantId),
    Let(LocalId, Box<Expr>, Box<Expr>),
    /// Never of a channel.
    Read(Place),
    /// Whether the variable has a copy there.
    Exists(Place),

    Fact(Fact),
    OfNode(NodeFact, Box<Expr>),
    Source(Box<Expr>),
    Target(Box<Expr>),
    /// The edge from one node to another; a failure if there is none.
    Between(Box<Expr>, Box<Expr>),
    Distance(Box<Expr>, Box<Expr>),
    /// The least total weight of a path. `weight` is evaluated for every `edge` of the network, and must
    /// be from 0 to [`HEAVIEST_EDGE`](crate::limits::HEAVIEST_EDGE).
    WeightedDistance {
        from: Box<Expr>,
        to: Box<Expr>,
        edge: LocalId,
        weight: Box<Expr>,
    },

    Not(Box<Expr>),
    /// Stops early.
    And(Box<Expr>, Box<Expr>),
    /// Stops early.
    Or(Box<Expr>, Box<Expr>),
    /// Evaluates one branch.
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Compare(Comparison, Box<Expr>, Box<Expr>),
    Arithmetic(Operator, Box<Expr>, Box<Expr>),
    /// The smallest number from 2 up that does not divide its argument, which must be positive.
    Snd(Box<Expr>),

    /// A failure if a field is outside its type.
    Construct(EnumId, usize, Vec<Expr>),
    /// Whether an enum's value is of this variant.
    Is(Box<Expr>, usize),
    /// A failure if the value is of another variant.
    Field {
        of: Box<Expr>,
        variant: usize,
        field: usize,
    },

    Compound(Operation, Vec<Expr>),

    Len(List),
    /// From 0; a failure outside the list. `head(c)` is index 0 of [`List::Messages`].
    Index(List, Box<Expr>),
    Aggregate(Aggregator, Box<Generator>),

    Next(Box<Expr>),
    /// Whether the node moved in this step; by one of these rules, if any are given.
    Moved(Box<Expr>, Vec<RuleId>),
    Faults,
    /// A [`Sort::Ratio`]. Not under `next`, and with no quantity inside it. The locals that it
    /// uses do not depend on the configuration.
    Quantity(Box<Quantity>),
    /// With no quantity inside it. The locals that it uses do not depend on the configuration.
    Stable(Box<Goal>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    Nodes,
    Diameter,
    /// The most ports on one side of a node.
    MaxDegree,
    /// In an undirected family, an edge counts once.
    EdgeCount,
    LongestHole,
    Cyclomatic,
    /// A node.
    Root,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeFact {
    IsRoot,
    Id,
    /// A failure at a chain's bottom.
    Pred,
    /// A failure at a chain's top.
    Succ,
    IsBottom,
    IsTop,
    /// [`NONE`] at the root; a failure on a network that is no tree.
    Parent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
}

/// With `infinite`, only sums, a finite number taken away, products with and quotients by a
/// positive number, `min` and `max` have a value; the rest are failures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// `/`, exact.
    Divide,
    /// Of integers; `(a div b) * b + a mod b` is `a`, so it rounds down if `b` is positive. `floor` is this of a
    /// fraction and 1.
    Div,
    /// Of integers; from 0 to below the divisor's absolute value.
    Mod,
    /// Of integers; a negative exponent is a failure.
    Power,
    /// The logarithm to base 2, which is the right operand. Like a root, it is known only as a narrow interval.
    Log,
    /// The square root. The right operand is 2.
    Root,
    Min,
    Max,
}

/// Only `First` and `Only` stop early, so whether the others fail does not depend on the order of the ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregator {
    /// The items that are true.
    Count,
    Sum,
    Product,
    Min,
    Max,
    All,
    Any,
    First,
    /// A `First` whose items are all equal, so that their order does not matter.
    Only,
    /// The items, as a [`Sort::Compound`].
    List,
    /// The same, ascending and each once.
    Set,
}

/// `item for x in xs, y in ys if c`.
#[derive(Clone, Debug)]
pub struct Generator {
    pub clauses: Vec<Clause>,
    pub item: Expr,
}

#[derive(Clone, Debug)]
pub enum Clause {
    For(LocalId, List),
    If(Expr),
}

#[derive(Clone, Debug)]
pub enum List {
    Nodes,
    /// A node's ports, or the nodes behind them, in port order.
    Around(Side, Box<Expr>),
    /// Both ends included.
    Range(Box<Expr>, Box<Expr>),
    /// What a channel holds, head first.
    Messages(Place),
    /// The values that a variable can hold there.
    Values(Place),
    Items(Vec<Expr>),
    /// Of a [`Sort::Compound`].
    Members(Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Ins,
    Outs,
    Preds,
    Succs,
    Neighbors,
    /// The neighbours but the parent.
    Children,
}

#[derive(Clone, Debug)]
pub enum Quantity {
    Most(Cost, Goal),
    Expected(Cost, Goal),
    /// The number of steps does not depend on the configuration. A step goal must be met by one
    /// of those steps.
    Chance(Goal, Expr),
}

#[derive(Clone, Debug)]
pub enum Cost {
    Steps,
    Moves,
    Rounds,
    Count(Expr),
}

#[derive(Clone, Debug)]
pub enum Goal {
    Configuration(Expr),
    /// A predicate with `next` or `moved`.
    Step(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// The sequence of the operands.
    Gather,
    /// The code of a value; a failure if it is outside the type. If the type differs from node to node,
    /// a second operand is the owner.
    Pack(PackingId),
    /// The value of a code, with the owner as for `Pack`.
    Unpack(PackingId),
    /// Of a set of nodes, and a node: the list of the members, with `none` first, then that node, then its
    /// neighbours in port order. Any other member is a failure.
    InPortOrder,
    /// Of an index, an array's first index and its length: the position from 0; a failure outside the array.
    Position,
}
