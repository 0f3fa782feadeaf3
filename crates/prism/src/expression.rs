//! Terms as PRISM expressions, over one variable for each slot.

use std::collections::{BTreeMap, HashMap};

use dashu_ratio::RBig;
use stabcheck_ground::{Binary, Bounds, Extended, Op, Real, Term, Terms};
use stabcheck_lang::Instance;
use stabcheck_lang::instance::{Domain, Slot};
use stabcheck_lang::model::{Home, Operator, RuleId, Type};

use crate::error::{Expressed, refuse};
use crate::fraction::{self, number};
use crate::names::{Names, comment};

/// A longer expression becomes a formula, so that shared terms are written once.
const LONGEST: usize = 70;

/// An expression that can stand as an operand.
#[derive(Clone)]
enum Text {
    Condition(String),
    Integer(String),
}

/// A slot in PRISM.
pub struct Variable {
    pub name: String,
    /// The variable's least value, which stands for position 0 of the slot's domain. `None` for a boolean.
    low: Option<i64>,
    /// Empty if it has one value, and so is a constant.
    pub declaration: String,
}

pub struct Printer {
    pub terms: Terms,
    pub names: Names,
    pub variables: Vec<Variable>,
    /// The flags that record whether a node moved in the last step, and whether its last move was by a rule.
    pub history: BTreeMap<(usize, Option<RuleId>), String>,
    texts: HashMap<Term, Text>,
    pub formulas: Vec<String>,
    /// Labels and properties share one namespace.
    pub quoted_names: Names,
    pub labels: Vec<String>,
    labelled: HashMap<Term, String>,
}

fn check_width(Bounds { low, high }: Bounds) -> Expressed<()> {
    let fits = |value: i64| value.unsigned_abs() <= i32::MAX as u64;
    if fits(low) && fits(high) { Ok(()) } else { refuse("integers of more than 32 bits") }
}

/// The right side of a command.
pub fn updates(writes: &[String]) -> String {
    if writes.is_empty() { "true".to_owned() } else { writes.join(" & ") }
}

fn literal(value: i64) -> String {
    if value < 0 { format!("({value})") } else { value.to_string() }
}

impl Variable {
    fn new(instance: &Instance, slot: &Slot, names: &mut Names) -> Expressed<Self> {
        let variable = &instance.protocol.variables[slot.variable.0];
        let name = names.fresh(&match variable.home {
            Home::Node { .. } => format!("{}_{}", variable.name, slot.at),
            Home::Register | Home::OutPort | Home::InPort | Home::Channel { .. } => {
                format!("{}_{}_{}", variable.name, instance.edges[slot.at].0, instance.edges[slot.at].1)
            }
        });
        let (low, note) = match (&slot.domain, &variable.ty) {
            (Domain::Range(_), Type::Bool) => (None, String::new()),
            (Domain::Range(_), Type::Enum(id)) => {
                let variants = instance.protocol.enums[id.0].variants.iter().map(|variant| variant.name.as_str());
                (Some(0), format!("the values of {}, in order", Vec::from_iter(variants).join(", ")))
            }
            (Domain::Range(interval), _) => (Some(interval.low), String::new()),
            (Domain::Nodes(nodes), _) => (Some(0), format!("a position in {nodes:?}").replace("-1", "none")),
            (Domain::Queue(queue), _) if queue.is_unordered => (Some(0), "a multiset, by its rank".to_owned()),
            (Domain::Queue(queue), _) => {
                (Some(0), format!("a queue, as digits from 1 to {} with the head lowest", queue.messages.size))
            }
        };
        let range = low.map(|low| Bounds { low, high: low.saturating_add(slot.domain.size() as i64 - 1) });
        range.map_or(Ok(()), check_width)?;
        let ty = range.map_or("bool".to_owned(), |range| format!("[{}..{}]", range.low, range.high));
        let note = if note.is_empty() { "\n".to_owned() } else { format!(" {}", comment(&note)) };
        let declaration = if slot.domain.size() > 1 { format!("  {name} : {ty};{note}") } else { String::new() };
        Ok(Self { name, low, declaration })
    }
}

