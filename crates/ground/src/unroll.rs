//! The state of an unrolling, and its top level: starts, legitimacy and properties.

use stabcheck_lang::Instance;
use stabcheck_lang::model::{self, Clause, Expr, Fact, LocalId};
use stabcheck_verdict::{Budget, ModelLimit, ResourceLimit, ensure_allocatable};

use crate::path::{MovePath, Value};
use crate::program::COPIES;
use crate::{Case, Cost, Form, Goal, Ground, Op, Predicate, Property, Quantity, Real, Term, Terms};

/// The most items in one list, and the most ways for one node to move.
pub(crate) const MAX_CASES: usize = 1 << 16;
/// The most expressions to unroll in one instance.
const MAX_WORK: u64 = 20_000_000;
/// Reading the clock costs more than the rest of a check of the budget.
const CHECKS_BETWEEN_CLOCKS: u32 = 64;

/// The instance is past a limit on unrolling; the text says which.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TooLarge(pub String);

pub(crate) type Unrolled<T> = Result<T, ResourceLimit>;

pub(crate) struct Unroller<'a> {
    pub instance: &'a Instance,
    pub terms: Terms,
    /// What the move has done so far; empty outside a move.
    pub path: MovePath,
    /// What must hold, beyond the path's own conditions, for the present expression to be evaluated.
    conditions: Vec<Term>,
    failures: Vec<Term>,
    /// The failures in a goal that is about configurations. They count whether or not its value is needed.
    goal_failures: Vec<Term>,
    /// The same in a step predicate.
    step_failures: Vec<Term>,
    quantities: Vec<Quantity>,
    stables: Vec<Goal>,
    distances: Vec<Option<Vec<usize>>>,
    /// The facts about the network that have been computed so far.
    pub facts: Vec<(Fact, usize)>,
    work: u64,
    /// A limit that was met by work which cannot stop midway. The unrolling fails with it.
    pub limit_met: Option<ModelLimit>,
    pub budget: &'a Budget,
    /// The memory of the choices and the cases made so far.
    pub kept_bytes: usize,
    /// The memory of the paths that wait to be continued.
    pub path_bytes: usize,
    /// How many bytes the system is known to grant.
    granted: usize,
    checks: u32,
}

/// With no limit on time or memory, other than those on the size of the result.
pub fn unroll(instance: &Instance) -> Result<Ground, TooLarge> {
    unroll_within(instance, &Budget::with_memory(u64::MAX)).map_err(|stopped| match stopped {
        ResourceLimit::GaveUp(limit) => TooLarge(limit.to_string()),
        ResourceLimit::Cancelled | ResourceLimit::TimedOut | ResourceLimit::Memory { .. } => {
            unreachable!("the budget has no end")
        }
    })
}

/// The memory must suffice for [`Ground::bytes_in_use`].
pub fn unroll_within(instance: &Instance, budget: &Budget) -> Result<Ground, ResourceLimit> {
    let protocol = &instance.protocol;
    let mut unroller = Unroller {
        instance,
        terms: Terms::new(instance.slots.iter().map(|slot| slot.domain.size()).collect()),
        path: MovePath::default(),
        conditions: Vec::new(),
        failures: Vec::new(),
        goal_failures: Vec::new(),
        step_failures: Vec::new(),
        quantities: Vec::new(),
        stables: Vec::new(),
        distances: vec![None; instance.network.nodes()],
        facts: Vec::new(),
        work: 0,
        limit_met: None,
        budget,
        kept_bytes: 0,
        path_bytes: 0,
        granted: 0,
        checks: 0,
    };
    let nodes = (0..instance.network.nodes()).map(|node| unroller.node(node)).collect::<Unrolled<_>>()?;
    let starts = protocol.starts.as_ref().map(|starts| unroller.predicate(starts)).transpose()?;
    let legitimate = protocol.legitimate.as_ref().map(|legitimate| unroller.predicate(legitimate)).transpose()?;
    let properties = protocol.properties.iter().map(|property| unroller.property(property)).collect::<Unrolled<_>>()?;
    unroller.spend()?;
    let Unroller { terms, quantities, stables, .. } = unroller;
    Ok(Ground { terms, nodes, starts, legitimate, properties, quantities, stables })
}

