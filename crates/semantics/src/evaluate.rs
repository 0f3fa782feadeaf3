//! The value of an expression.

use dashu_ratio::RBig;
use stabcheck_lang::instance::EnumLayout;
use stabcheck_lang::limits;
use stabcheck_lang::model::{
    Comparison, EnumId, Expr, ExprKind, Fact, LocalId, NONE, NodeFact, Operator, RuleId, Sort, Span,
};
use stabcheck_network::UNREACHABLE;
use stabcheck_verdict::{ModelLimit, ResourceLimit};

use crate::distances::lightest_path;
use crate::failure::{Eval, EvalError, unknown};
use crate::number::{self, Datum, Number, Undefined};
use crate::scope::{Scope, lookup};

/// From this length on, one operation on a fraction is worth a look at the clock.
const SLOW_FRACTION_BITS: usize = 1024;

impl<'a> Scope<'a> {
    pub fn holds(&mut self, expr: &Expr) -> Eval<bool> {
        Ok(self.int(expr)? != 0)
    }

    pub fn int(&mut self, expr: &Expr) -> Eval<i64> {
        let value = self.value(expr)?;
        self.whole(value, expr.span)
    }

    pub fn whole(&self, value: Datum, span: Span) -> Eval<i64> {
        match value {
            Datum::Int(value) => Ok(value),
            Datum::Ratio(_) => self.fail(span, "this must be an integer, not a fraction".to_owned()),
            Datum::Compound(_) => self.fail(span, "this must be an integer, not a collection".to_owned()),
        }
    }

    pub fn fraction(&mut self, expr: &Expr) -> Eval<RBig> {
        match self.value(expr)?.number() {
            Number::Between(value, _) => Ok(value),
            Number::Infinite => self.fail(expr.span, "this must be finite".to_owned()),
        }
    }

    pub fn value(&mut self, expr: &Expr) -> Eval<Datum> {
        let span = expr.span;
        Ok(match &expr.kind {
            ExprKind::Literal(value) => Datum::Int(*value),
            ExprKind::Local(local) => lookup(&self.locals, *local).ok_or_else(unknown)?.clone(),
            ExprKind::Let(local, value, body) => {
                let value = self.value(value)?;
                self.bound(*local, value, |scope| scope.value(body))?
            }
            ExprKind::Read(place) => {
                let slot = self.slot(place, span)?;
                Datum::Int(self.read(slot)?)
            }
            ExprKind::Exists(place) => {
                self.context.instance.slot(place.variable, self.position(&place.at)?).is_some().into()
            }
            ExprKind::Stable(goal) => self.stable(goal)?.into(),
            ExprKind::Not(inner) => (!self.holds(inner)?).into(),
            ExprKind::And(left, right) => (self.holds(left)? && self.holds(right)?).into(),
            ExprKind::Or(left, right) => (self.holds(left)? || self.holds(right)?).into(),
            ExprKind::If(condition, then, otherwise) => {
                let branch = if self.holds(condition)? { then } else { otherwise };
                self.value(branch)?
            }
            ExprKind::Compare(comparison, left, right) => self.compare(*comparison, left, right)?.into(),
            ExprKind::Arithmetic(operator, left, right) => {
                let left = self.value(left)?;
                let right = self.value(right)?;
                self.apply(&left, *operator, &right, expr)?
            }
            ExprKind::Infinite => Number::Infinite.into(),
            ExprKind::Constant(constant) => self.constant(constant.0, expr.sort)?,
            ExprKind::Snd(inner) => Datum::Int(self.snd(inner)?),

            ExprKind::Fact(fact) => self.fact(*fact, span)?.into(),
            ExprKind::OfNode(fact, node) => Datum::Int(self.node_fact(*fact, node, span)?),
            ExprKind::Source(edge) => self.context.instance.edges[self.position(edge)?].0.into(),
            ExprKind::Target(edge) => self.context.instance.edges[self.position(edge)?].1.into(),
            ExprKind::Between(source, target) => self.between(source, target, span)?.into(),
            ExprKind::Distance(source, target) => self.distance(source, target, span)?.into(),
            ExprKind::WeightedDistance { from, to, edge, weight } => {
                Datum::Int(self.weighted_distance(from, to, *edge, weight, span)?)
            }

            ExprKind::Construct(id, variant, fields) => Datum::Int(self.construct(*id, *variant, fields)?),
            ExprKind::Is(inner, variant) => (self.decode(inner)?.1 == *variant).into(),
            ExprKind::Field { of, variant, field } => Datum::Int(self.field(of, *variant, *field, span)?),

            ExprKind::Compound(operation, operands) => self.operate(*operation, operands, span)?,

            ExprKind::Len(list) => Datum::Int(self.list(list, span)?.len()),
            ExprKind::Index(list, index) => self.index(list, index, span)?,
            ExprKind::Aggregate(aggregator, generator) => self.aggregate(*aggregator, generator, expr)?,

            ExprKind::Next(inner) => self.next(inner)?,
            ExprKind::Moved(node, rules) => self.moved(node, rules)?.into(),
            ExprKind::Faults => self.faults(span)?.into(),
            ExprKind::Quantity(quantity) => {
                let quantities = self.quantities.ok_or_else(unknown)?;
                quantities.quantity(quantity, &self.locals, self.view).ok_or_else(unknown)?.into()
            }
        })
    }

