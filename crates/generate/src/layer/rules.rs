//! Random rules. Some follow the field's patterns, so that a good share of the protocols converge.

use stabcheck_network::Family;

use super::expressions::balance;
use super::{Kind, Layer, Variable};

fn braces(lines: &[String]) -> String {
    format!("{{\n    {}\n}}", lines.join("\n").replace('\n', "\n    "))
}

impl Layer<'_> {
    /// Appends rules named `r0`, `r1` and so on, and says how many.
    pub fn rules(&mut self, lines: &mut Vec<String>) -> usize {
        let mut rules = Vec::new();
        let is_orderly = self.dice.percent(45);
        for variable in self.variables.clone().iter().take(4) {
            if is_orderly || matches!(variable.kind, Kind::Channel { .. }) || self.dice.percent(30) {
                rules.extend(self.pattern(variable));
            }
        }
        while rules.is_empty() || (rules.len() < 4 && self.dice.percent(if is_orderly { 15 } else { 55 })) {
            rules.push(self.any_rule());
        }
        let channel = self.variables.iter().find(|v| matches!(v.kind, Kind::Channel { .. })).cloned();
        if let Some(channel) = channel.filter(|_| self.dice.flip()) {
            lines.push(format!("timeout when all(len(o.{}) == 0 for p in nodes, o in p.outs)", channel.name));
            let who = if self.shape.network.root.is_some() { "root" } else { "b0" };
            rules.push((format!("{who} and timeout"), vec![self.update(&channel)]));
        }
        for (number, (guard, body)) in rules.iter().enumerate() {
            let kind = self.dice.word(&["", "", "", "fair ", if number > 0 { "else " } else { "fair " }]);
            lines.push(format!("{kind}rule r{number} when {guard} {}", braces(body)));
        }
        rules.len()
    }

    fn any_rule(&mut self) -> (String, Vec<String>) {
        let guard = match self.dice.below(8) {
            0 | 1 => "b0".to_owned(),
            2 => "not b0 and b1".to_owned(),
            depth => self.test(depth % 3),
        };
        if !self.dice.percent(20) {
            return (guard, self.block(2));
        }
        let chosen = self.fresh("c");
        self.locals.push(chosen.clone());
        let body = self.block(1);
        self.locals.pop();
        let items = self.dice.word(&["0..1", "0..2", "0..len(outs)", "[0, 1, 1]"]);
        (guard, vec![format!("choose {chosen} in {items} {}", braces(&body))])
    }

    fn pattern(&mut self, variable: &Variable) -> Vec<(String, Vec<String>)> {
        let Variable { name, kind, values } = variable;
        let seen = self.shape.seen();
        let (guard, body) = match *kind {
            Kind::Clock | Kind::Int { low: 0 } if self.shape.network.root.is_some() && self.dice.percent(70) => {
                let bump = format!("{name} := ({name} + 1) mod {values}");
                let copy = format!("{name} := {seen}[0].{name}");
                return vec![
                    (format!("root and {name} == {seen}[0].{name}"), self.embellish(bump)),
                    (format!("not root and {name} != {seen}[0].{name}"), self.embellish(copy)),
                ];
            }
            Kind::Clock => {
                let guard = format!("any(q.{name} {} {name} for q in {seen})", self.dice.word(&["==", "!="]));
                (guard, self.update(variable))
            }
            Kind::Int { .. } | Kind::Far { .. } | Kind::Ident => {
                let body = format!("choose q in {seen} if q.{name} < {name} {{ {name} := q.{name} }}");
                return vec![(format!("any(q.{name} < {name} for q in {seen})"), vec![body])];
            }
            Kind::Bool => (format!("{name} and any(q.{name} for q in {seen})"), format!("{name} := false")),
            Kind::Flow => {
                let balance = balance(name, *values);
                let port = self.port("outs");
                (format!("{balance} != 1"), format!("{port}.{name} := ({port}.{name} + {balance} - 1) mod {values}"))
            }
            Kind::Copied => {
                let pass = format!("outs[0].{name} := (outs[0].{name} + {}) mod {values}", self.number(0));
                let copy = format!("for i in ins {{ copy_{name}[i] := i.{name} }}");
                (format!("any(i.{name} != copy_{name}[i] for i in ins)"), format!("{pass}\n{copy}"))
            }
            Kind::Pointer { .. } => {
                let suitor = format!("q.{name} == self and {name} != q");
                let body = format!("choose q in neighbors if {suitor} {{ {name} := q }}");
                return vec![(format!("any({suitor} for q in neighbors)"), vec![body])];
            }
            Kind::Channel { .. } => return vec![self.receiver(variable)],
            _ => return Vec::new(),
        };
        vec![(guard, self.embellish(body))]
    }

    /// A statement, perhaps under a coin and perhaps followed by another.
    fn embellish(&mut self, statement: String) -> Vec<String> {
        let mut body = vec![statement];
        if self.dice.percent(35) {
            body.push(self.statement(1));
        }
        if self.has_coins && self.dice.flip() {
            vec![format!("with {} {}", self.probability(), braces(&body))]
        } else {
            body
        }
    }

    fn receiver(&mut self, variable: &Variable) -> (String, Vec<String>) {
        let channel = &variable.name;
        let message = self.fresh("m");
        self.locals.push(variable.number_of(&message));
        let reaction = self.block(1);
        self.locals.pop();
        let body = [vec![format!("receive {message} from e.{channel}")], reaction].concat();
        let guard = if self.slips() { self.test(1) } else { format!("any(len(e.{channel}) > 0 for e in ins)") };
        (guard, vec![format!("choose e in ins if len(e.{channel}) > 0 {}", braces(&body))])
    }

    fn block(&mut self, depth: usize) -> Vec<String> {
        let mut lines = Vec::new();
        let locals = self.locals.len();
        if self.dice.percent(10) {
            let local = self.fresh("t");
            lines.push(format!("let {local} = {}", self.number(1)));
            self.locals.push(local);
        } else if self.dice.percent(4) {
            let names = [self.fresh("t"), self.fresh("t")];
            let pair = format!("({}, {})", self.number(0), self.number(0));
            lines.push(format!("let ({}) = max({pair}, (1, 0))", names.join(", ")));
            self.locals.extend(names);
        }
        lines.extend((0..*self.dice.pick(&[1, 1, 2])).map(|_| self.statement(depth)));
        self.locals.truncate(locals);
        lines
    }

    fn statement(&mut self, depth: usize) -> String {
        let head = match self.dice.below(if depth == 0 { 1 } else { 7 }) {
            1 => format!("if {}", self.test(1)),
            2 | 3 if self.has_coins => format!("with {}", self.probability()),
            4 if self.dice.flip() => return self.action(depth - 1),
            _ => {
                let variable = self.variable();
                return self.update(&variable);
            }
        };
        let otherwise = if self.dice.flip() { format!(" else {}", braces(&self.block(0))) } else { String::new() };
        format!("{head} {}{otherwise}", braces(&self.block(depth - 1)))
    }

    /// Declares an action, and gives a statement that runs it.
    fn action(&mut self, depth: usize) -> String {
        let name = self.fresh("a");
        let arguments: &[&str] = if self.dice.percent(70) { &["amount"] } else { &[] };
        let body = self.with_arguments(arguments, |layer| layer.block(depth));
        let values: Vec<String> = arguments.iter().map(|_| self.number(1)).collect();
        let call = |list: String| if list.is_empty() { name.clone() } else { format!("{name}({list})") };
        self.helpers.push(format!("action {} {}", call(arguments.join(", ")), braces(&body)));
        call(values.join(", "))
    }

    fn probability(&mut self) -> String {
        match self.dice.below(7) {
            _ if self.slips() => format!("({} / 2)", self.observation()),
            2 => format!("product(2/3 for w in outs if {})", self.test(0)),
            0 => format!("(({} mod 3) / 2)", self.observation()),
            1 => format!("(if {} then 1/4 else 2/3)", self.test(0)),
            _ => self.dice.word(&["1/2", "1/2", "bias", "1/3"]).to_owned(),
        }
    }

    /// From 0 to below `values`, but for a slip.
    fn below(&mut self, values: &str) -> String {
        match self.dice.below(8) {
            _ if self.slips() => self.number(1),
            0 if self.has_coins => format!("uniform(u for u in 0..{values}-1)"),
            1 if self.has_coins => format!("uniform(({} + u div 2) mod {values} for u in 0..2)", self.number(0)),
            2 => format!("max(0, min({}, {values} - 1))", self.number(1)),
            _ => format!("({} mod {values})", self.number(1)),
        }
    }

    fn update(&mut self, Variable { name, kind, values }: &Variable) -> String {
        let value = self.below(&values.to_string());
        let out = self.port("outs");
        let seen = self.shape.seen();
        match (*kind, self.dice.below(3)) {
            (Kind::Clock, _) if self.leaks() => format!("if {} {{ {name} := {value} }}", self.test(2)),
            (Kind::Flow | Kind::Copied, _) if self.leaks() => format!("if {} {{ {out}.{name} := 0 }}", self.test(2)),
            (Kind::Clock, 0) => format!("{name} := {}", self.at_neighbour(|q| format!("{q}.{name}"))),
            (Kind::Clock, 1) => {
                format!("{name} := ({} + {value}) mod {values}", self.at_neighbour(|q| format!("{q}.{name}")))
            }
            (Kind::Clock, _) => format!("{name} := ({name} + 1 + {value}) mod {values}"),
            (Kind::Copied, 0 | 1) => format!("for i in ins {{ copy_{name}[i] := i.{name} }}"),
            (Kind::Flow, 0) => format!("for o in outs {{ o.{name} := (o.{name} + 1) mod {values} }}"),
            (Kind::Flow | Kind::Copied, _) => format!("{out}.{name} := ({out}.{name} + {value}) mod {values}"),
            (Kind::Int { low } | Kind::Far { low }, _) => format!("{name} := {value} + ({low})"),
            (Kind::Bool, 0) => format!("{name} := not {name}"),
            (Kind::Bool, _) => format!("{name} := {}", self.test(1)),
            (Kind::Shared, 0) => format!("{name} := {value}"),
            (Kind::Shared, 1) => format!("for q in neighbors {{ q.{name} := 1 - {name} }}"),
            (Kind::Shared, _) => format!("neighbors[0].{name} := {value}"),
            (Kind::Enum, 0) => format!("{name} := idle_{name}"),
            (Kind::Enum, 1) => format!("{name} := {seen}[0].{name}"),
            (Kind::Enum, _) => format!("{name} := busy_{name}({})", self.below("2")),
            (Kind::Pointer { or_none: true }, 0) => format!("{name} := none"),
            (Kind::Pointer { .. }, 1) if self.has_coins => format!("{name} := uniform(q for q in neighbors)"),
            (Kind::Pointer { .. }, 1) if self.shape.family == Family::Cycles => format!("{name} := succ"),
            (Kind::Pointer { .. }, _) => format!("{name} := neighbors[{}]", self.below("len(neighbors)")),
            (Kind::Port, _) => format!("{name} := ({name} + 1) mod len(outs)"),
            (Kind::Uneven, _) => format!("{name} := {}", self.below(&format!("(if root then 2 else {values})"))),
            (Kind::NotAtRoot, _) => format!("if not root {{ {name} := {value} }}"),
            (Kind::Ident, 0) => format!("{name} := id"),
            (Kind::Ident, _) => format!("{name} := min(id, min(q.{name} for q in {seen}))"),
            (Kind::Register, 0) => {
                format!("for o in outs {{ o.{name} := (o.{name} + {}) mod {values} }}", self.number(0))
            }
            (Kind::Register, _) => format!("{out}.{name} := {value}"),
            (Kind::PerPort(side), 0) => format!("for j in {side} {{ {name}[j] := ({name}[j] + 1) mod {values} }}"),
            (Kind::PerPort(side), _) => format!("{name}[len({side}) - 1] := {value}"),
            (Kind::Channel { capacity, drops, of_enum }, which) => {
                let message = match (of_enum, which) {
                    (false, _) => value,
                    (true, 0) => format!("ping_{name}"),
                    (true, _) => format!("data_{name}({})", self.below("2")),
                };
                let send = format!("send {message} to {out}.{name}");
                if drops || self.slips() { send } else { format!("if len({out}.{name}) < {capacity} {{ {send} }}") }
            }
        }
    }
}
