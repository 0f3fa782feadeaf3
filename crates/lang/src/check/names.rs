//! What a name means: alone, or after a dot.

use stabcheck_network::Family;

use super::Checker;
use super::calls::{Call, FUNCTIONS};
use super::locality::needs_node;
use super::operators::local_of;
use super::problem::{CheckResult, Problem, error};
use super::program::PartId;
use super::properties::Rules;
use super::scope::{Binding, Declared, Mode, Scope};
use super::value::{Held, Reach, Scalar, TypedList, Value};
use crate::Span;
use crate::build::{make, read};
use crate::diagnostic::LONGEST_CORRECTED_NAME;
use crate::model::{ExprKind, Fact, Home, List, NodeFact, Place, Side, Sort, VariableId};
use crate::syntax::{ast, quantifier_habit};

const OF_NODE: &[&str] = &[
    "ins",
    "outs",
    "preds",
    "succs",
    "neighbors",
    "pred",
    "succ",
    "root",
    "id",
    "bottom",
    "top",
    "enabled",
    "byzantine",
    "degree",
    "parent",
    "children",
    "leaf",
];
const OF_NETWORK: &[&str] = &[
    "n",
    "diameter",
    "max_degree",
    "edge_count",
    "longest_hole",
    "cyclomatic",
    "nodes",
    "infinite",
    "terminal",
    "legitimate",
    "faults",
    "timeout",
    "correct",
    "coherent",
];

