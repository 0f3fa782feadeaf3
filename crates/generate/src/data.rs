//! Random protocols over collections, inputs and rooted trees. Each expression is written to fit a type.

use stabcheck_lang::model::Source;
use stabcheck_network::Family;

use crate::case::Case;
use crate::dice::Dice;
use crate::shape::Shape;

#[derive(Clone, PartialEq)]
enum Type {
    Bool,
    /// From 1, so that a value is not its own position.
    Int(usize),
    Pointer(&'static str),
    Optional(Box<Type>),
    Pair(Box<Type>, Box<Type>),
    /// Of two members, with its first index.
    Array(usize, Box<Type>),
    Set(Box<Type>, Option<usize>),
    List(Box<Type>, usize),
    /// `enum { empty, full(load: T) }`.
    Boxed(Box<Type>),
}

impl Type {
    fn random(dice: &mut Dice, depth: usize, has_pointers: bool) -> Self {
        let kind = if depth == 0 { dice.below(5) } else { 5 + dice.below(8) };
        let mut inner = || {
            let depth = dice.below(depth);
            Box::new(Self::random(dice, depth, has_pointers))
        };
        match kind {
            0 => Self::Bool,
            1 if has_pointers => Self::Pointer(dice.word(&["", "", " or none", " or self"])),
            1..5 => Self::Int(2 + dice.below(2)),
            5 => match inner() {
                inner if matches!(*inner, Self::Optional(_) | Self::Pointer(_)) => *inner,
                inner => Self::Optional(inner),
            },
            6 => Self::Pair(inner(), inner()),
            7 => {
                let inner = inner();
                Self::Array(dice.below(2), inner)
            }
            8..11 => Self::Set(inner(), dice.flip().then(|| 1 + dice.below(2))),
            _ => Self::List(inner(), 1 + dice.below(2)),
        }
    }

    /// At a node with so many neighbours.
    fn size(&self, degree: f64) -> f64 {
        match self {
            Self::Bool => 2.0,
            Self::Int(values) => *values as f64,
            Self::Pointer(more) => degree + f64::from(!more.is_empty()),
            Self::Optional(inner) | Self::Boxed(inner) => 1.0 + inner.size(degree),
            Self::Pair(a, b) => a.size(degree) * b.size(degree),
            Self::Array(_, inner) => inner.size(degree).powi(2),
            Self::Set(inner, None) => inner.size(degree).exp2(),
            Self::Set(inner, Some(1)) => 1.0 + inner.size(degree),
            Self::Set(inner, Some(_)) => 1.0 + inner.size(degree) * (inner.size(degree) + 1.0) / 2.0,
            Self::List(inner, most) => (0..*most).fold(1.0, |size, _| size * inner.size(degree) + 1.0),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Bool => "bool".to_owned(),
            Self::Int(values) => format!("1..{values}"),
            Self::Pointer(more) => format!("neighbor{more}"),
            Self::Optional(inner) => format!("({}) or none", inner.text()),
            Self::Pair(a, b) => format!("({}, {})", a.text(), b.text()),
            Self::Array(first, inner) => format!("array[{first}..{}] of ({})", first + 1, inner.text()),
            Self::Set(inner, None) => format!("set of ({})", inner.text()),
            Self::Set(inner, Some(most)) => format!("set of ({}) up to {most}", inner.text()),
            Self::List(inner, most) => format!("list of ({}) up to {most}", inner.text()),
            Self::Boxed(inner) => format!("enum {{ empty, full(load: {}) }}", inner.text()),
        }
    }

    fn any(&self, test: fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Bool | Self::Int(_) | Self::Pointer(_) => false,
                Self::Pair(a, b) => a.any(test) || b.any(test),
                Self::Optional(inner) | Self::Array(_, inner) | Self::Set(inner, _) => inner.any(test),
                Self::List(inner, _) | Self::Boxed(inner) => inner.any(test),
            }
    }

    fn has_pointers(&self) -> bool {
        self.any(|ty| matches!(ty, Self::Pointer(_)))
    }

    /// Whether the members of a set of these come in a defined order.
    fn can_be_listed(&self) -> bool {
        !self.has_pointers() || matches!(self, Self::Pointer(_))
    }

