//! What is known of the fair end components that a run can come to.

use stabcheck_diagram::Diagram;
use stabcheck_sat::meter::Limited;

use crate::digits::Digits;
use crate::sets::Sets;
use crate::slice::Marks;

#[derive(Clone, Default)]
pub struct Facts {
    /// Each end component lies inside each of these.
    pub sets: Vec<Diagram>,
    /// Each end component meets each of these.
    pub recurring: Vec<Diagram>,
    /// No step leaves one of these.
    pub closed: Vec<Diagram>,
    /// The nodes that move in each end component.
    pub moving: Marks,
    /// Those that do so within a bounded number of steps, however the coins fall.
    pub prompt: Marks,
    /// Lemmas that wait for their premise.
    pub promises: Vec<Promise>,
}

/// An end component that meets the premise meets the target.
#[derive(Clone)]
pub struct Promise {
    pub premise: Diagram,
    pub target: Diagram,
    /// The position of the property that says so.
    pub property: usize,
}

impl Facts {
    /// Adds the recurrent states of a slice. They were sought within the earlier sets, and so replace those that
    /// read nothing more.
    pub fn narrow(&mut self, sets: &mut Sets<'_>, recurrent: Diagram, kept: &Digits) {
        self.sets.retain(|&set| !sets.reads(set).is_subset(kept));
        self.sets.push(recurrent);
    }

    pub fn add_recurring(&mut self, sets: &mut Sets<'_>, set: Diagram) -> Limited<()> {
        if !sets.follows(set, &self.sets)? {
            self.recurring.push(set);
            self.add_closed_around(sets, set)?;
        }
        Ok(())
    }

    /// A run that comes to a set stays in each closed set around it. Says whether there is one.
    pub fn add_closed_around(&mut self, sets: &mut Sets<'_>, reached: Diagram) -> Limited<bool> {
        let before = self.sets.len();
        for &closed in &self.closed {
            if sets.is_subset(reached, closed)? {
                self.sets.push(closed);
            }
        }
        Ok(self.sets.len() > before)
    }

    /// Whether each end component meets the intersection of some sets.
    pub fn is_met(&self, sets: &mut Sets<'_>, conjuncts: &[Diagram]) -> Limited<bool> {
        for &recurring in &self.recurring {
            let mut is_inside = true;
            for &conjunct in conjuncts {
                is_inside = is_inside && sets.is_subset(recurring, conjunct)?;
            }
            if is_inside {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Takes in the promises whose premise is met, and gives their properties.
    pub fn redeem(&mut self, sets: &mut Sets<'_>) -> Limited<Vec<usize>> {
        let mut redeemed = Vec::new();
        let mut next = 0;
        while let Some(&Promise { premise, target, property }) = self.promises.get(next) {
            if sets.follows(premise, &self.sets)? || self.is_met(sets, &[premise])? {
                self.promises.remove(next);
                self.add_recurring(sets, target)?;
                redeemed.push(property);
                // Its target may be the premise of one that was passed over.
                next = 0;
            } else {
                next += 1;
            }
        }
        redeemed.dedup();
        Ok(redeemed)
    }
}
