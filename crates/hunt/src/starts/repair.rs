//! A start by hill climbing, which takes any size of network but may miss a narrow `init`.

use stabcheck_lang::Configuration;
use stabcheck_lang::model::{Comparison, Expr, ExprKind};
use stabcheck_reference::{Conjunct, conjuncts};
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::number::satisfies;
use stabcheck_semantics::scope::{Context, Scope};

use super::any_configuration;
use crate::dice::Dice;

/// It gives up after reading this many slots.
const REPAIRS: usize = 1 << 26;
/// An evaluation counts as this many reads, beside its own.
const READS_FOR_AN_EVALUATION: usize = 4;
/// The changes that are tried for one conjunct: this many, and more for each slot that it reads.
const TRIES: usize = 4096;
const TRIES_FOR_A_SLOT: usize = 64;
/// Starts favour small values, such as an empty channel. So half the changes draw from the first few.
const FIRST_FEW: [u64; 4] = [1, 2, 4, 8];

pub(super) fn repair(context: Context, predicate: &Expr, dice: &mut Dice) -> Eval<Option<Configuration>> {
    let conjuncts = conjuncts(context, predicate)?;
    let mut repair = Repair { context, configuration: Vec::new(), spent: 0 };
    while repair.spent < REPAIRS {
        context.budget.check_cancelled()?;
        repair.configuration = any_configuration(context.instance, dice);
        repair.satisfy(&conjuncts, dice)?;
        if context.at(&repair.configuration).holds(predicate)? {
            return Ok(Some(repair.configuration));
        }
    }
    Ok(None)
}

/// Hill climbing, one conjunct at a time, which keeps those before it true.
struct Repair<'a> {
    context: Context<'a>,
    configuration: Configuration,
    spent: usize,
}

impl Repair<'_> {
    fn satisfy(&mut self, conjuncts: &[Conjunct], dice: &mut Dice) -> Eval<()> {
        let mut order: Vec<&Conjunct> = conjuncts.iter().collect();
        // A condition that reads many slots has the most ways to be met, so it goes last.
        order.sort_by_cached_key(|conjunct| self.gap(conjunct).1.len());
        let mut settled: Vec<Vec<&Conjunct>> = vec![Vec::new(); self.configuration.len()];
        for conjunct in order {
            let (mut gap, mut reads) = self.gap(conjunct);
            let mut tries_left = TRIES + TRIES_FOR_A_SLOT * reads.len();
            while gap > 0 {
                if reads.is_empty() || tries_left == 0 || self.spent >= REPAIRS {
                    return Ok(());
                }
                tries_left -= 1;
                self.context.budget.check_cancelled()?;
                let slot = *dice.pick(&reads);
                let domain = &self.context.instance.slots[slot].domain;
                let size = if dice.flip() { domain.size() } else { domain.size().min(*dice.pick(&FIRST_FEW)) };
                let old = self.configuration[slot];
                self.configuration[slot] = domain.value(dice.below(size as usize) as u64);
                let keeps_the_others = settled[slot].iter().all(|earlier| self.gap(earlier).0 == 0);
                match keeps_the_others.then(|| self.gap(conjunct)) {
                    Some((new_gap, new_reads)) if new_gap <= gap => {
                        gap = new_gap;
                        reads = new_reads;
                    }
                    _ => self.configuration[slot] = old,
                }
            }
            for slot in reads {
                settled[slot].push(conjunct);
            }
        }
        Ok(())
    }

    /// How far a conjunct is from holding, and the slots that it read.
    fn gap(&mut self, conjunct: &Conjunct) -> (u64, Vec<usize>) {
        let mut scope =
            Scope { reads: Some(Vec::new()), ..self.context.at(&self.configuration) }.with_locals(&conjunct.locals);
        let gap = gap(&mut scope, conjunct.predicate).unwrap_or(u64::MAX);
        let reads = scope.reads.unwrap_or_default();
        self.spent += READS_FOR_AN_EVALUATION + reads.len();
        (gap, reads)
    }
}

fn gap(scope: &mut Scope, predicate: &Expr) -> Eval<u64> {
    if let ExprKind::Compare(comparison, left, right) = &predicate.kind
        && let (Ok(left), Ok(right)) = (scope.int(left), scope.int(right))
    {
        let holds = satisfies(left.cmp(&right), *comparison);
        let strict = matches!(comparison, Comparison::Less | Comparison::NotEqual);
        return Ok(if holds { 0 } else { left.abs_diff(right).saturating_add(strict.into()) });
    }
    if let ExprKind::And(left, right) = &predicate.kind {
        return Ok(gap(scope, left)?.saturating_add(gap(scope, right).unwrap_or(1)));
    }
    Ok((!scope.holds(predicate)?).into())
}
