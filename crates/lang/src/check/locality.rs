//! The model of computation: what one node may read and write.

use super::Checker;
use super::problem::{Blame, CheckResult, Problem, error};
use super::scope::{Mode, Scope};
use super::value::{Reach, Scalar};
use crate::Span;
use crate::model::{Home, Place, Side, VariableId};

const ONE_HOP: &str = "let the neighbour keep what is needed in a variable of its own, and read that";

pub fn needs_node(name: &str, span: Span, scope: Scope) -> Problem {
    let problem = if scope.mode == Mode::Constant {
        error(span, format!("`{name}` differs from node to node, and this must be the same at all of them"))
            .help("use `n`, `diameter`, `max_degree` and other constants here, or make it a `def`")
    } else if name == "self" {
        error(span, "there is no `self` in a predicate about the whole network")
            .help("name the nodes, as in `all(... for p in nodes)`")
    } else {
        error(span, format!("`{name}` belongs to a node, and this does not say which"))
            .help(format!("write `p.{name}`, as in `all(... for p in nodes)`"))
    };
    problem.blaming(Blame::NeedsNode)
}

pub fn needs_network(name: &str, span: Span, scope: Scope) -> Problem {
    let (who, help) = match scope.mode {
        Mode::Constant => {
            ("a constant", "a constant may use facts about the network, `nodes`, `dist` and other constants")
        }
        Mode::Type => ("a type", "a type may use constants, and the node's own ports, `root` and `id`"),
        _ => ("a rule", "a node sees only itself and its neighbours; use this in a property or in `legitimate`"),
    };
    let message = format!("`{name}` is global, and {who} cannot use it");
    error(span, message).help(help).blaming(Blame::NeedsNetwork)
}

