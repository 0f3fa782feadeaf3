//! Nodes, variables, values and moves, in the model's and the user's words.

use stabcheck_lang::Instance;
use stabcheck_lang::instance::{Data, Domain, Slot};
use stabcheck_lang::model::{Home, LOST, NONE, Shape, Sort, Stmt, StmtKind, Type};
use stabcheck_network::Network;
use stabcheck_semantics::number::{Datum, Number, enclose};
use stabcheck_semantics::original;
use stabcheck_verdict::{Move, Pick, Step, Value};

use crate::words::{abridged, count, value_text};

/// Lists of nodes or edges in a sentence stop after this many.
const LISTED: usize = 24;
/// What a step without moves is called.
pub(crate) const FAULT: &str = "a fault";
const LONGEST_ARGUMENTS: usize = 2000;

#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    pub instance: &'a Instance,
}

impl<'a> Names<'a> {
    pub fn of(instance: &'a Instance) -> Self {
        Self { instance }
    }

    pub fn node(self, node: usize) -> String {
        self.instance.network.name(node)
    }

    /// `0, 2, 3`.
    pub fn nodes(self, nodes: &[usize]) -> String {
        abridged(nodes.iter().map(|&node| self.node(node)), LISTED, ", ")
    }

    /// `node 0` or `nodes 0, 2`.
    pub fn the_nodes(self, nodes: &[usize]) -> String {
        format!("{} {}", if nodes.len() == 1 { "node" } else { "nodes" }, self.nodes(nodes))
    }

    /// The sort of a slot's value, or of a channel's messages.
    pub fn sort(self, slot: &Slot) -> Sort {
        self.type_of(slot).sort()
    }

    /// The edge that a slot is on, unless it is a node's.
    pub fn edge_of(self, slot: &Slot) -> Option<(usize, usize)> {
        match self.instance.protocol.variables[slot.variable.0].home {
            Home::Node { .. } => None,
            _ => Some(self.instance.edges[slot.at]),
        }
    }

    pub fn variable(self, slot: &Slot) -> String {
        self.instance.protocol.variables[slot.variable.0].name.clone()
    }

    pub fn edge(self, (source, target): (usize, usize)) -> String {
        format!("{}>{}", self.node(source), self.node(target))
    }

    /// `x` for a variable of the node spoken of, `x[2]` for another's, `FT[0>1]` on an edge.
    pub fn slot(self, slot: &Slot, spoken_of: Option<usize>) -> String {
        match self.edge_of(slot) {
            Some(edge) => format!("{}[{}]", self.variable(slot), self.edge(edge)),
            None if spoken_of == Some(slot.at) => self.variable(slot),
            None => format!("{}[{}]", self.variable(slot), self.node(slot.at)),
        }
    }

    pub fn value(self, sort: Sort, value: i64) -> String {
        self.data(sort, None, &Data::Single(value))
    }

    pub fn datum(self, sort: Sort, value: &Datum) -> String {
        match value.data() {
            Some(data) => self.data(sort, None, &data),
            None => match value.number() {
                Number::Between(low, high) if low == high => value_text(&Value::Exact(low)),
                Number::Between(low, high) => value_text(&Value::Between(enclose(&low).0, enclose(&high).1)),
                Number::Infinite => value_text(&Value::Infinite),
            },
        }
    }

    /// As the model would write it. Given its type, it also says which identifiers are fake.
    fn data(self, sort: Sort, ty: Option<&Type>, data: &Data) -> String {
        let protocol = &self.instance.protocol;
        let value = match (data, sort) {
            (Data::Single(value), _) => *value,
            (Data::Sequence(members), Sort::Compound(id)) => {
                return self.collection(&protocol.shapes[id.0], ty, members);
            }
            (Data::Sequence(_), _) => unreachable!("only a collection has members"),
        };
        let is_fake = || self.instance.network.ids.as_ref().is_some_and(|ids| !ids.contains(&(value as usize)));
        match sort {
            Sort::Bool => (value != 0).to_string(),
            Sort::Int if ty.is_some_and(|ty| ty.is_ident(protocol)) && is_fake() => format!("{value} (fake)"),
            Sort::Int | Sort::Ratio | Sort::Compound(_) => value.to_string(),
            Sort::Node if value == NONE => "none".to_owned(),
            Sort::Node => self.node(value as usize),
            Sort::Edge => self.edge(self.instance.edges[value as usize]),
            Sort::Enum(id) => {
                let (variant, values) = self.instance.enums[id.0].decode(value);
                let variant = &protocol.enums[id.0].variants[variant];
                let field = |(field, held): (&Type, i64)| {
                    self.data(field.sort(), ty.and(Some(field)), &self.instance.unpack(field, 0, held))
                };
                let fields: Vec<_> = variant.fields.iter().zip(values).map(field).collect();
                if fields.is_empty() {
                    variant.name.clone()
                } else {
                    format!("{}({})", variant.name, fields.join(", "))
                }
            }
        }
    }

