//! Types, variables' declarations, and the values of enums.

use super::Checker;
use super::calls::Call;
use super::problem::{CheckResult, Problem, error};
use super::program::PartId;
use super::scope::{Declared, Mode, Scope};
use super::value::{TypedList, Value};
use crate::Span;
use crate::build::{Lets, aggregated, arithmetic, conditional, integer, make, under};
use crate::model::{
    Aggregator, Enum, EnumId, Expr, ExprKind, Fact, Home, List, Operator, Side, Sort, Type, Variable, VariableId,
    Variant,
};
use crate::syntax::ast;

const TYPES: &str = "a type is `bool`, a range such as `0..n-1`, `enum { a, b }`, `neighbor`, `ident`, \
                     or a collection such as `set of T`";
const UNBOUNDED: &str = "write `0.. from 0..n-1`: any natural number, of which a start has one below `n`";

impl Checker<'_> {
    pub(super) fn variable_sort(&self, variable: VariableId) -> Sort {
        self.protocol.variables[variable.0].ty.sort()
    }

    /// The ports at which its owner keeps a variable that is on the edges.
    pub(super) fn side_of(&self, variable: VariableId) -> Side {
        self.protocol.variables[variable.0].home.side().expect("a node's variable has no ports")
    }

    pub(super) fn variant_names(&self, id: EnumId) -> Vec<&str> {
        self.protocol.enums[id.0].variants.iter().map(|variant| variant.name.as_str()).collect()
    }

    pub(super) fn variable(&mut self, part: PartId, declared: &ast::Variable) -> CheckResult<Declared> {
        let scope = Scope::new(part, Mode::Type);
        let constant = Scope::new(part, Mode::Constant);
        let (ty, floor) = self.open_type(&declared.ty, scope)?;
        let home = match &declared.home {
            ast::Home::Node { shared } => Home::Node { shared: *shared },
            ast::Home::Register => Home::Register,
            ast::Home::InPort => Home::InPort,
            ast::Home::OutPort => Home::OutPort,
            ast::Home::Channel(channel) => Home::Channel {
                capacity: self.whole(&channel.capacity, constant)?,
                drops_when_full: self.drops_when_full(channel.when_full)? || channel.loses.is_some(),
                loses: channel.loses.as_ref().map(|loses| self.number(loses, constant)).transpose()?,
                is_unordered: channel.is_unordered,
            },
        };
        let own_name = declared.name.text.as_str();
        let span = declared.name.span;
        let is_input = declared.is_input;
        if matches!(home, Home::Register | Home::Channel { .. }) {
            self.allow_on_edges(&ty, span)?;
        }
        match ty {
            _ if floor.is_some() && (is_input || matches!(home, Home::Channel { .. })) => {
                return Err(needs_upper_end(span));
            }
            _ if is_input && matches!(home, Home::Register) && declared.exists.is_some() => {
                return Err(error(span, "an input on the edges is on all of them").help("drop the `if`"));
            }
            _ if is_input && matches!(home, Home::Register) && self.differs_by_node(&ty) => {
                return Err(error(span, "an input on the edges has one type for the whole network")
                    .help("use only constants and facts about the network in it"));
            }
            Type::Enum(id) if self.variant_names(id).contains(&own_name) && matches!(home, Home::Node { .. }) => {
                return Err(
                    error(span, format!("`{own_name}` is both this variable and one of its values")).help("rename one")
                );
            }
            _ => {}
        }
        let exists = declared.exists.as_ref().map(|exists| self.condition(exists, scope)).transpose()?;
        let name = format!("{}{own_name}", self.parts[part.0].prefix);
        self.protocol.variables.push(Variable { name, home, ty, floor, is_input, exists, span });
        self.owners.push(part);
        Ok(Declared::Variable(VariableId(self.owners.len() - 1)))
    }

    fn drops_when_full(&self, when_full: ast::WhenFull) -> CheckResult<bool> {
        if let ast::WhenFull::Lossy(span) = when_full {
            self.unless_stored(error(span, "`lossy` does not say which messages are lost").help(
                "write `drops when full` if only a send on a full channel is, or `loses 1/2` if any message may be",
            ))?;
        }
        Ok(!matches!(when_full, ast::WhenFull::Fails))
    }

    /// A type that may have no upper end. It is then the range of its starts, with its floor.
    pub(super) fn open_type(&mut self, ty: &ast::Type, scope: Scope) -> CheckResult<(Type, Option<Expr>)> {
        match ty {
            ast::Type::Unbounded { floor, starts } => {
                Ok((self.written_type(starts, scope)?.0, Some(self.whole(floor, scope)?)))
            }
            ast::Type::Written(written) => self.written_type(written, scope),
            _ => Ok((self.ty(ty, scope)?, None)),
        }
    }

    pub(super) fn ty(&mut self, ty: &ast::Type, scope: Scope) -> CheckResult<Type> {
        match ty {
            ast::Type::Neighbor { span, .. } if scope.mode == Mode::Constant => {
                Err(error(*span, "a pointer can only be the type of a `var`")
                    .help("write `neighbor` there, or use `ident`"))
            }
            &ast::Type::Neighbor { or_none, or_self, .. } => Ok(Type::Neighbor { or_none, or_self }),
            ast::Type::Enum(variants) => self.enumeration(variants, scope.part).map(Type::Enum),
            ast::Type::Collection(collection, members, span) => self.collection_type(collection, members, *span, scope),
            ast::Type::Unbounded { floor, starts } => Err(needs_upper_end(floor.span.to(starts.span))),
            ast::Type::Written(written) => match self.written_type(written, scope)? {
                (ty, None) => Ok(ty),
                (_, Some(_)) => Err(needs_upper_end(written.span)),
            },
        }
    }

    pub(super) fn written_type(&mut self, written: &ast::Expr, scope: Scope) -> CheckResult<(Type, Option<Expr>)> {
        match &*written.kind {
            ast::ExprKind::Range(_, high) if self.is_infinity(high, scope.part) => {
                Err(error(high.span, "a range with no upper end must say where it starts").help(UNBOUNDED))
            }
            ast::ExprKind::Range(low, high) => {
                Ok((Type::Range(self.whole(low, scope)?, self.whole(high, scope)?), None))
            }
            ast::ExprKind::Name(name) => self.named_type(scope.part, name),
            ast::ExprKind::Member(of, name) => match self.value(of, scope)? {
                Value::Part(part, None) => self.named_type(part, name),
                other => Err(self.mismatch(of.span, "a part", &other)),
            },
            ast::ExprKind::Index(..) => Err(error(written.span, format!("{} is not a type", self.quote(written.span)))
                .help("an array is `array[0..k] of T`")),
            ast::ExprKind::List(items) if items.len() == 1 => {
                Err(error(written.span, "a range has no brackets").help(format!("write {}", self.quote(items[0].span))))
            }
            _ => Err(error(written.span, format!("{} is not a type", self.quote(written.span))).help(TYPES)),
        }
    }

    fn is_infinity(&self, written: &ast::Expr, part: PartId) -> bool {
        matches!(written.word(), Some(word @ ("infinite" | "infinity" | "inf")) if self.entry(part, word).is_none())
    }

    fn named_type(&mut self, part: PartId, name: &ast::Name) -> CheckResult<(Type, Option<Expr>)> {
        let declared = &self.parts[part.0];
        let span = name.span;
        match (self.entry(part, &name.text).cloned(), name.text.as_str()) {
            (Some(Declared::Type(named)), _) => match *named {
                (Type::Range(low, high), floor) => {
                    let floor = floor.map(|floor| self.copy(&floor)).transpose()?;
                    Ok((Type::Range(self.copy(&low)?, self.copy(&high)?), floor))
                }
                other => Ok(other),
            },
            (Some(Declared::Broken), _) => Err(Problem::REPORTED),
            (_, "bool") => Ok((Type::Bool, None)),
            (_, "ident") if !declared.file.header.ids => {
                Err(error(span, "this protocol is anonymous, so there are no identifiers to store")
                    .help("add `with ids` to the `protocol` line"))
            }
            (_, "ident") => {
                let fakes = self.protocol.fakes.unwrap_or(0) as i64;
                let nodes = make(ExprKind::Fact(Fact::Nodes), Sort::Int, span);
                let high = arithmetic(Operator::Add, nodes, integer(fakes - 1, span), span);
                Ok((Type::Range(integer(0, span), high), None))
            }
            (Some(Declared::Later), word) => {
                Err(error(span, format!("`{word}` is not known yet")).help("declare it further up"))
            }
            (_, word) => {
                let types = declared.names.iter().filter(|(_, (entry, _))| matches!(entry, Declared::Type(..)));
                let candidates = types.map(|(name, _)| name.as_str()).chain(["bool", "ident", "neighbor"]);
                let problem = error(span, format!("`{word}` is not a type")).help(TYPES);
                Err(match type_habit(word) {
                    Some(help) => problem.help(help),
                    None => problem.suggest(word, candidates),
                })
            }
        }
    }

    fn enumeration(&mut self, declared: &[ast::Variant], part: PartId) -> CheckResult<EnumId> {
        self.distinct(declared.iter().map(|variant| &variant.name))?;
        let mut variants = Vec::new();
        let mut field_names = Vec::new();
        for variant in declared {
            self.distinct(variant.fields.iter().filter_map(|(name, _)| name.as_ref()))?;
            let types = variant.fields.iter().map(|(_, ty)| self.ty(ty, Scope::new(part, Mode::Constant)));
            variants.push(Variant { name: variant.name.text.clone(), fields: types.collect::<CheckResult<_>>()? });
            field_names
                .push(variant.fields.iter().map(|(name, _)| name.as_ref().map(|name| name.text.clone())).collect());
        }
        // Two variables that list the same plain values can be compared and copied.
        let same = |old: &Enum| {
            let alike = |(a, b): (&Variant, &Variant)| a.name == b.name && a.fields.is_empty() && b.fields.is_empty();
            old.variants.len() == variants.len() && old.variants.iter().zip(&variants).all(alike)
        };
        let id = EnumId(self.protocol.enums.iter().position(same).unwrap_or(self.protocol.enums.len()));
        if id.0 == self.protocol.enums.len() {
            self.protocol.enums.push(Enum { variants });
            self.field_names.push(field_names);
        }
        for variant in declared {
            let enums = self.parts[part.0].variants.entry(variant.name.text.clone()).or_default();
            if !enums.contains(&id) {
                enums.push(id);
            }
        }
        Ok(id)
    }

    pub(super) fn distinct<'a>(&self, names: impl IntoIterator<Item = &'a ast::Name>) -> CheckResult<()> {
        let mut seen = std::collections::BTreeMap::new();
        for name in names {
            if let Some(first) = seen.insert(&name.text, name.span) {
                return Err(declared_twice(name, first));
            }
        }
        Ok(())
    }

    pub(super) fn may_be_variant(&self, ast: &ast::Expr, scope: Scope) -> bool {
        let word = if let ast::ExprKind::Call(callee, _) = &*ast.kind { callee.word() } else { ast.word() };
        word.is_some_and(|word| {
            self.parts.iter().any(|part| part.variants.contains_key(word)) && self.binding(word, scope).is_none()
        })
    }

    pub(super) fn variant_named(&mut self, part: PartId, call: Call, scope: Scope) -> CheckResult<Value> {
        let name = call.name.text.as_str();
        let [id] = self.parts[part.0].variants[name][..] else {
            return Err(error(
                call.span,
                format!("several enums have a `{name}`, and nothing here tells which is meant"),
            )
            .help("rename one, or give them one `type`"));
        };
        let variant = self.variant_position(id, call.name)?;
        self.construct(id, variant, call, scope)
    }

    fn variant_position(&self, id: EnumId, name: &ast::Name) -> CheckResult<usize> {
        let names = self.variant_names(id);
        names.iter().position(|variant| *variant == name.text).ok_or_else(|| {
            error(name.span, format!("this enum has no `{}`", name.text)).offer(&name.text, "variants", &names)
        })
    }

    pub(super) fn construct(&mut self, id: EnumId, variant: usize, call: Call, scope: Scope) -> CheckResult<Value> {
        let types = self.protocol.enums[id.0].variants[variant].fields.clone();
        let arguments = call.takes(types.len()).map_err(|problem| match call.arguments {
            None => problem.help(format!("to test for it whatever its fields, write `m is {}`", call.name.text)),
            Some(_) => problem,
        })?;
        let mut fields = Vec::new();
        for (argument, ty) in arguments.iter().zip(&types) {
            fields.push(self.of_sort(argument, ty.sort(), scope)?.expr);
        }
        Ok(make(ExprKind::Construct(id, variant, fields), Sort::Enum(id), call.span).into())
    }

    pub(super) fn is_variant(
        &mut self,
        of: &ast::Expr,
        name: &ast::Name,
        span: Span,
        scope: Scope,
    ) -> CheckResult<Expr> {
        let value = self.scalar(of, scope)?;
        let Sort::Enum(id) = self.required_sort(value.expr.sort) else {
            return Err(self
                .mismatch(of.span, "a value of an enum", &Value::Scalar(value))
                .help("compare it with `==`"));
        };
        let variant = self.variant_position(id, name)?;
        let is = |of| make(ExprKind::Is(Box::new(of), variant), Sort::Bool, span);
        if value.expr.sort == Sort::Enum(id) {
            return Ok(is(value.expr));
        }
        // `none` is of no variant.
        let members = TypedList::new(List::Members(Box::new(value.expr)), Sort::Enum(id));
        let (each, member) = self.each("value", members, span);
        Ok(aggregated(Aggregator::Any, vec![each], is(member.expr), span))
    }

    /// `m.stamp` or `m.0`, of whichever variant has such a field.
    pub(super) fn field(&mut self, mut of: Expr, name: &ast::Name, span: Span) -> CheckResult<Expr> {
        let Sort::Enum(id) = of.sort else { unreachable!("only enums have fields") };
        let position = |fields: &Vec<Option<String>>| match name.text.parse::<usize>() {
            Ok(position) => (position < fields.len()).then_some(position),
            Err(_) => fields.iter().position(|field| field.as_ref() == Some(&name.text)),
        };
        let variants = self.field_names[id.0].iter().enumerate();
        let mut holders: Vec<_> = variants.filter_map(|(variant, fields)| Some((variant, position(fields)?))).collect();
        let Some(last) = holders.pop() else {
            let named: Vec<_> = self.field_names[id.0].iter().flatten().flatten().map(String::as_str).collect();
            let problem = error(name.span, format!("no variant of this enum has a field `{}`", name.text));
            return Err(problem.offer(&name.text, "named fields", &named));
        };
        let sort_at =
            |(variant, field): (usize, usize)| self.protocol.enums[id.0].variants[variant].fields[field].sort();
        let sort = sort_at(last);
        if holders.iter().any(|holder| sort_at(*holder) != sort) {
            return Err(error(name.span, format!("`{}` has different types in different variants", name.text))
                .help("give the fields names of their own, as in `permit(stamp: 0..1)`"));
        } else if holders.len() > crate::limits::DEPTH {
            return Err(super::too_deep(span));
        }
        let mut lets = Lets::new();
        if !holders.is_empty() {
            self.pin_expr("message", &mut of, &mut lets);
        }
        let read = |(variant, field)| make(ExprKind::Field { of: Box::new(of.clone()), variant, field }, sort, span);
        let mut value = read(last);
        for (variant, field) in holders.into_iter().rev() {
            let is_of_variant = make(ExprKind::Is(Box::new(of.clone()), variant), Sort::Bool, span);
            value = conditional(is_of_variant, read((variant, field)), value, span);
        }
        Ok(under(lets, value))
    }
}

fn needs_upper_end(span: Span) -> Problem {
    error(span, "only a `var` or a `register` that holds one number can be without a bound")
        .help("give this range an upper end, or keep the number in a variable of its own")
}

/// The spelling here of a type from another language, or from papers.
fn type_habit(word: &str) -> Option<&'static str> {
    Some(match word.to_lowercase().as_str() {
        "nat" | "natural" | "uint" | "unsigned" => UNBOUNDED,
        "int" | "integer" => "write a range such as `0..n-1`, or `0.. from 0..n-1` for a number with no upper bound",
        "node" | "process" | "pointer" => "write `neighbor`, `neighbor or none`, `neighbor or self` or `ident`",
        "set" | "list" | "array" | "seq" => "write `array[0..k] of T`, `set of T` or `list of T up to k`",
        _ => return None,
    })
}

pub fn declared_twice(name: &ast::Name, first: Span) -> Problem {
    error(name.span, format!("`{}` is declared twice", name.text))
        .note(first, "first here")
        .help("rename or remove one")
}
