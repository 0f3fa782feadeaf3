//! The order of the variables: node by node, what it decides in a step and then the digits that it writes.
//!
//! A relation over a level with k values has k * k children, so a large digit is spread over several *cells*. Each
//! cell has one level for before a step, and the next for after it.

use stabcheck_lang::instance::Queue;

use crate::system::{Node, System};

/// The diagram of a digit has a leaf for each of its values.
const LARGEST_DIGIT: u64 = 1 << 14;
/// The most outcomes that all of one node's choices may have.
const MOST_WAYS: usize = 1 << 10;
/// Operations recurse once for each level.
const MOST_LEVELS: usize = 1 << 10;

/// The label of a node that does not move.
pub const STAYS: u32 = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LevelKind {
    /// What the scheduler decides for a node, as far as coins, fairness and `moved` tell decisions apart.
    Label,
    /// The rest of what a move does. It is hidden once the relation is built.
    Pick,
    Before,
    After,
}

#[derive(Clone)]
pub struct Cell {
    /// Before a step.
    pub level: u32,
    /// Its value for each value of its digit.
    pub of_value: Vec<u32>,
}

/// One outcome of one choice, and the values that stand for it at its node's two levels.
#[derive(Clone, Copy)]
pub struct Way {
    pub choice: usize,
    pub outcome: usize,
    pub label: u32,
    pub pick: u32,
}

#[derive(Clone)]
pub struct Decision {
    pub label_level: u32,
    pub pick_level: u32,
    pub ways: Vec<Way>,
}

#[derive(Clone)]
pub struct Levels {
    /// Of each digit, from the top.
    pub cells: Vec<Vec<Cell>>,
    /// Of each node.
    pub decisions: Vec<Decision>,
    /// For each digit, the nodes that may change it, ascending.
    pub writers: Vec<Vec<usize>>,
    pub kinds: Vec<LevelKind>,
    pub sizes: Vec<u32>,
}

impl Levels {
    /// `None` if the system does not suit diagrams.
    pub fn new(system: &System) -> Option<Self> {
        let sizes = system.sizes();
        let has_many_ways = |node: &Node| node.outcomes().count() > MOST_WAYS;
        if sizes.iter().any(|&size| size > LARGEST_DIGIT) || system.nodes.iter().any(has_many_ways) {
            return None;
        }
        let mut writers = vec![Vec::new(); sizes.len()];
        let mut first_reader = vec![None; sizes.len()];
        for (p, node) in system.nodes.iter().enumerate() {
            for digit in node.written() {
                writers[digit].push(p);
            }
            for digit in system.support(&node.conditions()) {
                first_reader[digit].get_or_insert(p);
            }
        }
        let home = |digit: usize| writers[digit].first().copied().or(first_reader[digit]).unwrap_or(0);
        // What a node shares comes after its own digits, and so nearer to the node that it shares it with.
        let mut digits = Vec::from_iter(0..sizes.len());
        digits.sort_by_key(|&digit| (writers[digit].len(), digit));

        let mut levels = Self {
            cells: vec![Vec::new(); sizes.len()],
            decisions: Vec::new(),
            writers: writers.clone(),
            kinds: Vec::new(),
            sizes: Vec::new(),
        };
        for p in 0..system.nodes.len().max(1) {
            if let Some(node) = system.nodes.get(p) {
                levels.add_decision(node);
            }
            for &digit in digits.iter().filter(|&&digit| home(digit) == p) {
                for of_value in cells(sizes[digit] as u32, system.channels[digit], system.tuning.widest_cell) {
                    let size = of_value.iter().max().map_or(1, |last| last + 1);
                    let level = levels.add(LevelKind::Before, size);
                    levels.add(LevelKind::After, size);
                    levels.cells[digit].push(Cell { level, of_value });
                }
            }
        }
        (levels.sizes.len() <= MOST_LEVELS).then_some(levels)
    }

    fn add(&mut self, kind: LevelKind, size: u32) -> u32 {
        self.kinds.push(kind);
        self.sizes.push(size);
        self.sizes.len() as u32 - 1
    }

    fn add_decision(&mut self, node: &Node) {
        let mut ways: Vec<Way> = Vec::new();
        let mut picks_of_label = vec![1];
        for (index, choice) in node.choices.iter().enumerate() {
            // Choices without coins need no labels of their own, however many items a `choose` has.
            let is_alike = |way: &&Way| {
                let other = &node.choices[way.choice];
                choice.outcomes.len() == 1 && other.outcomes.len() == 1 && choice.rules == other.rules
            };
            let label = ways.iter().find(is_alike).map_or(picks_of_label.len(), |way| way.label as usize);
            picks_of_label.resize(picks_of_label.len().max(label + 1), 0);
            for outcome in 0..choice.outcomes.len() {
                ways.push(Way { choice: index, outcome, label: label as u32, pick: picks_of_label[label] });
                picks_of_label[label] += 1;
            }
        }
        let label_level = self.add(LevelKind::Label, picks_of_label.len() as u32);
        let pick_level = self.add(LevelKind::Pick, picks_of_label.into_iter().max().unwrap_or(1));
        self.decisions.push(Decision { label_level, pick_level, ways });
    }
}

/// The cells of a digit, each as its value for each of the digit's. A channel has a place for each message, since
/// most of what reads it needs only the head.
fn cells(size: u32, channel: Option<Queue>, widest: u32) -> Vec<Vec<u32>> {
    let Some(queue) = channel.filter(|queue| size > widest && queue.messages.size > 1) else {
        return narrowed((0..size).collect(), widest);
    };
    let contents: Vec<_> = (0..size).map(|code| queue.decode(code.into())).collect();
    let mut cells = Vec::new();
    for place in 0..queue.capacity as usize {
        let number = |messages: &Vec<i64>| messages.get(place).map_or(0, |message| message - queue.messages.low + 1);
        cells.extend(narrowed(contents.iter().map(|messages| number(messages) as u32).collect(), widest));
    }
    cells
}

/// Numbers as so few places in some base that none is too wide, the highest place first.
fn narrowed(numbers: Vec<u32>, widest: u32) -> Vec<Vec<u32>> {
    let largest = numbers.iter().copied().max().unwrap_or(0);
    let places = largest.checked_ilog(widest).map_or(0, |highest| highest + 1);
    let base = (2..widest).find(|base| base.pow(places) > largest).unwrap_or(widest);
    let at_place = |place| numbers.iter().map(|number| number / base.pow(place) % base).collect();
    (0..places).rev().map(at_place).collect()
}