impl Checker<'_> {
    pub(super) fn allow_global(&self, name: &str, span: Span, scope: Scope) -> CheckResult<()> {
        if scope.is_local() || scope.mode == Mode::Constant { Err(needs_network(name, span, scope)) } else { Ok(()) }
    }

    /// Whether the whole graph can be seen, as `nodes` and `dist` do.
    pub(super) fn allow_graph(&self, name: &str, span: Span, scope: Scope) -> CheckResult<()> {
        if scope.is_local() { Err(needs_network(name, span, scope)) } else { Ok(()) }
    }

    pub(super) fn allow_variable(&self, variable: VariableId, name: &str, span: Span, scope: Scope) -> CheckResult<()> {
        self.allow_configuration(name, span, scope).map_err(|problem| {
            if !self.protocol.variables[variable.0].is_input {
                return problem;
            }
            error(span, format!("`{name}` is an input, which only rules, `init` and predicates can read"))
                .help("to restrict its values, write `init when P`")
        })
    }

    pub(super) fn allow_configuration(&self, name: &str, span: Span, scope: Scope) -> CheckResult<()> {
        let what = match scope.mode {
            Mode::Constant => "a constant",
            Mode::Type => "a variable's declaration",
            Mode::Network => "`requires`, or the `for` of a property,",
            Mode::Guard | Mode::Body | Mode::Global => return Ok(()),
        };
        let help = match scope.mode {
            Mode::Network => "test it in `init`, or inside the property with `implies`",
            _ => "use constants and facts about the network here",
        };
        Err(error(span, format!("`{name}` changes during a run, and {what} cannot depend on it")).help(help))
    }

    /// Whether the variables, `root` and `id` of a node can be read.
    pub(super) fn allow_reading(&self, node: &Scalar, span: Span, scope: Scope) -> CheckResult<()> {
        match node.reach {
            Reach::Nobody => Err(error(span, "`none` is no node, so there is nothing to read")),
            _ if !scope.is_local() => Ok(()),
            Reach::Own | Reach::Near { readable: true } => Ok(()),
            Reach::Near { readable: false } => {
                let family = self.protocol.family.word();
                let message = format!("on {family}, a node reads only the nodes that have an edge to it");
                Err(error(span, message).help("read through `preds` or `pred`, or declare a family with two-way edges"))
            }
            _ => Err(error(span, "this reads a node two hops away").help(ONE_HOP)),
        }
    }

    /// Whether the ports and neighbours of a node can be seen.
    pub(super) fn allow_surroundings(&self, node: &Scalar, name: &str, span: Span, scope: Scope) -> CheckResult<()> {
        if scope.is_local() && node.reach != Reach::Own {
            let message = format!("a node cannot see a neighbour's `{name}`, which reaches two hops away");
            return Err(error(span, message).help(ONE_HOP));
        }
        self.allow_reading(node, span, scope)
    }

    pub(super) fn allow_comparing(&self, a: &Scalar, b: &Scalar, span: Span, scope: Scope) -> CheckResult<()> {
        let refused = |a: Reach, b: Reach| a == Reach::Far && !matches!(b, Reach::Own | Reach::Nobody);
        if scope.is_local() && (refused(a.reach, b.reach) || refused(b.reach, a.reach)) {
            let message = "a neighbour's pointer can be compared only with `self` or `none`";
            return Err(error(span, message).help("where else it points is two hops away; compare identifiers instead"));
        }
        Ok(())
    }

    /// Whether a rule may write a place, whose node or port has this reach.
    pub(super) fn allow_writing(&self, place: &Place, reach: Reach, span: Span) -> CheckResult<()> {
        let variable = &self.protocol.variables[place.variable.0];
        let name = &variable.name;
        match (&variable.home, reach) {
            _ if variable.is_input => {
                return Err(error(span, format!("`{name}` is an input, which never changes"))
                    .note(variable.span, "declared here")
                    .help("declare it with `var` or `register` if rules write it"));
            }
            (Home::Node { .. }, Reach::Own) | (Home::Node { shared: true }, Reach::Near { .. }) => {}
            (Home::Node { shared: true }, _) => {
                return Err(error(span, "this writes to a node that is not a neighbour"));
            }
            (Home::Node { .. }, _) => {
                return Err(error(span, "a rule cannot write a neighbour's variable").help(format!(
                    "let the neighbour read this node and change its own `{name}`, or declare a `shared var`"
                )));
            }
            (Home::Register, _) if !reach.is_port(Side::Outs) => {
                return Err(error(span, "a rule cannot write an incoming register")
                    .help("only an edge's source writes its register: write through a port of `outs`"));
            }
            _ => {}
        }
        self.allow_writing_across_parts(place, span)
    }

    /// The rules and the actions of a composed part are the only writers of its variables.
    pub(super) fn allow_writing_across_parts(&self, place: &Place, span: Span) -> CheckResult<()> {
        let Some(&(writer, _)) = self.expanding.last() else { return Ok(()) };
        let owner = &self.parts[self.owners[place.variable.0].0].prefix;
        let own = self.parts[writer.0].prefix.len();
        let between =
            self.parts.iter().find(|part| part.composed && part.prefix.len() > own && owner.starts_with(&part.prefix));
        let Some(part) = between else { return Ok(()) };
        let name = &self.protocol.variables[place.variable.0].name;
        let part = part.prefix.trim_end_matches('.');
        Err(error(span, format!("`{name}` belongs to the layer `{part}`, and other layers may only read it"))
            .help(format!("write a variable of this layer, or give `{part}` an action that writes it, and call that")))
    }

    /// Whether a pointer of the node with reach `holder` may be given this value.
    pub(super) fn allow_pointing(
        &self,
        holder: Reach,
        value: &Scalar,
        or_none: bool,
        or_self: bool,
    ) -> CheckResult<()> {
        let span = value.expr.span;
        let own = holder == Reach::Own || matches!(holder, Reach::Port { .. });
        match value.reach {
            Reach::Nobody if or_none => Ok(()),
            Reach::Nobody => Err(error(span, "this pointer cannot be `none`").help("declare it `neighbor or none`")),
            Reach::Near { .. } if own => Ok(()),
            Reach::Own if own && !or_self => {
                Err(error(span, "a node is not its own neighbour").help("declare the pointer `neighbor or self`"))
            }
            Reach::Own => Ok(()),
            _ if own => {
                Err(error(span, "a neighbour's pointer can only be compared with `self` or `none`, not copied")
                    .help("it may name a node two hops away"))
            }
            _ => Err(error(span, "a neighbour's pointer can be set only to `self` or `none`")),
        }
    }
}