    fn compare(&mut self, comparison: Comparison, left: &Expr, right: &Expr) -> Eval<bool> {
        match (self.value(left)?, self.value(right)?) {
            (Datum::Int(left), Datum::Int(right)) => Ok(number::satisfies(left.cmp(&right), comparison)),
            (Datum::Compound(left), Datum::Compound(right)) => Ok(number::satisfies(left.cmp(&right), comparison)),
            (left, right) => {
                left.number().compare(comparison, &right.number()).ok_or_else(|| Box::new(EvalError::Unsettled))
            }
        }
    }

    /// Each operation may double a fraction's length, and one on a long fraction cannot be interrupted.
    fn admit_fraction(&self, bits: usize) -> Result<(), ResourceLimit> {
        if bits > limits::FRACTION_BITS {
            return Err(ModelLimit::LongFraction { bits: limits::FRACTION_BITS }.into());
        }
        if bits > SLOW_FRACTION_BITS { self.context.budget.check_cancelled() } else { Ok(()) }
    }

    /// `whole` is the expression that the result belongs to. If that is a fraction, 64 bits are no limit.
    pub fn apply(&self, left: &Datum, operator: Operator, right: &Datum, whole: &Expr) -> Eval<Datum> {
        let result = match whole.sort {
            Sort::Ratio => {
                self.admit_fraction(left.bits().max(right.bits()))?;
                left.number().apply(operator, &right.number()).map(Datum::from)
            }
            Sort::Bool | Sort::Int | Sort::Node | Sort::Edge | Sort::Enum(_) | Sort::Compound(_) => {
                number::apply(left, operator, right)
            }
        };
        result.or_else(|undefined| match undefined {
            Undefined::Because(reason) => self.fail(whole.span, reason),
            Undefined::Unsettled => Err(Box::new(EvalError::Unsettled)),
        })
    }

    fn constant(&self, constant: usize, sort: Sort) -> Eval<Datum> {
        let value = self.context.instance.constants.get(constant).ok_or_else(unknown)?;
        Ok(match i64::try_from(value.numerator()) {
            Ok(whole) if sort != Sort::Ratio => Datum::Int(whole),
            _ => Number::exact(value.clone()).into(),
        })
    }

    fn snd(&mut self, inner: &Expr) -> Eval<i64> {
        let value = self.int(inner)?;
        if value <= 0 {
            return self.fail(inner.span, format!("`snd` needs a positive number, and this is {value}"));
        }
        let mut divisor = 2;
        while value % divisor == 0 {
            divisor += 1;
        }
        Ok(divisor)
    }

    fn fact(&self, fact: Fact, span: Span) -> Eval<usize> {
        let instance = self.context.instance;
        let facts = self.context.facts;
        match fact {
            Fact::Nodes => Ok(self.context.nodes()),
            Fact::MaxDegree => Ok(facts.max_degree(instance)),
            Fact::EdgeCount => Ok(instance.network.edge_count_in(instance.protocol.family)),
            Fact::LongestHole => Ok(facts.longest_hole(instance, self.context.budget)?),
            Fact::Cyclomatic => Ok(facts.cyclomatic(instance, self.context.budget)?),
            Fact::Root => instance.network.root.ok_or_else(unknown),
            Fact::Diameter => match facts.diameter(instance, self.context.budget)? {
                UNREACHABLE => self.fail(span, "the network is not connected, so it has no diameter".to_owned()),
                diameter => Ok(diameter),
            },
        }
    }

    fn node_fact(&mut self, fact: NodeFact, node: &Expr, span: Span) -> Eval<i64> {
        let node = self.position(node)?;
        let instance = self.context.instance;
        let (pred, succ) = instance.direction.get(node).copied().unwrap_or_default();
        let (answer, what) = match fact {
            NodeFact::IsRoot => return Ok((instance.network.root == Some(node)).into()),
            NodeFact::IsBottom => return Ok(pred.is_none().into()),
            NodeFact::IsTop => return Ok(succ.is_none().into()),
            NodeFact::Parent => return self.parent(node, span),
            NodeFact::Id => (instance.network.ids.as_ref().map(|ids| ids[node]), "id"),
            NodeFact::Pred => (pred, "pred"),
            NodeFact::Succ => (succ, "succ"),
        };
        let missing = || self.failure(span, format!("node {} has no `{what}`", self.name(node)));
        Ok(answer.ok_or_else(missing)? as i64)
    }

