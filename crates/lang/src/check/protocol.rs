//! The passes of the checker, in order.

use std::collections::BTreeMap;

use super::calls::Call;
use super::problem::{CheckResult, Problem, error};
use super::program::{MAIN, PartId};
use super::scope::{Mode, Scope};
use super::value::{Reach, Scalar, Value};
use super::{Checker, Varies, coins, ghosts, identifiers};
use crate::lower::{Claim, Typed, lower};
use crate::model::{Expr, Form, Mark, Property, Protocol, SELF, Sort};
use crate::syntax::ast::{self, Declaration};
use crate::{Atomicity, Compiled, Diagnostics, FaultModel, Loader, Request, Scheduler, syntax};

/// Parses and checks a protocol, with the parts that it uses and what the request adds to it.
pub fn compile(request: &Request, loader: &dyn Loader) -> Result<Compiled, Diagnostics> {
    let mut checker = Checker::new(loader);
    let outcome = checker.run(request);
    checker.recover(outcome);
    let failed = checker.failed();
    let Checker { protocol, starts, properties, diagnostics: mut list, .. } = checker;
    list.sort_by_key(|diagnostic| diagnostic.span.map_or((u32::MAX, 0), |span| (span.source, span.start)));
    if failed {
        Err(Diagnostics { sources: protocol.sources, list })
    } else {
        Ok(Compiled { protocol: lower(Typed { core: protocol, starts, properties }), warnings: list })
    }
}

impl<'a> Checker<'a> {
    fn new(loader: &'a dyn Loader) -> Self {
        let protocol = Protocol {
            name: String::new(),
            sources: Vec::new(),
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
            starts: Vec::new(),
            properties: Vec::new(),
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
        checker
    }

    fn run(&mut self, request: &Request) -> CheckResult<()> {
        let file = self.file(&request.main, None)?;
        let header = &file.header;
        self.protocol.name.clone_from(&header.name.text);
        (self.protocol.family, self.protocol.has_root) = (header.family, header.root);
        self.protocol.fakes = header.ids.then(|| header.fakes.unwrap_or(0));
        self.read_settings(&request.set)?;
        self.add_part(&file, String::new(), &mut BTreeMap::new());
        if let Some(name) = self.settings.keys().next().filter(|_| !self.failed()) {
            let problem = error(None, format!("`{}` has no parameter `{name}` to set", header.name.text));
            return Err(problem.offer(name, "parameters", &self.parameters(MAIN)));
        }
        let declared = self.ghosts_and_faults(&file, &request.fault_model);
        self.recover(declared);
        self.rules();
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
            self.warn_of_idle_parts();
            let mut found = coins::choices_after_coins(&self.protocol);
            if header.ids && header.fakes.is_none() {
                found.extend(identifiers::unchallenged_identifiers(&self.protocol));
            }
            found.into_iter().for_each(|diagnostic| self.report(diagnostic));
            self.add_byzantine_rule();
            self.add_read_rule(header.name.span);
        }
        Ok(())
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
        let mut byzantine = assumes(file).filter_map(|assume| assume.byzantine.as_ref());
        self.declare_byzantine(byzantine.next(), asked, file.header.name.span)?;
        if let Some(second) = byzantine.next() {
            return Err(error(second.span, "a model assumes one number of Byzantine nodes").help("remove one"));
        }
        let assumed = assumes(file).any(|assume| assume.read_write.is_some()).then_some(Atomicity::ReadWrite);
        match asked.atomicity.or(assumed).unwrap_or_default() {
            Atomicity::Composite => Ok(()),
            Atomicity::ReadWrite => self.declare_copies(),
        }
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
        for &ast::Assume { span, scheduler, fairness, .. } in assumes(file) {
            let protocol = &mut self.protocol;
            if protocol.scheduler.and(scheduler).is_some() || protocol.fairness.and(fairness).is_some() {
                return Err(error(span, "a model assumes one scheduler and one fairness").help("remove one `assume`"));
            }
            (protocol.scheduler, protocol.fairness) =
                (protocol.scheduler.or(scheduler), protocol.fairness.or(fairness));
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
        self.properties = declared;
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
        match self.properties.iter().find(|old| old.name == property.name) {
            None => self.properties.push(property),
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
                    let (span, scope) = (action.name.span, Scope::new(MAIN, Mode::Body));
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

fn assumes(file: &ast::File) -> impl Iterator<Item = &ast::Assume> {
    file.declarations.iter().filter_map(|declaration| match declaration {
        Declaration::Assume(assume) => Some(assume),
        _ => None,
    })
}

fn of_legitimacy(legitimate: Expr) -> Vec<Property<Claim>> {
    let property = |name: &str, text: &str, form| Property {
        name: name.to_owned(),
        text: text.to_owned(),
        bindings: Vec::new(),
        form,
        of_legitimacy: true,
        role: crate::model::Role::Claim,
    };
    vec![
        property("closure", "closed legitimate", Claim::Closed(legitimate.clone())),
        property("convergence", "converges to legitimate", Claim::Core(Form::Converges(legitimate))),
    ]
}
