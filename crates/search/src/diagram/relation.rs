//! All steps of a system as one diagram, over the digits before a step and after it.

use stabcheck_lang::Scheduler;

use super::levels::Decision;
use super::terms::Compiler;
use crate::base::set::members;
use crate::system::System;
use crate::system::scheduling::moves_all_enabled;
use stabcheck_diagram::{Diagram, FALSE, TRUE};

/// Who moves, by which choice, and the states before and after, for each way that the coins can fall.
/// Without coins it has only the states.
pub fn steps(compiler: &mut Compiler<'_>, system: &System, scheduler: Scheduler) -> Option<Diagram> {
    let levels = compiler.levels;
    let has_coins = system.has_coins();
    let is_private = |p: usize| system.nodes[p].written().iter().all(|&digit| levels.writers[digit].len() == 1);
    let since = compiler.forest.age();
    let mut steps = TRUE;
    for digit in (0..system.sizes().len()).filter(|&digit| levels.writers[digit].is_empty()) {
        let stays = change(compiler, system, digit)?;
        steps = compiler.forest.and(steps, stays);
    }
    for (p, &Decision { choice, outcome, .. }) in levels.decisions.iter().enumerate().rev() {
        let mut local = decisions(compiler, system, p, scheduler)?;
        for digit in (0..system.sizes().len()).rev().filter(|&digit| levels.writers[digit].first() == Some(&p)) {
            let change = change(compiler, system, digit)?;
            local = compiler.forest.and(local, change);
        }
        if is_private(p) {
            local = compiler.exists(local, |level| level == outcome || (level == choice && !has_coins));
        }
        let mut kept = [compiler.forest.and(steps, local)];
        compiler.forget();
        compiler.forest.keep_only(since, &mut kept);
        [steps] = kept;
    }
    let allowed = movers(compiler, system, scheduler);
    let steps = compiler.forest.and(steps, allowed);
    let is_hidden = |level| {
        let hides = |of: &Decision| level == of.outcome || (!has_coins && (level == of.choice || level == of.moves));
        levels.decisions.iter().any(hides)
    };
    Some(compiler.exists(steps, is_hidden))
}

/// The sets of nodes that may move together.
fn movers(compiler: &mut Compiler<'_>, system: &System, scheduler: Scheduler) -> Diagram {
    let moves: Vec<_> = compiler.levels.decisions.iter().map(|of| compiler.forest.is(of.moves, 1)).collect();
    let count = moves.iter().rev().fold(FALSE, |count, &moves| compiler.apply(count, moves, |a, b| (a + b).min(2)));
    let some = compiler.apply(count, FALSE, |count, _| (count > 0).into());
    match scheduler {
        Scheduler::Central => compiler.apply(count, FALSE, |count, _| (count == 1).into()),
        Scheduler::Distributed | Scheduler::Synchronous => some,
        Scheduler::LocallyCentral => {
            let edges =
                system.nodes.iter().enumerate().flat_map(|(p, node)| members(node.adjacent).map(move |q| (p, q)));
            edges.filter(|(p, q)| p != q).fold(some, |allowed, (p, q)| {
                let both = compiler.forest.and(moves[p], moves[q]);
                compiler.forest.without(allowed, both)
            })
        }
    }
}

/// That a node moves by a choice, with one of its outcomes.
fn takes(compiler: &mut Compiler<'_>, p: usize, moves: u32, choice: usize, outcome: usize) -> Diagram {
    let of = compiler.levels.decisions[p];
    [(of.outcome, outcome as u32), (of.choice, choice as u32), (of.moves, moves)].into_iter().fold(
        TRUE,
        |all, (level, value)| {
            let is = compiler.forest.is(level, value);
            compiler.forest.and(all, is)
        },
    )
}

/// What a node can decide in each state.
fn decisions(compiler: &mut Compiler<'_>, system: &System, p: usize, scheduler: Scheduler) -> Option<Diagram> {
    let node = &system.nodes[p];
    let mut all = FALSE;
let mut stays = takes(compiler, p, 0, 0, 0);
    for (index, choice) in node.choices.iter().enumerate() {
        let guard = compiler.compile(choice.guard)?;
        if moves_all_enabled(scheduler) {
            stays = compiler.forest.without(stays, guard);
        }
        for (place, outcome) in choice.outcomes.iter().enumerate() {
            let possible = compiler.compile(outcome.possible)?;
let takes = takes(compiler, p, 1, index, place);
            let can = compiler.forest.and(guard, possible);
            let does = compiler.forest.and(takes, can);
            all = compiler.forest.or(all, does);
        }
    }
    Some(compiler.forest.or(all, stays))
}

/// That a digit after the step is the digit before, and what the movers add to it.
fn change(compiler: &mut Compiler<'_>, system: &System, digit: usize) -> Option<Diagram> {
    let level = compiler.levels.digits[digit];
let size = system.sizes()[digit] as i64;
    let mut sum = compiler.forest.variable(level);
    for &p in &compiler.levels.writers[digit] {
        let mut added = FALSE;
        for (index, choice) in system.nodes[p].choices.iter().enumerate() {
            for (place, outcome) in choice.outcomes.iter().enumerate() {
                for &(_, amount) in outcome.adds.iter().filter(|add| add.0 == digit) {
                    let amount = compiler.compile(amount)?;
let takes = takes(compiler, p, 1, index, place);
                    added = compiler.add_where(added, takes, amount);
                }
            }
        }
        sum = compiler.apply(sum, added, |sum, added| sum.wrapping_add(added).rem_euclid(size));
    }
    let after = compiler.forest.variable(level + 1);
    Some(compiler.apply(sum, after, |sum, after| (sum == after).into()))
}
