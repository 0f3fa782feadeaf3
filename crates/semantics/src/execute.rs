//! One node's move, on its private view of the configuration.

use dashu_ratio::RBig;
use indexmap::IndexMap;
use stabcheck_lang::Instance;
use stabcheck_lang::instance::Domain;
use stabcheck_lang::model::{Clause, Expr, Generator, Home, List, LocalId, NONE, Place, RuleId, Span, Stmt, StmtKind};
use stabcheck_verdict::Pick;

use crate::failure::Eval;
use crate::number::Datum;
use crate::scope::{Context, Scope};

/// Picks one of some distinct values, each with its probability, by its position.
pub type Decide<'d> = dyn FnMut(&[(i64, RBig)]) -> usize + 'd;

/// What a move did, once everything was chosen and every coin had fallen.
#[derive(Clone, Debug)]
pub struct Effect {
    pub chosen: Vec<Pick>,
    /// The probability that the random scheduler picks `chosen`.
    pub choice_probability: RBig,
    pub coins: Vec<Pick>,
    pub probability: RBig,
    pub assignments: Vec<(usize, i64)>,
    /// Each receipt, like each send, is a channel's slot and a message.
    pub receipts: Vec<(usize, i64)>,
    pub sends: Vec<(usize, i64)>,
}

impl Effect {
    /// About the memory that it holds, in lists that may be twice as long as their contents.
    pub fn bytes(&self) -> usize {
        let entries =
            self.chosen.len() + self.coins.len() + self.assignments.len() + self.receipts.len() + self.sends.len();
        4 * size_of::<Self>() + 2 * size_of::<Pick>() * entries
    }
}

/// Merges the moves of one step: the received messages are removed, and then the sends are appended.
pub fn apply(instance: &Instance, effects: &[&Effect], configuration: &mut [i64]) {
    for &(slot, value) in effects.iter().flat_map(|effect| &effect.assignments) {
        configuration[slot] = value;
    }
    let mut edit = |&(slot, message): &(usize, i64), change: fn(&mut Vec<i64>, i64)| {
        if let Domain::Queue(queue) = instance.slots[slot].domain {
            let mut messages = queue.decode(configuration[slot]);
            change(&mut messages, message);
            configuration[slot] = queue.encode(&messages);
        }
    };
    effects.iter().flat_map(|effect| &effect.receipts).for_each(|receipt| edit(receipt, remove_first));
    effects.iter().flat_map(|effect| &effect.sends).for_each(|send| edit(send, Vec::push));
}

fn remove_first(messages: &mut Vec<i64>, message: i64) {
    if let Some(position) = messages.iter().position(|&other| other == message) {
        messages.remove(position);
    }
}

pub fn execute(
    context: Context,
    configuration: &[i64],
    node: usize,
    rules: &[RuleId],
    decide: &mut Decide,
) -> Eval<Effect> {
    let effect = Effect {
        chosen: Vec::new(),
        choice_probability: RBig::ONE,
        coins: Vec::new(),
        probability: RBig::ONE,
        assignments: Vec::new(),
        receipts: Vec::new(),
        sends: Vec::new(),
    };
    let mut mover = Mover { scope: context.at_node(configuration, node), effect, decide };
    for rule in rules {
        mover.block(&context.instance.protocol.rules[rule.0].body)?;
    }
    Ok(mover.effect)
}

struct Mover<'a, 'd> {
    scope: Scope<'a>,
    effect: Effect,
    decide: &'a mut Decide<'d>,
}

impl Mover<'_, '_> {
    fn block(&mut self, block: &[Stmt]) -> Eval<()> {
        block.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Stmt) -> Eval<()> {
        let span = statement.span;
        match &statement.kind {
            StmtKind::Assign(place, value) => self.assign(place, value, span)?,
            StmtKind::Let(local, value) => {
                let value = self.scope.value(value)?;
                self.bind(*local, value);
            }
            StmtKind::If(condition, then, otherwise) => {
                let branch = if self.scope.holds(condition)? { then } else { otherwise };
                self.block(branch)?;
            }
            StmtKind::For(local, list, body) => {
                for item in self.scope.turns_of(list, span)?.iter() {
                    self.scope.turn()?;
                    self.scope.context.budget.afford(2 * self.effect.bytes() as u128)?;
                    self.bind(*local, item);
                    self.block(body)?;
                }
            }
            StmtKind::With { coin, probability, then, otherwise } => {
                let sides = self.sides(probability)?;
                let branch = if self.toss(*coin, &sides) == 1 { then } else { otherwise };
                self.block(branch)?;
            }
            StmtKind::Draw(local, generator) => {
                let items = self.weighted("uniform", generator, span)?;
                self.toss(*local, &items);
            }
            StmtKind::Choose(local, generator) => {
                let items = self.weighted("choose", generator, span)?;
                let (value, choice_probability) = &items[(self.decide)(&items)];
                self.effect.chosen.push(Pick { local: *local, value: *value });
                self.effect.choice_probability *= choice_probability;
                self.bind(*local, Datum::Int(*value));
            }
            StmtKind::Send(place, message) => self.send(place, message, span)?,
            StmtKind::Receive(local, place) => {
                let head = self.head(place, span)?;
                self.take(place, head, span)?;
                self.bind(*local, Datum::Int(head));
            }
            StmtKind::Take(place, message) => {
                let message = self.scope.int(message)?;
                self.take(place, message, span)?;
            }
        }
        Ok(())
    }

