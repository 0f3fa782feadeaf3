//! The passes of the checker, in order.

use std::collections::BTreeMap;

use super::calls::Call;
use super::problem::{CheckResult, Problem, error};
use super::program::{MAIN, PartId};
use super::scope::{Mode, Scope};
use super::value::{Reach, Scalar, Value};
use super::{Checker, Varies};
use crate::analysis::{coins, ghosts, identifiers};
use crate::build::{all, closed};
use crate::edition::Correction;
use crate::lower::notes::Notes;
use crate::lower::{Typed, lower};
use crate::model::{Expr, Form, Mark, Property, Protocol, Role, SELF, Sort, Span};
use crate::syntax::ast::{self, Declaration};
use crate::{Atomicity, Compiled, Diagnostic, Diagnostics, FaultModel, Loader, Request, Scheduler, limits, syntax};

/// Parses, checks and lowers a protocol, with the parts that it uses and what the request adds to it.
pub fn compile(request: &Request, loader: &dyn Loader) -> Result<Compiled, Diagnostics> {
    let mut checker = Checker::check(request, loader, 0);
    // The range of `ident` depends on the fakes, and those on whether any variable has that type.
    if let Some(fakes @ 1..) = checker.implied_fakes().filter(|_| !checker.failed()) {
        checker = Checker::check(request, loader, fakes);
        checker.protocol.corrected = Some(Correction::NoFakes);
    }
    let Checker { protocol, notes, atomicity, lies, diagnostics, .. } = checker;
    let protocol = unless_refused(protocol, diagnostics)?;
    let protocol = lower(Typed { protocol, notes, atomicity, lies });
    // A lossy channel tosses coins and an unordered one chooses, so this looks at the lowered rules.
    let errors = coins::choices_after_coins(&protocol);
    Ok(Compiled { protocol: unless_refused(protocol, errors)? })
}

fn unless_refused(protocol: Protocol, mut errors: Vec<Diagnostic>) -> Result<Protocol, Diagnostics> {
    if errors.is_empty() {
        return Ok(protocol);
    }
    errors.sort_by_key(|error| error.span.map_or((u32::MAX, 0), |span| (span.source, span.start)));
    errors.dedup();
    errors.truncate(limits::ERRORS);
    Err(Diagnostics { sources: protocol.sources, list: errors })
}

impl<'a> Checker<'a> {
    /// `usual_fakes` are those of a header that does not say.
    fn check(request: &Request, loader: &'a dyn Loader, usual_fakes: usize) -> Self {
        let protocol = Protocol {
            name: String::new(),
            name_span: Span::default(),
            sources: Vec::new(),
            edition: request.edition,
            corrected: None,
            family: stabcheck_network::Family::Digraphs,
            has_root: false,
            fakes: None,
            requires: Vec::new(),
            scheduler: None,
            fairness: None,
            constants: Vec::new(),
            enums: Vec::new(),
            shapes: Vec::new(),
            packings: Vec::new(),
            variables: Vec::new(),
            ghosts: Vec::new(),
            byzantine: None,
            stale_reads: None,
            locals: Vec::new(),
            rules: Vec::new(),
            starts: None,
            legitimate: None,
            properties: Vec::new(),
            marks: Vec::new(),
            assumptions: Vec::new(),
            assumed: Vec::new(),
        };
        let mut checker = Self {
            loader,
            protocol,
            notes: Notes::default(),
            atomicity: Atomicity::default(),
            lies: None,
            starts: Vec::new(),
            diagnostics: Vec::new(),
            files: BTreeMap::new(),
            parts: Vec::new(),
            settings: BTreeMap::new(),
            owners: Vec::new(),
            field_names: Vec::new(),
            first_indices: Vec::new(),
            varying: Vec::new(),
            locals_before_next: 0,
            bindings: Vec::new(),
            expanding: Vec::new(),
            emitted: Vec::new(),
            depth: 0,
            work: 0,
        };
        checker.new_local("self", Sort::Node, Varies::No);
        let outcome = checker.run(request, usual_fakes);
        checker.recover(outcome);
        checker
    }

