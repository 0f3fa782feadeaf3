//! Shows that no step breaks a demand, on the smallest slice that can.
//!
//! A solver could be asked instead, but a sum modulo a number costs it seconds where the quotient has one digit.

use stabcheck_diagram::{Diagram, TRUE};
use stabcheck_ground::{Form, Ground, Term, Terms};
use stabcheck_sat::meter::Limited;
use stabcheck_sat::terms::conjuncts;

use crate::claims::{premises, rest_of_breach};
use crate::leaves::Seen;
use crate::sets::Sets;
use crate::slicer::{Cut, Slicer};

/// The most states of a slice that is only tried in the hope of a helpful invariant.
const MOST_STATES_FOR_A_GUESS: u64 = 1 << 18;

/// The steps that break a demand: those from all the `sources` that are `forbidden`.
pub struct Breaking {
    pub sources: Vec<Diagram>,
    pub forbidden: Diagram,
}

impl Breaking {
    /// The two are kept apart, since a diagram of both would be as large as their product.
    pub fn new(sets: &mut Sets<'_>, terms: &Terms, demand: Term) -> Limited<Self> {
        let sources = sets.of_each(&premises(terms, demand))?;
        let forbidden = match rest_of_breach(terms, demand) {
            Some(rest) => sets.of_steps(&rest)?,
            None => {
                let allowed = sets.of_steps(&[demand])?;
                sets.without(TRUE, allowed)?
            }
        };
        Ok(Self { sources, forbidden })
    }

    /// All in one diagram, after all.
    pub fn steps(&self, sets: &mut Sets<'_>) -> Limited<Diagram> {
        sets.all(&[&self.sources[..], &[self.forbidden]].concat())
    }
}

/// Whether it can show that an `always` or a `step` holds, given what is true of every reachable configuration.
pub fn holds(slicer: &mut Slicer<'_>, ground: &Ground, property: usize, invariants: &[Diagram]) -> Limited<bool> {
    for case in &ground.properties[property].cases {
        if let Form::Always(predicate) = case.form {
            for conjunct in slicer.sets.of_each(&conjuncts(&ground.terms, predicate))? {
                if !slicer.sets.follows(conjunct, invariants)? {
                    return Ok(false);
                }
            }
        } else if let Form::Step(demand) = case.form {
            let breaking = Breaking::new(&mut slicer.sets, &ground.terms, demand)?;
            if !rules_out(slicer, invariants, &breaking)? {
                return Ok(false);
            }
        } else {
            return Ok(false);
        }
    }
    Ok(true)
}

fn rules_out(slicer: &mut Slicer<'_>, invariants: &[Diagram], breaking: &Breaking) -> Limited<bool> {
    let mut digits = slicer.sets.reads_of_all(&breaking.sources);
    digits.union_with(slicer.sets.reads(breaking.forbidden));
    let mut facts = invariants.to_vec();
    facts.push(slicer.sets.all(&breaking.sources)?);
    let mut cut = slicer.cut(&facts, &digits)?;
    if !slicer.decides(&cut, breaking.forbidden) {
        return Ok(false);
    }
    while slicer.breach(&facts, &cut, breaking.forbidden, false)?.is_some() {
        let mut wider: Vec<Cut> = Vec::new();
        for group in slicer.deciding_groups(&facts, &cut, Seen::Moves)? {
            wider.push(slicer.cut(&facts, &(&cut.kept | group))?);
        }
        let Some(smallest) = wider.into_iter().min_by_key(|wider| wider.count) else { return Ok(false) };
        cut = smallest;
    }
    Ok(true)
}

/// Those of some sets that no step from within all of them and the invariants leaves, as far as one slice can
/// tell. This is Flanagan and Leino's Houdini.
pub fn closed_among(slicer: &mut Slicer<'_>, invariants: &[Diagram], mut sets: Vec<Diagram>) -> Limited<Vec<Diagram>> {
    let keepable = &slicer.sets.coordinates.keepable;
    sets.retain(|&set| set != TRUE && slicer.sets.reads(set).is_subset(keepable));
    while !sets.is_empty() {
        let all = slicer.sets.all(&sets)?;
        let facts = [invariants, &[all]].concat();
        let digits = slicer.sets.reads_of_all(&sets);
        let cut = slicer.cut(&facts, &digits)?;
        if cut.count > MOST_STATES_FOR_A_GUESS {
            return Ok(Vec::new());
        }
        let staying = slicer.sets.after(all)?;
        let leaving = slicer.sets.without(TRUE, staying)?;
        let Some(breach) = slicer.breach(&facts, &cut, leaving, false)? else { break };
        sets.retain(|&set| slicer.sets.table(set, &cut.kept).at(&breach.after) != 0);
    }
    Ok(sets)
}
