//! The typed model: all that the semantics and the engines share.
//!
//! Definitions, actions, tuples, `enabled`, `terminal`, `legitimate`, `timeout` and composition
//! are already expanded here. Every value but a [`Sort::Ratio`] or a [`Sort::Compound`] is an `i64`,
//! and arithmetic that leaves that range is a failure of the model.

mod code;

use stabcheck_network::Family;

pub use self::code::{
    Aggregator, Clause, Comparison, ConstantId, Cost, EnumId, Expr, ExprKind, Fact, Generator, Goal, LOST, List,
    LocalId, NONE, NodeFact, Operation, Operator, PackingId, Place, Quantity, RuleId, SELF, ShapeId, Side, Sort, Stmt,
    StmtKind, VariableId,
};
use crate::edition::{Correction, Edition};
use crate::scheduling::{Fairness, Scheduler};
pub use crate::source::{Source, Span};

#[derive(Clone, Debug)]
pub struct Protocol {
    pub name: String,
    /// Where the header has the name. What a flag adds to the model is blamed on it.
    pub name_span: Span,
    pub sources: Vec<Source>,
    pub edition: Edition,
    /// What the checker met that the first edition got wrong. [`Self::correction`] has the whole answer.
    pub corrected: Option<Correction>,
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

/// History, which only properties and other ghosts depend on.
#[derive(Clone, Debug)]
pub struct Ghost {
    pub variable: VariableId,
    /// The value at which the protocol's starts have it, if they fix one. May use [`SELF`], and no variable.
    pub start: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Byzantine {
    /// True at the Byzantine nodes. No rule writes it.
    pub flag: VariableId,
    /// The one rule that is enabled at them. It comes after the model's own.
    pub rule: RuleId,
    /// How many there may be, those in `at` included.
    pub most: Expr,
    pub at: Vec<String>,
    /// If they equivocate, the registers in which they show each neighbour a value of its own.
    pub shown: Vec<VariableId>,
    /// Where a rule reads a neighbour's variable, if nothing says whether they broadcast or equivocate.
    pub ambiguous_read: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct StaleReads {
    pub copies: Vec<Copied>,
    /// The rules from this one on are reads. An instance has one for each number that an incoming port can have.
    pub first_read: RuleId,
}

/// A variable or a register, and the copy that a neighbour keeps of it on an incoming port.
#[derive(Clone, Copy, Debug)]
pub struct Copied {
    pub original: VariableId,
    pub copy: VariableId,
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

impl Home {
    /// The ports at which the owner keeps the variable, if it is on the edges.
    pub fn side(&self) -> Option<Side> {
        match self {
            Self::Node { .. } => None,
            Self::InPort => Some(Side::Ins),
            Self::Register | Self::OutPort | Self::Channel { .. } => Some(Side::Outs),
        }
    }

    pub fn is_unordered(&self) -> bool {
        matches!(self, Self::Channel { is_unordered: true, .. })
    }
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

/// What a [`Sort::Compound`] stands for, and the sorts of its members.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Tuple(Vec<Sort>),
    /// Also an array whose indices start at 0.
    List(Sort),
    /// With a number that tells where its indices start.
    Array(Sort, usize),
    /// Ascending, and each once.
    Set(Sort),
    /// No member for `none`, and otherwise one. Never of nodes, which have a `none` of their own.
    Optional(Sort),
    /// The sort of the members of `[]`, `{}` and `none`. No value has it.
    Unknown,
}

impl Shape {
    /// Its position among the shapes, to which it is added if it is new.
    pub(crate) fn among(self, shapes: &mut Vec<Shape>) -> ShapeId {
        if !shapes.contains(&self) {
            shapes.push(self.clone());
        }
        ShapeId(shapes.iter().take_while(|known| **known != self).count())
    }

    /// The sorts of a tuple's members, or the one sort of any other's.
    pub fn sorts(&self) -> &[Sort] {
        match self {
            Self::Tuple(sorts) => sorts,
            Self::List(sort) | Self::Array(sort, _) | Self::Set(sort) | Self::Optional(sort) => {
                std::slice::from_ref(sort)
            }
            Self::Unknown => &[],
        }
    }
}

/// A collection's type, from which each instance makes a [`Layout`](crate::instance::Layout).
#[derive(Clone, Debug)]
pub struct Packing {
    pub collection: Collection,
    /// The types of a tuple's members, or the one type of any other's.
    pub members: Vec<Type>,
    /// Whether its values differ from node to node.
    pub per_node: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Collection {
    Tuple,
    Optional,
    /// With its first and last index.
    Array(Expr, Expr),
    /// With the most members that it may have.
    Set(Option<Expr>),
    List(Expr),
}

impl Collection {
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Tuple | Self::Optional | Self::Set(None) => Vec::new(),
            Self::Array(low, high) => vec![low, high],
            Self::Set(Some(most)) | Self::List(most) => vec![most],
        }
    }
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
    /// Never in an instance, which has a rule for each item.
    pub index: Option<RuleIndex>,
    /// Includes what `else`, `crossover` and `priority` demand.
    pub guard: Expr,
    pub body: Vec<Stmt>,
    pub span: Span,
}

/// The `for` of a rule. The list may use [`SELF`], and no variable.
#[derive(Clone, Debug)]
pub struct RuleIndex {
    pub local: LocalId,
    pub list: List,
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub name: String,
    pub holds: Expr,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub name: String,
    pub text: String,
    /// Its `for`, which does not depend on the configuration.
    pub bindings: Vec<Clause>,
    pub form: Form,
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

/// The name for something that the compiler adds. If the model has taken it, brackets set it apart.
pub(crate) fn unused_name<'n>(name: &str, mut taken: impl Iterator<Item = &'n String>) -> String {
    if taken.any(|other| other == name) { format!("({name})") } else { name.to_owned() }
}