    fn has_order(&self) -> bool {
        !self.any(|ty| !matches!(ty, Self::Int(_) | Self::Pair(..) | Self::Array(..) | Self::List(..)))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Home {
    Node,
    Register,
    Channel,
}

/// Writes about one variable, `v`, and perhaps the inputs `wants` and `weight`.
struct DataWriter<'a> {
    dice: &'a mut Dice,
    shape: &'a Shape,
    ty: Type,
    home: Home,
    inputs: Vec<&'static str>,
    names: usize,
}

/// With up to about this many configurations.
pub fn data_case(seed: u64, configurations: u64) -> Case {
    let dice = &mut Dice::new(seed ^ 0xda7a << 48);
    let room = configurations as f64;
    let mut shape = Shape::new(dice, room.powf(0.6));
    if matches!(shape.family, Family::Trees | Family::Paths) {
        shape.network.root = Some(dice.below(shape.network.nodes()));
    }
    let is_two_way = !shape.family.is_directed();
    let (ty, home, mut size) = loop {
        let home = *dice.pick(&[Home::Node, Home::Node, Home::Node, Home::Node, Home::Register, Home::Channel]);
        let is_boxed = dice.percent(10);
        let depth = *dice.pick(&[0, 1, 1, 1, 1, 1, 2, 2, 2, 2]);
        let ty = Type::random(dice, depth, is_two_way && home == Home::Node && !is_boxed);
        let ty = if is_boxed { Type::Boxed(Box::new(ty)) } else { ty };
        let size = shape.size(|degree| match home {
            Home::Node => ty.size(degree),
            Home::Register => ty.size(degree).powf(degree),
            Home::Channel => (1.0 + ty.size(degree)).powf(degree),
        });
        if size <= room || (ty == Type::Bool && home == Home::Node) {
            break (ty, home, size);
        }
    };
    let mut inputs = Vec::new();
    let edges = shape.network.edge_count_in(shape.family);
    for (name, places) in [("weight", edges), ("wants", shape.network.nodes())] {
        if dice.flip() && size * (places as f64).exp2() <= room {
            size *= (places as f64).exp2();
            inputs.push(name);
        }
    }
    let body = DataWriter { dice, shape: &shape, ty, home, inputs, names: 0 }.protocol();
    let source = Source::new("random.stab", shape.header("random") + &body);
    Case::new(seed, source, shape.network)
}

impl DataWriter<'_> {
    fn protocol(&mut self) -> String {
        let ty = self.ty.clone();
        let mut lines = vec![match self.home {
            Home::Node => format!("var v: {}", ty.text()),
            Home::Register => format!("register v: {}", ty.text()),
            Home::Channel => format!("channel v: {} capacity 1 drops when full", ty.text()),
        }];
        lines.extend(self.inputs.iter().map(|&name| match name {
            "weight" => "input weight: 1..2 on edges".to_owned(),
            _ => "input wants: bool".to_owned(),
        }));
        lines.push(format!("def mark = {}", self.test()));
        lines.push(format!("def level = {}", self.number()));
        for rule in 0..1 + self.dice.below(2) {
            let (guard, body) = self.rule();
            lines.push(format!("rule r{rule} when {guard} {{ {body} }}"));
        }
        lines.push(format!("legitimate when {}", self.global()));
        lines.push(format!("property always_so: always {}", self.global()));
        lines.push("property falls: step next(sum(p.level for p in nodes)) <= sum(p.level for p in nodes)".to_owned());
        if self.home == Home::Node {
            lines.push("property keeps: step any(next(p.v) == p.v for p in nodes)".to_owned());
        }
        if !self.inputs.is_empty() && self.dice.flip() {
            lines.push("property near: always faults <= 1".to_owned());
        }
        lines.join("\n") + "\n"
    }

    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("x{}", self.names)
    }

    fn slips(&mut self) -> bool {
        self.shape.is_careless && self.dice.percent(25)
    }

    fn is_rooted_tree(&self) -> bool {
        self.shape.network.root.is_some() && matches!(self.shape.family, Family::Trees | Family::Paths | Family::Chains)
    }

    fn global(&mut self) -> String {
        let has_root = self.shape.network.root.is_some();
        match self.dice.below(5) {
            0 | 1 if self.inputs.contains(&"weight") => {
                "any(dist(p, q, weight) == p.level + 1 for p in nodes, q in nodes)".to_owned()
            }
            0 | 1 if has_root => "root.mark or all(p.level <= dist(root, p) for p in nodes)".to_owned(),
            2 => "len({p.level for p in nodes}) == 1".to_owned(),
            3 => "terminal".to_owned(),
            _ => "count(p.mark for p in nodes) <= 1".to_owned(),
        }
    }

    fn rule(&mut self) -> (String, String) {
        let ty = self.ty.clone();
        let own = if self.home == Home::Node { "v" } else { "outs[0].v" };
        let value = self.value(&ty, 2);
        match (self.home, &ty, self.dice.below(6)) {
            (Home::Channel, _, 0 | 1) => (self.test(), format!("send {value} to outs[0].v")),
            (Home::Channel, ..) => {
                let forward = format!("if {} > 0 {{ send m to outs[0].v }}", self.observed("m", &ty));
                ("len(ins[0].v) > 0".to_owned(), format!("receive m from ins[0].v; {forward}"))
            }
            (_, Type::Array(first, inner), 0..3) => {
                let index = if self.slips() { self.number() } else { format!("{first} + {} mod 2", self.number()) };
                (self.test(), format!("{own}[{index}] := {}", self.value(inner, 1)))
            }
            (_, Type::Pair(_, second), 0 | 1) => (self.test(), format!("{own}.1 := {}", self.value(second, 1))),
            (_, Type::Set(inner, _), 0) if inner.can_be_listed() => {
                (format!("len({own}) > 0"), format!("for x in {own} {{ {own} := {{x}} }}"))
            }
            (_, Type::Set(..), 1) => {
                (format!("len({own}) > 0"), format!("choose x in {own} {{ {own} := {own} - {{x}} }}"))
            }
            (_, _, 2) => (self.test(), format!("{own} := uniform(if u == 0 then {own} else {value} for u in 0..2)")),
            (_, _, 3) => (self.test(), format!("{own} := {value}")),
            _ => (format!("{own} != {value}"), format!("{own} := {value}")),
        }
    }

    /// A read of `v` that any rule may make, if there is one.
    fn read(&mut self) -> Option<String> {
        let seen = self.shape.seen();
        Some(match (self.home, self.dice.below(5)) {
            (Home::Channel, _) => return None,
            (Home::Register, 0) => format!("ins[{seen}[0]].v"),
            (Home::Register, which) => format!("{}[0].v", if which < 3 { "ins" } else { "outs" }),
            (Home::Node, _) if self.ty.has_pointers() => "v".to_owned(),
            (Home::Node, 0 | 1) => "v".to_owned(),
            (Home::Node, 2) if self.is_rooted_tree() => "(if root then v else parent.v)".to_owned(),
            (Home::Node, 2 | 3) => {
                let observed = self.observed("q.v", &self.ty.clone());
                let tie = if self.shape.network.ids.is_some() { "q.id" } else { "q.degree" };
                format!("{}(({observed}, {tie}) for q in {seen}).v", self.dice.word(&["argmin", "argmax"]))
            }
            (Home::Node, _) => format!("{seen}[0].v"),
        })
    }

    fn test(&mut self) -> String {
        let ty = self.ty.clone();
        match (self.dice.below(6), self.read()) {
            (0, _) if self.inputs.contains(&"wants") => format!("(wants != ({} > 0))", self.number()),
            (1, _) if self.is_rooted_tree() => format!("(leaf or {} < len(children))", self.number()),
            (2, Some(read)) if ty.has_order() => format!("({read} {} {})", self.dice.comparison(), self.value(&ty, 1)),
            (3, Some(read)) if matches!(ty, Type::Set(..)) => format!("subset({read}, {})", self.value(&ty, 1)),
            (2 | 3, Some(read)) => format!("({read} != {})", self.value(&ty, 1)),
            (4, _)
                if self.home == Home::Node
                    && matches!(&ty, Type::Set(inner, _) if matches!(**inner, Type::Pointer(_))) =>
            {
                "any(self in q.v and q in v for q in neighbors)".to_owned()
            }
            _ => format!("({} {} {})", self.number(), self.dice.comparison(), self.dice.below(3)),
        }
    }

    fn number(&mut self) -> String {
        let ty = self.ty.clone();
        let number = match self.read() {
            Some(read) => self.observed(&read, &ty),
            None => format!("sum(1 + {} for m in ins[0].v)", self.observed("m", &ty)),
        };
        if self.inputs.contains(&"weight") && self.dice.flip() {
            format!("({number} + min(ins[q].weight for q in preds) - 1)")
        } else {
            number
        }
    }

    /// A small natural number that depends on a value.
    fn observed(&mut self, value: &str, ty: &Type) -> String {
        let item = self.fresh();
        match ty {
            Type::Bool => format!("(if {value} then 1 else 0)"),
            Type::Int(_) => format!("({value} - 1)"),
            Type::Pointer(" or none") => format!("(if {value} == none then 0 else {value}.degree)"),
            Type::Pointer(_) => format!("(if {value} == neighbors[0] then 0 else {value}.degree)"),
            Type::Optional(inner) if self.slips() => self.observed(value, inner),
            Type::Optional(inner) => format!("(if {value} == none then 0 else 1 + {})", self.observed(value, inner)),
            Type::Boxed(inner) => {
                format!("(if {value} is full then 1 + {} else 0)", self.observed(&format!("{value}.load"), inner))
            }
            Type::Pair(a, _) if self.dice.flip() => self.observed(&format!("{value}.0"), a),
            Type::Pair(_, b) => self.observed(&format!("{value}.1"), b),
            Type::Array(first, inner) => {
                let index = first + self.dice.below(2);
                self.observed(&format!("{value}[{index}]"), inner)
            }
            Type::Set(inner, _) | Type::List(inner, _) => match self.dice.below(4) {
                0 => format!("len({value})"),
                1 if inner.can_be_listed() => {
                    let first = format!("first({} for {item} in {value})", self.observed(&item, inner));
                    if self.slips() { first } else { format!("(if len({value}) > 0 then 1 + {first} else 0)") }
                }
                _ => format!("sum(1 + {} for {item} in {value})", self.observed(&item, inner)),
            },
        }
    }

    /// An expression of this type, but for a slip.
    fn value(&mut self, ty: &Type, depth: usize) -> String {
        let deeper = depth.saturating_sub(1);
        let read = if *ty == self.ty { self.read() } else { None };
        match (read, self.dice.below(6)) {
            (Some(read), which) if depth == 0 || which == 0 => return read,
            (_, 1) if depth > 0 => {
                let then = self.value(ty, deeper);
                let otherwise = self.value(ty, deeper);
                return format!("(if {} == 1 then {then} else {otherwise})", self.number());
            }
            (Some(read), 2) if ty.has_order() => {
                return format!("{}({read}, {})", self.dice.word(&["min", "max"]), self.value(ty, deeper));
            }
            (Some(read), 3) if ty.has_order() && self.home == Home::Node => {
                let extreme = self.dice.word(&["min", "max"]);
                return format!("{extreme}(if q.degree > 2 then {read} else q.v for q in {})", self.shape.seen());
            }
            (Some(read), 2..) if matches!(ty, Type::Set(..) | Type::List(..)) => {
                return self.changed(&read, ty, deeper);
            }
            _ => {}
        }
        match ty {
            Type::Bool => format!("({} > 0)", self.number()),
            Type::Int(_) if self.slips() => self.number(),
            Type::Int(values) => format!("(1 + {} mod {values})", self.number()),
            Type::Pointer(" or none") | Type::Optional(_) if self.dice.percent(35) => "none".to_owned(),
            Type::Pointer(" or self") if self.dice.percent(35) => "self".to_owned(),
            Type::Pointer(_) => format!("neighbors[{} mod degree]", self.number()),
            Type::Optional(inner) => self.value(inner, deeper),
            Type::Boxed(_) if self.dice.percent(35) => "empty".to_owned(),
            Type::Boxed(inner) => format!("full({})", self.value(inner, deeper)),
            Type::Pair(a, b) => format!("({}, {})", self.value(a, deeper), self.value(b, deeper)),
            Type::Array(_, inner) => format!("[{}, {}]", self.value(inner, deeper), self.value(inner, deeper)),
            Type::Set(inner, most) => format!("{{{}}}", self.items(inner, most.unwrap_or(2), deeper)),
            Type::List(inner, most) => format!("[{}]", self.items(inner, *most, deeper)),
        }
    }

    fn items(&mut self, ty: &Type, most: usize, depth: usize) -> String {
        let count = if self.slips() { most + 1 } else { 1 + self.dice.below(most) };
        Vec::from_iter((0..count).map(|_| self.value(ty, depth))).join(", ")
    }

    /// A set or a list of this type, made from another.
    fn changed(&mut self, of: &str, ty: &Type, depth: usize) -> String {
        let other = self.value(ty, depth);
        let item = self.fresh();
        match (ty, self.dice.below(5)) {
            (Type::Set(_, most), 0 | 1) if most.is_none() || self.slips() => format!("union({of}, {other})"),
            (Type::Set(..), 2) => format!("intersection({of}, {other})"),
            (Type::Set(inner, _), 3) => {
                format!("{{{item} for {item} in {of} if {} != 1}}", self.observed(&item, inner))
            }
            (Type::Set(..), _) => format!("({of} - {other})"),
            (_, 0) if self.slips() => format!("({of} ++ {other})"),
            (Type::List(inner, _), 1) => format!("[{item} for {item} in {of} if {} != 1]", self.observed(&item, inner)),
            (Type::List(_, most), 2 | 3) => format!("last({of} ++ {other}, {most})"),
            (Type::List(_, most), _) => format!("take({other} ++ {of}, min({most}, {}))", self.number()),
            _ => unreachable!("only sets and lists are changed"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_construct_is_written() {
        let all: String = (0..600).map(|seed| data_case(seed, 500).source.text).collect();
        let types =
            [") or none", "neighbor or self", "array[1..2]", "set of (neighbor", "list of", "full(load", "channel v"];
        let operations = ["union(", "intersection(", "subset(", "take(", "last(", "argmin(", "] := ", ".1 := "];
        for construct in types.into_iter().chain(operations).chain(["parent.v", "weight) ==", "wants !=", "root.mark"])
        {
            assert!(all.contains(construct), "{construct}");
        }
    }
}