    fn bind(&mut self, local: LocalId, value: Datum) {
        self.scope.locals.retain(|(bound, _)| *bound != local);
        self.scope.locals.push((local, value));
    }

    fn assign(&mut self, place: &Place, value: &Expr, span: Span) -> Eval<()> {
        let slot = self.scope.slot(place, span)?;
        let value = self.scope.int(value)?;
        let declared = &self.scope.context.instance.slots[slot];
        if !declared.admits(value) {
            let name = self.scope.describe_slot(slot);
            let message = match &declared.domain {
                _ if let Some(floor) = declared.floor => {
                    format!("{name} is assigned {value}, outside its range {floor}..")
                }
                Domain::Range(range) => format!("{name} is assigned {value}, outside its range {range}"),
                _ if value == NONE => format!("{name} is assigned `none`, and its type is not `neighbor or none`"),
                _ => format!("{name} is assigned node {}, which is not a neighbour", self.scope.name(value as usize)),
            };
            return self.scope.fail(span, message);
        }
        self.scope.writes.push((slot, value));
        self.effect.assignments.push((slot, value));
        Ok(())
    }

    /// The ways that a coin can fall.
    fn sides(&mut self, probability: &Expr) -> Eval<Vec<(i64, RBig)>> {
        let heads = self.scope.fraction(probability)?;
        if heads < RBig::ZERO || heads > RBig::ONE {
            return self.scope.fail(probability.span, format!("the probability {heads} is outside 0 to 1"));
        }
        let tails = RBig::ONE - &heads;
        Ok([(1, heads), (0, tails)].into_iter().filter(|(_, probability)| !probability.is_zero()).collect())
    }

    fn weighted(&mut self, word: &str, generator: &Generator, span: Span) -> Eval<Vec<(i64, RBig)>> {
        let bytes_each = 2 * size_of::<(i64, RBig)>();
        let items = self.scope.collect(&generator.clauses, span, bytes_each, |scope| scope.int(&generator.item))?;
        if items.is_empty() {
            // This is how a `receive` from an unordered channel chooses.
            if let [Clause::For(_, List::Messages(place))] = generator.clauses.as_slice()
                && generator.item.span == span
            {
                self.head(place, span)?;
            }
            return self.scope.fail(span, format!("this `{word}` is of nothing: no item qualifies"));
        }
        let mut times = IndexMap::<i64, usize>::new();
        for &item in &items {
            *times.entry(item).or_default() += 1;
        }
        Ok(times.into_iter().map(|(item, times)| (item, RBig::from_parts(times.into(), items.len().into()))).collect())
    }

    fn toss(&mut self, local: LocalId, sides: &[(i64, RBig)]) -> i64 {
        let (value, probability) = &sides[(self.decide)(sides)];
        self.effect.coins.push(Pick { local, value: *value });
        self.effect.probability *= probability;
        self.bind(local, Datum::Int(*value));
        *value
    }

    fn send(&mut self, place: &Place, message: &Expr, span: Span) -> Eval<()> {
        let (slot, queue) = self.scope.channel(place, span)?;
        let message = self.scope.int(message)?;
        if queue.messages.position(message).is_none() {
            let name = self.scope.describe_slot(slot);
            let range = queue.messages;
            return self.scope.fail(span, format!("{message} is sent on {name}, whose messages are {range}"));
        }
        let mut messages = queue.decode(self.scope.read(slot)?);
        let home = &self.scope.context.instance.protocol.variables[place.variable.0].home;
        if messages.len() < queue.capacity as usize {
            messages.push(message);
            self.scope.writes.push((slot, queue.encode(&messages)));
            self.effect.sends.push((slot, message));
        } else if !matches!(home, Home::Channel { drops_when_full: true, .. }) {
            let name = self.scope.describe_slot(slot);
            let capacity = queue.capacity;
            let message = format!(
                "this send finds {name} full: its capacity is {capacity}, and it is not declared `drops when full`"
            );
            return self.scope.fail(span, message);
        }
        Ok(())
    }

    /// The message that a `receive` would take from a FIFO channel.
    fn head(&mut self, place: &Place, span: Span) -> Eval<i64> {
        let (slot, queue) = self.scope.channel(place, span)?;
        let head = queue.decode(self.scope.read(slot)?).first().copied();
        let empty = || format!("this `receive` finds {} empty", self.scope.describe_slot(slot));
        head.ok_or_else(|| self.scope.failure(span, empty()))
    }

    fn take(&mut self, place: &Place, message: i64, span: Span) -> Eval<()> {
        let (slot, queue) = self.scope.channel(place, span)?;
        let mut messages = queue.decode(self.scope.read(slot)?);
        remove_first(&mut messages, message);
        self.scope.writes.push((slot, queue.encode(&messages)));
        self.effect.receipts.push((slot, message));
        Ok(())
    }
}