impl Printer {
    pub fn new(instance: &Instance, terms: Terms) -> Expressed<Self> {
        let mut names = Names::default();
        let variables = instance.slots.iter().map(|slot| Variable::new(instance, slot, &mut names));
        Ok(Self {
            variables: variables.collect::<Expressed<_>>()?,
            terms,
            names,
            history: BTreeMap::new(),
            texts: HashMap::new(),
            formulas: Vec::new(),
            quoted_names: Names::default(),
            labels: Vec::new(),
            labelled: HashMap::new(),
        })
    }

    pub fn condition(&mut self, term: Term) -> Expressed<String> {
        self.print(term)?;
        Ok(self.as_condition(term))
    }

    pub fn integer(&mut self, term: Term) -> Expressed<String> {
        self.print(term)?;
        Ok(self.as_integer(term))
    }

    pub fn probability(&mut self, real: &Real) -> Expressed<String> {
        Ok(match real {
            Real::Constant(Extended::Finite(value)) if *value < RBig::ZERO => format!("(-{})", number(&-value)),
            Real::Constant(Extended::Finite(value)) => number(value),
            Real::Constant(Extended::Infinite) | Real::Quantity(_) => return refuse("`infinite` in a probability"),
            Real::Integer(term) => self.integer(*term)?,
            Real::If(c, a, b) => {
                format!("({} ? {} : {})", self.condition(*c)?, self.probability(a)?, self.probability(b)?)
            }
            Real::Binary(operator, a, b) => {
                let a = self.probability(a)?;
                let b = self.probability(b)?;
                match operator {
                    Operator::Add => format!("({a}+{b})"),
                    Operator::Subtract => format!("({a}-{b})"),
                    Operator::Multiply => format!("({a}*{b})"),
                    Operator::Divide => format!("({a}/{b})"),
                    Operator::Min => format!("min({a},{b})"),
                    Operator::Max => format!("max({a},{b})"),
                    Operator::Div | Operator::Mod | Operator::Power | Operator::Log | Operator::Root => {
                        unreachable!("the type checker allows none of these in a probability")
                    }
                }
            }
        })
    }

    /// The update that puts a slot at a position of its domain; `None` if it changes nothing.
    pub fn update(&mut self, slot: usize, position: Term) -> Expressed<Option<String>> {
        if self.variables[slot].declaration.is_empty() || position == self.terms.digit(slot) {
            return Ok(None);
        }
        let value = match self.variables[slot].low {
            None => self.condition(position)?,
            Some(low) => {
                let value = self.terms.sum(low, [(position, 1)]);
                self.integer(value)?
            }
        };
        Ok(Some(format!("({}'={value})", self.variables[slot].name)))
    }

    /// From now on a condition goes by this name.
    pub fn define(&mut self, name: &str, term: Term) -> Expressed<()> {
        let text = self.condition(term)?;
        if self.terms.value(term).is_none() {
            let name = self.formula(name, &text);
            self.texts.insert(term, Text::Condition(name));
        }
        Ok(())
    }

    fn formula(&mut self, name: &str, text: &str) -> String {
        let name = self.names.fresh(name);
        self.formulas.push(format!("formula {name} = {text};\n"));
        name
    }

    /// A label for a condition, in quotes. Properties name only labels, so no variable can clash with their keywords.
    pub fn new_label(&mut self, name: &str, term: Term) -> Expressed<String> {
        let text = self.condition(term)?;
        let name = format!("\"{}\"", self.quoted_names.fresh(name));
        self.labels.push(format!("label {name} = {text};\n"));
        self.labelled.entry(term).or_insert_with(|| name.clone());
        Ok(name)
    }

