//! Traversals that change the typed model. They mirror those of [`walk`](crate::walk).
#![deny(clippy::wildcard_enum_match_arm)]

use crate::model::{
    Clause, Collection, Cost, Expr, ExprKind, Form, Generator, Goal, Home, List, Local, Protocol, Quantity, Stmt,
    StmtKind, Type,
};

impl Protocol {
    /// Changes every expression, each after those inside it. The change may declare locals.
    pub(crate) fn rewrite_expressions(&mut self, mut change: impl FnMut(&mut Expr, &mut Vec<Local>)) {
        let mut locals = std::mem::take(&mut self.locals);
        for expr in self.expressions_mut() {
            expr.rewrite(&mut |part| change(part, &mut locals));
        }
        self.locals = locals;
        self.rewrite_statements(|mut statement, locals| {
            for expr in statement.expressions_mut() {
                expr.rewrite(&mut |part| change(part, locals));
            }
            vec![statement]
        });
    }

    /// Replaces every statement, each after those inside it. The change may declare locals.
    pub(crate) fn rewrite_statements(&mut self, mut change: impl FnMut(Stmt, &mut Vec<Local>) -> Vec<Stmt>) {
        for rule in &mut self.rules {
            rewrite_block(&mut rule.body, &mut |statement| change(statement, &mut self.locals));
        }
    }

    /// All but those in statements.
    fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        let mut all: Vec<_> = self.requires.iter_mut().chain(&mut self.starts).chain(&mut self.legitimate).collect();
        all.extend(self.constants.iter_mut().map(|constant| &mut constant.value));
        all.extend(self.assumed.iter_mut().map(|assumed| &mut assumed.holds));
        all.extend(self.marks.iter_mut().map(|mark| &mut mark.holds));
        all.extend(self.ghosts.iter_mut().filter_map(|ghost| ghost.start.as_mut()));
        all.extend(self.byzantine.iter_mut().map(|byzantine| &mut byzantine.most));
        let mut types = Vec::new();
        for variable in &mut self.variables {
            types.push(&mut variable.ty);
            all.extend(variable.exists.iter_mut().chain(&mut variable.floor));
            if let Home::Channel { capacity, loses, .. } = &mut variable.home {
                all.push(capacity);
                all.extend(loses);
            }
        }
        for variant in self.enums.iter_mut().flat_map(|declared| &mut declared.variants) {
            types.extend(&mut variant.fields);
        }
        for packing in &mut self.packings {
            types.extend(&mut packing.members);
            match &mut packing.collection {
                Collection::Tuple | Collection::Optional | Collection::Set(None) => {}
                Collection::Array(low, high) => all.extend([low, high]),
                Collection::Set(Some(most)) | Collection::List(most) => all.push(most),
            }
        }
        for ty in types {
            if let Type::Range(low, high) = ty {
                all.extend([low, high]);
            }
        }
        for rule in &mut self.rules {
            all.push(&mut rule.guard);
            all.extend(rule.index.iter_mut().flat_map(|index| index.list.children_mut()));
        }
        for property in &mut self.properties {
            all.extend(property.bindings.iter_mut().flat_map(Clause::children_mut));
            match &mut property.form {
                Form::Always(p) | Form::Step(p) | Form::Converges(p) => all.push(p),
                Form::LeadsTo(p, q) => all.extend([p, q]),
                Form::EventuallyAlways(goal) => all.push(goal.predicate_mut()),
            }
        }
        all
    }
}

fn rewrite_block(block: &mut Vec<Stmt>, change: &mut dyn FnMut(Stmt) -> Vec<Stmt>) {
    for mut statement in std::mem::take(block) {
        for inner in statement.blocks_mut() {
            rewrite_block(inner, change);
        }
        block.extend(change(statement));
    }
}

impl Expr {
    /// Changes the expressions inside this one, and then this one.
    pub(crate) fn rewrite(&mut self, change: &mut dyn FnMut(&mut Expr)) {
        for child in self.children_mut() {
            child.rewrite(change);
        }
        change(self);
    }

    /// Replaces it by what is built from it. The result still stands for the same text of the user's.
    pub(crate) fn replace_with(&mut self, build: impl FnOnce(Expr) -> Expr) {
        let kind = std::mem::replace(&mut self.kind, ExprKind::Literal(0));
        let built = build(Expr { kind, sort: self.sort, span: self.span, written: None });
        self.kind = built.kind;
        self.sort = built.sort;
    }

