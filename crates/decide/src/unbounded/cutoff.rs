//! How far each number without a bound is followed.

use stabcheck_lang::Instance;
use stabcheck_lang::model::{Stmt, StmtKind, VariableId};

use super::ceilings;

/// `--max-value`, unless the starts or an assumption call for more.
const USUAL_MAX_VALUE: i64 = 100;
/// Well within the values that a variable can have.
pub const LARGEST_MAX_VALUE: i64 = 1 << 47;
/// A ceiling with more values than this under it is approached in stages, since few of them may be reached.
const NEAR_CEILING: i64 = 256;

#[derive(Clone)]
pub struct Cutoff {
    pub caps: Vec<Cap>,
    /// Whether the lowering may take its shortcuts. They keep what lies within the assumptions, but may meet a failure
    /// that is not real, and do not show the configuration in which an assumption is first false.
    pub takes_shortcuts: bool,
}

/// One variable's.
#[derive(Clone)]
pub struct Cap {
    pub variable: VariableId,
    /// The largest value that is followed. The next one stands for all that are larger.
    pub value: i64,
    floor: i64,
    pub least_start: i64,
    pub largest_start: i64,
    /// The cap is never raised past this.
    pub limit: i64,
    ceiling: Option<i64>,
    /// Whether one move can assign it again after it has passed the cap.
    pub is_rewritten: bool,
}

impl Cutoff {
    pub fn first(instance: &Instance, max_value: Option<i64>) -> Self {
        let variables = (0..instance.protocol.variables.len()).map(VariableId);
        // A stale copy has only values that its original has had, and takes its range from it.
        let variables = variables.filter(|&variable| instance.protocol.original_of(variable).is_none());
        Self { caps: variables.filter_map(|it| Cap::first(instance, it, max_value)).collect(), takes_shortcuts: true }
    }

    /// A number with a ceiling then goes one step past it, however far that is.
    pub fn drop_shortcuts(&mut self) {
        self.takes_shortcuts = false;
        for cap in &mut self.caps {
            if cap.ceiling.is_some_and(|ceiling| ceiling <= cap.limit) {
                cap.limit = LARGEST_MAX_VALUE;
            }
        }
    }

    /// Whether passing this cap is known to break an assumption.
    pub fn is_assumed(&self, cap: &Cap) -> bool {
        self.takes_shortcuts && cap.ceiling.is_some_and(|ceiling| ceiling <= cap.value)
    }
}

impl Cap {
    fn first(instance: &Instance, variable: VariableId, max_value: Option<i64>) -> Option<Self> {
        let slots = || instance.slots.iter().filter(|slot| slot.variable == variable);
        let floor = slots().filter_map(|slot| slot.floor).min()?;
        let least = slots().map(|slot| slot.domain.value(0)).min()?;
        let largest = slots().map(|slot| slot.domain.value(slot.domain.size() - 1)).max()?;
        let is_rewritten = writes_in_a_move(instance, variable) > 1;
        // A second assignment may bring the value back under the ceiling.
        let ceiling = ceilings::of_variable(instance, variable).filter(|_| !is_rewritten);
        let usual = USUAL_MAX_VALUE.max(least_limit(largest, ceiling));
        let limit = max_value.unwrap_or(usual).min(LARGEST_MAX_VALUE);
        let mut cap = Self {
            variable,
            value: largest,
            floor,
            least_start: least,
            largest_start: largest,
            limit,
            ceiling,
            is_rewritten,
        };
        match ceiling {
            Some(ceiling) if ceiling.saturating_sub(floor) <= NEAR_CEILING => {
                cap.value = ceiling.min(limit).max(largest)
            }
            _ => {
                cap.raise();
            }
        }
        Some(cap)
    }

    /// Gives up on following the values much further than the model itself suggests.
    pub fn lower_limit(&mut self) {
        if self.limit < LARGEST_MAX_VALUE {
            self.limit = self.limit.min(least_limit(self.largest_start, self.ceiling));
        }
    }

    /// Doubles the range that is followed, as far as the limit allows. Says whether it grew.
    pub fn raise(&mut self) -> bool {
        let doubled = self.value.saturating_add(self.value.saturating_sub(self.floor).max(2));
        let ceiling = self.ceiling.filter(|&ceiling| ceiling > self.value);
        let raised = doubled.min(self.limit).min(ceiling.unwrap_or(i64::MAX)).max(self.value);
        let has_grown = raised > self.value;
        self.value = raised;
        has_grown
    }
}

fn least_limit(largest_start: i64, ceiling: Option<i64>) -> i64 {
    largest_start.saturating_mul(4).max(ceiling.unwrap_or(0))
}

/// At least 2 if one move may assign the same copy of the variable twice.
fn writes_in_a_move(instance: &Instance, variable: VariableId) -> usize {
    let layers = instance.protocol.rules.chunk_by(|a, b| a.layer == b.layer);
    layers.filter_map(|rules| rules.iter().map(|rule| writes(&rule.body, variable)).max()).sum()
}

fn writes(block: &[Stmt], variable: VariableId) -> usize {
    let of_statement = |statement: &Stmt| {
        let own = statement.written().is_some_and(|place| place.variable == variable);
        let inner = statement.blocks().into_iter().map(|block| writes(block, variable)).max().unwrap_or(0);
        let is_loop = matches!(statement.kind, StmtKind::For(..));
        usize::from(own) + if is_loop { 2 * inner.min(1) } else { inner }
    };
    block.iter().map(of_statement).sum()
}
