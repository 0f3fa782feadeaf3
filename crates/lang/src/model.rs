//! The typed model: all that the semantics and the engines share.
//!
//! Definitions, actions, tuples, `enabled`, `terminal`, `legitimate`, `timeout` and composition
//! are already expanded here. Every value but a [`Sort::Ratio`] or a [`Sort::Compound`] is an `i64`,
//! and arithmetic that leaves that range is a failure of the model.

use stabcheck_network::Family;

pub use crate::collection::{Collection, Operation, Packing, PackingId, Shape, ShapeId};
use crate::fault_model::{Byzantine, StaleReads};
use crate::scheduling::{Fairness, Scheduler};

/// A position in [`Protocol::locals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocalId(pub usize);
/// A position in [`Protocol::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub usize);
/// A position in [`Protocol::constants`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstantId(pub usize);
/// A position in [`Protocol::enums`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EnumId(pub usize);
/// A position in [`Protocol::rules`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuleId(pub usize);

/// The node that runs a rule, or that a type or a mark is about.
pub const SELF: LocalId = LocalId(0);
/// The value of a pointer to no node.
pub const NONE: i64 = -1;
/// The name of the coin that says whether a channel loses a message.
pub const LOST: &str = "message lost";

/// Bytes of one of [`Protocol::sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub source: u32,
    pub start: u32,
    pub end: u32,
}

/// A file, or text from the command line such as a property written in place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Protocol {
    pub name: String,
    pub sources: Vec<Source>,
    pub family: Family,
    pub has_root: bool,
    /// The number of fake identifiers, if the protocol has identifiers.
    pub fakes: Option<usize>,
    /// Conditions on the network; they may use the constants.
    pub requires: Vec<Expr>,
    pub scheduler: Option<Scheduler>,
    pub fairness: Option<Fairness>,
    /// Each may use those before it.
    pub constants: Vec<Constant>,
    pub enums: Vec<Enum>,
    pub shapes: Vec<Shape>,
    pub packings: Vec<Packing>,
    pub variables: Vec<Variable>,
    pub ghosts: Vec<Ghost>,
    pub byzantine: Option<Byzantine>,
    pub stale_reads: Option<StaleReads>,
    pub locals: Vec<Local>,
    /// In order of their layers.
    pub rules: Vec<Rule>,
    /// `init`, and `--from`. Without it every configuration is a start.
    pub starts: Option<Expr>,
    pub legitimate: Option<Expr>,
    /// The properties that were asked for.
    pub properties: Vec<Property>,
    /// The nodes' boolean definitions, such as `token`, for traces to show.
    pub marks: Vec<Mark>,
    /// What a verdict relies on, in the model's words: its `timeout`.
    pub assumptions: Vec<String>,
    pub assumed: Vec<Assumed>,
}

/// `assume P`: runs are followed only while it holds.
#[derive(Clone, Debug)]
pub struct Assumed {
    pub holds: Expr,
    /// Whether it uses [`SELF`], and so is assumed of every node. It is true at a node that lacks one of its variables.
    pub at_each_node: bool,
    pub text: String,
}

/// A `param` or a `const`, which is the same at every node.
#[derive(Clone, Debug)]
pub struct Constant {
    pub name: String,
    pub is_parameter: bool,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: String,
    /// The same at every node, and never pointers.
    pub fields: Vec<Type>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// With its part's prefix, as in `coin.dir`.
    pub name: String,
    pub home: Home,
    /// May use [`SELF`], the owner.
    pub ty: Type,
    /// The `low` of `low.. from a..b`. Its values then have no upper end, and `ty` is the range of its starts.
    pub floor: Option<Expr>,
    /// Whether it is an `input`, which nothing changes. One on the edges is a register; in an undirected
    /// family, both directions of an edge share its slot.
    pub is_input: bool,
    /// The owners that have it, if not all do. Using it elsewhere is a failure.
    pub exists: Option<Expr>,
    pub span: Span,
}

