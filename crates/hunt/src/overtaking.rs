//! `bounded:K` without a counter for each pair: `q` has overtaken `p` K times just if its last K moves all came
//! since `p` began to wait.

use std::collections::{BTreeSet, VecDeque};

pub(crate) struct Overtaking {
    k: usize,
    /// The number of the next step.
    now: u64,
    last_moves: Vec<VecDeque<u64>>,
    since: Vec<u64>,
    /// The enabled nodes, by `since`.
    waiting: BTreeSet<(u64, usize)>,
}

impl Overtaking {
    pub fn new(k: usize, nodes: usize) -> Self {
        Self { k, now: 0, last_moves: vec![VecDeque::new(); nodes], since: vec![0; nodes], waiting: BTreeSet::new() }
    }

    pub fn begin_waiting(&mut self, node: usize) {
        self.stop_waiting(node);
        self.since[node] = self.now;
        self.waiting.insert((self.now, node));
    }

    pub fn stop_waiting(&mut self, node: usize) {
        self.waiting.remove(&(self.since[node], node));
    }

    /// Whether the node may move alone.
    pub fn allows(&self, node: usize) -> bool {
        let oldest = self.waiting.iter().find(|&&(_, other)| other != node);
        oldest.is_none_or(|&(since, _)| self.may_overtake(node, since))
    }

    fn may_overtake(&self, node: usize, waiting_since: u64) -> bool {
        self.last_moves[node].len() < self.k || self.last_moves[node][0] < waiting_since
    }

    /// Drops the movers that the bound does not allow, and sorts the others.
    pub fn hold_back(&self, movers: &mut Vec<usize>) {
        movers.sort_unstable();
        while let Some(&(oldest, _)) = self.waiting.iter().find(|(_, node)| movers.binary_search(node).is_err()) {
            let before = movers.len();
            movers.retain(|&node| self.may_overtake(node, oldest));
            if movers.len() == before {
                return;
            }
        }
    }

    pub fn record(&mut self, movers: &[usize], byzantine: &[bool]) {
        self.now += 1;
        for &node in movers {
            if self.last_moves[node].len() == self.k {
                self.last_moves[node].pop_front();
            }
            self.last_moves[node].push_back(self.now - 1);
            if !byzantine[node] {
                self.begin_waiting(node);
            }
        }
    }
}