    /// The label that a condition already has, or a new one.
    pub fn label(&mut self, term: Term) -> Expressed<String> {
        let negation = self.terms.not(term);
        match (self.terms.value(term), self.labelled.get(&term), self.labelled.get(&negation)) {
            (Some(value), ..) => Ok((value != 0).to_string()),
            (_, Some(label), _) => Ok(label.clone()),
            (_, _, Some(label)) => Ok(format!("(!{label})")),
            _ => self.new_label(&format!("p{}", self.labels.len()), term),
        }
    }

    /// Prints a term and its operands, without recursion.
    fn print(&mut self, root: Term) -> Expressed<()> {
        if self.texts.contains_key(&root) {
            return Ok(());
        }
        for term in self.terms.below(&[root], |term| !self.texts.contains_key(&term)) {
            if !self.texts.contains_key(&term) {
                check_width(self.terms.bounds(term))?;
                let mut text = self.text(self.terms.op(term).clone())?;
                let (Text::Condition(body) | Text::Integer(body)) = &mut text;
                if body.len() > LONGEST {
                    *body = self.formula(&format!("f{}", self.formulas.len()), body);
                }
                self.texts.insert(term, text);
            }
        }
        Ok(())
    }

    fn as_condition(&self, term: Term) -> String {
        match (&self.texts[&term], self.terms.value(term)) {
            (_, Some(value)) => (value != 0).to_string(),
            (Text::Condition(text), _) => text.clone(),
            (Text::Integer(text), _) => format!("({text}!=0)"),
        }
    }

    fn as_integer(&self, term: Term) -> String {
        match &self.texts[&term] {
            Text::Condition(text) => format!("({text}?1:0)"),
            Text::Integer(text) => text.clone(),
        }
    }

    /// A step predicate is evaluated under LTL's `X`, in the state after the step. So `next(e)` prints
    /// as `e`, and `moved(p)` as the flag that records the move.
    fn text(&mut self, op: Op) -> Expressed<Text> {
        Ok(match op {
            Op::Constant(value) => Text::Integer(literal(value)),
            Op::Digit(slot) => match &self.variables[slot] {
                Variable { name, low: None, .. } => Text::Condition(name.clone()),
                Variable { name, low: Some(0), .. } => Text::Integer(name.clone()),
                Variable { name, low: Some(low), .. } => Text::Integer(format!("({name}{:+})", -low)),
            },
            Op::Sum(constant, parts) => Text::Integer(self.sum(constant, &parts)?),
            Op::Binary(binary, a, b) => self.binary(binary, a, b)?,
            Op::Not(a) => Text::Condition(format!("(!{})", self.as_condition(a))),
            Op::And(parts) => {
                let parts: Vec<_> = parts.iter().map(|&part| self.as_condition(part)).collect();
                Text::Condition(format!("({})", parts.join(" & ")))
            }
            Op::If(c, a, b) => {
                Text::Integer(format!("({} ? {} : {})", self.as_condition(c), self.as_integer(a), self.as_integer(b)))
            }
            Op::Table(index, table) => Text::Integer(lookup(&self.as_integer(index), 0, &table)),
            Op::Test(test) => {
                let integral = fraction::test(&mut self.terms, &test)?;
                Text::Condition(self.condition(integral)?)
            }
            Op::Next(a) => self.texts[&a].clone(),
            Op::Moved(node, None) => Text::Condition(self.flag(node, None)),
            Op::Moved(node, rule) => {
                Text::Condition(format!("({} & {})", self.flag(node, None), self.flag(node, rule)))
            }
            Op::Overflows(..) => return refuse("integers of more than 32 bits"),
            Op::Faults(_) => return refuse("`faults`"),
            Op::Stable(_) => return refuse("`stable`"),
        })
    }

    fn flag(&mut self, node: usize, rule: Option<RuleId>) -> String {
        let wanted = rule.map_or(format!("moved_{node}"), |rule| format!("ran_{}_{node}", rule.0));
        self.history.entry((node, rule)).or_insert_with(|| self.names.fresh(&wanted)).clone()
    }