/// A `ghost var`. The protocol's starts already have it at its value.
#[derive(Clone, Debug)]
pub struct Ghost {
    pub variable: VariableId,
    /// May use [`SELF`], and no variable.
    pub start: Expr,
}

/// Where a variable's copies are, and so whether a [`Place`] names a node or an edge.
#[derive(Clone, Debug)]
pub enum Home {
    Node {
        shared: bool,
    },
    /// One for each edge, owned by its source.
    Register,
    /// `var x[outs]`: one for each edge, owned by its source.
    OutPort,
    /// `var x[ins]`: one for each edge, owned by its target.
    InPort,
    /// A queue of the variable's type on each edge, owned by its source.
    Channel {
        capacity: Expr,
        /// Whether a send on a full one is dropped, and not a failure.
        drops_when_full: bool,
        /// The probability of losing a message. Each send is already under that coin.
        loses: Option<Expr>,
        is_unordered: bool,
    },
}

#[derive(Clone, Debug)]
pub enum Type {
    Bool,
    /// Both ends included. `ident` is one of these.
    Range(Expr, Expr),
    Enum(EnumId),
    Neighbor {
        or_none: bool,
        or_self: bool,
    },
    /// A collection, which a slot or a field holds as one code.
    Packed(PackingId, ShapeId),
}

impl Type {
    pub fn sort(&self) -> Sort {
        match self {
            Self::Bool => Sort::Bool,
            Self::Range(..) => Sort::Int,
            Self::Enum(id) => Sort::Enum(*id),
            Self::Neighbor { .. } => Sort::Node,
            Self::Packed(_, shape) => Sort::Compound(*shape),
        }
    }

    /// The sort of what a slot, a message or a field of this type holds.
    pub fn stored_sort(&self) -> Sort {
        if matches!(self, Self::Packed(..)) { Sort::Int } else { self.sort() }
    }

    /// Whether it was written `ident`.
    pub fn is_ident(&self, protocol: &Protocol) -> bool {
        matches!(self, Self::Range(low, high) if low.span == high.span && low.span.text(&protocol.sources) == "ident")
    }
}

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
pub struct Local {
    /// For the outcome of a `with`, the text of its probability.
    pub name: String,
    pub sort: Sort,
}

/// A move runs one enabled rule from each layer that has one, in order, each seeing the writes of
/// those before. All guards see the configuration before the step.
#[derive(Clone, Debug)]
pub struct Rule {
    /// With its part's prefix, as in `coin.toss`.
    pub name: String,
    pub layer: usize,
    pub fair: bool,
    /// Includes what `else`, `crossover` and `priority` demand.
    pub guard: Expr,
    pub body: Vec<Stmt>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub name: String,
    pub holds: Expr,
}

#[derive(Clone, Debug)]
pub struct Property<F = Form> {
    pub name: String,
    pub text: String,
    /// Its `for`, which does not depend on the configuration.
    pub bindings: Vec<Clause>,
    pub form: F,
    /// Whether it is the `closure` or `convergence` that `legitimate` gives.
    pub of_legitimacy: bool,
    pub role: Role,
}

/// Why a property is asked, which says how much work it is worth. The most pressing comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The user asked for it.
    Claim,
    /// The checker must know it to judge the claims, as it must whether a number passes its cap.
    Probe,
    /// That no run breaks an `assume`. Without it the claims are still known to hold within the assumption.
    Assumption,
    /// Only a note in the report depends on it.
    Remark,
}

#[derive(Clone, Debug)]
pub enum Form {
    Always(Expr),
    /// Also `closed`.
    Step(Expr),
    /// Also `silent`.
    Converges(Expr),
    /// Also `recurs`.
    LeadsTo(Expr, Expr),
    EventuallyAlways(Goal),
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

/// One copy of a variable: `at` is a node or an edge, as its [`Home`] says.
#[derive(Clone, Debug)]
pub struct Place {
    pub variable: VariableId,
    pub at: Box<Expr>,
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
    /// Of integers; rounds down.
    Div,
    /// Of integers; from 0 to below the divisor's absolute value.
    Mod,
    /// Of integers; a negative exponent is a failure.
    Power,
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
