//! Traversals of the typed model.
//!
//! The analyses learn what an expression or a statement does from the matches here. They name every
//! variant, so that a new one does not compile until it has said what it reads.
#![deny(clippy::wildcard_enum_match_arm)]

use crate::model::{
    Clause, Cost, Expr, ExprKind, Fact, Form, Generator, Goal, Home, List, LocalId, NodeFact, Operation, Place,
    Protocol, Quantity, Rule, Span, Stmt, StmtKind, Type, Variable, VariableId,
};

/// What one operation of an expression looks at.
pub enum Input<'a> {
    Nothing,
    Local(LocalId),
    /// The values of the constants, or the ranges of an enum's fields, which may depend on them.
    Constants,
    /// The edges of the network, in a way that no numbering of nodes or ports can change.
    Graph,
    Role(NodeFact),
    Place(&'a Place),
    Lists(Vec<&'a List>),
    /// The moves of a step, or the configuration after it.
    Step,
    Faults,
    Quantity,
    /// All the configurations that steps can reach.
    Future,
}

impl Protocol {
    /// Whether neighbours may write one of its variables, which only the central scheduler allows.
    pub fn has_shared_variable(&self) -> bool {
        self.shared_variable().is_some()
    }

    pub(crate) fn shared_variable(&self) -> Option<&Variable> {
        self.variables.iter().find(|variable| matches!(variable.home, Home::Node { shared: true }))
    }

    /// The expressions that can change an answer, but for those in statements.
    pub(crate) fn expressions(&self) -> Vec<&Expr> {
        let mut all: Vec<_> = self.requires.iter().chain(&self.starts).chain(&self.legitimate).collect();
        all.extend(self.constants.iter().map(|constant| &constant.value));
        all.extend(self.assumed.iter().map(|assumed| &assumed.holds));
        for variable in &self.variables {
            all.extend(variable.exists.iter().chain(&variable.floor));
            if let Home::Channel { capacity, .. } = &variable.home {
                all.push(capacity);
            }
        }
        let fields = self.enums.iter().flat_map(|declared| &declared.variants).flat_map(|variant| &variant.fields);
        let members = self.packings.iter().flat_map(|packing| &packing.members);
        all.extend(self.packings.iter().flat_map(|packing| packing.collection.expressions()));
        for ty in self.variables.iter().map(|variable| &variable.ty).chain(fields).chain(members) {
            match ty {
                Type::Range(low, high) => all.extend([low, high]),
                Type::Bool | Type::Enum(_) | Type::Neighbor { .. } | Type::Packed(..) => {}
            }
        }
        all.extend(self.byzantine.iter().map(|byzantine| &byzantine.most));
        all.extend(self.rules.iter().map(|rule| &rule.guard));
        for property in &self.properties {
            all.extend(property.bindings.iter().flat_map(Clause::children).chain(property.form.predicates()));
        }
        all
    }

    /// The statements of all its rules, each followed by those inside it.
    pub(crate) fn statements(&self) -> Vec<&Stmt> {
        self.rules.iter().flat_map(|rule| flattened(&rule.body)).collect()
    }

    /// Visits every expression that can change an answer.
    pub(crate) fn walk(&self, visit: &mut dyn FnMut(&Expr)) {
        let in_statements = self.statements().into_iter().flat_map(Stmt::expressions);
        self.expressions().into_iter().chain(in_statements).for_each(|expr| expr.walk(visit));
    }
}

impl Rule {
    pub(crate) fn writes(&self, variable: VariableId) -> bool {
        flattened(&self.body).into_iter().filter_map(Stmt::written).any(|place| place.variable == variable)
    }
}

impl Expr {
    /// The expressions directly inside this one, those of its lists and clauses included.
    pub fn children(&self) -> Vec<&Expr> {
        use ExprKind as E;
        match &self.kind {
            E::Literal(_) | E::Infinite | E::Local(_) | E::Constant(_) | E::Fact(_) | E::Faults => Vec::new(),
            E::Read(place) | E::Exists(place) => vec![&place.at],
            E::Stable(goal) => vec![goal.predicate()],
            E::OfNode(_, a) | E::Source(a) | E::Target(a) | E::Not(a) | E::Snd(a) | E::Next(a) => vec![a],
            E::Is(a, _) | E::Field { of: a, .. } | E::Moved(a, _) => vec![a],
            E::Let(_, a, b) | E::Between(a, b) | E::Distance(a, b) | E::And(a, b) | E::Or(a, b) => vec![a, b],
            E::Compare(_, a, b) | E::Arithmetic(_, a, b) => vec![a, b],
            E::If(a, b, c) | E::WeightedDistance { from: a, to: b, weight: c, .. } => vec![a, b, c],
            E::Construct(_, _, fields) | E::Compound(_, fields) => fields.iter().collect(),
            E::Len(list) => list.children(),
            E::Index(list, index) => list.children().into_iter().chain([&**index]).collect(),
            E::Aggregate(_, generator) => generator.children(),
            E::Quantity(quantity) => quantity.children(),
        }
    }

    /// What this expression itself looks at, beside the values of its children.
    pub fn input(&self) -> Input<'_> {
        use ExprKind as E;
        match &self.kind {
            E::Local(local) => Input::Local(*local),
            E::Constant(_) | E::Construct(..) | E::Is(..) | E::Field { .. } => Input::Constants,
            E::Exists(_) => Input::Constants,
            E::Stable(_) => Input::Future,
            E::Fact(Fact::Root) => Input::Role(NodeFact::IsRoot),
            E::Fact(_) | E::Source(_) | E::Target(_) | E::Between(..) | E::Distance(..) => Input::Graph,
            E::WeightedDistance { .. } => Input::Graph,
            E::Compound(Operation::Pack(_) | Operation::Unpack(_), _) => Input::Constants,
            E::Compound(Operation::InPortOrder, _) => Input::Graph,
            E::Compound(Operation::Gather | Operation::Position, _) => Input::Nothing,
            E::OfNode(fact, _) => Input::Role(*fact),
            E::Read(place) => Input::Place(place),
            E::Len(list) | E::Index(list, _) => Input::Lists(vec![list]),
            E::Aggregate(_, generator) => Input::Lists(generator.lists()),
            E::Next(_) | E::Moved(..) => Input::Step,
            E::Faults => Input::Faults,
            E::Quantity(_) => Input::Quantity,
            E::Literal(_) | E::Infinite | E::Let(..) | E::Not(_) | E::And(..) | E::Or(..) | E::If(..) => Input::Nothing,
            E::Compare(..) | E::Arithmetic(..) | E::Snd(_) => Input::Nothing,
        }
    }

    /// The variables and channels that this expression itself reads.
    pub(crate) fn places(&self) -> Vec<&Place> {
        match self.input() {
            Input::Place(place) => vec![place],
            Input::Lists(lists) => lists.into_iter().filter_map(List::channel).collect(),
            Input::Nothing | Input::Local(_) | Input::Constants | Input::Graph | Input::Role(_) => Vec::new(),
            Input::Step | Input::Faults | Input::Quantity | Input::Future => Vec::new(),
        }
    }

    pub fn is_local(&self, local: LocalId) -> bool {
        matches!(self.kind, ExprKind::Local(other) if other == local)
    }

    pub fn uses_faults(&self) -> bool {
        self.contains(&mut |part| matches!(part.input(), Input::Faults))
    }

    pub fn has_quantity(&self) -> bool {
        self.contains(&mut |part| matches!(part.input(), Input::Quantity))
    }

    pub fn uses_stable(&self) -> bool {
        self.contains(&mut |part| matches!(part.input(), Input::Future))
    }

    /// Whether it has a value only on a step. A quantity and `stable` look at steps of their own.
    pub fn is_about_a_step(&self) -> bool {
        let input = self.input();
        let has_own_steps = matches!(input, Input::Quantity | Input::Future);
        matches!(input, Input::Step) || !has_own_steps && self.children().into_iter().any(Self::is_about_a_step)
    }

    /// Whether this expression, or one inside it, passes the test.
    pub fn contains(&self, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.contains(test))
    }

    /// Where the first expression that passes the test is, in the order of [`Self::walk`].
    pub(crate) fn find(&self, test: &dyn Fn(&Expr) -> bool) -> Option<Span> {
        if test(self) { Some(self.span) } else { self.children().into_iter().find_map(|child| child.find(test)) }
    }

    /// Visits this expression and then all those inside it.
    pub fn walk(&self, visit: &mut dyn FnMut(&Expr)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }
}

