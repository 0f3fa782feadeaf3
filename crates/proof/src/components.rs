//! The end components of two nodes that run together, with no edge of their product stored.
//!
//! An end component is a set of states, with some actions in each, that is strongly connected and
//! that no coin leads out of. Without coins it is a strongly connected component. With probability
//! 1, what a run does infinitely often is one (de Alfaro, "Formal Verification of Probabilistic Systems").

use std::ops::Range;

use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_verdict::PruningLimit;

use crate::bits::{for_each_bit, set_bit, words};

const NANOSECONDS_FOR_A_STATE: usize = 15;
const NANOSECONDS_FOR_AN_EDGE: usize = 10;
const NANOSECONDS_FOR_A_JOINT_EDGE: usize = 2;
const NANOSECONDS_FOR_A_TOSS: usize = 25;
const JOINT_EDGES_BETWEEN_CHARGES: usize = 1 << 15;
/// Two marks, the start of each node's edges, a place on the stack of unfinished states, and a visit.
const BYTES_FOR_A_STATE: usize = 5 * size_of::<u32>() + size_of::<Visit>();
/// Its target, its action, and whether it is inside a component.
const BYTES_FOR_AN_EDGE: usize = 2 * size_of::<u32>() + 1;
/// Added to the number of a state's component, once that is known.
const FINISHED: u32 = 1 << 31;

/// Something that a node can do in one of its states.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Action {
    pub from: u32,
    /// The states that it may lead to: several where there are coins.
    pub outcomes: Vec<u32>,
}

/// One of the two nodes.
pub struct Mover<'a> {
    pub states: usize,
    pub actions: &'a [&'a Action],
    /// For each action, one bit for each of the other node's states: whether it is possible there.
    pub masks: &'a mut [u64],
}

/// The steps that the two can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PairSteps {
    /// Whether one node may act while the other does not.
    pub alone: bool,
    /// Whether both may act in one step.
    pub together: bool,
    /// Whether a component counts only if both act in it.
    pub fair: bool,
}

/// For one node alone: the number of each state's component, and whether each action is inside one.
pub fn of_one(states: usize, actions: &[&Action], meter: &Meter<'_>) -> Limited<(Vec<u32>, Vec<bool>)> {
    let mut masks = vec![1; actions.len()];
    let nobody = Mover { states: 1, actions: &[], masks: &mut [] };
    let steps = PairSteps { alone: true, together: false, fair: false };
    let components = keep_inside([Mover { states, actions, masks: &mut masks }, nobody], steps, meter)?;
    Ok((components, masks.into_iter().map(|mask| mask != 0).collect()))
}

/// Clears the bit of each action that is in no end component at that state of the other node.
/// Gives the number of each pair of states' component, by the first node's state and then the second's.
pub fn keep_inside(movers: [Mover<'_>; 2], steps: PairSteps, meter: &Meter<'_>) -> Limited<Vec<u32>> {
    let sizes = [movers[0].states, movers[1].states];
    let states = sizes[0] * sizes[1];
    let edges = movers[0].edge_count(sizes[1]) + movers[1].edge_count(sizes[0]);
    if states.max(edges) >= FINISHED as usize {
        return Err(PruningLimit::PairTooLarge.into());
    }
    let _held = meter.hold(states * BYTES_FOR_A_STATE + edges * BYTES_FOR_AN_EDGE)?;
    meter.spend(states * NANOSECONDS_FOR_A_STATE + edges * NANOSECONDS_FOR_AN_EDGE)?;
    meter.visit(states)?;
    let has_coins = movers.iter().any(|mover| mover.actions.iter().any(|action| action.outcomes.len() > 1));
    let mut tarjan = Tarjan {
        edges: [Edges::new(&movers[0], sizes[1]), Edges::new(&movers[1], sizes[0])],
        actions: [movers[0].actions, movers[1].actions],
        sizes,
        steps,
        marks: Vec::new(),
        earlier: vec![0; if has_coins { states } else { 0 }],
        components: 1,
    };
    if has_coins {
        // An action that can leave its component is dropped, which may split the component.
        loop {
            let before = tarjan.components;
            tarjan.run::<true>(meter)?;
            if tarjan.components == before {
                break;
            }
            tarjan.earlier.clone_from(&tarjan.marks);
        }
    } else {
        tarjan.run::<false>(meter)?;
    }
    let is_fair = steps.fair.then(|| tarjan.fair_components());
    for (side, mover) in movers.into_iter().enumerate() {
        let words = words(sizes[1 - side]);
        mover.masks.fill(0);
        tarjan.for_each_inside(side, |action, other, component| {
            if is_fair.as_ref().is_none_or(|is_fair| is_fair[component]) {
                set_bit(&mut mover.masks[action * words..], other);
            }
        });
    }
    tarjan.marks.iter_mut().for_each(|mark| *mark -= FINISHED);
    Ok(tarjan.marks)
}

impl Mover<'_> {
    /// Each action with its mask, where the other node has so many states.
    fn masked_actions(&self, others: usize) -> impl Iterator<Item = (&Action, &[u64])> {
        self.actions.iter().copied().zip(self.masks.chunks(words(others).max(1)))
    }

    fn edge_count(&self, others: usize) -> usize {
        let mut count = 0;
        for (action, mask) in self.masked_actions(others) {
            let states: u32 = mask.iter().map(|word| word.count_ones()).sum();
            count += action.outcomes.len() * states as usize;
        }
        count
    }
}

