//! The reachable states in classes that a symmetry maps to each other, of which only one each need be solved.

use stabcheck_ground::Term;

use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::reduce::symmetry;
use crate::spaces::{BitsetSpace, StateSpace};
use crate::tuning::FastPath;

const UNSEEN: u32 = u32::MAX;

pub struct Orbits {
    /// The one state of each orbit that stands for the others.
    pub representatives: Set,
    /// By position.
    orbit: Vec<u32>,
    /// Of each orbit's representative: its position, and its packed state.
    positions: Vec<usize>,
    states: Vec<u64>,
    words: usize,
}

impl Orbits {
    /// Under the symmetries that keep the starts and the target, which is a plain term. `None` if there are none, or
    /// if they are not worth their table.
    pub fn new(space: &mut BitsetSpace<'_>, target: Term) -> Result<Option<Self>, Interruption> {
        let problem = space.context().problem;
        let system = &space.context().reduced.system;
        if !problem.task.reduce || !(system.tuning.symmetry_states..UNSEEN.into()).contains(&system.states()) {
            return Ok(None);
        }
        let kept: Vec<_> = [target].into_iter().chain(problem.ground.starts.map(|starts| starts.holds)).collect();
        let generators = symmetry::generators(problem.instance, &problem.plain, &kept);
        let positions = space.layout().blocks() * space.layout().block_bits();
        let bytes = (positions * size_of::<u32>()) as u128;
        // An orbit has at least two states as a rule, so its representative takes no more than three times that.
        if generators.is_empty() || space.context().budget.claim(4 * bytes).is_err() {
            return Ok(None);
        }
        let reachable = space.reachable(Term::TRUE)?;
        let context = space.context();
        let layout = space.layout();
        context.reduced.system.tuning.note(FastPath::Symmetry);
        let maps: Vec<_> = generators.iter().map(|generator| context.reduced.permuted(generator)).collect();
        let mut orbits = Self {
            representatives: space.empty(),
            orbit: vec![UNSEEN; positions],
            positions: Vec::new(),
            states: Vec::new(),
            words: context.codec.words,
        };
        for first in reachable.iter() {
            if orbits.orbit[first] != UNSEEN {
                continue;
            }
            context.budget.spend(1)?;
            let number = orbits.positions.len() as u32;
            orbits.orbit[first] = number;
            let mut members = vec![layout.digits_at(first)];
            let mut next = 0;
            while next < members.len() {
                for forms in &maps {
                    let image: Vec<_> = forms.iter().map(|form| form.at(&members[next])).collect();
                    let orbit = &mut orbits.orbit[layout.position(image.iter().copied())];
                    if *orbit == UNSEEN {
                        *orbit = number;
                        members.push(image);
                    }
                }
                next += 1;
            }
            // Representatives that begin alike share more of the circuit of their coins.
            let greatest = members.iter().max().expect("it has the first");
            let position = layout.position(greatest.iter().copied());
            orbits.representatives.insert(position);
            orbits.positions.push(position);
            context.codec.append(greatest, &mut orbits.states);
        }
        let context = space.context_mut();
        context.budget = context
            .budget
            .minus(bytes + (size_of_val(&orbits.positions[..]) + size_of_val(&orbits.states[..])) as u128);
        context.reduced.reductions.push("symmetry".to_owned());
        context.reduced.reductions.sort();
        Ok(Some(orbits))
    }

    /// The position of the state that stands for a reachable one.
    #[inline]
    pub fn representative(&self, position: usize) -> usize {
        self.positions[self.orbit[position] as usize]
    }

    /// The same as a packed state.
    #[inline]
    pub fn packed(&self, position: usize) -> &[u64] {
        &self.states[self.orbit[position] as usize * self.words..][..self.words]
    }

    /// For each state of a set, the place of its representative among those that are in the set.
    pub fn places(&self, set: &Set) -> Vec<usize> {
        let mut place_of_orbit = vec![0; self.positions.len()];
        for (place, position) in self.representatives.iter().filter(|&position| set.contains(position)).enumerate() {
            place_of_orbit[self.orbit[position] as usize] = place;
        }
        set.iter().map(|position| place_of_orbit[self.orbit[position] as usize]).collect()
    }
}
