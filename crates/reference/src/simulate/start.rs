//! A random start.

use dashu_int::UBig;
use stabcheck_lang::Configuration;
use stabcheck_lang::model::{Comparison, Expr, ExprKind};
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::number::satisfies;
use stabcheck_semantics::scope::{Context, Scope};
use stabcheck_verdict::{NoAnswer, ReferenceLimit, ResourceLimit};

use super::dice::Dice;
use crate::starts::{Conjunct, conjuncts, for_each_start};

/// The starts of a space this small are listed.
const SMALL: u32 = 1 << 18;
/// The largest space that `faults` is tabulated for.
const TABULATED: u32 = 1 << 26;
/// Random configurations are tried as starts until this many slots have been drawn. Then one is repaired.
const RANDOM_SLOTS: usize = 1 << 16;
/// Repairing gives up after reading this many slots.
const REPAIRS: usize = 1 << 26;

pub(super) enum StartSampler<'a> {
    Any,
    Listed(Vec<Configuration>),
    Sought(&'a Expr),
}

impl<'a> StartSampler<'a> {
    pub fn new(context: Context<'a>) -> Result<Self, NoAnswer> {
        let Some(predicate) = &context.instance.protocol.starts else { return Ok(Self::Any) };
        let uses_faults = predicate.uses_faults();
        if context.instance.configurations() > UBig::from(if uses_faults { TABULATED } else { SMALL }) {
            return if uses_faults {
                Err(ResourceLimit::from(ReferenceLimit::FaultsInStarts).into())
            } else {
                Ok(Self::Sought(predicate))
            };
        }
        let mut starts = Vec::new();
        for_each_start(context, |start| {
            starts.push(start.to_vec());
            Ok(context.budget.afford((starts.len() * (64 + 8 * start.len())) as u128)?)
        })?;
        if starts.is_empty() { Err(NoAnswer::NoStart) } else { Ok(Self::Listed(starts)) }
    }

    pub fn draw(&self, context: Context, dice: &mut Dice) -> Eval<Configuration> {
        let predicate = match self {
            Self::Any => return Ok(any(context, dice)),
            Self::Listed(starts) => return Ok(dice.pick(starts).clone()),
            Self::Sought(predicate) => predicate,
        };
        for _ in 0..=RANDOM_SLOTS / context.instance.slots.len() {
            context.budget.check_cancelled()?;
            let start = any(context, dice);
            if context.at(&start).holds(predicate)? {
                return Ok(start);
            }
        }
        let mut repair = Repair { context, configuration: any(context, dice), spent: 0 };
        let conjuncts = conjuncts(context, predicate)?;
        while repair.spent < REPAIRS {
            context.budget.check_cancelled()?;
            repair.satisfy(&conjuncts, dice)?;
            if context.at(&repair.configuration).holds(predicate)? {
                return Ok(repair.configuration);
            }
            repair.configuration = any(context, dice);
        }
        Err(ResourceLimit::from(ReferenceLimit::NoStartFound).into())
    }
}

fn any(context: Context, dice: &mut Dice) -> Configuration {
    let slots = &context.instance.slots;
    slots.iter().map(|slot| slot.domain.value(dice.below(slot.domain.size() as usize) as u64)).collect()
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
            let mut tries_left = 4096 + 64 * reads.len();
            while gap > 0 {
                if reads.is_empty() || tries_left == 0 || self.spent >= REPAIRS {
                    return Ok(());
                }
                tries_left -= 1;
                self.context.budget.check_cancelled()?;
                let slot = *dice.pick(&reads);
                let domain = &self.context.instance.slots[slot].domain;
                // Starts favour small values, such as an empty channel.
                let size = if dice.flip() { domain.size() } else { domain.size().min(1 << dice.below(4)) };
                let old =
                    std::mem::replace(&mut self.configuration[slot], domain.value(dice.below(size as usize) as u64));
                match settled[slot].iter().all(|earlier| self.gap(earlier).0 == 0).then(|| self.gap(conjunct)) {
                    Some(changed) if changed.0 <= gap => (gap, reads) = changed,
                    _ => self.configuration[slot] = old,
                }
            }
            reads.into_iter().for_each(|slot| settled[slot].push(conjunct));
        }
        Ok(())
    }

    /// How far a conjunct is from holding, and the slots that it read.
    fn gap(&mut self, conjunct: &Conjunct) -> (u64, Vec<usize>) {
        let mut scope =
            Scope { reads: Some(Vec::new()), ..self.context.at(&self.configuration) }.with_locals(&conjunct.locals);
        let gap = gap(&mut scope, conjunct.predicate).unwrap_or(u64::MAX);
        let reads = scope.reads.unwrap_or_default();
        self.spent += 4 + reads.len();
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
