//! The order of the variables: node by node, what it decides in a step and then the digits that it writes.

use crate::system::System;

/// The levels of what a node decides in a step.
#[derive(Clone, Copy)]
pub struct Decision {
    pub moves: u32,
    pub choice: u32,
    pub outcome: u32,
}

pub struct Levels {
    /// Of each digit before a step. The next level is the digit after it.
    pub digits: Vec<u32>,
    pub decisions: Vec<Decision>,
    /// For each digit, the nodes that may change it.
    pub writers: Vec<Vec<usize>>,
    pub is_after: Vec<bool>,
    pub sizes: Vec<u32>,
}

impl Levels {
    pub fn new(system: &System) -> Self {
        let sizes = system.sizes();
        let mut writers = vec![Vec::new(); sizes.len()];
        let mut first_reader = vec![None; sizes.len()];
        for (p, node) in system.nodes.iter().enumerate().rev() {
            node.written().into_iter().for_each(|digit| writers[digit].insert(0, p));
            system.support(&node.conditions()).into_iter().for_each(|digit| first_reader[digit] = Some(p));
        }
        let home = |digit: usize| writers[digit].first().copied().or(first_reader[digit]).unwrap_or(0);
        let mut levels = Self {
            digits: vec![0; sizes.len()],
            decisions: Vec::new(),
            writers: Vec::new(),
            is_after: Vec::new(),
            sizes: Vec::new(),
        };
        for p in 0..system.nodes.len().max(1) {
            if let Some(node) = system.nodes.get(p) {
                let outcomes = node.choices.iter().map(|choice| choice.outcomes.len()).max().unwrap_or(0);
                let [moves, choice, outcome] = [2, node.choices.len(), outcomes].map(|size| levels.add(size.max(1)));
                levels.decisions.push(Decision { moves, choice, outcome });
            }
            for digit in (0..sizes.len()).filter(|&digit| home(digit) == p) {
                levels.digits[digit] = levels.add(sizes[digit] as usize);
                let after = levels.add(sizes[digit] as usize);
                levels.is_after[after as usize] = true;
            }
        }
        Self { writers, ..levels }
    }

    fn add(&mut self, size: usize) -> u32 {
        self.sizes.push(size as u32);
        self.is_after.push(false);
        self.sizes.len() as u32 - 1
    }
}
