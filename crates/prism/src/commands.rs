//! The nodes' modules. Modules synchronize on an action, so its nodes move at once and toss their coins independently.

use std::collections::BTreeMap;

use stabcheck_ground::{Binary, Real, Term, Terms};
use stabcheck_lang::instance::Domain;
use stabcheck_lang::model::{Operator, RuleId};

use crate::error::{Expressed, MAX_UPDATES, too_many_updates};
use crate::export::Export;
use crate::expression::updates;
use crate::schedule::{Action, Participation};

/// One way for the scheduler to move some nodes together, with a branch for each way that their coins can fall.
struct Command {
    guard: Term,
    branches: Vec<Branch>,
}

struct Branch {
    /// Holds where the probability is not 0.
    possible: Term,
    probability: Real,
    moves: Vec<NodeMove>,
}

/// A node, with the positions of its choice and of that choice's outcome.
#[derive(Clone, Copy)]
struct NodeMove {
    node: usize,
    choice: usize,
    outcome: usize,
}

impl Branch {
    fn together_with(&self, other: &Self, terms: &mut Terms) -> Self {
        Self {
            possible: terms.and([self.possible, other.possible]),
            probability: Real::binary(Operator::Multiply, self.probability.clone(), other.probability.clone()),
            moves: [&self.moves[..], &other.moves].concat(),
        }
    }
}

impl Command {
    fn stay(guard: Term) -> Self {
        Self { guard, branches: vec![Branch { possible: Term::TRUE, probability: Real::number(1), moves: Vec::new() }] }
    }
}

/// The number of updates.
fn size(commands: &[Command]) -> usize {
    commands.iter().map(|command| command.branches.len()).sum()
}