    pub(crate) fn parent(&self, node: usize, span: Span) -> Eval<i64> {
        match self.context.instance.parents.get(node) {
            Some(parent) => Ok(parent.map_or(NONE, |parent| parent as i64)),
            None => self.fail(span, "the network is not a tree, so its nodes have no parent or children".to_owned()),
        }
    }

    fn between(&mut self, source: &Expr, target: &Expr, span: Span) -> Eval<usize> {
        let source = self.position(source)?;
        let target = self.position(target)?;
        let missing = || format!("there is no edge from node {} to node {}", self.name(source), self.name(target));
        self.context.instance.edge(source, target).ok_or_else(|| self.failure(span, missing()))
    }

    fn distance(&mut self, source: &Expr, target: &Expr, span: Span) -> Eval<usize> {
        let source = self.position(source)?;
        let target = self.position(target)?;
        match self.context.facts.distance(self.context.instance, source, target, self.context.budget)? {
            UNREACHABLE => self.no_path(source, target, span),
            distance => Ok(distance),
        }
    }

    fn weighted_distance(&mut self, from: &Expr, to: &Expr, edge: LocalId, weight: &Expr, span: Span) -> Eval<i64> {
        let source = self.position(from)?;
        let target = self.position(to)?;
        let instance = self.context.instance;
        let mut weights = Vec::with_capacity(instance.edges.len());
        for (position, &(p, q)) in instance.edges.iter().enumerate() {
            self.turn()?;
            let value = self.bound(edge, position.into(), |scope| scope.int(weight))?;
            if !(0..=limits::HEAVIEST_EDGE).contains(&value) {
                let edge = instance.network.edge_name(p, q);
                let most = limits::HEAVIEST_EDGE;
                return self.fail(weight.span, format!("the edge {edge} weighs {value}, and `dist` needs 0 to {most}"));
            }
            weights.push(value);
        }
        lightest_path(instance, &weights, source, target).map_or_else(|| self.no_path(source, target, span), Ok)
    }

    fn no_path<T>(&self, source: usize, target: usize, span: Span) -> Eval<T> {
        self.fail(span, format!("no path leads from node {} to node {}", self.name(source), self.name(target)))
    }

    pub fn layout(&self, id: EnumId) -> Eval<&'a EnumLayout> {
        self.context.instance.enums.get(id.0).filter(|layout| !layout.variants.is_empty()).ok_or_else(unknown)
    }

    fn variant_name(&self, id: EnumId, variant: usize) -> &str {
        &self.context.instance.protocol.enums[id.0].variants[variant].name
    }

    fn construct(&mut self, id: EnumId, variant: usize, fields: &[Expr]) -> Eval<i64> {
        let layout = self.layout(id)?;
        let mut values = Vec::with_capacity(fields.len());
        for (field, interval) in fields.iter().zip(&layout.variants[variant]) {
            let value = self.int(field)?;
            if interval.position(value).is_none() {
                let name = self.variant_name(id, variant);
                let message = format!("{value} is outside {interval}, the range of this field of `{name}`");
                return self.fail(field.span, message);
            }
            values.push(value);
        }
        layout.encode(variant, &values).ok_or_else(unknown)
    }

    fn decode(&mut self, expr: &Expr) -> Eval<(EnumId, usize, Vec<i64>)> {
        let Sort::Enum(id) = expr.sort else {
            return self.fail(expr.span, "this is not a value of an enum".to_owned());
        };
        let code = self.int(expr)?;
        let (variant, fields) = self.layout(id)?.decode(code);
        Ok((id, variant, fields))
    }

    fn field(&mut self, of: &Expr, variant: usize, field: usize, span: Span) -> Eval<i64> {
        let (id, actual, fields) = self.decode(of)?;
        if actual != variant {
            let actual = self.variant_name(id, actual);
            let wanted = self.variant_name(id, variant);
            return self.fail(span, format!("this value is `{actual}`, so it has no field of `{wanted}`"));
        }
        Ok(fields[field])
    }

    fn next(&mut self, inner: &Expr) -> Eval<Datum> {
        let (_, after) = self.step.ok_or_else(unknown)?;
        let view = std::mem::replace(&mut self.view, after);
        let value = self.value(inner);
        self.view = view;
        value
    }

    fn moved(&mut self, node: &Expr, rules: &[RuleId]) -> Eval<bool> {
        let node = self.position(node)?;
        let (moves, _) = self.step.ok_or_else(unknown)?;
        let own = moves.iter().find(|made| made.node == node);
        Ok(own.is_some_and(|made| rules.is_empty() || rules.iter().any(|rule| made.rules.contains(rule))))
    }

    fn faults(&mut self, span: Span) -> Eval<usize> {
        for slot in 0..self.context.instance.slots.len() {
            self.read(slot)?;
        }
        let faults = self.context.faults(self.view)?;
        let undefined = "no configuration is legitimate, so `faults` has no value";
        faults.ok_or_else(|| self.failure(span, undefined.to_owned()))
    }
}
