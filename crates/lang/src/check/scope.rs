//! The names that a file declares, and what an expression may see where it stands.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::program::{PartId, RuleSet};
use super::value::{Reach, Value};
use crate::Span;
use crate::model::{ConstantId, EnumId, Expr, LocalId, SELF, Sort, Type, VariableId};
use crate::syntax::ast;

/// One `use` of a file, or the main file.
pub struct Part {
    pub file: Rc<ast::File>,
    /// Empty, or such as `coin.`.
    pub prefix: String,
    pub names: BTreeMap<String, (Declared, Span)>,
    pub actions: BTreeMap<String, Rc<ast::Macro<Vec<ast::Stmt>>>>,
    /// The enums that have a variant of each name.
    pub variants: BTreeMap<String, Vec<EnumId>>,
    pub legitimate: Option<Rc<ast::Macro<ast::Expr>>>,
    pub timeout: Option<Rc<ast::Macro<ast::Expr>>>,
    pub program: Rc<RuleSet>,
    /// Whether the file that uses it names it in `compose`.
    pub composed: bool,
    /// Whether a rule calls one of its actions.
    pub is_called: bool,
}

#[derive(Clone)]
pub enum Declared {
    Constant(ConstantId),
    Variable(VariableId),
    /// With its floor, if it has no upper end.
    Type(Box<(Type, Option<Expr>)>),
    Def(Rc<ast::Macro<ast::Expr>>),
    Part(PartId),
    /// Declared further down, and not yet checked.
    Later,
    /// Its declaration has an error that was reported.
    Broken,
}

/// A name given by `let`, `for`, `choose`, `receive` or a call.
pub struct Binding {
    pub name: String,
    pub value: Value,
    pub is_argument: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// The same at every node: facts about the network only.
    Constant,
    /// A node's place in the network, without variables.
    Type,
    Guard,
    Body,
    /// The whole network, without variables: `requires`, and a property's `for`.
    Network,
    /// The whole configuration.
    Global,
}

#[derive(Clone, Copy)]
pub struct Scope {
    pub part: PartId,
    pub mode: Mode,
    /// The node that `self` and bare variables refer to.
    pub this: Option<(LocalId, Reach)>,
    /// In a rule, the node that runs it. The fault model decides what it sees of other nodes' values.
    pub reader: Option<LocalId>,
    /// Whether this is in a property's `for`, which may see who is Byzantine.
    pub in_bindings: bool,
    /// The first of the checker's bindings that is visible.
    pub frame: usize,
    /// Whether `next` and `moved` may be used.
    pub steps: bool,
    pub under_next: bool,
    pub quantities: bool,
    /// How many bindings there were where the innermost `next`, `stable` or quantity began. Those are of another time.
    pub earlier_bindings: usize,
    /// Whether this is inside `floor` or `ceil`.
    pub is_rounded: bool,
    /// Whether this is evaluated exactly once with its statement, so that `uniform` can go before it.
    pub draws: bool,
    /// The sort that is wanted, which tells whose variant a name is.
    pub wanted: Option<Sort>,
}

impl Scope {
    pub fn new(part: PartId, mode: Mode) -> Self {
        let this = matches!(mode, Mode::Type | Mode::Guard | Mode::Body).then_some((SELF, Reach::Own));
        let draws = mode == Mode::Body;
        Self {
            part,
            mode,
            this,
            reader: None,
            in_bindings: false,
            frame: 0,
            steps: false,
            under_next: false,
            quantities: false,
            earlier_bindings: 0,
            is_rounded: false,
            draws,
            wanted: None,
        }
    }

    /// Whether only what one node can see is allowed.
    pub fn is_local(self) -> bool {
        !matches!(self.mode, Mode::Constant | Mode::Network | Mode::Global)
    }

    /// For an operand that may be evaluated never, or many times.
    pub fn lazy(self) -> Self {
        Self { draws: false, ..self }
    }

    pub fn wanting(self, wanted: impl Into<Option<Sort>>) -> Self {
        Self { wanted: wanted.into(), ..self }
    }
}