impl List {
    /// The channel whose messages it lists.
    pub(crate) fn channel(&self) -> Option<&Place> {
        match self {
            Self::Messages(place) => Some(place),
            Self::Nodes | Self::Around(..) | Self::Range(..) | Self::Items(_) | Self::Values(_) | Self::Members(_) => {
                None
            }
        }
    }

    pub fn children(&self) -> Vec<&Expr> {
        match self {
            Self::Nodes => Vec::new(),
            Self::Around(_, of) | Self::Members(of) => vec![of],
            Self::Range(low, high) => vec![low, high],
            Self::Messages(place) | Self::Values(place) => vec![&place.at],
            Self::Items(items) => items.iter().collect(),
        }
    }
}

impl Clause {
    /// The list that it ranges over.
    pub(crate) fn list(&self) -> Option<&List> {
        match self {
            Self::For(_, list) => Some(list),
            Self::If(_) => None,
        }
    }

    /// The local that it binds.
    pub fn local(&self) -> Option<LocalId> {
        match self {
            Self::For(local, _) => Some(*local),
            Self::If(_) => None,
        }
    }

    pub fn children(&self) -> Vec<&Expr> {
        match self {
            Self::For(_, list) => list.children(),
            Self::If(condition) => vec![condition],
        }
    }
}