impl Export<'_> {
    pub(crate) fn modules(&mut self) -> Expressed<String> {
        let nodes = &self.ground.nodes;
        // PRISM lets an action proceed without a module that has no command for it. So an action is
        // dropped if it needs a node that can never move.
        let can_move = |(&node, &participation): (&usize, &Participation)| {
            participation != Participation::Moves || !nodes[node].choices.is_empty()
        };
        self.schedule.actions.retain(|action| action.participants.iter().all(can_move));

        // Only its own module may write a variable, so channels and shared variables need one module for all.
        let together = self.has_foreign_writes();
        let module_of = |node: usize| if together { 0 } else { node };
        let mut bodies = vec![String::new(); module_of(nodes.len() - 1) + 1];
        for (slot, variable) in self.instance.slots.iter().zip(&self.printer.variables) {
            bodies[module_of(slot.owner)] += &variable.declaration;
        }
        for ((node, _), flag) in self.printer.history.iter().filter(|((_, rule), _)| rule.is_some()) {
            bodies[module_of(*node)] += &format!("  {flag} : bool;\n");
        }
        let mut budget = MAX_UPDATES;
        for action in self.schedule.actions.clone() {
            let participants: Vec<_> =
                action.participants.iter().map(|(&node, &participation)| (node, participation)).collect();
            for group in participants.chunk_by(|a, b| module_of(a.0) == module_of(b.0)) {
                let commands = self.joint_commands(group, budget)?;
                budget -= size(&commands);
                bodies[module_of(group[0].0)] += &self.commands(&action, &commands)?;
            }
        }
        let name = |index: usize| if together { "nodes".to_owned() } else { format!("node_{index}") };
        let mut modules: Vec<_> = bodies.into_iter().enumerate().map(|(index, body)| (name(index), body)).collect();
        modules.push(("scheduler".to_owned(), self.scheduler()?));
        let module =
            |(name, body): &(String, String)| format!("module {}\n{body}endmodule\n", self.printer.names.fresh(name));
        Ok(modules.iter().filter(|(_, body)| !body.is_empty()).map(module).collect::<Vec<_>>().join("\n"))
    }

    fn has_foreign_writes(&self) -> bool {
        self.ground.nodes.iter().enumerate().any(|(node, ground)| {
            let outcomes = ground.choices.iter().flat_map(|choice| &choice.outcomes);
            outcomes.flat_map(|outcome| &outcome.writes).any(|&(slot, _)| self.instance.slots[slot].owner != node)
        })
    }

    fn own_commands(&mut self, node: usize, participation: Participation) -> Vec<Command> {
        let ground = &self.ground.nodes[node];
        let is_random = self.schedule.fairness.is_random();
        let mut commands = Vec::new();
        for (position, choice) in ground.choices.iter().enumerate() {
            let mut branches = Vec::new();
            for (outcome, coins) in choice.outcomes.iter().enumerate() {
                let mut possible = coins.possible;
                let mut probability = coins.probability.clone();
                if is_random {
                    possible = self.printer.terms.and([possible, choice.guard]);
                    let count = choice.choice_count;
                    let choices = self.printer.terms.value(count).map_or(Real::Integer(count), Real::number);
                    probability = Real::binary(Operator::Divide, probability, choices);
                }
                branches.push(Branch {
                    possible,
                    probability,
                    moves: vec![NodeMove { node, choice: position, outcome }],
                });
            }
            commands.push(Command { guard: choice.guard, branches });
        }
        // A DTMC picks uniformly among its enabled commands. A node's choices are merged into one command,
        // so that each set of nodes is equally likely however many choices they have.
        if is_random && !commands.is_empty() {
            let branches = commands.into_iter().flat_map(|command| command.branches).collect();
            commands = vec![Command { guard: ground.enabled, branches }];
        }
        // PRISM checks each command on every state that meets its guard, reachable or not. Where the
        // node fails, an update may leave its range, so the scheduler's barring the step is not enough.
        let sound = self.printer.terms.not(ground.fails);
        for command in &mut commands {
            command.guard = self.printer.terms.and([command.guard, sound]);
        }
        match participation {
            Participation::Moves => {}
            Participation::MayMove => commands.push(Command::stay(Term::TRUE)),
            Participation::MovesIfEnabled => commands.push(Command::stay(self.printer.terms.not(ground.enabled))),
        }
        commands
    }

    /// Every way to take one command from each node, with at most `budget` branches in all.
    fn joint_commands(&mut self, group: &[(usize, Participation)], budget: usize) -> Expressed<Vec<Command>> {
        let mut joint = vec![Command::stay(Term::TRUE)];
        for &(node, participation) in group {
            let own = self.own_commands(node, participation);
            if size(&joint) * size(&own) > budget {
                return too_many_updates();
            }
            let terms = &mut self.printer.terms;
            let mut longer = Vec::new();
            for (earlier, later) in pairs(&joint, &own) {
                let guard = terms.and([earlier.guard, later.guard]);
                if guard != Term::FALSE {
                    let branches = pairs(&earlier.branches, &later.branches).map(|(a, b)| a.together_with(b, terms));
                    longer.push(Command { guard, branches: branches.collect() });
                }
            }
            joint = longer;
        }
        Ok(joint)
    }

    fn commands(&mut self, action: &Action, commands: &[Command]) -> Expressed<String> {
        if commands.is_empty() {
            return Ok(format!("  [{}] false -> true;\n", action.name));
        }
        let mut text = String::new();
        for Command { guard, branches } in commands {
            let mut outcomes = Vec::new();
            for branch in branches {
                let mut probability = self.printer.probability(&branch.probability)?;
                if self.printer.terms.and([*guard, branch.possible]) != *guard {
                    probability = format!("({} ? {probability} : 0)", self.printer.condition(branch.possible)?);
                }
                let writes = updates(&self.writes(branch)?);
                outcomes.push(if branches.len() == 1 { writes } else { format!("{probability} : {writes}") });
            }
            text += &format!("  [{}] {} -> {};\n", action.name, self.printer.condition(*guard)?, outcomes.join(" + "));
        }
        Ok(text)
    }

    fn writes(&mut self, branch: &Branch) -> Expressed<Vec<String>> {
        let mut positions = BTreeMap::new();
        let mut pops = Vec::new();
        let mut writes = Vec::new();
        for &NodeMove { node, choice, outcome } in &branch.moves {
            let choice = &self.ground.nodes[node].choices[choice];
            let outcome = &choice.outcomes[outcome];
            let is_popped = |slot: usize| outcome.pops.iter().any(|&(popped, _)| popped == slot);
            positions.extend(outcome.writes.iter().copied().filter(|&(slot, _)| !is_popped(slot)));
            pops.extend(&outcome.pops);
            for (&(_, rule), flag) in self.printer.history.range((node, Some(RuleId(0)))..(node + 1, None)) {
                writes.push(format!("({flag}'={})", rule.is_some_and(|rule| choice.rules.contains(&rule))));
            }
        }
        // The sender appends at the far end, so the receiver's messages can come off afterwards.
        for (slot, count) in pops {
            let sent = positions.get(&slot).copied().unwrap_or_else(|| self.printer.terms.digit(slot));
            positions.insert(slot, self.popped(slot, sent, count));
        }
        for (slot, position) in positions {
            writes.extend(self.printer.update(slot, position)?);
        }
        Ok(writes)
    }

    /// A queue's code without its first `count` messages, or an unordered one's without the multiset `count`.
    fn popped(&mut self, slot: usize, code: Term, count: Term) -> Term {
        let Domain::Queue(queue) = self.instance.slots[slot].domain else { return code };
        let terms = &mut self.printer.terms;
        if queue.is_unordered {
            let ways = terms.bounds(count).high + 1;
            let index = terms.sum(0, [(code, ways), (count, 1)]);
            let rest = (0..queue.size() as i64 * ways).map(|index| queue.without(index / ways, index % ways));
            return terms.table(index, rest.collect());
        }
        let base = terms.constant(queue.messages.size as i64);
        (1..=terms.bounds(count).high).fold(code, |code, taken| {
            let done = terms.less_than(count, taken);
            let lowered = terms.sum(-1, [(code, 1)]);
            let tail = terms.binary(Binary::Div, lowered, base);
            terms.select(done, code, tail)
        })
    }
}

fn pairs<'a, T>(first: &'a [T], second: &'a [T]) -> impl Iterator<Item = (&'a T, &'a T)> {
    first.iter().flat_map(move |a| second.iter().map(move |b| (a, b)))
}
