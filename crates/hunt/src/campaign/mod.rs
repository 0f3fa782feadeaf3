//! Hunts over many networks: for `violations`, which are then made smaller by `shrinking`, and for the `longest` runs.
//!
//! Each attempt has a number, from which it takes its network, its dice and its effort. So the threads and the clock
//! decide only how far a hunt gets.

mod longest;
mod shrinking;
mod violations;

use std::collections::BTreeMap;
use std::sync::Arc;

use stabcheck_lang::{Configuration, Instance, Protocol};
use stabcheck_network::Network;
use stabcheck_semantics::{Failure, NoValue, instantiate_within, unmet_requirement_within};
use stabcheck_verdict::{Budget, NoAnswer, ReferenceLimit, ResourceLimit, Task};

pub use self::longest::{Longest, Objective, Record};
pub use self::shrinking::Catch;
use crate::dice::Dice;
use crate::networks::{NetworkSampler, Territory};
use crate::walker::Answer;

/// A network that `requires` rules out is drawn again, this many times.
const REDRAWS: usize = 16;
/// A hunt ends if this many rounds have had no network that it could attack.
const BARREN_ROUNDS: u64 = 4;
/// The most networks that are listed as not attacked.
const MOST_LISTED: usize = 20;

pub struct Hunter<'a> {
    pub protocol: &'a Arc<Protocol>,
    pub task: Task,
    pub territory: Territory,
    /// Whether to accept networks outside the protocol's family and `requires`.
    pub force: bool,
    pub seed: u64,
    /// It ends after so many rounds of attempts, if the budget has not ended it before.
    pub rounds: u64,
    pub budget: &'a Budget,
}

/// Where a hunt has looked, and the violation that it found.
#[derive(Debug, Default)]
pub struct Hunted {
    /// For each number of nodes, the attempts that were made.
    pub attempts: BTreeMap<usize, u64>,
    /// The first networks that could not be attacked, each with the reason.
    pub unattacked: Vec<(Network, ResourceLimit)>,
    pub catch: Option<Catch>,
}

/// A failure of the model itself, which ends a hunt.
#[derive(Debug)]
pub enum ModelFails {
    OnNetwork(Failure),
    InConfiguration(Box<Instance>, Configuration),
}

/// How one attempt went.
enum Attempt<T> {
    Made(Box<Instance>, T),
    /// The protocol is not meant for the network, or the hunt was stopped.
    Void,
    Limited(Box<Network>, ResourceLimit),
}

impl Hunter<'_> {
    /// Each thread's.
    fn share(&self) -> Budget {
        Budget { memory: self.budget.memory / rayon::current_num_threads() as u64, ..self.budget.clone() }
    }

    fn is_stopped(&self) -> bool {
        self.budget.check_cancelled().is_err()
    }

    fn admits(&self, network: &Network) -> Result<bool, NoValue> {
        if self.force {
            return Ok(true);
        }
        let is_of_the_family = self.protocol.family.contains(network).is_ok();
        Ok(is_of_the_family && unmet_requirement_within(self.protocol, network, self.budget)?.is_none())
    }

    /// The network of this turn, or another if the protocol is not meant for that.
    fn draw(&self, networks: &NetworkSampler, nodes: usize, turn: usize, dice: &mut Dice) -> Option<Network> {
        let mut network = networks.draw(nodes, turn, dice)?;
        for _ in 0..REDRAWS {
            if self.admits(&network) != Ok(false) {
                break;
            }
            network =
                networks.draw(nodes, NetworkSampler::RANDOM_TURN + dice.below(NetworkSampler::RANDOM_TURN), dice)?;
        }
        Some(network)
    }

    fn attempt<T>(
        &self,
        network: Option<Network>,
        work: impl FnOnce(&Instance, &Budget) -> Answer<T>,
    ) -> Result<Attempt<T>, ModelFails> {
        let Some(network) = network.filter(|_| !self.is_stopped()) else { return Ok(Attempt::Void) };
        let budget = self.share();
        let instance = match self.admits(&network) {
            Ok(true) => instantiate_within(self.protocol, &network, &budget),
            Ok(false) => return Ok(Attempt::Void),
            Err(no_value) => Err(no_value),
        };
        let limit = match instance {
            Err(NoValue::Fails(failure)) => return Err(ModelFails::OnNetwork(failure)),
            Err(NoValue::ResourceLimit(limit)) => limit,
            Ok(instance) => match work(&instance, &budget) {
                Ok(result) => return Ok(Attempt::Made(Box::new(instance), result)),
                Err(NoAnswer::ModelError(at)) => return Err(ModelFails::InConfiguration(Box::new(instance), at)),
                Err(NoAnswer::NoStart) => ReferenceLimit::NoStartFound.into(),
                Err(NoAnswer::ResourceLimit(limit)) => limit,
            },
        };
        Ok(match limit {
            ResourceLimit::TimedOut | ResourceLimit::Cancelled => Attempt::Void,
            ResourceLimit::Memory { .. } | ResourceLimit::GaveUp(_) => Attempt::Limited(Box::new(network), limit),
        })
    }
}

impl Hunted {
    /// Counts an attempt, and gives its result.
    fn count<T>(&mut self, attempt: Attempt<T>) -> Option<(Instance, T)> {
        match attempt {
            Attempt::Made(instance, result) => {
                *self.attempts.entry(instance.network.nodes()).or_default() += 1;
                return Some((*instance, result));
            }
            Attempt::Limited(network, limit) => {
                if self.unattacked.len() < MOST_LISTED && self.unattacked.iter().all(|(other, _)| *other != *network) {
                    self.unattacked.push((*network, limit));
                }
            }
            Attempt::Void => {}
        }
        None
    }

    fn is_barren_after(&self, rounds: u64) -> bool {
        rounds >= BARREN_ROUNDS && self.attempts.is_empty()
    }
}