/// One node's outcomes, listed by its own state and then by the other's.
struct Edges {
    starts: Vec<u32>,
    targets: Vec<u32>,
    actions: Vec<u32>,
    is_inside: Vec<bool>,
}

impl Edges {
    fn new(mover: &Mover<'_>, others: usize) -> Self {
        // Each list is counted two places on. The sums then give its start one place on, and
        // filling it moves that to its end, which is the start of the next.
        let mut starts = vec![0u32; mover.states * others + 2];
        for (action, mask) in mover.masked_actions(others) {
            let row = &mut starts[action.from as usize * others + 2..];
            for_each_bit(mask, |other| row[other] += action.outcomes.len() as u32);
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut targets = vec![0; total as usize];
        let mut actions = vec![0; total as usize];
        for (index, (action, mask)) in mover.masked_actions(others).enumerate() {
            let row = &mut starts[action.from as usize * others + 1..];
            for &target in &action.outcomes {
                for_each_bit(mask, |other| {
                    targets[row[other] as usize] = target;
                    actions[row[other] as usize] = index as u32;
                    row[other] += 1;
                });
            }
        }
        Self { starts, targets, actions, is_inside: vec![false; total as usize] }
    }

    #[inline]
    fn range(&self, list: usize) -> Range<u32> {
        self.starts[list]..self.starts[list + 1]
    }
}

/// A state whose edges are being followed. An edge is a pair of one edge of each node, where the
/// position just past a node's last edge means that it stays.
#[derive(Clone, Copy)]
struct Visit {
    state: [u32; 2],
    /// For each node, the edge to follow next, and the position just past its last.
    next: [u32; 2],
    ends: [u32; 2],
    /// The second node's edges begin here again for each edge of the first.
    second_start: u32,
    /// When the state was entered, and the earliest that any unfinished state which it reaches was.
    order: u32,
    lowest: u32,
}

impl Visit {
    /// Staying counts as one.
    #[inline]
    fn edges_left(&self, side: usize) -> usize {
        (self.ends[side] - self.next[side] + 1) as usize
    }
}

/// Tarjan's algorithm, with one word for each state as in Pearce's "A Space-efficient Algorithm for
/// Finding Strongly Connected Components". An edge stays inside a component just if its target is
/// still unfinished after it has been searched.
struct Tarjan<'a> {
    edges: [Edges; 2],
    actions: [&'a [&'a Action]; 2],
    sizes: [usize; 2],
    steps: PairSteps,
    /// 0 before a state's visit, then the lowest order that it reaches, and then its component.
    marks: Vec<u32>,
    /// With coins, the components of the last round, which an action must not be able to leave.
    earlier: Vec<u32>,
    components: u32,
}

