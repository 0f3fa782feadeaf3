//! Traversals of the typed model.

use crate::model::{
    Clause, Cost, Expr, ExprKind, Form, Generator, Goal, List, LocalId, Place, Quantity, Stmt, StmtKind,
};

impl Expr {
    /// The expressions directly inside this one, those of its lists and clauses included.
    pub fn children(&self) -> Vec<&Expr> {
        use ExprKind as E;
        match &self.kind {
            E::Literal(_) | E::Infinite | E::Local(_) | E::Constant(_) | E::Fact(_) | E::Faults => Vec::new(),
            E::Read(place) => vec![&place.at],
            E::OfNode(_, a) | E::Source(a) | E::Target(a) | E::Not(a) | E::Snd(a) | E::Next(a) => vec![a],
            E::Is(a, _) | E::Field { of: a, .. } | E::Moved(a, _) => vec![a],
            E::Let(_, a, b) | E::Between(a, b) | E::Distance(a, b) | E::And(a, b) | E::Or(a, b) => vec![a, b],
            E::Compare(_, a, b) | E::Arithmetic(_, a, b) => vec![a, b],
            E::If(a, b, c) => vec![a, b, c],
            E::Construct(_, _, fields) => fields.iter().collect(),
            E::Len(list) => list.children(),
            E::Index(list, index) => list.children().into_iter().chain([&**index]).collect(),
            E::Aggregate(_, generator) => generator.children(),
            E::Quantity(quantity) => quantity.children(),
        }
    }

    /// The lists that this expression itself measures, indexes or ranges over.
    pub fn lists(&self) -> Vec<&List> {
        match &self.kind {
            ExprKind::Len(list) | ExprKind::Index(list, _) => vec![list],
            ExprKind::Aggregate(_, generator) => generator.lists(),
            _ => Vec::new(),
        }
    }

    /// Whether this expression, or one inside it, passes the test.
    pub fn contains(&self, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.contains(test))
    }

    /// Visits this expression and then all those inside it.
    pub fn walk(&self, visit: &mut dyn FnMut(&Expr)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }
}

impl List {
    pub fn children(&self) -> Vec<&Expr> {
        match self {
            Self::Nodes => Vec::new(),
            Self::Around(_, node) => vec![node],
            Self::Range(low, high) => vec![low, high],
            Self::Messages(place) => vec![&place.at],
            Self::Items(items) => items.iter().collect(),
        }
    }
}

impl Clause {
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
        self.clauses
            .iter()
            .filter_map(|clause| if let Clause::For(_, list) = clause { Some(list) } else { None })
            .collect()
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
        let (Goal::Configuration(goal) | Goal::Step(goal)) = goal;
        [goal].into_iter().chain(other).collect()
    }
}

impl Form {
    pub fn predicates(&self) -> Vec<&Expr> {
        match self {
            Self::Always(p) | Self::Step(p) | Self::Converges(p) => vec![p],
            Self::LeadsTo(p, q) => vec![p, q],
        }
    }
}

impl Stmt {
    /// The expressions of this statement, without those of its blocks.
    pub fn expressions(&self) -> Vec<&Expr> {
        match &self.kind {
            StmtKind::Assign(place, value) | StmtKind::Send(place, value) => vec![&place.at, value],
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
            _ => Vec::new(),
        }
    }

    /// The place that this statement itself changes.
    pub fn written(&self) -> Option<&Place> {
        match &self.kind {
            StmtKind::Assign(place, _) | StmtKind::Send(place, _) | StmtKind::Receive(_, place) => Some(place),
            _ => None,
        }
    }

    pub fn blocks(&self) -> [&[Stmt]; 2] {
        match &self.kind {
            StmtKind::If(_, then, otherwise) | StmtKind::With { then, otherwise, .. } => [then, otherwise],
            StmtKind::For(_, _, body) => [body, &[]],
            _ => [&[], &[]],
        }
    }

    /// Visits this statement and then all those inside it.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Stmt)) {
        visit(self);
        self.blocks().into_iter().flatten().for_each(|statement| statement.walk(visit));
    }
}
