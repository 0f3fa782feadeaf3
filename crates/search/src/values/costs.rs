//! What the solvers for costs take.

use stabcheck_lang::Fairness;

use crate::mdp::Mdp;

pub struct CostMdp {
    pub mdp: Mdp,
    pub fairness: Fairness,
    /// Of each edge.
    pub costs: Vec<u8>,
    /// Whether the cost is a time, which is infinite for a run that misses the goal.
    pub is_time: bool,
    /// Whether it is known already that no scheduler can miss the goal.
    pub always_arrives: bool,
}