impl Tarjan<'_> {
    fn run<const COINS: bool>(&mut self, meter: &Meter<'_>) -> Limited<()> {
        let [rows, columns] = self.sizes;
        self.marks.clear();
        self.marks.resize(rows * columns, 0);
        self.edges.iter_mut().for_each(|edges| edges.is_inside.fill(false));
        self.components = 0;
        let mut visits: Vec<Visit> = Vec::new();
        let mut unfinished: Vec<u32> = Vec::new();
        let mut order = 0;
        let mut joint_edges = 0;
        let cost_of_one = if COINS { NANOSECONDS_FOR_A_TOSS } else { NANOSECONDS_FOR_A_JOINT_EDGE };
        for root in (0..rows as u32).flat_map(|row| (0..columns as u32).map(move |column| [row, column])) {
            if self.marks[self.number(root)] != 0 {
                continue;
            }
            let mut entering = Some(root);
            loop {
                let mut visit = match entering {
                    Some(state) => {
                        order += 1;
                        let visit = self.enter(state, order);
                        joint_edges += visit.edges_left(0) * visit.edges_left(1);
                        visit
                    }
                    None => match visits.pop() {
                        Some(visit) => visit,
                        None => break,
                    },
                };
                entering = self.follow::<COINS>(&mut visit);
                if entering.is_some() {
                    visits.push(visit);
                } else {
                    self.leave(visit, &mut unfinished);
                }
                if joint_edges > JOINT_EDGES_BETWEEN_CHARGES {
                    meter.spend(std::mem::take(&mut joint_edges) * cost_of_one)?;
                }
            }
        }
        meter.spend(joint_edges * cost_of_one)
    }

    #[inline]
    fn number(&self, [row, column]: [u32; 2]) -> usize {
        row as usize * self.sizes[1] + column as usize
    }

    #[inline(always)]
    fn enter(&mut self, state: [u32; 2], order: u32) -> Visit {
        let number = self.number(state);
        self.marks[number] = order;
        let first = self.edges[0].range(number);
        let second = self.edges[1].range(state[1] as usize * self.sizes[0] + state[0] as usize);
        Visit {
            state,
            next: [first.start, second.start],
            ends: [first.end, second.end],
            second_start: second.start,
            order,
            lowest: order,
        }
    }

    /// Goes through the edges up to one whose target has not been visited, and gives that target.
    /// That edge is then looked at again.
    #[inline]
    fn follow<const COINS: bool>(&mut self, visit: &mut Visit) -> Option<[u32; 2]> {
        let PairSteps { alone, together, .. } = self.steps;
        while visit.next[0] <= visit.ends[0] {
            let first = (visit.next[0] < visit.ends[0]).then_some(visit.next[0] as usize);
            let row = first.map_or(visit.state[0], |edge| self.edges[0].targets[edge]);
            let row_start = row as usize * self.sizes[1];
            let mut lowest = FINISHED;
            let mut unvisited = None;
            let mut second = visit.next[1] as usize;
            let second_may_act = if first.is_some() { together } else { alone };
            if second_may_act {
                while second < visit.ends[1] as usize {
                    let column = self.edges[1].targets[second];
                    if !COINS || self.stays(visit.state, [first, Some(second)]) {
                        let mark = self.marks[row_start + column as usize];
                        if mark == 0 {
                            unvisited = Some([row, column]);
                            break;
                        }
                        self.edges[1].is_inside[second] |= mark < FINISHED;
                        lowest = lowest.min(mark);
                    }
                    second += 1;
                }
            }
            if let Some(edge) = first {
                if alone && unvisited.is_none() && (!COINS || self.stays(visit.state, [first, None])) {
                    match self.marks[row_start + visit.state[1] as usize] {
                        0 => unvisited = Some([row, visit.state[1]]),
                        mark => lowest = lowest.min(mark),
                    }
                }
                self.edges[0].is_inside[edge] |= lowest < FINISHED;
            }
            visit.lowest = visit.lowest.min(lowest);
            if unvisited.is_some() {
                visit.next[1] = second as u32;
                return unvisited;
            }
            visit.next = [visit.next[0] + 1, visit.second_start];
        }
        None
    }

    /// Whether the actions of these edges keep the pair in its earlier component, however the coins fall.
    fn stays(&self, state: [u32; 2], edges: [Option<usize>; 2]) -> bool {
        let outcomes = |side: usize| match edges[side] {
            Some(edge) => &self.actions[side][self.edges[side].actions[edge] as usize].outcomes[..],
            None => &state[side..=side],
        };
        let component = self.earlier[self.number(state)];
        let is_within =
            |&row: &u32| outcomes(1).iter().all(|&column| self.earlier[self.number([row, column])] == component);
        outcomes(0).iter().all(is_within)
    }

    #[inline(always)]
    fn leave(&mut self, visit: Visit, unfinished: &mut Vec<u32>) {
        let number = self.number(visit.state);
        if visit.lowest < visit.order {
            self.marks[number] = visit.lowest;
            unfinished.push(number as u32);
            return;
        }
        let component = FINISHED + self.components;
        self.components += 1;
        self.marks[number] = component;
        while let Some(member) = unfinished.pop_if(|member| self.marks[*member as usize] >= visit.order) {
            self.marks[member as usize] = component;
        }
    }

    /// Calls `f` with each action of one node that is inside a component, the other's state and the component.
    #[inline]
    fn for_each_inside(&self, side: usize, mut f: impl FnMut(usize, usize, usize)) {
        let edges = &self.edges[side];
        let others = self.sizes[1 - side];
        for own in 0..self.sizes[side] {
            let starts = &edges.starts[own * others..][..=others];
            if !edges.is_inside[starts[0] as usize..starts[others] as usize].contains(&true) {
                continue;
            }
            for other in 0..others {
                for edge in (starts[other] as usize..starts[other + 1] as usize).filter(|&edge| edges.is_inside[edge]) {
                    let number = if side == 0 { own * others + other } else { other * self.sizes[1] + own };
                    f(edges.actions[edge] as usize, other, (self.marks[number] - FINISHED) as usize);
                }
            }
        }
    }

    fn fair_components(&self) -> Vec<bool> {
        let mut acts = vec![[false; 2]; self.components as usize];
        self.for_each_inside(0, |_, _, component| acts[component][0] = true);
        self.for_each_inside(1, |_, _, component| acts[component][1] = true);
        acts.into_iter().map(|acts| acts == [true; 2]).collect()
    }
}
