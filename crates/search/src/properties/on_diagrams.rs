//! Each form of property in a space of decision diagrams.
//!
//! The sets are those of `safety`, `liveness`, `persistence` and `stable`. Fairness needs no stored steps here, since
//! a relation can say who moves. Quantities, the counters of `bounded:K` and the model's failures are left to the
//! other spaces.

use stabcheck_ground::{Form, Goal, Property, Term};
use stabcheck_lang::Fairness;

use crate::diagram::{Diagram, Outgrown};
use crate::spaces::{DiagramSpace, Ends};

/// Solves each `stable` that the space observes, the inner ones first.
pub fn solve_stables(space: &mut DiagramSpace<'_>) -> Result<(), Outgrown> {
    let system = space.system();
    for index in system.stables(&Vec::from_iter(system.terms.all())) {
        // One that was solved for every configuration may be asked about where no run comes.
        if space.system().stable.contains_key(&index) {
            continue;
        }
        let context = &space.context;
        let goal = context.problem.ground.stables[index].map(|term| context.reduced.term(term));
        let everywhere = space.reachable(Term::TRUE)?;
        let broken = where_broken(space, goal)?;
        let unstable = space.reach_backward(broken, &everywhere)?;
        space.define_stable(index, everywhere.without(&unstable)?);
    }
    Ok(())
}

fn where_broken(space: &mut DiagramSpace<'_>, goal: Goal) -> Result<Diagram, Outgrown> {
    let broken = space.context.reduced.system.terms.not(goal.term());
    match goal {
        Goal::Configuration(_) => space.reachable(broken),
        Goal::Step(_) => space.predecessors(broken),
    }
}

/// The reachable states where a predicate holds, if it fails in none.
pub fn holding(space: &mut DiagramSpace<'_>, holds: Term, fails: Term) -> Result<Diagram, Outgrown> {
    if space.reachable(fails)?.is_empty() { space.reachable(holds) } else { Err(Outgrown) }
}

/// The states that violate some case of a property.
pub fn violations(space: &mut DiagramSpace<'_>, property: &Property) -> Result<Diagram, Outgrown> {
    let mut violating = holding(space, Term::FALSE, property.fails)?;
    if !space.predecessors(property.step_fails)?.is_empty() {
        return Err(Outgrown);
    }
    for case in &property.cases {
        let states = match case.form {
            Form::Always(holds) => where_broken(space, Goal::Configuration(holds))?,
            Form::Step(holds) => where_broken(space, Goal::Step(holds))?,
            Form::Converges(target) => missing(space, space.starts(), target)?,
            Form::LeadsTo(premise, target) => {
                let sources = space.reachable(premise)?;
                missing(space, sources, target)?
            }
            Form::EventuallyAlways(goal) => lapsing(space, goal)?,
        };
        violating = violating.or(&states)?;
    }
    Ok(violating)
}

/// The sources from which a scheduler that counts can miss the target.
fn missing(space: &mut DiagramSpace<'_>, sources: Diagram, target: Term) -> Result<Diagram, Outgrown> {
    let fairness = space.context.problem.task.fairness;
    // Bits have a tighter bound for this than the unfair trap, which is seldom empty then.
    if fairness.bound().is_some() && space.system().has_coins() && space.context.problem.ground.starts.is_none() {
        return Err(Outgrown);
    }
    let outside = space.reachable_not(target)?;
    let ends = prob0e(space, target, &outside, fairness)?;
    if fairness.bound().is_some() && !ends.is_empty() {
        return Err(Outgrown);
    }
    space.reach_backward(ends, &outside)?.and(&sources)
}

/// See `liveness::prob0e`. Here weak and strong fairness are heeded too. The space keeps whatever is found.
pub fn prob0e(
    space: &mut DiagramSpace<'_>,
    target: Term,
    outside: &Diagram,
    fairness: Fairness,
) -> Result<Diagram, Outgrown> {
    if fairness.is_random() {
        let inside = space.reachable(target)?;
        let never = outside.without(&space.reach_backward(inside, outside)?)?;
        space.note_ends(target, Ends::Exactly(never.clone()));
        return Ok(never);
    }
    let deadlocks = space.deadlocks(outside)?;
    let tries_whole_target = space.system().tuning.tries_whole_target;
    let Ok(mut trap) = (if tries_whole_target { space.trap_unless_hopeless(outside.clone()) } else { Err(Outgrown) })
    else {
        let within = space.climb_stairs(target, outside).ok_or(Outgrown)?;
        space.note_ends(target, Ends::Within(within));
        return Err(Outgrown);
    };
    space.note_ends(target, Ends::Exactly(trap.or(&deadlocks)?));
    if fairness.forbids_starvation() {
        trap = space.fair_trap(trap, None)?;
    }
    let ends = trap.or(&deadlocks)?;
    space.note_ends(target, Ends::Exactly(ends.clone()));
    Ok(ends)
}

/// For `eventually always`. It only shows that nothing violates it: a fair trap through the broken states may still
/// have no step that breaks the predicate, or be one that a random or a bounded scheduler leaves.
fn lapsing(space: &mut DiagramSpace<'_>, goal: Goal) -> Result<Diagram, Outgrown> {
    let broken = where_broken(space, goal)?;
    let everywhere = space.reachable(Term::TRUE)?;
    let may_break = space.reach_backward(broken.clone(), &everywhere)?;
    let trap = space.trap(may_break)?;
    let ends = space.fair_trap(trap, Some(&broken))?.or(&space.deadlocks(&broken)?)?;
    if ends.is_empty() { Ok(ends) } else { Err(Outgrown) }
}
