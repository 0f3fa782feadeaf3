//! Makes a violation smaller: first its nodes, then its edges, then its steps. Each smaller network is attacked anew,
//! for the same property.

use stabcheck_lang::Instance;
use stabcheck_network::Network;

use super::violations::first_violation;
use super::{Attempt, Hunted, Hunter};
use crate::attack::Attack;
use crate::dice::Dice;
use crate::networks::{NetworkSampler, Territory};
use crate::witness::Violation;

/// The most networks that are tried for one step down. The rest of the steps are then left untried too.
const MOST_CANDIDATES: usize = 32;
/// Where no part of a network is violated, this many others with one node fewer are tried.
const OTHER_NETWORKS: usize = 8;
/// The attack on the last network, for fewer steps, gets this many times the usual effort.
const EFFORT_FOR_STEPS: u64 = 4;

#[derive(Debug)]
pub struct Catch {
    pub instance: Instance,
    /// It was replayed.
    pub violation: Violation,
    /// Where it was first found.
    pub first_network: Network,
    pub first_steps: usize,
}

impl Hunter<'_> {
    /// `effort` is that of an [`Attack`]. If the hunt is stopped, this gives the smallest so far.
    pub(super) fn shrink(
        &self,
        networks: &NetworkSampler,
        instance: Instance,
        violation: Violation,
        effort: u64,
    ) -> Catch {
        let first_network = instance.network.clone();
        let mut catch = Catch { first_steps: violation.steps(), first_network, instance, violation };
        let mut dice = Dice::new(self.seed, u64::MAX);
        let mut step_down = |catch: &mut Catch, mut candidates: Vec<Network>| {
            candidates.truncate(MOST_CANDIDATES);
            let seed = dice.below(usize::MAX) as u64;
            let property = [catch.violation.property];
            let attack = |position: usize| {
                let attacked = self.attack(
                    Some(candidates[position].clone()),
                    &property,
                    effort,
                    &mut Dice::new(seed, position as u64),
                );
                // The user did not ask about this network, so a failure on it must not hide the violation.
                attacked.or(Ok(Attempt::Void))
            };
            let Ok(Some((instance, violation))) = first_violation(candidates.len(), attack, &mut Hunted::default())
            else {
                return false;
            };
            catch.instance = instance;
            catch.violation = violation;
            true
        };
        // An edge fewer may free a node, and so may another graph.
        while !self.is_stopped() {
            let network = catch.instance.network.clone();
            if !step_down(&mut catch, networks.with_fewer_nodes(&network))
                && !step_down(&mut catch, networks.with_fewer_edges(&network))
                && !step_down(&mut catch, self.others(networks, network.nodes() - 1))
            {
                break;
            }
        }
        self.shorten(&mut catch, effort, &mut dice);
        catch
    }

    fn others(&self, networks: &NetworkSampler, nodes: usize) -> Vec<Network> {
        if nodes < 2 || !networks.vary() || matches!(self.territory, Territory::Graph { .. }) {
            return Vec::new();
        }
        let mut dice = Dice::new(self.seed, nodes as u64);
        (0..OTHER_NETWORKS).filter_map(|turn| networks.draw(nodes, turn, &mut dice)).collect()
    }

    /// The solver tries short runs first, and guided runs are annealed toward short ones.
    fn shorten(&self, catch: &mut Catch, effort: u64, dice: &mut Dice) {
        let Catch { instance, violation, .. } = catch;
        let effort = EFFORT_FOR_STEPS * effort;
        let budget = &self.share();
        let attack = Attack { instance, task: &self.task, properties: &[violation.property], effort, budget };
        let (solved, guided) = rayon::join(|| attack.by_solver(), || attack.by_guided_runs(dice));
        for shorter in [solved, guided].into_iter().flatten().flatten() {
            if shorter.steps() < violation.steps() {
                *violation = shorter;
            }
        }
    }
}
