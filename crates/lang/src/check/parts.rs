//! Reads files, and declares what is in each part.

use std::collections::BTreeMap;
use std::rc::Rc;

use stabcheck_network::Family;

use super::Checker;
use super::problem::{CheckResult, Problem, error};
use super::program::{MAIN, PartId};
use super::scope::{Declared, Mode, Part, Scope};
use super::types::declared_twice;
use super::value::Value;
use crate::build::is_number;
use crate::model::{Constant, ConstantId, Expr, Sort, Source};
use crate::syntax::ast::{self, Declaration};
use crate::{Span, limits, syntax};

/// The values that a `use` gives to parameters, with the place of each name.
type Given = BTreeMap<String, (Expr, Span)>;

impl Checker<'_> {
    /// Keeps a source, with Unix line ends and no byte-order mark.
    pub(super) fn add_source(&mut self, name: &str, text: &str, used_at: Option<Span>) -> CheckResult<u32> {
        if text.len() > limits::SOURCE_BYTES {
            return Err(error(
                used_at,
                format!("{name} is larger than {} bytes, which is the limit", limits::SOURCE_BYTES),
            ));
        }
        self.protocol.sources.push(Source::new(name, syntax::normalized(text)));
        Ok(self.protocol.sources.len() as u32 - 1)
    }

    pub(super) fn file(&mut self, source: &Source, used_at: Option<Span>) -> CheckResult<Rc<ast::File>> {
        if !self.files.contains_key(&source.name) {
            let index = self.add_source(&source.name, &source.text, used_at)?;
            let parsed = syntax::parse_file(&self.protocol.sources[index as usize].text, index);
            let file = match parsed {
                Ok(file) => Some(Rc::new(file)),
                Err(errors) => {
                    errors.into_iter().for_each(|error| self.report(error));
                    None
                }
            };
            self.files.insert(source.name.clone(), file);
        }
        self.files[&source.name].clone().ok_or(Problem::REPORTED)
    }

    pub(super) fn add_part(&mut self, file: &Rc<ast::File>, prefix: String, given: &mut Given) -> PartId {
        let part = PartId(self.parts.len());
        self.parts.push(Part {
            file: file.clone(),
            prefix,
            names: BTreeMap::new(),
            actions: BTreeMap::new(),
            variants: BTreeMap::new(),
            legitimate: None,
            timeout: None,
            program: Rc::default(),
            composed: false,
            is_called: false,
        });
        let mut fresh = Vec::new();
        for declaration in &file.declarations {
            let announced = self.announce(part, declaration);
            fresh.extend(self.recover(announced).map(|()| declaration));
        }
        // Types may use any constant, and variables any type, wherever it is declared.
        fresh.sort_by_key(|declaration| match declaration {
            Declaration::Use(_) | Declaration::Constant { .. } => 0,
            Declaration::Type(..) => 1,
            _ => 2,
        });
        fresh.into_iter().for_each(|declaration| self.define(part, declaration, given));
        let program = self.program(part);
        self.parts[part.0].program = Rc::new(self.recover(program).unwrap_or_default());
        part
    }

    /// Enters a declaration's name.
    fn announce(&mut self, part: PartId, declaration: &Declaration) -> CheckResult<()> {
        match declaration {
            Declaration::Def(def) => self.distinct(&def.parameters)?,
            Declaration::Action(action) => self.distinct(&action.parameters)?,
            _ => {}
        }
        let part = &mut self.parts[part.0];
        let mut enter = |name: &ast::Name, entry| {
            let first = part.names.entry(name.text.clone()).or_insert((entry, name.span)).1;
            (first != name.span).then_some(first)
        };
        let (name, first) = match declaration {
            Declaration::Use(ast::Use { name, .. })
            | Declaration::Constant { name, .. }
            | Declaration::Type(name, _)
            | Declaration::Variable(ast::Variable { name, .. }) => (name, enter(name, Declared::Later)),
            Declaration::Def(def) => (&def.name, enter(&def.name, Declared::Def(def.clone()))),
            Declaration::Action(action) => {
                (&action.name, part.actions.insert(action.name.text.clone(), action.clone()).map(|old| old.name.span))
            }
            Declaration::Legitimate(def) => (&def.name, part.legitimate.replace(def.clone()).map(|old| old.name.span)),
            Declaration::Timeout(def) => (&def.name, part.timeout.replace(def.clone()).map(|old| old.name.span)),
            _ => return Ok(()),
        };
        first.map_or(Ok(()), |first| Err(declared_twice(name, first)))
    }

    fn define(&mut self, part: PartId, declaration: &Declaration, given: &mut Given) {
        let (name, entry) = match declaration {
            Declaration::Use(used) => (&used.name, self.used(part, used)),
            Declaration::Constant { name, is_parameter, value } => {
                (name, self.constant(part, name, *is_parameter, value, given))
            }
            Declaration::Type(name, ty) => {
                let checked = self.open_type(ty, Scope::new(part, Mode::Constant));
                (name, checked.map(Box::new).map(Declared::Type))
            }
            Declaration::Variable(variable) => (&variable.name, self.variable(part, variable)),
            _ => return,
        };
        let entry = self.recover(entry).unwrap_or(Declared::Broken);
        self.parts[part.0].names.insert(name.text.clone(), (entry, name.span));
    }

    fn constant(
        &mut self,
        part: PartId,
        name: &ast::Name,
        is_parameter: bool,
        default: &ast::Expr,
        given: &mut Given,
    ) -> CheckResult<Declared> {
        let full_name = format!("{}{}", self.parts[part.0].prefix, name.text);
        let from_use = given.remove(&name.text);
        let from_set = self.settings.remove(&full_name);
        let mut value = self.constant_value(part, default)?;
        let from_set =
            from_set.map(|text| self.constant_value(part, &text).map(|value| (value, text.span))).transpose()?;
        for (other, span) in from_use.into_iter().chain(from_set) {
            if !is_parameter {
                return Err(error(span, format!("`{full_name}` is a `const`, which cannot be set"))
                    .note(name.span, "declared here")
                    .help("declare it with `param`"));
            }
            let sort = if is_number(value.sort) { Sort::Ratio } else { value.sort };
            value = self.demand(other.into(), sort, span)?.expr;
        }
        self.protocol.constants.push(Constant { name: full_name, is_parameter, value });
        Ok(Declared::Constant(ConstantId(self.protocol.constants.len() - 1)))
    }

    fn constant_value(&mut self, part: PartId, written: &ast::Expr) -> CheckResult<Expr> {
        match self.value(written, Scope::new(part, Mode::Constant))? {
            Value::Scalar(value) if is_number(value.expr.sort) || value.expr.sort == Sort::Bool => Ok(value.expr),
            other => Err(self
                .mismatch(written.span, "a number, `true` or `false`", &other)
                .help("name other values with `def`")),
        }
    }

    fn used(&mut self, user: PartId, used: &ast::Use) -> CheckResult<Declared> {
        let path = &used.path.text;
        let span = used.path.span;
        if self.parts.len() > limits::PARTS {
            return Err(error(span, format!("more than {} parts, which is the limit", limits::PARTS)));
        }
        let source = self.loader.load(&self.protocol.sources[span.source as usize].name, path);
        let source = source.map_err(|why| {
            error(span, format!("cannot use \"{path}\": {why}")).help("a path is relative to the file that names it")
        })?;
        let file = self.file(&source, Some(span))?;
        let prefix = format!("{}{}.", self.parts[user.0].prefix, used.name.text);
        if self.parts.iter().any(|part| Rc::ptr_eq(&part.file, &file) && prefix.starts_with(&part.prefix)) {
            return Err(error(span, format!("\"{path}\" uses itself, directly or through other files"))
                .help("move what they share into a file of its own"));
        }
        self.allow_part(&file.header, used)?;
        self.distinct(used.settings.iter().map(|(name, _)| name))?;
        let mut given = Given::new();
        for (name, value) in &used.settings {
            given.insert(name.text.clone(), (self.constant_value(user, value)?, name.span));
        }
        let part = self.add_part(&file, prefix, &mut given);
        if let Some((name, (_, span))) = given.first_key_value() {
            let problem = error(*span, format!("\"{path}\" has no parameter `{name}`"));
            return Err(problem.offer(name, "parameters", &self.parameters(part)));
        }
        Ok(Declared::Part(part))
    }

    /// The names that can be set from outside a part.
    pub(super) fn parameters(&self, part: PartId) -> Vec<&str> {
        let parameters = self.protocol.constants.iter().filter(|constant| constant.is_parameter);
        let names = parameters.filter_map(|constant| constant.name.strip_prefix(&self.parts[part.0].prefix));
        names.filter(|name| part == MAIN || !name.contains('.')).collect()
    }

    /// A part must be meant for every network that the whole protocol runs on.
    fn allow_part(&self, header: &ast::Header, used: &ast::Use) -> CheckResult<()> {
        let name = &used.name.text;
        let span = used.path.span;
        let family = self.protocol.family;
        if !is_within(family, header.family) {
            let message = format!(
                "`{name}` is written for {}, and this protocol runs on {}",
                header.family.word(),
                family.word()
            );
            return Err(error(span, message).help(format!("declare this protocol `on {}`", header.family.word())));
        }
        let lacking = match (header.root && !self.protocol.has_root, header.ids && self.protocol.fakes.is_none()) {
            (true, _) => "root",
            (_, true) => "ids",
            _ => return Ok(()),
        };
        Err(error(span, format!("`{name}` is declared `with {lacking}`, and this protocol is not"))
            .help(format!("add `with {lacking}` to the `protocol` line")))
    }
}

fn is_within(narrow: Family, wide: Family) -> bool {
    match wide {
        Family::Digraphs => true,
        Family::Graphs => !narrow.is_directed(),
        Family::Trees => matches!(narrow, Family::Trees | Family::Paths | Family::Chains),
        Family::Paths => matches!(narrow, Family::Paths | Family::Chains),
        Family::Rings | Family::Cycles | Family::Chains | Family::Complete => narrow == wide,
    }
}