    fn collection(self, shape: &Shape, ty: Option<&Type>, members: &[Data]) -> String {
        let types = match ty {
            Some(Type::Packed(id, _)) => self.instance.protocol.packings[id.0].members.as_slice(),
            _ => &[],
        };
        let mut types = types.iter().cycle();
        let members = members.iter().zip(shape.sorts().iter().cycle());
        let inside = Vec::from_iter(members.map(|(member, &sort)| self.data(sort, types.next(), member))).join(", ");
        match shape {
            Shape::Tuple(_) => format!("({inside})"),
            Shape::Set(_) => format!("{{{inside}}}"),
            Shape::Optional(_) if inside.is_empty() => "none".to_owned(),
            Shape::Optional(_) => inside,
            Shape::List(_) | Shape::Array(..) | Shape::Unknown => format!("[{inside}]"),
        }
    }

    pub fn type_of(self, slot: &Slot) -> &'a Type {
        &self.instance.protocol.variables[slot.variable.0].ty
    }

    /// The value for which a slot holds this number, or sends it.
    fn unpack(self, slot: &Slot, held: i64) -> Data {
        self.instance.unpack(self.type_of(slot), self.instance.type_owner(slot), held)
    }

    /// A slot's value as JSON, given how a format writes one value. A channel is the list of its messages.
    pub fn json(self, slot: &Slot, held: i64, write: fn(Self, Sort, &Data) -> serde_json::Value) -> serde_json::Value {
        let one = |held| write(self, self.sort(slot), &self.unpack(slot, held));
        match slot.domain {
            Domain::Queue(queue) => queue.decode(held).into_iter().map(one).collect(),
            Domain::Range(_) | Domain::Nodes(_) => one(held),
        }
    }

    /// A slot's value, for people; a channel's messages are listed head first.
    pub fn contents(self, slot: &Slot, value: i64) -> String {
        let text = |held| self.data(self.sort(slot), Some(self.type_of(slot)), &self.unpack(slot, held));
        let Domain::Queue(queue) = slot.domain else { return text(value) };
        format!("[{}]", Vec::from_iter(queue.decode(value).into_iter().map(text)).join(", "))
    }

    /// The same in a configuration, which shows whether a copy is stale.
    pub fn held(self, position: usize, configuration: &[i64]) -> String {
        let slot = &self.instance.slots[position];
        let is_stale = original(self.instance, slot).is_some_and(|real| configuration[real] != configuration[position]);
        self.contents(slot, configuration[position]) + if is_stale { " (stale)" } else { "" }
    }

    /// `x: 1 → 2`.
    pub fn change(self, slot: &Slot, old: i64, new: i64, spoken_of: Option<usize>) -> String {
        format!("{}: {} → {}", self.slot(slot, spoken_of), self.contents(slot, old), self.contents(slot, new))
    }

    /// What a step changed in these slots, each with its node unless only one moved.
    pub fn changes(self, slots: impl Iterator<Item = (usize, &'a Slot)>, before: &[i64], step: &Step) -> Vec<String> {
        let spoken_of = if let [only] = step.moves.as_slice() { Some(only.node) } else { None };
        let after = &step.configuration;
        let changed = slots.filter(|&(position, _)| before[position] != after[position]);
        changed.map(|(position, slot)| self.change(slot, before[position], after[position], spoken_of)).collect()
    }

    /// `q = 2`.
    pub fn pick(self, pick: Pick) -> String {
        let local = &self.instance.protocol.locals[pick.local.0];
        format!("{} = {}", local.name, self.value(local.sort, pick.value))
    }

    /// How a `with` or a `uniform` fell.
    pub fn coin(self, pick: Pick) -> String {
        let local = &self.instance.protocol.locals[pick.local.0];
        if local.name == LOST {
            (if pick.value == 0 { "message kept" } else { LOST }).to_owned()
        } else if local.sort == Sort::Bool && !local.name.starts_with("uniform(") {
            format!("coin {}: {}", local.name, if pick.value == 0 { "no" } else { "yes" })
        } else if local.name.starts_with("the position of ") {
            format!("draws the item at position {}", pick.value)
        } else {
            format!("draws {}", self.value(local.sort, pick.value))
        }
    }

    pub fn rules(self, step: &Move) -> String {
        let names: Vec<_> = step.rules.iter().map(|rule| self.instance.protocol.rules[rule.0].name.as_str()).collect();
        names.join(" + ")
    }

    /// A Byzantine node, and a `receive` from an unordered channel, choose a collection by its code.
    fn choice(self, step: &Move, pick: Pick) -> String {
        let protocol = &self.instance.protocol;
        let mut packed = None;
        let mut visit = |statement: &Stmt| {
            let (StmtKind::Assign(place, value) | StmtKind::Take(place, value)) = &statement.kind else { return };
            let ty = &protocol.variables[place.variable.0].ty;
            if let Type::Packed(id, _) = ty
                && value.is_local(pick.local)
                && (matches!(statement.kind, StmtKind::Assign(..)) || !protocol.packings[id.0].per_node)
            {
                packed = Some(ty);
            }
        };
        for statement in step.rules.iter().flat_map(|rule| &protocol.rules[rule.0].body) {
            statement.walk(&mut visit);
        }
        let Some(ty) = packed else { return self.pick(pick) };
        let value = self.data(ty.sort(), Some(ty), &self.instance.unpack(ty, step.node, pick.value));
        format!("{} = {value}", protocol.locals[pick.local.0].name)
    }

    /// What was chosen and how the coins fell, each after a comma.
    pub fn picks(self, step: &Move) -> String {
        let chosen = step.chosen.iter().map(|&pick| format!(", choosing {}", self.choice(step, pick)));
        chosen.chain(step.coins.iter().map(|&pick| format!(", {}", self.coin(pick)))).collect()
    }

    /// `node 0 runs toss, coin 1/2: yes`.
    pub fn a_move(self, step: &Move) -> String {
        format!("node {} runs {}{}", self.node(step.node), self.rules(step), self.picks(step))
    }

    pub fn moves(self, moves: &[Move]) -> String {
        if moves.is_empty() {
            return FAULT.to_owned();
        }
        abridged(moves.iter().map(|step| self.a_move(step)), LISTED, "; ")
    }

    /// The coins of a step, with their nodes if several move.
    pub fn coins(self, moves: &[Move]) -> String {
        let of = |step: &Move| {
            let coins: Vec<_> = step.coins.iter().map(|&pick| self.coin(pick)).collect();
            if moves.len() == 1 {
                coins.join(", ")
            } else {
                format!("{} at {}", coins.join(", "), self.node(step.node))
            }
        };
        abridged(moves.iter().filter(|step| !step.coins.is_empty()).map(of), LISTED, "; ")
    }

    /// Each parameter with its value on this network.
    pub fn parameters(self) -> Vec<(String, String)> {
        let constants =
            self.instance.protocol.constants.iter().enumerate().filter(|(_, constant)| constant.is_parameter);
        constants.map(|(position, constant)| (constant.name.clone(), self.instance.constant_text(position))).collect()
    }
}

/// Whether every edge has its opposite, under the same port numbers.
pub(crate) fn is_undirected(network: &Network) -> bool {
    network.ins == network.outs
}

/// The flags that give exactly this instance, unless they would fill a screen.
pub(crate) fn arguments(network: &Network) -> Option<String> {
    Some(network.arguments()).filter(|arguments| arguments.len() <= LONGEST_ARGUMENTS)
}

/// `4 nodes`.
pub(crate) fn network_phrase(network: &Network) -> String {
    count(network.nodes(), "node")
}