impl Generator {
    pub fn children(&self) -> Vec<&Expr> {
        self.clauses.iter().flat_map(Clause::children).chain([&self.item]).collect()
    }

    pub fn lists(&self) -> Vec<&List> {
        self.clauses.iter().filter_map(Clause::list).collect()
    }
}

impl Quantity {
    pub fn children(&self) -> Vec<&Expr> {
        let (goal, other) = match self {
            Self::Most(Cost::Count(counted), goal) | Self::Expected(Cost::Count(counted), goal) => {
                (goal, Some(counted))
            }
            Self::Most(_, goal) | Self::Expected(_, goal) => (goal, None),
            Self::Chance(goal, steps) => (goal, Some(steps)),
        };
        [goal.predicate()].into_iter().chain(other).collect()
    }
}

impl Goal {
    pub fn predicate(&self) -> &Expr {
        let (Self::Configuration(predicate) | Self::Step(predicate)) = self;
        predicate
    }
}

impl Form {
    pub fn predicates(&self) -> Vec<&Expr> {
        match self {
            Self::Always(p) | Self::Step(p) | Self::Converges(p) => vec![p],
            Self::LeadsTo(p, q) => vec![p, q],
            Self::EventuallyAlways(goal) => vec![goal.predicate()],
        }
    }
}

impl Stmt {
    /// The expressions of this statement, without those of its blocks.
    pub fn expressions(&self) -> Vec<&Expr> {
        match &self.kind {
            StmtKind::Assign(place, value) | StmtKind::Send(place, value) | StmtKind::Take(place, value) => {
                vec![&place.at, value]
            }
            StmtKind::Let(_, value) | StmtKind::If(value, ..) | StmtKind::With { probability: value, .. } => {
                vec![value]
            }
            StmtKind::For(_, list, _) => list.children(),
            StmtKind::Draw(_, generator) | StmtKind::Choose(_, generator) => generator.children(),
            StmtKind::Receive(_, place) => vec![&place.at],
        }
    }

    /// The lists that this statement itself ranges over.
    pub fn lists(&self) -> Vec<&List> {
        match &self.kind {
            StmtKind::For(_, list, _) => vec![list],
            StmtKind::Draw(_, generator) | StmtKind::Choose(_, generator) => generator.lists(),
            StmtKind::Assign(..) | StmtKind::Let(..) | StmtKind::If(..) | StmtKind::With { .. } => Vec::new(),
            StmtKind::Send(..) | StmtKind::Receive(..) | StmtKind::Take(..) => Vec::new(),
        }
    }

    /// Whether this statement, without its blocks, reads a variable or a channel that passes the test.
    pub(crate) fn reads(&self, test: &dyn Fn(&Place) -> bool) -> bool {
        let in_expression = |expr: &Expr| expr.contains(&mut |part| part.places().into_iter().any(test));
        self.lists().into_iter().filter_map(List::channel).any(test)
            || self.expressions().into_iter().any(in_expression)
    }

    /// The local that this statement gives a value to.
    pub(crate) fn bound(&self) -> Option<LocalId> {
        match &self.kind {
            StmtKind::Let(local, _) | StmtKind::For(local, ..) | StmtKind::Receive(local, _) => Some(*local),
            StmtKind::Draw(local, _) | StmtKind::Choose(local, _) => Some(*local),
            StmtKind::Assign(..) | StmtKind::If(..) | StmtKind::With { .. } => None,
            StmtKind::Send(..) | StmtKind::Take(..) => None,
        }
    }

    /// The place that this statement itself changes.
    pub fn written(&self) -> Option<&Place> {
        match &self.kind {
            StmtKind::Assign(place, _) | StmtKind::Send(place, _) | StmtKind::Receive(_, place) => Some(place),
            StmtKind::Take(place, _) => Some(place),
            StmtKind::Let(..) | StmtKind::If(..) | StmtKind::For(..) | StmtKind::With { .. } => None,
            StmtKind::Draw(..) | StmtKind::Choose(..) => None,
        }
    }

    pub fn blocks(&self) -> [&[Stmt]; 2] {
        match &self.kind {
            StmtKind::If(_, then, otherwise) | StmtKind::With { then, otherwise, .. } => [then, otherwise],
            StmtKind::For(_, _, body) => [body, &[]],
            StmtKind::Assign(..) | StmtKind::Let(..) | StmtKind::Draw(..) | StmtKind::Choose(..) => [&[], &[]],
            StmtKind::Send(..) | StmtKind::Receive(..) | StmtKind::Take(..) => [&[], &[]],
        }
    }

    /// Visits this statement and then all those inside it.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Stmt)) {
        visit(self);
        self.blocks().into_iter().flatten().for_each(|statement| statement.walk(visit));
    }
}

/// The statements of a block, each followed by those inside it.
pub(crate) fn flattened(block: &[Stmt]) -> Vec<&Stmt> {
    let mut all = Vec::new();
    block.iter().for_each(|statement| statement.walk(&mut |inner| all.push(inner)));
    all
}
