//! The variables and definitions of one layer, whose rules and expressions are written by recursive descent.

mod expressions;
mod rules;

use crate::dice::Dice;
use crate::shape::Shape;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// From `low`.
    Int {
        low: i64,
    },
    /// From `low`, at one end of the 64-bit integers.
    Far {
        low: i64,
    },
    Bool,
    Shared,
    /// `enum { idle, busy(level: 0..1) }`, with the variable's name after each word.
    Enum,
    Pointer {
        or_none: bool,
    },
    /// The number of an outgoing port.
    Port,
    /// With two values at the root, and `values` elsewhere.
    Uneven,
    NotAtRoot,
    Ident,
    Register,
    /// For each of the ports on this side.
    PerPort(&'static str),
    Channel {
        capacity: usize,
        drops: bool,
        /// Whether its messages are `enum { ping, data(load: 0..1) }`, with the variable's name after each word.
        of_enum: bool,
    },
    /// Modulo `values`, and used only in ways that a shift of all the clocks keeps.
    Clock,
    /// A register of which only the balance at each node is used, as in the token paper.
    Flow,
    /// A register of which only the difference from its reader's copy, `copy_NAME`, is used.
    Copied,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub kind: Kind,
    pub values: usize,
}

impl Variable {
    /// One of this channel's messages, as an integer.
    fn number_of(&self, message: &str) -> String {
        let name = &self.name;
        match self.kind {
            Kind::Channel { of_enum: true, .. } => {
                format!("(if {message} is data_{name} then {message}.load_{name} + 1 else 0)")
            }
            _ => message.to_owned(),
        }
    }
}

/// What properties and other layers may use of a layer, whose definitions are `b0`, `b1` and `i0`.
pub struct Exports {
    pub prefix: String,
    pub variables: Vec<Variable>,
    pub rules: usize,
    pub size: f64,
}

pub struct Layer<'a> {
    pub dice: &'a mut Dice,
    pub shape: &'a Shape,
    pub variables: Vec<Variable>,
    /// The part below, whose definitions this layer reads.
    pub below: Option<&'a str>,
    /// The actions, and the definitions with arguments, that were written on the way.
    pub helpers: Vec<String>,
    /// The integer locals in scope.
    pub locals: Vec<String>,
    /// Whether one more expression may break the symmetry of the shifts.
    pub may_leak: bool,
    pub has_coins: bool,
    names: usize,
    size: f64,
}

impl<'a> Layer<'a> {
    pub fn new(dice: &'a mut Dice, shape: &'a Shape, room: f64, below: Option<&'a str>) -> Self {
        let is_symmetric = dice.percent(45);
        let mut layer = Self {
            may_leak: dice.percent(40),
            has_coins: dice.percent(55),
            dice,
            shape,
            below,
            variables: Vec::new(),
            helpers: Vec::new(),
            locals: Vec::new(),
            names: 0,
            size: 1.0,
        };
        for _ in 0..12 {
            let shifts = is_symmetric && (layer.variables.is_empty() || layer.dice.flip());
            let variable = if shifts { Some(layer.shifting()) } else { layer.ordinary() };
            if let Some(variable) = variable.filter(|variable| layer.size * layer.size_of(variable) <= room) {
                layer.add(variable);
            }
        }
        if layer.variables.is_empty() {
            let kind = if is_symmetric { Kind::Clock } else { Kind::Bool };
            layer.add(Variable { name: "v".to_owned(), kind, values: 2 });
        }
        layer
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// Writes the body of a `def` or an `action`, which sees these arguments and no other local.
    pub fn with_arguments<T>(&mut self, arguments: &[&str], body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.locals, arguments.iter().map(|&name| name.to_owned()).collect());
        let written = body(self);
        self.locals = outer;
        written
    }

    fn add(&mut self, variable: Variable) {
        self.size *= self.size_of(&variable);
        self.variables.push(variable);
    }

    fn shifting(&mut self) -> Variable {
        let kind = *self.dice.pick(&[Kind::Clock, Kind::Clock, Kind::Flow, Kind::Flow, Kind::Copied]);
        Variable { name: self.fresh("v"), kind, values: *self.dice.pick(&[2, 3, 3, 4, 4, 5, 6, 6]) }
    }

