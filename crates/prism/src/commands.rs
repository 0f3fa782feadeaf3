//! The nodes' modules. Modules synchronize on an action, so its nodes move at once and toss their coins independently.

use std::collections::BTreeMap;

use stabcheck_ground::{Binary, Choice, Real, Term};
use stabcheck_lang::instance::Domain;
use stabcheck_lang::model::{Operator, RuleId};

use crate::error::{Expressed, MAX_UPDATES, too_many_updates};
use crate::export::Export;
use crate::expression::updates;
use crate::schedule::{Action, Role};

/// One way for the scheduler to move some nodes together, with a branch for each way that their coins can fall.
struct Command {
    guard: Term,
    branches: Vec<Branch>,
}

struct Branch {
    /// Holds where the probability is not 0.
    possible: Term,
    probability: Real,
    /// For each node that moves: the node, the position of its choice, and the position of that choice's outcome.
    moves: Vec<(usize, usize, usize)>,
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
        let can_move = |(&node, &role): (&usize, &Role)| role != Role::Moves || !nodes[node].choices.is_empty();
        self.schedule.actions.retain(|action| action.roles.iter().all(can_move));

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
            let roles: Vec<_> = action.roles.iter().map(|(&node, &role)| (node, role)).collect();
            for group in roles.chunk_by(|a, b| module_of(a.0) == module_of(b.0)) {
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

    fn own_commands(&mut self, node: usize, role: Role) -> Vec<Command> {
        let ground = &self.ground.nodes[node];
        let is_random = self.schedule.fairness.is_random();
        let mut command = |(index, choice): (usize, &Choice)| {
            let branch = |(outcome, ground): (usize, &stabcheck_ground::Outcome)| {
                let mut possible = ground.possible;
                let mut probability = ground.probability.clone();
                if is_random {
                    possible = self.printer.terms.and([possible, choice.guard]);
                    let count = choice.choice_count;
                    let choices = self.printer.terms.value(count).map_or(Real::Integer(count), Real::number);
                    probability = Real::binary(Operator::Divide, probability, choices);
                }
                Branch { possible, probability, moves: vec![(node, index, outcome)] }
            };
            Command { guard: choice.guard, branches: choice.outcomes.iter().enumerate().map(branch).collect() }
        };
        let mut commands: Vec<_> = ground.choices.iter().enumerate().map(&mut command).collect();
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
        match role {
            Role::Moves => {}
            Role::MayMove => commands.push(Command::stay(Term::TRUE)),
            Role::MovesIfEnabled => commands.push(Command::stay(self.printer.terms.not(ground.enabled))),
        }
        commands
    }

    /// Every way to take one command from each node, with at most `budget` branches in all.
    fn joint_commands(&mut self, group: &[(usize, Role)], budget: usize) -> Expressed<Vec<Command>> {
        let mut joint = vec![Command::stay(Term::TRUE)];
        for &(node, role) in group {
            let own = self.own_commands(node, role);
            if size(&joint) * size(&own) > budget {
                return too_many_updates();
            }
            let terms = &mut self.printer.terms;
            let both = |(a, b): (&Command, &Command)| {
                let branch = |(a, b): (&Branch, &Branch)| Branch {
                    possible: terms.and([a.possible, b.possible]),
                    probability: Real::binary(Operator::Multiply, a.probability.clone(), b.probability.clone()),
                    moves: [&a.moves[..], &b.moves].concat(),
                };
                let branches = pairs(&a.branches, &b.branches).map(branch).collect();
                Command { guard: terms.and([a.guard, b.guard]), branches }
            };
            joint = pairs(&joint, &own).map(both).filter(|command| command.guard != Term::FALSE).collect();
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
        for &(node, choice, outcome) in &branch.moves {
            let choice = &self.ground.nodes[node].choices[choice];
            let outcome = &choice.outcomes[outcome];
            positions
                .extend(outcome.writes.iter().copied().filter(|write| outcome.pops.iter().all(|pop| pop.0 != write.0)));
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
