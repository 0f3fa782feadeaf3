//! Attacks one network after another, with more effort in each round, until one is violated.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use stabcheck_lang::Instance;
use stabcheck_network::Network;

use super::{Attempt, Hunted, Hunter, ModelFails};
use crate::attack::Attack;
use crate::dice::{Dice, mix};
use crate::networks::NetworkSampler;
use crate::witness::Violation;

/// How many networks of the least size a round has, of the next, and so on. It has one of each later size. A violation
/// is the cheapest to find and to shrink where it first appears.
const TURNS_IN_A_ROUND: [usize; 3] = [4, 2, 2];
/// That of an [`Attack`] in the first round. It is enough for the solver to find a loop of about four steps.
pub(super) const FIRST_EFFORT: u64 = 60_000;
/// Where the networks vary, it takes both more of them and more effort to get further. So the effort grows slowly.
const GROWTH: u64 = FIRST_EFFORT / 16;
/// Otherwise it grows by half in each round.
const MOST_EFFORT: u64 = 1000 * FIRST_EFFORT;

type Attacked = Result<Attempt<Option<Violation>>, ModelFails>;

impl Hunter<'_> {
    /// Looks for a violation of one of the properties at these positions, each of which
    /// [`is_checkable`](crate::is_checkable). The starts must need no search either.
    pub fn violation(&self, properties: &[usize]) -> Result<Hunted, ModelFails> {
        let networks = NetworkSampler::new(&self.territory, self.protocol);
        let sizes = networks.sizes();
        let mut hunted = Hunted::default();
        let mut effort = FIRST_EFFORT;
        for round in 0..self.rounds {
            if self.is_stopped() || hunted.is_barren_after(round) {
                break;
            }
            let turns = turns_of_round(round as usize, &sizes, networks.vary());
            let attack = |position: usize| {
                let Draw { nodes, number } = turns[position];
                let mut dice = Dice::new(self.seed, mix(nodes as u64, number as u64));
                let network = self.draw(&networks, nodes, number, &mut dice);
                self.attack(network, properties, effort, &mut dice)
            };
            if let Some((instance, violation)) = first_violation(turns.len(), attack, &mut hunted)? {
                hunted.catch = Some(self.shrink(&networks, instance, violation, effort));
                break;
            }
            effort = MOST_EFFORT.min(effort + if networks.vary() { GROWTH } else { effort / 2 });
        }
        Ok(hunted)
    }

    pub(super) fn attack(
        &self,
        network: Option<Network>,
        properties: &[usize],
        effort: u64,
        dice: &mut Dice,
    ) -> Attacked {
        self.attempt(network, |instance, budget| {
            Attack { instance, task: &self.task, properties, effort, budget }.run(dice)
        })
    }
}

/// One of the networks of a size.
struct Draw {
    nodes: usize,
    number: usize,
}

fn turns_of_round(round: usize, sizes: &[usize], networks_vary: bool) -> Vec<Draw> {
    let mut turns = Vec::new();
    for (position, &nodes) in sizes.iter().enumerate() {
        let count = if networks_vary { TURNS_IN_A_ROUND.get(position).copied().unwrap_or(1) } else { 1 };
        turns.extend((round * count..(round + 1) * count).map(|number| Draw { nodes, number }));
    }
    turns
}

/// The result of the first of so many attacks that finds a violation. Those before it are counted. The threads take
/// them in order, and begin none that comes after a success.
pub(super) fn first_violation(
    attacks: usize,
    attack: impl Fn(usize) -> Attacked + Sync,
    hunted: &mut Hunted,
) -> Result<Option<(Instance, Violation)>, ModelFails> {
    let next = AtomicUsize::new(0);
    let end = AtomicUsize::new(attacks);
    let results = Mutex::new(Vec::new());
    rayon::broadcast(|_| {
        loop {
            let position = next.fetch_add(1, Relaxed);
            if position >= end.load(Relaxed) {
                break;
            }
            let attacked = attack(position);
            if matches!(attacked, Err(_) | Ok(Attempt::Made(_, Some(_)))) {
                end.fetch_min(position, Relaxed);
            }
            results.lock().expect("no thread panics while it pushes").push((position, attacked));
        }
    });
    let mut results = results.into_inner().expect("no thread panics while it pushes");
    results.sort_by_key(|&(position, _)| position);
    for (_, attacked) in results {
        if let Some((instance, Some(violation))) = hunted.count(attacked?) {
            return Ok(Some((instance, violation)));
        }
    }
    Ok(None)
}
