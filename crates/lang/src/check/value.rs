//! What an expression stands for while it is checked.

use super::program::PartId;
use crate::model::{Expr, List, LocalId, Side, Sort, VariableId};

/// How a node or a port is related to the node that runs a rule. Locality is checked with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Own,
    /// The literal `none`.
    Nobody,
    /// A neighbour, or perhaps `self` or `none`; `readable` if it has an edge to this node.
    Near {
        readable: bool,
    },
    /// What a neighbour's pointer names.
    Far,
    /// One of the `ins` or the `outs`, with the local that holds its node where that is known.
    Port {
        side: Side,
        of: Option<LocalId>,
    },
    /// Nothing is known, or it is neither a node nor a port.
    Unknown,
}

impl Reach {
    /// What is known of a value that is one or the other.
    pub fn join(self, other: Self) -> Self {
        use Reach::{Far, Near, Nobody, Own, Port, Unknown};
        match (self, other) {
            _ if self == other => self,
            (Own, Nobody) | (Nobody, Own) => Near { readable: true },
            (Near { readable: a }, Near { readable: b }) => Near { readable: a && b },
            (near @ Near { .. }, Own | Nobody) | (Own | Nobody, near @ Near { .. }) => near,
            (Far, _) | (_, Far) => Far,
            (Port { side, .. }, _) if other.is_port(side) => Port { side, of: None },
            _ => Unknown,
        }
    }

    /// Whether it is one of the node's `ins`, or of its `outs`.
    pub fn is_port(self, side: Side) -> bool {
        matches!(self, Self::Port { side: own, .. } if own == side)
    }
}

#[derive(Clone, Debug)]
pub struct Scalar {
    pub expr: Expr,
    pub reach: Reach,
}

impl Scalar {
    /// Whether it is the literal `none`.
    pub fn is_none(&self) -> bool {
        self.expr.sort == Sort::Node && self.reach == Reach::Nobody
    }
}

impl From<Expr> for Scalar {
    fn from(expr: Expr) -> Self {
        Self { expr, reach: Reach::Unknown }
    }
}

/// A list, with the sort and reach of its items.
#[derive(Clone)]
pub struct TypedList {
    pub list: List,
    pub sort: Sort,
    pub reach: Reach,
    /// Whether it is the contents of an `unordered` channel, whose items have no positions.
    pub is_unordered: bool,
}

impl TypedList {
    /// For items of whose reach nothing is known.
    pub fn new(list: List, sort: Sort) -> Self {
        Self::reaching(list, sort, Reach::Unknown)
    }

    pub fn reaching(list: List, sort: Sort, reach: Reach) -> Self {
        Self { list, sort, reach, is_unordered: false }
    }

    pub fn range(low: Expr, high: Expr) -> Self {
        Self::new(List::Range(Box::new(low), Box::new(high)), Sort::Int)
    }

    /// `neighbors` or a range may stand for the set of its items, and `[a, b]` may not.
    pub fn passes_for_a_set(&self) -> bool {
        !matches!(self.list, List::Items(_))
    }
}

/// A channel at a port, or a `var x[ins]` at a node.
#[derive(Clone)]
pub struct Held {
    pub variable: VariableId,
    pub at: Scalar,
    /// The local in which a `let` or an action's argument has kept what it held.
    pub copy: Option<Expr>,
}

#[derive(Clone)]
pub enum Value {
    Scalar(Scalar),
    Tuple(Vec<Scalar>),
    List(TypedList),
    Channel(Held),
    /// Before it is indexed.
    PerPort(Held),
    /// A part's name, perhaps after a node or a port as in `p.coin`.
    Part(PartId, Option<Scalar>),
}

impl From<Expr> for Value {
    fn from(expr: Expr) -> Self {
        Self::Scalar(expr.into())
    }
}

impl Value {
    /// Its sort, if it is a single value.
    pub fn sort(&self) -> Option<Sort> {
        if let Self::Scalar(scalar) = self { Some(scalar.expr.sort) } else { None }
    }

    /// Whether it is the literal `none`.
    pub fn is_none(&self) -> bool {
        matches!(self, Self::Scalar(scalar) if scalar.is_none())
    }

    pub fn expressions(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Scalar(one) | Self::Part(_, Some(one)) => vec![&mut one.expr],
            Self::Channel(held) | Self::PerPort(held) => vec![&mut held.at.expr],
            Self::Tuple(members) => members.iter_mut().map(|member| &mut member.expr).collect(),
            Self::Part(_, None) => Vec::new(),
            Self::List(listed) => listed.list.children_mut(),
        }
    }
}