impl Checker<'_> {
    /// What a part declares under a name.
    pub(super) fn entry(&self, part: PartId, name: &str) -> Option<&Declared> {
        self.parts[part.0].names.get(name).map(|(entry, _)| entry)
    }

    /// The innermost local name with this spelling that the scope can see.
    pub(super) fn binding(&self, name: &str, scope: Scope) -> Option<&Binding> {
        self.bindings[scope.frame..].iter().rfind(|binding| binding.name == name)
    }

    /// Whether a local name was bound outside the innermost `next`, `stable` or quantity.
    fn is_of_an_earlier_time(&self, name: &str, scope: Scope) -> bool {
        self.bindings.iter().rposition(|binding| binding.name == name).is_some_and(|at| at < scope.earlier_bindings)
    }

    /// The part and the name, if this is `name` or `part.name`.
    pub(super) fn qualified_name<'e>(
        &mut self,
        written: &'e ast::Expr,
        scope: Scope,
    ) -> CheckResult<Option<(PartId, &'e ast::Name)>> {
        Ok(match &*written.kind {
            ast::ExprKind::Name(name) => Some((scope.part, name)),
            ast::ExprKind::Member(of, name) if let Value::Part(part, None) = self.value(of, scope)? => {
                Some((part, name))
            }
            _ => None,
        })
    }

    /// A name or a member, with its arguments if it is called.
    pub(super) fn reference(
        &mut self,
        ast: &ast::Expr,
        arguments: Option<&[ast::Expr]>,
        span: Span,
        scope: Scope,
    ) -> CheckResult<Value> {
        match &*ast.kind {
            ast::ExprKind::Name(name) => self.bare_name(Call { name, arguments, span }, scope),
            ast::ExprKind::Member(of, name) => {
                let value = self.value(of, scope.wanting((of.word() == Some("root")).then_some(Sort::Node)))?;
                self.member(value, of.span, Call { name, arguments, span }, scope)
            }
            _ => Err(error(ast.span, "this takes no arguments").help("to multiply, write `*`")),
        }
    }

    fn bare_name(&mut self, call: Call, scope: Scope) -> CheckResult<Value> {
        let name = call.name.text.as_str();
        if let (Some(binding), None) = (self.binding(name, scope), call.arguments) {
            let mut value = binding.value.clone();
            if matches!(value, Value::Channel(_) | Value::PerPort(_)) && self.is_of_an_earlier_time(name, scope) {
                let message = format!("the argument `{name}` keeps what it held where it was passed");
                self.unless_stored(error(call.span, message).help("pass the node or the port, and read it here"))?;
            }
            for expr in value.expressions() {
                expr.span = call.span;
                let stale = binding.is_argument && !matches!(expr.sort, Sort::Node | Sort::Edge);
                if stale && scope.under_next && self.is_varying_among(self.locals_before_next, expr) {
                    return Err(error(
                        call.span,
                        format!("the argument `{name}` keeps its value from before the step"),
                    )
                    .help("pass the node, and read its variable inside `next`"));
                }
            }
            return Ok(value);
        }
        if let Some(Sort::Enum(id)) = scope.wanted.map(|sort| self.required_sort(sort))
            && let Some(variant) = self.variant_names(id).iter().position(|variant| *variant == name)
        {
            return self.construct(id, variant, call, scope);
        }
        self.in_part(scope.part, None, call, scope)
    }

    fn member(&mut self, of: Value, of_span: Span, call: Call, scope: Scope) -> CheckResult<Value> {
        let name = call.name;
        let of = match self.opened(of) {
            Value::Scalar(scalar) => Value::Scalar(self.required(scalar)),
            other => other,
        };
        match of {
            Value::Part(part, at) => self.in_part(part, at, call, scope),
            Value::Scalar(at) if matches!(at.expr.sort, Sort::Node | Sort::Edge) => {
                self.in_part(scope.part, Some(at), call, scope)
            }
            Value::Scalar(Scalar { expr, .. }) if matches!(expr.sort, Sort::Enum(_)) => {
                call.takes_none()?;
                self.field(expr, name, call.span).map(Value::from)
            }
            Value::Tuple(mut members) => match name.text.parse::<usize>() {
                Ok(position) if position < members.len() => call.takes_none().map(|()| Value::Scalar(members.remove(position))),
                _ => Err(error(name.span, format!("this tuple's members are `.0` to `.{}`", members.len() - 1))),
            },
            Value::List(..) => Err(self.mismatch(of_span, "one node or port", &of).help(format!(
                "take one as in `ins[0].{0}`, or each as in `all(q.{0} == 0 for q in neighbors)`; its length is `len(...)`",
                name.text
            ))),
            other => Err(self.mismatch(of_span, "a node, a port, a part or a message", &other)),
        }
    }

    /// A name of a part, or a built-in one, perhaps at a node or a port.
    fn in_part(&mut self, part: PartId, at: Option<Scalar>, call: Call, scope: Scope) -> CheckResult<Value> {
        let name = call.name.text.as_str();
        let entry = self.entry(part, name).cloned();
        if let Some(port) = at.as_ref().filter(|at| at.expr.sort == Sort::Edge) {
            call.takes_none()?;
            return self.at_port(part, entry, port.clone(), call, scope);
        }
        // A variable called `count` or `next` leaves the function of that name usable.
        let gives_none = call.arguments.is_some_and(<[_]>::is_empty);
        let callable = matches!(&entry, Some(Declared::Def(def)) if !def.parameters.is_empty() || gives_none);
        let is_variant = self.parts[part.0].variants.contains_key(name);
        if call.arguments.is_some() && !callable {
            match at {
                None if is_variant => return self.variant_named(part, call, scope),
                None if FUNCTIONS.contains(&name) => return self.function(part, call, scope),
                Some(_) if name == "port" => return self.port_number(at, call, scope.wanting(None)).map(Value::from),
                _ => {}
            }
        }
        match entry {
            Some(Declared::Def(def)) => self.expand(&def, part, at, call, scope),
            Some(entry) => call.takes_none().and_then(|()| self.declared(entry, at, call, scope)),
            None if is_variant && at.is_none() => self.variant_named(part, call, scope),
            None if name == "root" && at.is_none() && is_node_expected(scope) => {
                call.takes_none().and_then(|()| self.the_root(part, call.span, scope))
            }
            None if OF_NODE.contains(&name) => {
                call.takes_none()?;
                let node = at.map_or_else(|| self.this(name, call.span, scope), Ok)?;
                self.of_node(part, node, call, scope)
            }
            None if OF_NETWORK.contains(&name) && at.is_none() => {
                call.takes_none().and_then(|()| self.of_network(part, call, scope))
            }
            None => {
                // Comparing the name with every declared one, for a suggestion, counts towards the limit.
                self.spend(self.parts[part.0].names.len() * name.len().min(LONGEST_CORRECTED_NAME), call.span)?;
                Err(self.unknown(part, at.is_some(), call.name, scope))
            }
        }
    }

    fn declared(&mut self, entry: Declared, at: Option<Scalar>, call: Call, scope: Scope) -> CheckResult<Value> {
        let name = call.name.text.as_str();
        let span = call.span;
        match entry {
            Declared::Constant(id) => {
                Ok(make(ExprKind::Constant(id), self.protocol.constants[id.0].value.sort, span).into())
            }
            Declared::Part(part) => Ok(Value::Part(part, at)),
            Declared::Variable(variable) => {
                self.allow_variable(variable, name, span, scope)?;
                let home = &self.protocol.variables[variable.0].home;
                if matches!(home, Home::Register | Home::Channel { .. }) {
                    let help = format!(
                        "name a port, as in `ins[0].{name}`, or `o.{name}` for `o in outs`; \
                         the port to a neighbour `q` is `outs[q]`"
                    );
                    return Err(
                        error(span, format!("`{name}` is on the edges, and this does not say which")).help(help)
                    );
                }
                let node = at.map_or_else(|| self.this(name, span, scope), Ok)?;
                if home.side().is_none() {
                    self.allow_reading(&node, span, scope)?;
                    return Ok(Value::Scalar(self.read(variable, node, span, scope)));
                }
                self.allow_surroundings(&node, name, span, scope)?;
                Ok(Value::PerPort(Held { variable, at: node, copy: None }))
            }
            Declared::Type(..) => Err(error(span, format!("`{name}` is a type, not a value"))),
            Declared::Later => Err(error(span, format!("`{name}` is not known yet")).help(
                "constants, parts and types are declared before they are used, and none may depend on a variable",
            )),
            Declared::Broken | Declared::Def(_) => Err(Problem::REPORTED),
        }
    }

    pub(super) fn this(&self, name: &str, span: Span, scope: Scope) -> CheckResult<Scalar> {
        let (local, reach) = scope.this.ok_or_else(|| needs_node(name, span, scope))?;
        Ok(Scalar { expr: self.local(local, span), reach })
    }

    /// The value of a variable at a node or a port.
    pub(super) fn read(&mut self, variable: VariableId, at: Scalar, span: Span, scope: Scope) -> Scalar {
        let reach = self.reach_of_stored(variable, at.reach);
        let place = Place::new(variable, self.noting_reader(at.expr, scope));
        Scalar { expr: read(place, self.variable_sort(variable), span), reach }
    }

    /// The reach of what a variable holds, at a node or a port with this reach.
    pub(super) fn reach_of_stored(&self, variable: VariableId, at: Reach) -> Reach {
        match at {
            _ if !self.holds_sort(self.variable_sort(variable), &|sort| sort == Sort::Node) => Reach::Unknown,
            Reach::Own | Reach::Port { .. } => Reach::Near { readable: !self.protocol.family.is_directed() },
            _ => Reach::Far,
        }
    }

    fn at_port(
        &mut self,
        part: PartId,
        entry: Option<Declared>,
        port: Scalar,
        call: Call,
        scope: Scope,
    ) -> CheckResult<Value> {
        let name = call.name.text.as_str();
        let span = call.span;
        let on_edges = |variable: VariableId| !matches!(self.protocol.variables[variable.0].home, Home::Node { .. });
        match entry {
            Some(Declared::Variable(variable)) if on_edges(variable) => {
                self.allow_variable(variable, name, span, scope)?;
                self.allow_side(variable, port.reach, span, scope)?;
                Ok(match self.protocol.variables[variable.0].home {
                    Home::Channel { .. } => Value::Channel(Held { variable, at: port, copy: None }),
                    _ => Value::Scalar(self.read(variable, port, span, scope)),
                })
            }
            Some(Declared::Part(inner)) => Ok(Value::Part(inner, Some(port))),
            Some(entry @ (Declared::Later | Declared::Broken)) => self.declared(entry, None, call, scope),
            _ if matches!(name, "source" | "target") => {
                let source = name == "source";
                let reach = match port.reach {
                    Reach::Port { side, .. } if (side == Side::Ins) != source => Reach::Own,
                    _ => Reach::Near { readable: source || !self.protocol.family.is_directed() },
                };
                let end = if source { ExprKind::Source } else { ExprKind::Target };
                Ok(Value::Scalar(Scalar { expr: make(end(Box::new(port.expr)), Sort::Node, span), reach }))
            }
            None if name == "weight" => {
                Err(error(call.name.span, "a port has no `weight`").help("declare it: `input weight: 1..3 on edges`"))
            }
            None if !OF_NODE.contains(&name) => Err(error(call.name.span, format!("a port has no `{name}`"))
                .suggest(name, self.parts[part.0].names.keys().map(String::as_str).chain(["source", "target"]))),
            _ => Err(error(span, format!("`{name}` belongs to a node, and this is a port"))
                .help(format!("read it from a node, as in `q.{name}` for `q in preds`"))),
        }
    }

    /// A rule reaches `var x[ins]` only through its incoming ports, and likewise for `outs`.
    pub(super) fn allow_side(&self, variable: VariableId, port: Reach, span: Span, scope: Scope) -> CheckResult<()> {
        let variable = &self.protocol.variables[variable.0];
        let (ports, side) = match variable.home {
            Home::InPort => (Side::Ins, "ins"),
            Home::OutPort => (Side::Outs, "outs"),
            _ => return Ok(()),
        };
        if scope.is_local() && !port.is_port(ports) {
            let message =
                format!("`{}` has a value for each of the node's `{side}`, and this is not one", variable.name);
            return Err(error(span, message).help("what both ends of an edge read is a `register`"));
        }
        Ok(())
    }

    fn of_node(&mut self, part: PartId, node: Scalar, call: Call, scope: Scope) -> CheckResult<Value> {
        let name = call.name.text.as_str();
        let span = call.span;
        let two_way = !self.protocol.family.is_directed();
        let of = local_of(&node.expr);
        let (side, sort, reach) = match name {
            "ins" => (Side::Ins, Sort::Edge, Reach::Port { side: Side::Ins, of }),
            "outs" => (Side::Outs, Sort::Edge, Reach::Port { side: Side::Outs, of }),
            "preds" => (Side::Preds, Sort::Node, Reach::Near { readable: true }),
            "succs" => (Side::Succs, Sort::Node, Reach::Near { readable: two_way }),
            "neighbors" => (Side::Neighbors, Sort::Node, Reach::Near { readable: two_way }),
            "byzantine" => return self.named_byzantine(name, node.expr, span, scope).map(Value::from),
            "enabled" => return self.node_enabled(part, node, Rules::All, span, scope).map(Value::from),
            "degree" => return self.degree(node, span, scope).map(Value::from),
            "parent" | "children" | "leaf" => return self.in_tree(part, node, call, scope),
            _ => return self.node_fact(part, node, call, scope).map(Value::Scalar),
        };
        self.allow_surroundings(&node, name, span, scope)?;
        Ok(Value::List(TypedList::reaching(List::Around(side, Box::new(node.expr)), sort, reach)))
    }

    fn node_fact(&self, part: PartId, node: Scalar, call: Call, scope: Scope) -> CheckResult<Scalar> {
        let name = call.name.text.as_str();
        let span = call.span;
        let header = &self.parts[part.0].file.header;
        let family = self.protocol.family;
        let (fact, sort, declared) = match name {
            "root" => (NodeFact::IsRoot, Sort::Bool, header.root),
            "id" => (NodeFact::Id, Sort::Int, header.ids),
            "bottom" => (NodeFact::IsBottom, Sort::Bool, family == Family::Chains),
            "top" => (NodeFact::IsTop, Sort::Bool, family == Family::Chains),
            _ => {
                let fact = if name == "pred" { NodeFact::Pred } else { NodeFact::Succ };
                (fact, Sort::Node, matches!(family, Family::Rings | Family::Cycles | Family::Chains))
            }
        };
        if !declared {
            return Err(undeclared(name, family, span));
        }
        let mut reach = Reach::Unknown;
        if sort == Sort::Node {
            self.allow_surroundings(&node, name, span, scope)?;
            reach = Reach::Near { readable: name == "pred" || !family.is_directed() };
        }
        self.allow_reading(&node, span, scope)?;
        Ok(Scalar { expr: make(ExprKind::OfNode(fact, Box::new(node.expr)), sort, span), reach })
    }

    fn of_network(&mut self, part: PartId, call: Call, scope: Scope) -> CheckResult<Value> {
        let name = call.name.text.as_str();
        let span = call.span;
        let fact = |fact| Ok(make(ExprKind::Fact(fact), Sort::Int, span).into());
        match name {
            "n" => fact(Fact::Nodes),
            "diameter" => fact(Fact::Diameter),
            "max_degree" => fact(Fact::MaxDegree),
            "edge_count" => fact(Fact::EdgeCount),
            "longest_hole" => fact(Fact::LongestHole),
            "cyclomatic" => fact(Fact::Cyclomatic),
            "infinite" if scope.is_local() || scope.mode == Mode::Constant => {
                Err(error(span, "`infinite` is for comparing quantities in properties")
                    .help("a variable's values are finite: use a number such as `n`"))
            }
            "infinite" => Ok(make(ExprKind::Infinite, Sort::Ratio, span).into()),
            "nodes" => {
                self.allow_graph(name, span, scope).map(|()| Value::List(TypedList::new(List::Nodes, Sort::Node)))
            }
            "correct" => {
                self.over_correct(name, span, scope)?;
                Err(error(span, "`correct` cannot be used in this way")
                    .help("write `for p in correct`, `p in correct` or `len(correct)`"))
            }
            _ => self.of_configuration(part, call, scope).map(Value::from),
        }
    }

    fn unknown(&self, part: PartId, at_node: bool, name: &ast::Name, scope: Scope) -> Problem {
        let word = name.text.as_str();
        let span = name.span;
        let declared = &self.parts[part.0];
        if declared.actions.contains_key(word) {
            return error(span, format!("`{word}` is an action, which has no value")).help("run it as a statement");
        } else if FUNCTIONS.contains(&word) && !at_node {
            return error(span, format!("`{word}` needs arguments")).help(format!("write `{word}(...)`"));
        }
        let problem = error(span, format!("`{word}` is not declared"));
        let has_it = |entry: &Declared| matches!(entry, &Declared::Part(inner) if self.entry(inner, word).is_some());
        if let Some((inner, _)) = declared.names.iter().find(|(_, (entry, _))| has_it(entry)) {
            return problem.help(format!("the part `{inner}` has one: write `{inner}.{word}`"));
        } else if let Some(help) = habit(word) {
            return problem.help(help);
        }
        let own =
            declared.names.keys().chain(declared.variants.keys()).map(String::as_str).chain(OF_NODE.iter().copied());
        if at_node {
            return problem.suggest(word, own);
        }
        let bound = self.bindings[scope.frame..].iter().map(|binding| binding.name.as_str());
        let built_in = OF_NETWORK.iter().copied().chain(FUNCTIONS).chain(["true", "false", "none", "self"]);
        problem.suggest(word, own.chain(bound).chain(built_in))
    }
}

