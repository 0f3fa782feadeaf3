//! Expressions, to terms.

use std::sync::Arc;

use stabcheck_lang::instance::{Domain, Interval};
use stabcheck_lang::model::{Comparison, EnumId, Expr, ExprKind, Fact, NONE, NodeFact, Operator, Place, Sort};
use stabcheck_verdict::ModelLimit;

use crate::path::{Cell, Value};
use crate::unroll::{MAX_CASES, Unrolled, Unroller, too_many};
use crate::{Binary, Extended, Op, Real, Term, Test};

impl Unroller<'_> {
    pub fn term(&mut self, expr: &Expr) -> Unrolled<Term> {
        match self.value(expr)? {
            Value::Term(term) => Ok(term),
            Value::Real(_) => unreachable!("the type checker allows no fraction here"),
            Value::Sequence(_) => unreachable!("the type checker allows no collection here"),
        }
    }

    pub fn real(&mut self, expr: &Expr) -> Unrolled<Real> {
        let value = self.value(expr)?;
        Ok(self.as_real(value))
    }

    pub fn as_real(&self, value: Value) -> Real {
        match value {
            Value::Real(real) => real,
            Value::Term(term) => self.terms.value(term).map_or(Real::Integer(term), Real::number),
            Value::Sequence(_) => unreachable!("the type checker allows no collection here"),
        }
    }

    pub fn value(&mut self, expr: &Expr) -> Unrolled<Value> {
        self.spend()?;
        let instance = self.instance;
        let integer = match &expr.kind {
            // These may be fractions or collections.
            ExprKind::Infinite => return Ok(Value::Real(Real::Constant(Extended::Infinite))),
            ExprKind::Local(local) => return Ok(self.path.local(*local).clone()),
            ExprKind::Constant(constant) => {
                let value = &self.instance.constants[constant.0];
                return Ok(match i64::try_from(value.numerator()) {
                    Ok(integer) if expr.sort != Sort::Ratio => Value::Term(self.terms.constant(integer)),
                    _ => Value::Real(Real::number(value.clone())),
                });
            }
            ExprKind::Let(local, value, body) => {
                let value = self.value(value)?;
                return self.binding(*local, value, |unroller| unroller.value(body));
            }
            ExprKind::If(condition, then, otherwise) => return self.conditional(condition, then, otherwise),
            ExprKind::Arithmetic(operator, a, b) => {
                let a = self.value(a)?;
                let b = self.value(b)?;
                if let (Operator::Div, Value::Real(fraction)) = (operator, &a) {
                    return self.floor(fraction).map(Value::Term);
                }
                return Ok(self.arithmetic(*operator, a, b, expr.sort));
            }
            ExprKind::Index(list, index) => return self.index(list, index),
            ExprKind::Aggregate(aggregator, generator) => return self.aggregate(*aggregator, generator, expr.sort),
            ExprKind::Compound(operation, operands) => return self.operate(*operation, operands),
            ExprKind::Next(inner) => return self.next(inner),
            ExprKind::Quantity(quantity) => return self.quantity(quantity).map(Value::Real),
            // These never are.
            ExprKind::Literal(value) => Ok(self.terms.constant(*value)),
            ExprKind::Read(place) => self.read(place),
            ExprKind::Exists(Place { variable, at }) => {
                self.lookup(at, |at| Some(instance.slot_at[variable.0].get(at)?.is_some().into()))
            }
            ExprKind::Stable(goal) => self.stable(goal),
            ExprKind::Fact(fact) => self.fact(*fact),
            ExprKind::OfNode(fact, node) => self.node_fact(*fact, node),
            ExprKind::Source(edge) => self.lookup(edge, |edge| Some(instance.edges.get(edge)?.0)),
            ExprKind::Target(edge) => self.lookup(edge, |edge| Some(instance.edges.get(edge)?.1)),
            ExprKind::Between(p, q) => self.of_pair(p, q, |_, p, q| instance.edge(p, q)),
            ExprKind::Distance(p, q) => self.of_pair(p, q, |unroller, p, q| {
                unroller.distances(p).get(q).copied().filter(|&distance| distance != usize::MAX)
            }),
            ExprKind::WeightedDistance { from, to, edge, weight } => self.weighted_distance(from, to, *edge, weight),
            ExprKind::Not(a) => self.term(a).map(|a| self.terms.not(a)),
            ExprKind::And(a, b) => self.and(a, b),
            ExprKind::Or(a, b) => self.or(a, b),
            ExprKind::Compare(comparison, a, b) => {
                let a = self.value(a)?;
                let b = self.value(b)?;
                Ok(self.compare(*comparison, a, b))
            }
            ExprKind::Snd(number) => {
                self.lookup(number, |number| (number > 0).then(|| (2..).find(|divisor| number % divisor != 0))?)
            }
            ExprKind::Construct(id, variant, fields) => self.construct(*id, *variant, fields),
            ExprKind::Is(of, variant) => Ok(self.variant(of, *variant)?.0),
            ExprKind::Field { of, variant, field } => self.field(of, *variant, *field),
            ExprKind::Len(list) => self.len(list),
            ExprKind::Moved(node, rules) => {
                let rules: Vec<_> =
                    if rules.is_empty() { vec![None] } else { rules.iter().copied().map(Some).collect() };
                let node = self.term(node)?;
                self.by_cases(node, |unroller, node| {
                    let ran: Vec<_> = rules.iter().map(|&rule| unroller.terms.make(Op::Moved(node, rule))).collect();
                    Ok(Some(unroller.terms.or(ran)))
                })
            }
            ExprKind::Faults => self.faults(),
        };
        integer.map(Value::Term)
    }

    fn and(&mut self, a: &Expr, b: &Expr) -> Unrolled<Term> {
        let a = self.term(a)?;
        let b = self.term_if(a, b)?;
        Ok(b.map_or(a, |b| self.terms.and([a, b])))
    }

    fn or(&mut self, a: &Expr, b: &Expr) -> Unrolled<Term> {
        let a = self.term(a)?;
        let needed = self.terms.not(a);
        let b = self.term_if(needed, b)?;
        Ok(b.map_or(a, |b| self.terms.or([a, b])))
    }

    /// An operand that is evaluated only where it is needed. `None` if it never is.
    fn term_if(&mut self, needed: Term, expr: &Expr) -> Unrolled<Option<Term>> {
        (needed != Term::FALSE).then(|| self.under(needed, |unroller| unroller.term(expr))).transpose()
    }

    fn conditional(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Unrolled<Value> {
        let condition = self.term(condition)?;
        if let Some(holds) = self.terms.value(condition) {
            return self.value(if holds != 0 { then } else { otherwise });
        }
        let then = self.under(condition, |unroller| unroller.value(then))?;
        let negation = self.terms.not(condition);
        let otherwise = self.under(negation, |unroller| unroller.value(otherwise))?;
        Ok(self.select(condition, then, otherwise))
    }

    pub fn select(&mut self, condition: Term, then: Value, otherwise: Value) -> Value {
        match (condition, then, otherwise) {
            (Term::TRUE, only, _) | (Term::FALSE, _, only) => only,
            (_, Value::Term(a), Value::Term(b)) => Value::Term(self.terms.select(condition, a, b)),
            (_, a @ Value::Sequence(_), b) | (_, a, b @ Value::Sequence(_)) => {
                self.select_sequence(condition, a.items(), b.items())
            }
            (_, a, b) => {
                Value::Real(self.weighed(Real::If(condition, Arc::new(self.as_real(a)), Arc::new(self.as_real(b)))))
            }
        }
    }

    pub fn arithmetic(&mut self, operator: Operator, a: Value, b: Value, sort: Sort) -> Value {
        if let Sort::Compound(_) = sort {
            let is_less = self.compare(Comparison::Less, a.clone(), b.clone());
            return if operator == Operator::Min { self.select(is_less, a, b) } else { self.select(is_less, b, a) };
        }
        match (a, b) {
            (Value::Term(a), Value::Term(b)) if sort != Sort::Ratio => Value::Term(self.of_integers(operator, a, b)),
            (a, b) => {
                let real = self.weighed(Real::binary(operator, self.as_real(a), self.as_real(b)));
                let undefined = self.test(Test::Undefined(real.clone()));
                self.fail(undefined);
                Value::Real(real)
            }
        }
    }

    fn of_integers(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        let (binary, invalid) = match operator {
            Operator::Add => (Binary::Add, Term::FALSE),
            Operator::Subtract => (Binary::Subtract, Term::FALSE),
            Operator::Multiply => (Binary::Multiply, Term::FALSE),
            Operator::Div => (Binary::Div, self.terms.equals(b, 0)),
            Operator::Mod => (Binary::Mod, self.terms.equals(b, 0)),
            Operator::Power => (Binary::Power, self.terms.less_than(b, 0)),
            Operator::Min => (Binary::Min, Term::FALSE),
            Operator::Max => (Binary::Max, Term::FALSE),
            Operator::Divide | Operator::Log | Operator::Root => unreachable!("the result of these is a fraction"),
        };
        let overflows = self.terms.overflows(binary, a, b);
        self.fail(invalid);
        self.fail(overflows);
        self.terms.binary(binary, a, b)
    }

    pub fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Term {
        if matches!(a, Value::Sequence(_)) || matches!(b, Value::Sequence(_)) {
            return self.compare_sequences(comparison, a.items(), b.items());
        }
        let (&Value::Term(a), &Value::Term(b)) = (&a, &b) else {
            let test = Test::Compare(comparison, self.as_real(a), self.as_real(b));
            return self.test(test);
        };
        let opposite = match comparison {
            Comparison::Equal => return self.terms.binary(Binary::Equal, a, b),
            Comparison::Less => return self.terms.binary(Binary::Less, a, b),
            Comparison::NotEqual => self.terms.binary(Binary::Equal, a, b),
            Comparison::LessOrEqual => self.terms.binary(Binary::Less, b, a),
        };
        self.terms.not(opposite)
    }

    fn next(&mut self, inner: &Expr) -> Unrolled<Value> {
        let (value, fails) = self.isolated(|unroller| unroller.value(inner))?;
        let mut after = |term| self.terms.make(Op::Next(term));
        let fails = after(fails);
        let value = value.map(&mut after);
        self.fail(fails);
        Ok(value)
    }

    /// The values that a node, an edge or another natural number may have, each with its
    /// condition. It is a failure for it to be negative, as `none` is.
    pub fn cases(&mut self, term: Term) -> Unrolled<Vec<(Term, usize)>> {
        let values = match self.terms.value(term) {
            Some(value) => vec![value],
            None => self.terms.values(term, MAX_CASES as u64).ok_or_else(too_many)?,
        };
        let mut cases = Vec::new();
        for value in values {
            self.check_budget()?;
            let condition = self.terms.equals(term, value);
            match value {
                ..=NONE => self.fail(condition),
                _ => cases.push((condition, value as usize)),
            }
        }
        Ok(cases)
    }

    /// Applies `f` to each of the term's [`cases`](Self::cases). Where it gives nothing, the model fails.
    pub fn by_cases(
        &mut self,
        term: Term,
        mut f: impl FnMut(&mut Self, usize) -> Unrolled<Option<Term>>,
    ) -> Unrolled<Term> {
        let mut result = None;
        for (condition, value) in self.cases(term)? {
            self.check_budget()?;
            match self.under(condition, |unroller| f(unroller, value))? {
                Some(case) => result = Some(result.map_or(case, |rest| self.terms.select(condition, case, rest))),
                None => self.fail(condition),
            }
        }
        Ok(result.unwrap_or(Term::ZERO))
    }

    fn lookup(&mut self, argument: &Expr, f: impl Fn(usize) -> Option<usize>) -> Unrolled<Term> {
        let argument = self.term(argument)?;
        self.by_cases(argument, |unroller, value| Ok(f(value).map(|result| unroller.terms.constant(result as i64))))
    }

    fn of_pair(&mut self, p: &Expr, q: &Expr, f: impl Fn(&mut Self, usize, usize) -> Option<usize>) -> Unrolled<Term> {
        let p = self.term(p)?;
        let q = self.term(q)?;
        let with = |unroller: &mut Self, p| {
            unroller.by_cases(q, |unroller, q| Ok(f(unroller, p, q).map(|value| unroller.terms.constant(value as i64))))
        };
        self.by_cases(p, |unroller, p| with(unroller, p).map(Some))
    }

    fn fact(&mut self, fact: Fact) -> Unrolled<Term> {
        let network = &self.instance.network;
        let budget = self.budget;
        let known = self.facts.iter().find(|&&(other, _)| other == fact).map(|&(_, value)| value);
        let value = match fact {
            _ if known.is_some() => known,
            Fact::Root => network.root,
            Fact::EdgeCount => Some(network.edge_count_in(self.instance.protocol.family)),
            Fact::LongestHole => Some(network.longest_hole(|| budget.check_cancelled())?),
            Fact::Cyclomatic => Some(network.cyclomatic(|| budget.check_cancelled())?),
            Fact::Nodes => Some(network.nodes()),
            Fact::MaxDegree => network.outs.iter().chain(&network.ins).map(Vec::len).max(),
            Fact::Diameter => (0..network.nodes()).filter_map(|p| self.distances(p).iter().copied().max()).max(),
        };
        self.facts.extend(value.filter(|_| known.is_none()).map(|value| (fact, value)));
        let value = value.and_then(|value| i64::try_from(value).ok());
        self.fail(if value.is_none() { Term::TRUE } else { Term::FALSE });
        Ok(self.terms.constant(value.unwrap_or(0)))
    }

    fn node_fact(&mut self, fact: NodeFact, node: &Expr) -> Unrolled<Term> {
        let instance = self.instance;
        let number = |answer: Option<usize>| answer.map(|answer| answer as i64);
        let of = |node: usize| match fact {
            NodeFact::IsRoot => Some(i64::from(instance.network.root == Some(node))),
            NodeFact::Id => number(instance.network.ids.as_ref()?.get(node).copied()),
            NodeFact::Pred => number(instance.direction.get(node)?.0),
            NodeFact::Succ => number(instance.direction.get(node)?.1),
            NodeFact::IsBottom => Some(i64::from(instance.direction.get(node)?.0.is_none())),
            NodeFact::IsTop => Some(i64::from(instance.direction.get(node)?.1.is_none())),
            NodeFact::Parent => Some(number(*instance.parents.get(node)?).unwrap_or(NONE)),
        };
        let node = self.term(node)?;
        self.by_cases(node, |unroller, node| Ok(of(node).map(|answer| unroller.terms.constant(answer))))
    }

    /// The slots that a place may be, each with its condition.
    pub fn slots(&mut self, place: &Place) -> Unrolled<Vec<(Term, usize)>> {
        let at = self.term(&place.at)?;
        let mut slots = Vec::new();
        for (condition, at) in self.cases(at)? {
            match self.instance.slot_at[place.variable.0].get(at).copied().flatten() {
                Some(slot) => slots.push((condition, slot)),
                None => self.fail(condition),
            }
        }
        Ok(slots)
    }

    fn read(&mut self, place: &Place) -> Unrolled<Term> {
        let mut result = None;
        for (condition, slot) in self.slots(place)? {
            let position = self.cell(Cell::Position(slot));
            let value = self.value_at(position, &self.instance.slots[slot].domain);
            result = Some(result.map_or(value, |rest| self.terms.select(condition, value, rest)));
        }
        Ok(result.unwrap_or(Term::ZERO))
    }

    pub fn within(&mut self, value: Term, interval: Interval) -> Term {
        let high = self.terms.constant(interval.low + (interval.size - 1) as i64);
        let outside = [self.terms.less_than(value, interval.low), self.terms.binary(Binary::Less, high, value)];
        let outside = self.terms.or(outside);
        self.terms.not(outside)
    }

    /// A value's position in an interval; the model fails if it is outside.
    pub fn position(&mut self, value: Term, interval: Interval) -> Term {
        let inside = self.within(value, interval);
        self.fail_unless(inside);
        let low = self.terms.constant(interval.low);
        self.terms.binary(Binary::Subtract, value, low)
    }

    fn construct(&mut self, id: EnumId, variant: usize, fields: &[Expr]) -> Unrolled<Term> {
        let layout = &self.instance.enums[id.0];
        let mut parts = Vec::new();
        let mut stride = 1;
        for (field, &interval) in fields.iter().zip(&layout.variants[variant]) {
            let value = self.term(field)?;
            parts.push((self.position(value, interval), stride));
            stride *= interval.size as i64;
        }
        Ok(self.terms.sum(layout.first_code(variant) as i64, parts))
    }

    /// Whether a value is of a variant, its position among that variant's codes, and its enum.
    fn variant(&mut self, of: &Expr, variant: usize) -> Unrolled<(Term, Term, EnumId)> {
        let Sort::Enum(id) = of.sort else { unreachable!("only an enum has variants") };
        let layout = &self.instance.enums[id.0];
        let first = layout.first_code(variant);
        let end = layout.first_code(variant + 1);
        let code = self.term(of)?;
        let is = self.within(code, Interval { low: first as i64, size: end - first });
        Ok((is, self.terms.sum(-(first as i64), [(code, 1)]), id))
    }

    fn field(&mut self, of: &Expr, variant: usize, field: usize) -> Unrolled<Term> {
        let (is, position, id) = self.variant(of, variant)?;
        self.fail_unless(is);
        let fields = &self.instance.enums[id.0].variants[variant];
        let stride = fields[..field].iter().map(|field| field.size as i64).product();
        let digit = self.digit(position, stride, fields[field].size as i64);
        Ok(self.terms.sum(fields[field].low, [(digit, 1)]))
    }

    fn faults(&mut self) -> Unrolled<Term> {
        let mut parts = Vec::new();
        let mut stride = 1i64;
        for slot in 0..self.instance.slots.len() {
            parts.push((self.terms.digit(slot), stride));
            stride = stride.saturating_mul(self.terms.sizes()[slot] as i64);
            if stride as u64 >= Domain::LIMIT {
                return Err(ModelLimit::FaultsTable.into());
            }
        }
        let index = self.terms.sum(0, parts);
        let faults = self.terms.make(Op::Faults(index));
        let nothing_is_legitimate = self.terms.equals(faults, u8::MAX.into());
        self.fail(nothing_is_legitimate);
        Ok(faults)
    }
}