    fn children_mut(&mut self) -> Vec<&mut Expr> {
        use ExprKind as E;
        match &mut self.kind {
            E::Literal(_) | E::Infinite | E::Local(_) | E::Constant(_) | E::Fact(_) | E::Faults => Vec::new(),
            E::Read(place) | E::Exists(place) => vec![&mut place.at],
            E::Stable(goal) => vec![goal.predicate_mut()],
            E::OfNode(_, a) | E::Source(a) | E::Target(a) | E::Not(a) | E::Snd(a) | E::Next(a) => vec![a],
            E::Is(a, _) | E::Field { of: a, .. } | E::Moved(a, _) => vec![a],
            E::Let(_, a, b) | E::Between(a, b) | E::Distance(a, b) | E::And(a, b) | E::Or(a, b) => vec![a, b],
            E::Compare(_, a, b) | E::Arithmetic(_, a, b) => vec![a, b],
            E::If(a, b, c) | E::WeightedDistance { from: a, to: b, weight: c, .. } => vec![a, b, c],
            E::Construct(_, _, fields) | E::Compound(_, fields) => fields.iter_mut().collect(),
            E::Len(list) => list.children_mut(),
            E::Index(list, index) => list.children_mut().into_iter().chain([&mut **index]).collect(),
            E::Aggregate(_, generator) => generator.children_mut(),
            E::Quantity(quantity) => match &mut **quantity {
                Quantity::Most(Cost::Count(other), goal)
                | Quantity::Expected(Cost::Count(other), goal)
                | Quantity::Chance(goal, other) => vec![goal.predicate_mut(), other],
                Quantity::Most(_, goal) | Quantity::Expected(_, goal) => vec![goal.predicate_mut()],
            },
        }
    }
}

impl List {
    pub(crate) fn children_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Nodes => Vec::new(),
            Self::Around(_, of) | Self::Members(of) => vec![of],
            Self::Range(low, high) => vec![low, high],
            Self::Messages(place) | Self::Values(place) => vec![&mut place.at],
            Self::Items(items) => items.iter_mut().collect(),
        }
    }
}

impl Clause {
    fn children_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::For(_, list) => list.children_mut(),
            Self::If(condition) => vec![condition],
        }
    }
}

impl Generator {
    fn children_mut(&mut self) -> Vec<&mut Expr> {
        self.clauses.iter_mut().flat_map(Clause::children_mut).chain([&mut self.item]).collect()
    }

    pub(crate) fn lists_mut(&mut self) -> Vec<&mut List> {
        let mut lists = Vec::new();
        for clause in &mut self.clauses {
            if let Clause::For(_, list) = clause {
                lists.push(list);
            }
        }
        lists
    }
}

impl Goal {
    fn predicate_mut(&mut self) -> &mut Expr {
        let (Self::Configuration(predicate) | Self::Step(predicate)) = self;
        predicate
    }
}

impl Stmt {
    fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        match &mut self.kind {
            StmtKind::Assign(place, value) | StmtKind::Send(place, value) | StmtKind::Take(place, value) => {
                vec![&mut place.at, value]
            }
            StmtKind::Let(_, value) | StmtKind::If(value, ..) | StmtKind::With { probability: value, .. } => {
                vec![value]
            }
            StmtKind::For(_, list, _) => list.children_mut(),
            StmtKind::Draw(_, generator) | StmtKind::Choose(_, generator) => generator.children_mut(),
            StmtKind::Receive(_, place) => vec![&mut place.at],
        }
    }

    pub(crate) fn blocks_mut(&mut self) -> Vec<&mut Vec<Stmt>> {
        match &mut self.kind {
            StmtKind::If(_, then, otherwise) | StmtKind::With { then, otherwise, .. } => vec![then, otherwise],
            StmtKind::For(_, _, body) => vec![body],
            StmtKind::Assign(..) | StmtKind::Let(..) | StmtKind::Draw(..) | StmtKind::Choose(..) => Vec::new(),
            StmtKind::Send(..) | StmtKind::Receive(..) | StmtKind::Take(..) => Vec::new(),
        }
    }
}