    fn run(&mut self, request: &Request, usual_fakes: usize) -> CheckResult<()> {
        let file = self.file(&request.main, None)?;
        let header = &file.header;
        self.protocol.name.clone_from(&header.name.text);
        self.protocol.name_span = header.name.span;
        self.protocol.family = header.family;
        self.protocol.has_root = header.root;
        self.protocol.fakes = header.ids.then(|| header.fakes.unwrap_or(usual_fakes));
        self.read_settings(&request.set)?;
        self.add_part(&file, String::new(), &mut BTreeMap::new());
        if let Some(name) = self.settings.keys().next().filter(|_| !self.failed()) {
            let problem = error(None, format!("`{}` has no parameter `{name}` to set", header.name.text));
            return Err(problem.offer(name, "parameters", &self.parameters(MAIN)));
        }
        let declared = self.ghosts_and_faults(&file, &request.fault_model);
        self.recover(declared);
        self.rules();
        if !self.failed() {
            self.refuse_idle_parts();
        }
        let leaks = ghosts::leaks(&self.protocol);
        leaks.into_iter().for_each(|diagnostic| self.report(diagnostic));
        self.conditions_of_parts(request.from.as_deref());
        let assumed = self.assumptions(&file);
        self.recover(assumed);
        let properties = self.properties(&file, request);
        self.recover(properties);
        self.check_unused(&file);
        if !self.failed() {
            self.marks();
            self.refuse_identifiers_in_plain_numbers()?;
        }
        Ok(())
    }

    /// The fakes of a model with identifiers whose header does not say: one if a variable is an `ident`, or more
    /// if a part says so.
    fn implied_fakes(&self) -> Option<usize> {
        let header = &self.parts.first()?.file.header;
        if !header.ids || header.fakes.is_some() || !self.protocol.edition.implies_fakes() {
            return None;
        }
        let of_parts = self.parts.iter().filter_map(|part| part.file.header.fakes);
        of_parts.chain([usize::from(identifiers::has_ident_variable(&self.protocol))]).max()
    }

    /// With a fake, a plain number that is too small for it makes the model fail. Without one, nothing would show
    /// that no start has a fake identifier in it.
    fn refuse_identifiers_in_plain_numbers(&self) -> CheckResult<()> {
        if self.implied_fakes() != Some(0) {
            return Ok(());
        }
        let Some((variable, stored_at)) = identifiers::stored_identifier(&self.protocol) else { return Ok(()) };
        let variable = &self.protocol.variables[variable.0];
        Err(error(variable.span, format!("`{}` stores identifiers, but no start can hold a fake one", variable.name))
            .note(stored_at, "it meets an identifier here")
            .help(
                "a broken election passes without fakes: give it the type `ident`, or write `with ids fakes 0` if \
                 no fault can leave one",
            ))
    }

    /// These come before the rules and the predicates, since they change what those see.
    fn ghosts_and_faults(&mut self, file: &ast::File, asked: &FaultModel) -> CheckResult<()> {
        for part in (0..self.parts.len()).map(PartId) {
            for declaration in &self.parts[part.0].file.clone().declarations {
                let Declaration::Variable(variable) = declaration else { continue };
                let checked = self.ghost(part, variable);
                self.recover(checked);
            }
        }
        self.fault_model(file, asked)
    }

    /// An expression from the command line.
    fn option(&mut self, flag: &str, text: &str) -> CheckResult<ast::Expr> {
        let source = self.add_source(flag, text, None)?;
        Ok(syntax::parse_expression(&self.protocol.sources[source as usize].text, source)?)
    }

    fn read_settings(&mut self, settings: &[(String, String)]) -> CheckResult<()> {
        for (name, text) in settings {
            let value = self.option(&format!("--set {name}"), text)?;
            if self.settings.insert(name.trim().to_owned(), value).is_some() {
                return Err(error(None, format!("`{name}` is set twice")));
            }
        }
        Ok(())
    }

