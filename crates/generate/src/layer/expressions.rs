//! Random expressions that a rule may use.

use stabcheck_network::Family;

use super::{Kind, Layer, Variable};

impl Layer<'_> {
    pub fn variable(&mut self) -> Variable {
        self.dice.pick(&self.variables).clone()
    }

    /// Whether to write an expression that a shift of the variables changes. True at most once in a layer.
    pub fn leaks(&mut self) -> bool {
        self.dice.percent(12) && std::mem::take(&mut self.may_leak)
    }

    /// Whether to make a mistake here, which may make the model fail.
    pub fn slips(&mut self) -> bool {
        self.shape.is_careless && self.dice.percent(12)
    }

    /// A predicate of one node.
    pub fn test(&mut self, depth: usize) -> String {
        match self.dice.below(if depth == 0 { 4 } else { 9 }) {
            0 | 1 => self.simple_test(),
            2 => match (self.fact(), self.simple_test()) {
                (Some(fact), test) => format!("({fact} != {test})"),
                (None, test) => test,
            },
            3 => format!("({} {} {})", self.observation(), self.dice.comparison(), self.dice.below(2)),
            4 => format!("({} {} {})", self.number(depth - 1), self.dice.comparison(), self.number(depth - 1)),
            5 => format!("(not {})", self.test(depth - 1)),
            _ => {
                let first = self.fact().filter(|_| self.dice.percent(40)).unwrap_or_else(|| self.test(depth - 1));
                format!("({first} {} {})", self.dice.word(&["and", "and", "or", "or", "implies"]), self.test(depth - 1))
            }
        }
    }

    /// Something that differs between nodes and never changes.
    fn fact(&mut self) -> Option<String> {
        let network = &self.shape.network;
        let seen = self.shape.seen();
        Some(match self.dice.below(6) {
            _ if self.shape.family.is_reversible() && self.dice.percent(40) => self.port_against_direction(),
            0 | 1 if network.root.is_some() => self.dice.word(&["root", "(not root)"]).to_owned(),
            2 if network.root.is_some() => format!("any(q.root for q in {seen})"),
            0..=3 if network.ids.is_some() => format!("all(q.id < id for q in {seen})"),
            0..=4 if self.shape.family == Family::Chains => self.dice.word(&["bottom", "top"]).to_owned(),
            5 => self.dice.word(&["(len(outs) > 1)", "(len(ins) == max_degree)"]).to_owned(),
            _ => return None,
        })
    }

    /// Whether a numbered port leads to `succ` or `pred`, which sees both the ports and the direction.
    fn port_against_direction(&mut self) -> String {
        let test = if self.dice.flip() {
            format!("{}.target == succ", self.port("outs"))
        } else {
            "first(q for q in neighbors) != pred".to_owned()
        };
        if self.shape.family == Family::Chains {
            format!("(not top and not bottom and {test})")
        } else {
            format!("({test})")
        }
    }

    pub fn number(&mut self, depth: usize) -> String {
        if depth == 0 {
            return match self.dice.below(8) {
                0 => self.dice.word(&["0", "1", "1", "2", "n", "diameter", "snd(n)"]).to_owned(),
                1 | 2 if !self.locals.is_empty() => self.dice.pick(&self.locals).clone(),
                3 | 4 if let Some(below) = self.below => format!("{below}.i0"),
                _ => self.observation(),
            };
        }
        let a = self.number(depth - 1);
        let b = self.number(0);
        match self.dice.below(16) {
            _ if self.slips() => format!("({a} {} (2 - {b}))", self.dice.word(&["div", "mod", "**"])),
            _ if self.shape.nears_overflow && self.dice.percent(35) => self.near_overflow(&a, &b),
            0..=3 => format!("({a} {} {b})", self.dice.word(&["+", "+", "-", "*"])),
            4 => format!("{}({a}, {b})", self.dice.word(&["min", "max"])),
            5 => format!("(({a} - {b}) {} {})", self.dice.word(&["div", "mod"]), self.dice.word(&["2", "3", "(-2)"])),
            6 => format!("abs({a} - {b})"),
            7 => format!("(if {} then {a} else {b})", self.test(0)),
            8 => format!("({a} + 1)"),
            9 if self.dice.flip() => format!("({a} ** ({b} mod 3))"),
            9 => format!("({} ** ({a} mod 4))", self.dice.word(&["2", "(-1)", "(-2)"])),
            10 => format!("{}([{a}, {b}, 2])", self.dice.word(&["product", "sum"])),
            11 => format!(
                "{}(({a}, {b}), (1, {})).{}",
                self.dice.word(&["min", "max"]),
                self.number(0),
                self.dice.below(2)
            ),
            12 => {
                let name = self.fresh("f");
                let body = self.with_arguments(&["first_argument", "second_argument"], |layer| layer.number(depth - 1));
                let operator = self.dice.word(&["+", "-", "*"]);
                self.helpers
                    .push(format!("def {name}(first_argument, second_argument) = first_argument {operator} {body}"));
                format!("{name}({a}, {b})")
            }
            _ => a,
        }
    }

    /// A small integer that is computed by way of the largest or the least ones. It fails only where that is said.
    fn near_overflow(&mut self, a: &str, b: &str) -> String {
        const MAX: i64 = i64::MAX;
        let mut items = match self.dice.below(9) {
            0 => return format!("(({MAX} - {a} mod 3) mod 5)"),
            1 => return format!("((-{MAX} - {a} mod 2) div 2 ** 62 + 2)"),
            2 => return format!("(({a} mod 3 - 1) * {MAX} mod 4)"),
            3 => return format!("((-2) ** (62 + {a} mod 2) mod 3)"),
            // Fails where both are at their largest.
            4 => return format!("(({MAX} - 3 + {a} mod 3 + {b} mod 3) mod 3)"),
            // In some orders, the total of the first items is past the limit.
            5 | 6 => ["sum".to_owned(), MAX.to_string(), format!("{a} mod 3"), format!("-2 - {b} mod 2")],
            7 => ["product".to_owned(), "2 ** 62".to_owned(), format!("{a} mod 3"), format!("-({b} mod 2)")],
            _ => ["product".to_owned(), format!("2 ** 40 + {a}"), "2 ** 40".to_owned(), format!("min({b} mod 2, 0)")],
        };
        self.dice.shuffle(&mut items[1..]);
        format!("({}([{}]) mod 3)", items[0], items[1..].join(", "))
    }

    /// An integer expression of one neighbour, which `of` is given the name of.
    pub fn at_neighbour(&mut self, of: impl Fn(&str) -> String) -> String {
        let seen = self.shape.seen();
        let definition = self.dice.percent(15).then(|| self.fresh("f"));
        self.helpers.extend(definition.iter().map(|name| format!("def {name}(other) = {}", of("other"))));
        let of = |node: &str| definition.as_ref().map_or_else(|| of(node), |name| format!("{name}({node})"));
        match (self.shape.family, self.dice.below(4)) {
            (Family::Rings, _) | (Family::Cycles, 0 | 1) => of("pred"),
            (Family::Cycles, 2) => of("succ"),
            (Family::Chains, 0) if self.slips() => of("pred"),
            (Family::Chains, 0 | 1) => format!("(if bottom then {} else {})", of("succ"), of("pred")),
            (Family::Chains, 2) => format!("(if top then {} else {})", of("pred"), of("succ")),
            (_, 0) => of(&format!("{seen}[0]")),
            (_, 1) => of(&format!("{seen}[len({seen}) - 1]")),
            _ => format!("first({} for q in {seen})", of("q")),
        }
    }

    pub fn port(&mut self, side: &str) -> String {
        let direction = self.variables.iter().find(|variable| variable.kind == Kind::Port).map(|v| v.name.clone());
        match (direction, self.dice.below(4)) {
            _ if self.slips() => format!("{side}[1]"),
            (Some(direction), 1..) if side == "outs" => format!("outs[{direction}]"),
            (_, 0) => format!("{side}[len({side}) - 1]"),
            _ => format!("{side}[0]"),
        }
    }

    /// A small integer that depends on the configuration.
    pub fn observation(&mut self) -> String {
        let variable = self.variable();
        let Variable { name, kind, values } = variable.clone();
        let seen = self.shape.seen();
        let side = self.dice.word(&["ins", "ins", "outs"]);
        let aggregate = self.dice.word(&["sum", "min", "max", "first", "product"]);
        match (kind, self.dice.below(4)) {
            (Kind::Clock, _) if self.leaks() => format!("(if {} and {name} == 0 then 1 else 0)", self.test(1)),
            (Kind::Flow | Kind::Copied, _) if self.leaks() => {
                format!("(if {} then ins[0].{name} else 0)", self.test(1))
            }
            (Kind::Clock, 0) => format!("{aggregate}((q.{name} - {name}) mod {values} for q in {seen})"),
            (Kind::Clock, 1) => format!("count(q.{name} == {name} for q in {seen})"),
            (Kind::Clock, 2) if values % 2 == 0 => self.at_neighbour(|q| format!("(({name} + {q}.{name}) mod 2)")),
            (Kind::Clock, _) => self.at_neighbour(|q| format!("(({name} - {q}.{name}) mod {values})")),
            (Kind::Flow, _) => balance(&name, values),
            (Kind::Copied, 0 | 1) => format!("count(i.{name} != copy_{name}[i] for i in ins)"),
            (Kind::Copied, _) => format!("{aggregate}((i.{name} - copy_{name}[i]) mod {values} for i in ins)"),
            (Kind::Bool, 0 | 1) => format!("count(q.{name} for q in {seen})"),
            (Kind::Enum, 0 | 1) => format!("(if {name} is busy_{name} then {name}.level_{name} + 1 else 0)"),
            (Kind::Pointer { .. }, 0 | 1) => format!("count(q.{name} == self for q in neighbors)"),
            (Kind::Bool | Kind::Enum | Kind::Pointer { .. } | Kind::Ident, _) => {
                format!("(if {} then 1 else 0)", self.test_of(&variable))
            }
            (Kind::NotAtRoot, _) if self.slips() => name,
            (Kind::NotAtRoot, 0) => format!("sum(q.{name} for q in {seen} if not q.root)"),
            (Kind::NotAtRoot, _) => format!("(if root then 0 else {name})"),
            (Kind::Register, 0 | 1) => format!("{aggregate}(e.{name} for e in {side})"),
            (Kind::Register, _) => format!("{}.{name}", self.port(side)),
            (Kind::PerPort(side), 0 | 1) => format!("{aggregate}({name}[e] for e in {side})"),
            (Kind::PerPort(_), _) => format!("{name}[0]"),
            (Kind::Channel { .. }, _) if self.slips() => variable.number_of(&format!("head(ins[0].{name})")),
            (Kind::Channel { .. }, 0) => {
                let head = variable.number_of(&format!("head(ins[0].{name})"));
                format!("(if len(ins[0].{name}) > 0 then {head} + 1 else 0)")
            }
            (Kind::Channel { .. }, 1) => format!("count({} == 0 for e in ins, m in e.{name})", variable.number_of("m")),
            (Kind::Channel { .. }, _) => format!("len({}.{name})", self.port(side)),
            (Kind::Far { low }, 0) => format!("(max(q.{name} for q in {seen}) - ({low}))"),
            (Kind::Far { .. }, 1) => self.at_neighbour(|q| format!("({q}.{name} - {name})")),
            (Kind::Far { low }, _) => format!("({name} - ({low}))"),
            (_, 0) if self.dice.percent(40) => {
                let extreme = self.dice.word(&["min", "max", "first"]);
                format!("{extreme}((q.{name} mod 2, q.{name}) for q in {seen}).{}", self.dice.below(2))
            }
            (_, 0) => format!("{aggregate}(q.{name} for q in {seen})"),
            (_, 1) => self.at_neighbour(|q| format!("{q}.{name}")),
            _ => name,
        }
    }

    fn simple_test(&mut self) -> String {
        if let Some(below) = self.below.filter(|_| self.dice.percent(30)) {
            return format!("{below}.b{}", self.dice.below(2));
        }
        let variable = self.variable();
        self.test_of(&variable)
    }

    fn test_of(&mut self, Variable { name, kind, values }: &Variable) -> String {
        let seen = self.shape.seen();
        let quantifier = self.dice.word(&["any", "all"]);
        let equality = self.dice.word(&["==", "!="]);
        let comparison = self.dice.comparison();
        let readable = self.variables.iter().find(|v| matches!(v.kind, Kind::Int { .. } | Kind::Bool | Kind::Clock));
        match (kind, self.dice.below(4), readable.map(|variable| variable.name.clone())) {
            (Kind::Bool, 0, _) => name.clone(),
            (Kind::Bool, 1, _) => format!("(not {name})"),
            (Kind::Enum, 0, _) => format!("({name} {equality} idle_{name})"),
            (Kind::Enum, 1, _) => format!("({name} {equality} busy_{name}(1))"),
            (Kind::Bool | Kind::Enum | Kind::Clock, ..) => {
                format!("{quantifier}(q.{name} {equality} {name} for q in {seen})")
            }
            (Kind::Pointer { or_none: true }, 0, _) => format!("({name} {equality} none)"),
            (Kind::Pointer { or_none }, 1 | 2, other) => {
                let check = if *or_none && !self.slips() { format!("{name} != none and ") } else { String::new() };
                let through =
                    other.map_or(format!("{name}.{name} {equality} self"), |v| format!("{name}.{v} {equality} {v}"));
                format!("({check}{through})")
            }
            (Kind::Pointer { .. }, ..) => format!("{quantifier}(q.{name} {equality} self for q in neighbors)"),
            (Kind::Ident, 0, _) => format!("({name} {comparison} id)"),
            (Kind::Ident, 1, _) => format!("any((q.{name}, q.id) < ({name}, id) for q in {seen})"),
            (Kind::Int { .. } | Kind::Far { .. } | Kind::Ident | Kind::Uneven | Kind::Shared, 1.., _) => {
                format!("{quantifier}(q.{name} {comparison} {name} for q in {seen})")
            }
            (Kind::Flow, ..) => format!("({} {equality} {})", balance(name, *values), self.dice.below(2)),
            _ => format!("({} {equality} {})", self.observation(), self.dice.below(2)),
        }
    }
}

pub fn balance(name: &str, values: usize) -> String {
    format!("((sum(i.{name} for i in ins) - sum(o.{name} for o in outs)) mod {values})")
}