    fn sum(&self, constant: i64, parts: &[(Term, i64)]) -> Expressed<String> {
        let mut text = String::new();
        // No partial sum is larger than this.
        let mut reach = constant.abs();
        for &(term, factor) in parts {
            let Bounds { low, high } = self.terms.bounds(term);
            reach += low.abs().max(high.abs()) * factor.abs();
            text += if factor < 0 { "-" } else { "+" };
            if factor.abs() != 1 {
                text += &format!("{}*", factor.abs());
            }
            text += &self.as_integer(term);
        }
        check_width(Bounds::exactly(reach))?;
        let constant = if constant == 0 { String::new() } else { format!("{constant:+}") };
        Ok(format!("({}{constant})", text.trim_start_matches('+')))
    }

    fn binary(&self, binary: Binary, a: Term, b: Term) -> Expressed<Text> {
        // Terms hold `x == y` as `x - y == 0`, which is harder to read.
        if let (Binary::Equal | Binary::Less, Op::Sum(0, parts), Term::ZERO) = (binary, self.terms.op(a), b)
            && let [(x, 1), (y, -1)] | [(y, -1), (x, 1)] = parts[..]
        {
            return self.binary(binary, x, y);
        }
        let left = self.terms.bounds(a);
        let right = self.terms.bounds(b);
        let a = self.as_integer(a);
        let b = self.as_integer(b);
        // Where the model would fail, the expression must still have a value.
        let divisor = if right.low <= 0 && right.high >= 0 { format!("({b}=0 ? 1 : {b})") } else { b.clone() };
        Ok(Text::Integer(match binary {
            Binary::Equal => return Ok(Text::Condition(format!("({a}={b})"))),
            Binary::Less => return Ok(Text::Condition(format!("({a}<{b})"))),
            Binary::Add => format!("({a}+{b})"),
            Binary::Subtract => format!("({a}-{b})"),
            Binary::Multiply => format!("({a}*{b})"),
            Binary::Min => format!("min({a},{b})"),
            Binary::Max => format!("max({a},{b})"),
            Binary::Power => {
                let exponent = if right.low >= 0 { b } else { format!("max({b},0)") };
                if left.low >= 0 {
                    format!("pow({a},{exponent})")
                } else {
                    // Storm takes `pow(-2,x)` for `-pow(2,x)`, so the sign is worked out apart.
                    format!("((({a}<0 & mod({exponent},2)=1) ? -1 : 1)*pow(max({a},-{a}),{exponent}))")
                }
            }
            Binary::Div if right.low >= 0 => format!("floor({a}/{divisor})"),
            Binary::Div => format!("({b}<0 ? ceil({a}/{divisor}) : floor({a}/{divisor}))"),
            // Checkers differ on the remainder of a negative number, so it is made positive.
            Binary::Mod => match right.single() {
                _ if left.low >= 0 && right.low > 0 => format!("mod({a},{b})"),
                Some(modulus @ 1..) => {
                    let shift = -left.low.div_euclid(modulus) * modulus;
                    check_width(Bounds { low: shift, high: left.high + shift })?;
                    format!("mod({a}+{shift},{b})")
                }
                _ => {
                    check_width(Bounds::exactly(2 * right.low.abs().max(right.high.abs())))?;
                    let size = format!("max({b},-{b},1)");
                    format!("mod(mod({a},{size})+{size},{size})")
                }
            },
        }))
    }
}

/// A binary search for `index` in the part of a table that starts at `first`.
fn lookup(index: &str, first: usize, table: &[i64]) -> String {
    if table.iter().all(|&entry| entry == table[0]) {
        return literal(table[0]);
    }
    let (low, high) = table.split_at(table.len() / 2);
    let middle = first + low.len();
    format!("({index}<{middle} ? {} : {})", lookup(index, first, low), lookup(index, middle, high))
}