    /// `requires`, `init` and `timeout` hold wherever they are declared; `legitimate` and `assume` only in the
    /// main file.
    fn conditions_of_parts(&mut self, from: Option<&str>) {
        for part in (0..self.parts.len()).map(PartId) {
            for declaration in &self.parts[part.0].file.clone().declarations {
                let checked = self.part_condition(part, declaration);
                self.recover(checked);
            }
        }
        if let Some(text) = from {
            let from =
                self.option("--from", text).and_then(|from| self.condition(&from, Scope::new(MAIN, Mode::Global)));
            let from = self.recover(from);
            self.starts.extend(from);
        }
        let starts = std::mem::take(&mut self.starts);
        self.protocol.starts = starts.last().map(|last| last.span).map(|span| all(starts, span));
    }

    fn part_condition(&mut self, part: PartId, declaration: &Declaration) -> CheckResult<()> {
        match declaration {
            Declaration::Requires(written) => {
                // The span is what a refusal quotes, so it stays that of the line even if a `def` is all it says.
                let condition = self.condition(written, Scope::new(part, Mode::Network))?;
                self.protocol.requires.push(Expr { span: written.span, ..condition });
            }
            Declaration::Init(written) => {
                let condition = self.condition(written, Scope::new(part, Mode::Global))?;
                self.starts.push(Expr { span: written.span, ..condition });
            }
            Declaration::AssumeThat(written) if part == MAIN => self.assume_that(written)?,
            Declaration::Legitimate(def) if part == MAIN => {
                self.protocol.legitimate = Some(self.global_predicate(def, part)?);
            }
            Declaration::Timeout(def) => {
                self.global_predicate(def, part)?;
                let assumption =
                    format!("{}timeout when {}", self.parts[part.0].prefix, self.on_one_line(def.body.span));
                self.protocol.assumptions.push(assumption);
            }
            _ => {}
        }
        Ok(())
    }

    fn assumptions(&mut self, file: &ast::File) -> CheckResult<()> {
        for &ast::Assume { span, scheduler, fairness, .. } in file.assumes() {
            let protocol = &mut self.protocol;
            if protocol.scheduler.and(scheduler).is_some() || protocol.fairness.and(fairness).is_some() {
                return Err(error(span, "a model assumes one scheduler and one fairness").help("remove one `assume`"));
            }
            protocol.scheduler = protocol.scheduler.or(scheduler);
            protocol.fairness = protocol.fairness.or(fairness);
            if protocol.has_shared_variable() && scheduler.is_some_and(Scheduler::moves_several) {
                return Err(error(
                    span,
                    "a `shared var` needs the central scheduler, since two neighbours could write it at once",
                )
                .help("write `assume central`"));
            }
        }
        Ok(())
    }

    fn properties(&mut self, file: &ast::File, request: &Request) -> CheckResult<()> {
        let mut declared = self.protocol.legitimate.clone().map(of_legitimacy).unwrap_or_default();
        let written = file.declarations.iter().filter_map(|declaration| match declaration {
            Declaration::Property(name, claim) => Some((name, claim)),
            _ => None,
        });
        self.distinct(written.clone().map(|(name, _)| name))?;
        for (name, claim) in written {
            let property = match declared.iter().any(|old| old.name == name.text) {
                true => Err(error(name.span, format!("`legitimate` already gives a property `{}`", name.text))
                    .help("rename this one")),
                false => self.property(Some(name), claim),
            };
            declared.extend(self.recover(property));
        }
        let names: Vec<_> = declared.iter().map(|property| property.name.as_str()).collect();
        if let Some(name) = request.properties.iter().find(|name| !names.contains(&name.as_str())) {
            let problem = error(None, format!("`{}` has no property `{name}`", self.protocol.name));
            return Err(if self.failed() { Problem::REPORTED } else { problem.offer(name, "properties", &names) });
        }
        if !(request.properties.is_empty() && request.prove.is_empty()) {
            declared.retain(|property| request.properties.contains(&property.name));
        }
        self.protocol.properties = declared;
        for text in &request.prove {
            let proved = self.prove(text);
            self.recover(proved);
        }
        Ok(())
    }