/// Whether a bare `root` is the root itself, and not the question whether this node is the root.
fn is_node_expected(scope: Scope) -> bool {
    scope.wanted == Some(Sort::Node) || (scope.this.is_none() && scope.wanted != Some(Sort::Bool))
}

pub fn undeclared(name: &str, family: Family, span: Span) -> Problem {
    let family = family.word();
    match name {
        "root" => error(span, "this protocol has no root").help("add `with root` to the `protocol` line"),
        "id" => error(span, "this protocol is anonymous, so a node has no `id`")
            .help("add `with ids` to the `protocol` line"),
        "bottom" | "top" => error(span, format!("{family} have no `{name}`")).help("declare the protocol `on chains`"),
        _ => error(span, format!("on {family} a node has no one `{name}`"))
            .help(format!("range over `{name}s`, or declare the protocol on rings, cycles or chains")),
    }
}

/// The spelling here of a name from another language, or from papers.
fn habit(word: &str) -> Option<&'static str> {
    Some(match word {
        "null" | "nil" | "NULL" => "write `none`",
        "this" | "me" => "write `self`",
        "range" => "write `0..k-1`: a range includes both ends",
        "Delta" | "delta" | "Δ" => "write `max_degree`, or `degree` for that of one node",
        "log" | "lg" => "write `log2(x)`",
        "ceiling" => "write `ceil(x)`",
        "deg" => "write `degree`",
        "weight" | "weights" => "declare `input weight: 1..3 on edges`, and read it as `outs[q].weight`",
        "random" | "rand" => "write `uniform(0..1)`, or `with 1/2 { ... }`",
        "append" | "concat" | "push" => "write `xs ++ [x]`",
        "size" | "card" | "length" => "write `len(xs)`",
        "intersect" => "write `intersection(a, b)`",
        "difference" | "minus" => "write `a - b`",
        "tail" => "write `last(xs, len(xs) - 1)`",
        "pow" => "write `a ** b`",
        "eventually" => "a property is `converges to P`, `recurs P` or `eventually always P`",
        "deadlock" => "write `terminal`",
        "inf" | "infinity" => "write `infinite`",
        _ => return quantifier_habit(word),
    })
}
