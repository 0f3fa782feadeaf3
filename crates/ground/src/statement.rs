//! Statements, run on terms. A `choose` or a coin forks the path; an `if` without one does not.

use stabcheck_lang::instance::Queue;
use stabcheck_lang::model::{Comparison, Expr, Generator, Home, LocalId, Operator, Place, Stmt, StmtKind};

use crate::list::Needed;
use crate::path::{Cell, MovePath, Value};
use crate::unroll::{MAX_CASES, Unrolled, Unroller, too_many};
use crate::{Binary, Real, Term};

/// Who decides which way a path forks.
#[derive(Clone, Copy, PartialEq)]
enum Picker {
    Scheduler,
    Coin,
}

impl Unroller<'_> {
    /// As the move sees it now.
    pub fn cell(&mut self, cell: Cell) -> Term {
        self.path.written(cell).unwrap_or_else(|| self.before_the_step(cell))
    }

    fn before_the_step(&mut self, cell: Cell) -> Term {
        match cell {
            Cell::Position(slot) => self.terms.digit(slot),
            Cell::Pops(_) => Term::ZERO,
            Cell::Length(slot) => {
                let queue = self.queue(slot);
                let code = self.terms.digit(slot);
                let at_most = |capacity| (self.terms.less_than(code, Queue { capacity, ..queue }.size() as i64), -1);
                let shorter: Vec<_> = (0..queue.capacity).map(at_most).collect();
                self.terms.sum(queue.capacity.into(), shorter)
            }
        }
    }

    pub fn write_if(&mut self, condition: Term, cell: Cell, value: Term) {
        let old = self.cell(cell);
        self.path.write(cell, self.terms.select(condition, value, old));
    }

    /// Continues each path in every way that `f` finds for it.
    pub fn extend(
        &mut self,
        paths: Vec<MovePath>,
        mut f: impl FnMut(&mut Self) -> Unrolled<Vec<MovePath>>,
    ) -> Unrolled<Vec<MovePath>> {
        let mut longer = Vec::new();
        let outer_bytes = self.path_bytes;
        for path in paths {
            self.spend()?;
            if self.terms.and([path.guard, path.possible]) != Term::FALSE {
                self.path = path;
                let continued = f(self)?;
                self.path_bytes += continued.iter().map(MovePath::bytes).sum::<usize>();
                longer.extend(continued);
            }
            if longer.len() > MAX_CASES {
                return Err(too_many());
            }
        }
        self.path_bytes = outer_bytes;
        Ok(longer)
    }

    pub fn block(&mut self, path: MovePath, statements: &[Stmt]) -> Unrolled<Vec<MovePath>> {
        let mut paths = vec![path];
        for statement in statements {
            paths = self.extend(paths, |unroller| unroller.statement(&statement.kind))?;
        }
        Ok(paths)
    }

    fn statement(&mut self, statement: &StmtKind) -> Unrolled<Vec<MovePath>> {
        match statement {
            StmtKind::Assign(place, value) => self.assign(place, value)?,
            StmtKind::Let(local, value) => {
                let value = self.value(value)?;
                self.path.locals.push((*local, value));
            }
            StmtKind::Send(place, message) => self.send(place, message)?,
            StmtKind::Receive(local, place) => self.receive(*local, place)?,
            StmtKind::Take(place, message) => self.take(place, message)?,
            StmtKind::If(condition, then, otherwise) => {
                let condition = self.term(condition)?;
                return self.branch(condition, then, otherwise);
            }
            StmtKind::For(local, list, body) => {
                let items = self.items(list)?;
                let mut paths = vec![std::mem::take(&mut self.path)];
                for (present, item) in items {
                    paths = self.extend(paths, |unroller| {
                        let outer_locals = unroller.path.locals.len();
                        unroller.path.locals.push((*local, item.clone()));
                        let mut ends = unroller.branch(present, body, &[])?;
                        ends.iter_mut().for_each(|end| end.locals.truncate(outer_locals));
                        Ok(ends)
                    })?;
                }
                return Ok(paths);
            }
            StmtKind::With { coin, probability, then, otherwise } => {
                return self.with(*coin, probability, then, otherwise);
            }
            StmtKind::Draw(local, generator) => return self.pick(*local, generator, Picker::Coin),
            StmtKind::Choose(local, generator) => return self.pick(*local, generator, Picker::Scheduler),
        }
        Ok(vec![std::mem::take(&mut self.path)])
    }

    fn branch(&mut self, condition: Term, then: &[Stmt], otherwise: &[Stmt]) -> Unrolled<Vec<MovePath>> {
        let mut before = std::mem::take(&mut self.path);
        if let Some(holds) = self.terms.value(condition) {
            return self.block(before, if holds != 0 { then } else { otherwise });
        }
        let branches = [(condition, then), (self.terms.not(condition), otherwise)];
        let forks_by = |picker| branches.iter().any(|branch| forks(branch.1, picker));
        let chooses = forks_by(Picker::Scheduler);
        let mut ends = Vec::new();
        for (condition, statements) in branches {
            let mut path = before.clone();
            let narrowed = if chooses { &mut path.guard } else { &mut path.possible };
            *narrowed = self.terms.and([*narrowed, condition]);
            ends.push(self.block(path, statements)?);
        }
        if chooses || forks_by(Picker::Coin) {
            return Ok(ends.concat());
        }
        // A branch that cannot be taken has no path, and then the other one is always right.
        let mut taken = ends.iter().filter_map(|paths| paths.first());
        let Some(a) = taken.next() else { return Ok(Vec::new()) };
        let b = taken.next().unwrap_or(a);
        for &(cell, _) in a.cells.iter().chain(&b.cells) {
            let [a, b] = [a, b].map(|end| end.written(cell).unwrap_or_else(|| self.before_the_step(cell)));
            before.write(cell, self.terms.select(condition, a, b));
        }
        Ok(vec![before])
    }

    fn with(
        &mut self,
        coin: LocalId,
        probability: &Expr,
        then: &[Stmt],
        otherwise: &[Stmt],
    ) -> Unrolled<Vec<MovePath>> {
        let heads = self.real(probability)?;
        let tails = Real::binary(Operator::Subtract, Real::number(1), heads.clone());
        let mut less = |a: Real, b: Real| self.compare(Comparison::Less, Value::Real(a), Value::Real(b));
        let invalid = [less(heads.clone(), Real::number(0)), less(Real::number(1), heads.clone())];
        let positive = [less(Real::number(0), heads.clone()), less(heads.clone(), Real::number(1))];
        invalid.into_iter().for_each(|invalid| self.fail(invalid));
        let before = std::mem::take(&mut self.path);
        let mut paths = Vec::new();
        let sides = [(Term::TRUE, heads, then), (Term::FALSE, tails, otherwise)];
        for ((side, probability, statements), positive) in sides.into_iter().zip(positive) {
            let mut path = before.clone();
            path.possible = self.terms.and([path.possible, positive]);
            path.toss(coin, side, probability);
            paths.extend(self.block(path, statements)?);
        }
        Ok(paths)
    }

    /// `uniform` or `choose`.
    fn pick(&mut self, local: LocalId, generator: &Generator, picker: Picker) -> Unrolled<Vec<MovePath>> {
        let items = self.generate(generator, Needed::AllItems)?;
        self.fail_if_empty(&items);
        let count = self.length(&items);
        let share = Real::binary(Operator::Divide, Real::number(1), self.as_real(Value::Term(count)));
        let forks_bytes = items.len() * self.path.bytes();
        self.path_bytes += forks_bytes;
        self.check_budget()?;
        self.path_bytes -= forks_bytes;
        let mut forks = Vec::with_capacity(items.len());
        for (position, (present, item)) in items.into_iter().enumerate() {
            let mut path = self.path.clone();
            let Value::Term(value) = item else { unreachable!("the type checker allows no fraction here") };
            path.locals.push((local, item));
            if picker == Picker::Coin {
                path.possible = self.terms.and([path.possible, present]);
                path.toss(local, value, share.clone());
            } else {
                path.guard = self.terms.and([path.guard, present]);
                path.choice_count = self.terms.binary(Binary::Multiply, path.choice_count, count);
                path.chosen.push((local, position, value));
            }
            self.check_budget()?;
            forks.push(path);
        }
        Ok(forks)
    }

    fn assign(&mut self, place: &Place, value: &Expr) -> Unrolled<()> {
        let value = self.term(value)?;
        for (condition, slot) in self.slots(place)? {
            let domain = &self.instance.slots[slot].domain;
            let position = self.under(condition, |unroller| unroller.position_in(value, domain));
            self.write_if(condition, Cell::Position(slot), position);
        }
        Ok(())
    }

    fn send(&mut self, place: &Place, message: &Expr) -> Unrolled<()> {
        let message = self.term(message)?;
        let drops_when_full = matches!(
            self.instance.protocol.variables[place.variable.0].home,
            Home::Channel { drops_when_full: true, .. }
        );
        for (condition, slot) in self.slots(place)? {
            let queue = self.queue(slot);
            let code = self.cell(Cell::Position(slot));
            let length = self.cell(Cell::Length(slot));
            let position = self.under(condition, |unroller| unroller.position(message, queue.messages));
            let has_room = self.terms.less_than(length, queue.capacity.into());
            if !drops_when_full {
                self.under(condition, |unroller| unroller.fail_unless(has_room));
            }
            let added = if queue.is_unordered {
                let longer = self.with_message(queue, code, position)?;
                self.terms.sum(0, [(longer, 1), (code, -1)])
            } else {
                let weights = (0..queue.capacity.max(1)).map(|place| queue.messages.size.pow(place) as i64);
                let weight = self.terms.table(length, weights.collect());
                let digit = self.terms.sum(1, [(position, 1)]);
                self.terms.binary(Binary::Multiply, weight, digit)
            };
            let sent = self.terms.and([condition, has_room]);
            let added = self.terms.select(sent, added, Term::ZERO);
            self.path.write(Cell::Position(slot), self.terms.sum(0, [(code, 1), (added, 1)]));
            self.path.write(Cell::Length(slot), self.terms.sum(0, [(length, 1), (sent, 1)]));
        }
        Ok(())
    }

    fn receive(&mut self, local: LocalId, place: &Place) -> Unrolled<()> {
        let mut message = None;
        for (condition, slot) in self.slots(place)? {
            let code = self.cell(Cell::Position(slot));
            let (empty, head, tail) = self.split_queue(code, self.queue(slot));
            self.under(condition, |unroller| unroller.fail(empty));
            message = Some(message.map_or(head, |other| self.terms.select(condition, head, other)));
            self.write_if(condition, Cell::Position(slot), tail);
            for (cell, change) in [(Cell::Length(slot), -1), (Cell::Pops(slot), 1)] {
                let old = self.cell(cell);
                self.path.write(cell, self.terms.sum(0, [(old, 1), (condition, change)]));
            }
        }
        self.path.locals.push((local, Value::Term(message.unwrap_or(Term::ZERO))));
        Ok(())
    }
}

/// Whether the statements leave anything to this picker.
fn forks(statements: &[Stmt], picker: Picker) -> bool {
    statements.iter().any(|statement| match &statement.kind {
        StmtKind::Choose(..) => picker == Picker::Scheduler,
        StmtKind::Draw(..) => picker == Picker::Coin,
        StmtKind::With { then, otherwise, .. } => {
            picker == Picker::Coin || forks(then, picker) || forks(otherwise, picker)
        }
        StmtKind::If(_, then, otherwise) => forks(then, picker) || forks(otherwise, picker),
        StmtKind::For(_, _, body) => forks(body, picker),
        StmtKind::Assign(..) | StmtKind::Let(..) | StmtKind::Send(..) | StmtKind::Receive(..) => false,
        StmtKind::Take(..) => false,
    })
}