    fn prove(&mut self, text: &str) -> CheckResult<()> {
        let source = self.add_source("--prove", text, None)?;
        let (name, claim) = syntax::parse_claim(&self.protocol.sources[source as usize].text, source)?;
        let property = self.property(name.as_ref(), &claim)?;
        match self.protocol.properties.iter().find(|old| old.name == property.name) {
            None => self.protocol.properties.push(property),
            Some(old) if old.text == property.text => {}
            Some(_) => return Err(error(claim.span, format!("two properties are named `{}`", property.name))),
        }
        Ok(())
    }

    /// Checks the definitions and actions on their own, in case nothing uses them. Those with arguments
    /// are left out, since an argument has no type until a call gives it one.
    fn check_unused(&mut self, file: &ast::File) {
        let anywhere = Scope {
            this: Some((SELF, Reach::Own)),
            steps: true,
            quantities: true,
            draws: true,
            ..Scope::new(MAIN, Mode::Global)
        };
        let locals = self.varying.len();
        for declaration in &file.declarations {
            let checked = match declaration {
                Declaration::Def(def) if def.parameters.is_empty() => {
                    let mut check = |scope| self.on_its_own(def, scope);
                    // `root` may be a node only where there is no `self`.
                    check(anywhere)
                        .or_else(|problem| check(Scope { this: None, ..anywhere }).or(Err(problem)))
                        .map(drop)
                }
                Declaration::Action(action) if action.parameters.is_empty() => {
                    let span = action.name.span;
                    let scope = Scope::new(MAIN, Mode::Body);
                    self.inside(&action.name, MAIN, span, |checker| checker.block(&action.body, span, scope)).map(drop)
                }
                _ => Ok(()),
            };
            self.recover(checked);
        }
        self.forget_locals(locals);
    }

    /// Expands a definition as if its own name were a use of it.
    fn on_its_own(&mut self, def: &ast::Macro<ast::Expr>, scope: Scope) -> CheckResult<Value> {
        let call = Call { name: &def.name, arguments: None, span: def.name.span };
        self.deeper(call.span, |checker| checker.expand(def, scope.part, None, call, scope))
    }

    fn forget_locals(&mut self, keep: usize) {
        self.protocol.locals.truncate(keep);
        self.varying.truncate(keep);
        self.notes.truncate(keep);
    }

    /// The conditions on one node's state that the main file and the running parts define.
    fn marks(&mut self) {
        for part in (0..self.parts.len()).map(PartId) {
            let prefix = self.parts[part.0].prefix.clone();
            if self.parts[1..].iter().any(|outer| !outer.composed && prefix.starts_with(&outer.prefix)) {
                continue;
            }
            for declaration in &self.parts[part.0].file.clone().declarations {
                let Declaration::Def(def) = declaration else { continue };
                let locals = self.varying.len();
                match self.on_its_own(def, Scope::new(part, Mode::Guard)) {
                    Ok(Value::Scalar(Scalar { expr: holds, .. }))
                        if holds.sort == Sort::Bool && self.depends_on_configuration(&holds) =>
                    {
                        self.protocol.marks.push(Mark { name: format!("{prefix}{}", def.name.text), holds });
                    }
                    _ => self.forget_locals(locals),
                }
            }
        }
    }
}

fn of_legitimacy(legitimate: Expr) -> Vec<Property> {
    let property = |name: &str, text: &str, form| Property {
        name: name.to_owned(),
        text: text.to_owned(),
        bindings: Vec::new(),
        form,
        of_legitimacy: true,
        role: Role::Claim,
    };
    vec![
        property("closure", "closed legitimate", closed(legitimate.clone())),
        property("convergence", "converges to legitimate", Form::Converges(legitimate)),
    ]
}