impl Unroller<'_> {
    pub fn spend(&mut self) -> Unrolled<()> {
        if let Some(limit) = self.limit_met.clone() {
            return Err(limit.into());
        } else if !self.may_spend(1) {
            return Err(ModelLimit::Expressions { most: MAX_WORK }.into());
        }
        self.check_budget()
    }

    /// Cheap enough to call for each item of a list.
    pub fn check_budget(&mut self) -> Unrolled<()> {
        let failures = self.failures.len() + self.goal_failures.len() + self.step_failures.len();
        let bytes = COPIES * (self.terms.bytes() + self.kept_bytes + failures * size_of::<Term>()) + self.path_bytes;
        self.budget.afford(bytes as u128)?;
        if bytes > self.granted {
            self.granted = bytes + bytes / 2;
            ensure_allocatable(self.granted as u128)?;
        }
        self.checks = self.checks.wrapping_add(1);
        if self.checks.is_multiple_of(CHECKS_BETWEEN_CLOCKS) { self.budget.check_cancelled() } else { Ok(()) }
    }

    /// Fractions are trees, which can double in size with each operation; this counts towards the limit.
    /// Past it any value will do, since the unrolling then fails.
    pub fn weighed(&mut self, real: Real) -> Real {
        self.work = self.work.saturating_add(real.size());
        if self.work > MAX_WORK { Real::number(1) } else { real }
    }

    /// Counts work that cannot stop midway, and says whether it is within the limit. If not, any value will
    /// do, since the unrolling then fails.
    pub fn may_spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work as u64);
        self.work <= MAX_WORK
    }

    /// Records that the model fails if this point is reached while `when` holds.
    pub fn fail(&mut self, when: Term) {
        if when != Term::FALSE {
            let reached = [self.path.guard, self.path.possible, when];
            self.failures.push(self.terms.and(self.conditions.iter().copied().chain(reached)));
        }
    }

    pub fn fail_unless(&mut self, fine: Term) {
        let when = self.terms.not(fine);
        self.fail(when);
    }

    /// Unrolls something that is evaluated only where `condition` holds.
    pub fn under<T>(&mut self, condition: Term, f: impl FnOnce(&mut Self) -> T) -> T {
        self.conditions.push(condition);
        let result = f(self);
        self.conditions.pop();
        result
    }

    pub fn binding<T>(&mut self, local: LocalId, value: Value, f: impl FnOnce(&mut Self) -> T) -> T {
        self.path.locals.push((local, value));
        let result = f(self);
        self.path.locals.pop();
        result
    }

    /// Unrolls something on its own, and gives back where it fails.
    pub fn isolated<T>(&mut self, f: impl FnOnce(&mut Self) -> Unrolled<T>) -> Unrolled<(T, Term)> {
        let outer_conditions = std::mem::take(&mut self.conditions);
        let outer_failures = std::mem::take(&mut self.failures);
        let result = f(self)?;
        self.conditions = outer_conditions;
        let failures = std::mem::replace(&mut self.failures, outer_failures);
        Ok((result, self.terms.or(failures)))
    }

    pub fn distances(&mut self, source: usize) -> &[usize] {
        self.distances[source].get_or_insert_with(|| self.instance.network.distances(source))
    }

    fn predicate(&mut self, expr: &Expr) -> Unrolled<Predicate> {
        let (holds, fails) = self.isolated(|unroller| unroller.term(expr))?;
        Ok(Predicate { holds, fails })
    }

    fn property(&mut self, property: &model::Property) -> Unrolled<Property> {
        let mut cases = Vec::new();
        let ((), fails) = self.isolated(|unroller| {
            unroller.clauses(&property.bindings, Term::TRUE, &mut |unroller, _| {
                let binding = unroller.bound_values(&property.bindings);
                let case = Case { binding, form: unroller.form(&property.form)? };
                unroller.kept_bytes += case.bytes();
                cases.push(case);
                Ok(())
            })
        })?;
        let fails = self.terms.or(self.goal_failures.drain(..).chain([fails]));
        Ok(Property { cases, fails, step_fails: self.terms.or(self.step_failures.drain(..)) })
    }

    fn bound_values(&self, clauses: &[Clause]) -> Vec<(LocalId, i64)> {
        let value = |clause: &Clause| match clause {
            Clause::For(local, _) => match self.path.local(*local) {
                Value::Term(term) => Some((*local, self.terms.bounds(*term).low)),
                Value::Real(_) | Value::Sequence(_) => None,
            },
            Clause::If(_) => None,
        };
        clauses.iter().filter_map(value).collect()
    }

    fn form(&mut self, form: &model::Form) -> Unrolled<Form> {
        Ok(match form {
            model::Form::Always(p) => Form::Always(self.term(p)?),
            model::Form::Step(r) => Form::Step(self.step_predicate(r)?),
            model::Form::Converges(p) => Form::Converges(self.term(p)?),
            model::Form::LeadsTo(p, q) => Form::LeadsTo(self.term(p)?, self.term(q)?),
            model::Form::EventuallyAlways(goal) => Form::EventuallyAlways(self.goal(goal)?),
        })
    }

    fn step_predicate(&mut self, expr: &Expr) -> Unrolled<Term> {
        let predicate = self.predicate(expr)?;
        self.step_failures.push(predicate.fails);
        Ok(predicate.holds)
    }

    pub fn quantity(&mut self, quantity: &model::Quantity) -> Unrolled<Real> {
        let quantity = match quantity {
            model::Quantity::Most(cost, goal) => Quantity::Most(self.cost(cost)?, self.goal(goal)?),
            model::Quantity::Expected(cost, goal) => Quantity::Expected(self.cost(cost)?, self.goal(goal)?),
            model::Quantity::Chance(goal, steps) => {
                let steps = self.term(steps)?;
                let negative = self.terms.less_than(steps, 0);
                self.fail(negative);
                Quantity::Chance(self.goal(goal)?, self.terms.bounds(steps).low.max(0) as u64)
            }
        };
        Ok(Real::Quantity(position_or_push(&mut self.quantities, quantity)))
    }

    /// `stable(P)` is false if a run can reach a place where P is false. Otherwise it fails if a run can reach
    /// a place where P fails.
    pub fn stable(&mut self, goal: &model::Goal) -> Unrolled<Term> {
        let Predicate { holds, fails } = self.predicate(goal.predicate())?;
        let [never_false, never_fails] = [self.terms.or([holds, fails]), self.terms.not(fails)].map(|term| {
            let goal = match goal {
                _ if term == Term::TRUE => return term,
                model::Goal::Configuration(_) => Goal::Configuration(term),
                model::Goal::Step(_) => Goal::Step(term),
            };
            self.terms.make(Op::Stable(position_or_push(&mut self.stables, goal)))
        });
        self.under(never_false, |unroller| unroller.fail_unless(never_fails));
        Ok(never_false)
    }

    fn cost(&mut self, cost: &model::Cost) -> Unrolled<Cost> {
        Ok(match cost {
            model::Cost::Steps => Cost::Steps,
            model::Cost::Moves => Cost::Moves,
            model::Cost::Rounds => Cost::Rounds,
            model::Cost::Count(r) => Cost::Count(self.step_predicate(r)?),
        })
    }

    fn goal(&mut self, goal: &model::Goal) -> Unrolled<Goal> {
        Ok(match goal {
            model::Goal::Step(r) => Goal::Step(self.step_predicate(r)?),
            model::Goal::Configuration(p) => {
                let predicate = self.predicate(p)?;
                self.goal_failures.push(predicate.fails);
                Goal::Configuration(predicate.holds)
            }
        })
    }
}

fn position_or_push<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

pub(crate) fn too_many() -> ResourceLimit {
    ModelLimit::Cases { most: MAX_CASES }.into()
}