    /// `None` if the network does not suit the kind that was drawn.
    fn ordinary(&mut self) -> Option<Variable> {
        let network = &self.shape.network;
        let is_directed = self.shape.family.is_directed();
        let kind = match self.dice.below(20) {
            0 | 1 if self.shape.nears_overflow => Kind::Far { low: *self.dice.pick(&[-i64::MAX, i64::MAX - 2]) },
            0..=3 => Kind::Int { low: *self.dice.pick(&[0, 0, 0, 1, -1]) },
            4 | 5 => Kind::Bool,
            6 => Kind::Enum,
            7..=9 if !is_directed => Kind::Pointer { or_none: self.dice.flip() },
            10 if self.variables.iter().all(|variable| variable.kind != Kind::Port) && self.shape.size(|d| d) > 1.0 => {
                Kind::Port
            }
            11 if network.root.is_some() => Kind::Uneven,
            12 if network.root.is_some() => Kind::NotAtRoot,
            7..=13 if network.ids.is_some() => Kind::Ident,
            14 => Kind::Register,
            15 => Kind::PerPort(self.dice.word(&["ins", "outs"])),
            16..=18 => Kind::Channel {
                capacity: 1 + self.dice.below(2) * self.dice.below(3),
                drops: self.dice.flip(),
                of_enum: self.dice.flip(),
            },
            19 if !is_directed => Kind::Shared,
            _ => return None,
        };
        let values = match kind {
            Kind::Bool | Kind::Shared => 2,
            Kind::Enum | Kind::Far { .. } | Kind::Channel { of_enum: true, .. } => 3,
            Kind::Ident => network.nodes() + self.shape.fakes,
            Kind::Channel { .. } => 1 + self.dice.below(3),
            _ => *self.dice.pick(&[2, 2, 3, 3, 4, 5, 7, 9]),
        };
        Some(Variable { name: self.fresh("v"), kind, values })
    }

    fn size_of(&self, variable: &Variable) -> f64 {
        let values = variable.values as f64;
        let all = self.shape.size(|degree| match variable.kind {
            Kind::Pointer { or_none } => degree + f64::from(or_none),
            Kind::Port => degree,
            Kind::Register | Kind::PerPort(_) | Kind::Flow => values.powf(degree),
            Kind::Copied => values.powf(2.0 * degree),
            Kind::Channel { capacity, .. } => (0..capacity).fold(1.0, |size, _| size * values + 1.0).powf(degree),
            _ => values,
        });
        match variable.kind {
            Kind::Uneven => all / values * 2.0,
            Kind::NotAtRoot => all / values,
            _ => all,
        }
    }

    pub fn write(mut self) -> (String, Exports) {
        let mut lines: Vec<String> = self.variables.iter().map(declaration).collect();
        lines.push(format!("param bias = {}", self.dice.word(&["1/2", "1/3", "3/4", "1/10"])));
        lines.push(format!("def b0 = {}", self.test(0)));
        lines.push(format!("def b1 = {}", self.test(1)));
        lines.push(format!("def i0 = {}", self.number(1)));
        let rules = self.rules(&mut lines);
        lines.append(&mut self.helpers);
        (lines.join("\n") + "\n", Exports { prefix: String::new(), variables: self.variables, rules, size: self.size })
    }
}

fn declaration(Variable { name, kind, values }: &Variable) -> String {
    let top = values - 1;
    match kind {
        Kind::Int { low } | Kind::Far { low } => format!("var {name}: {low}..{}", low + top as i64),
        Kind::Clock => format!("var {name}: 0..{top}"),
        Kind::Bool => format!("var {name}: bool"),
        Kind::Shared => format!("shared var {name}: 0..{top}"),
        Kind::Enum => format!("var {name}: enum {{ idle_{name}, busy_{name}(level_{name}: 0..1) }}"),
        Kind::Pointer { or_none } => format!("var {name}: neighbor{}", if *or_none { " or none" } else { "" }),
        Kind::Port => format!("var {name}: 0..len(outs)-1"),
        Kind::Uneven => format!("var {name}: 0..(if root then 1 else {top})"),
        Kind::NotAtRoot => format!("var {name}: 0..{top} if not root"),
        Kind::Ident => format!("var {name}: ident"),
        Kind::Register | Kind::Flow => format!("register {name}: 0..{top}"),
        Kind::PerPort(side) => format!("var {name}[{side}]: 0..{top}"),
        Kind::Copied => format!("register {name}: 0..{top}\nvar copy_{name}[ins]: 0..{top}"),
        Kind::Channel { capacity, drops, of_enum } => {
            let messages = if *of_enum {
                format!("enum {{ ping_{name}, data_{name}(load_{name}: 0..1) }}")
            } else {
                format!("0..{top}")
            };
            format!("channel {name}: {messages} capacity {capacity}{}", if *drops { " drops when full" } else { "" })
        }
    }
}
