//! A file: its header and its declarations.

use std::rc::Rc;

use stabcheck_network::Family;

use super::ast::{
    Assume, Channel, Clause, Composition, Declaration, Expr, ExprKind, File, Header, Home, Macro, Name, Rule, Use,
    Variable, WhenFull,
};
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use crate::{Diagnostic, Fairness, Lies, Scheduler, Span, limits, nearest};

const OPENERS: &[&str] = &[
    "action",
    "assume",
    "channel",
    "compose",
    "const",
    "def",
    "fair",
    "ghost",
    "init",
    "input",
    "legitimate",
    "param",
    "property",
    "protocol",
    "register",
    "requires",
    "rule",
    "shared",
    "timeout",
    "type",
    "use",
    "var",
];
const WEIGHTS: &str = "weights are an input, on a line of its own: `input weight: 1..3 on edges`";

impl Parser<'_> {
    pub fn file(&mut self) -> Result<File, Vec<Diagnostic>> {
        let header = self.header().map_err(|error| vec![*error])?;
        let mut declarations = Vec::new();
        let mut errors = Vec::new();
        while !self.at(Kind::End) && errors.len() < limits::ERRORS {
            let start = self.position;
            match self.declaration().and_then(|declaration| self.end_of_line().map(|()| declaration)) {
                Ok(declaration) => declarations.push(declaration),
                Err(error) => {
                    errors.push(*error);
                    self.skip_to_declaration(start);
                }
            }
            self.at_most(declarations.len(), limits::NAMES, "declarations").map_err(|error| vec![*error])?;
        }
        if errors.is_empty() { Ok(File { header, declarations }) } else { Err(errors) }
    }

    fn skip_to_declaration(&mut self, failed_at: usize) {
        self.brackets = 0;
        while !self.at(Kind::End) && (self.position == failed_at || !self.at_declaration()) {
            self.advance();
        }
    }

    /// Whether a line starts here that can be nothing but a declaration.
    pub fn at_declaration(&self) -> bool {
        let word = self.word(0);
        let next = self.ahead(1);
        let follows = match word {
            "init" | "legitimate" | "timeout" => next.kind == Kind::When,
            "input" => next.kind == Kind::Name && self.ahead(2).kind == Kind::Colon,
            _ => next.kind == Kind::Name && !matches!(self.word(1), "is" | "leads" | "until" | "within" | "to"),
        };
        let else_rule = self.at(Kind::Else) && matches!(self.word(1), "rule" | "fair") && !self.word(2).is_empty();
        self.peek().starts_line && !next.starts_line && (OPENERS.contains(&word) && follows || else_rule)
    }

    fn header(&mut self) -> Parsed<Header> {
        const FORM: &str = "a model begins with a line such as `protocol dijkstra on rings with root`";
        if !self.eat_word("protocol") {
            return Err(self.expected_as("`protocol`", FORM));
        }
        let name = self.declared_name("the protocol's name")?;
        if !self.eat_word("on") {
            return Err(self.expected_as("`on`", FORM));
        }
        let mut header = Header { name, family: self.family()?, root: false, ids: false, fakes: None };
        let mut more = self.eat_word("with");
        while more {
            if self.eat_word("root") {
                header.root = true;
            } else if self.eat_word("ids") {
                header.ids = true;
            } else if matches!(self.word(0), "weights" | "weight" | "inputs") {
                return Err(self.expected_as("`root` or `ids`", WEIGHTS));
            } else if !(header.ids && self.at_word("fakes")) {
                return Err(self.expected_as("`root` or `ids`", "the fullest form is `with root, ids fakes 1`"));
            }
            if header.ids && self.eat_word("fakes") {
                let count = self.expect(Kind::Integer, "the number of fake identifiers")?;
                let fakes = self.slice(count).parse().unwrap_or(usize::MAX);
                self.at_most(fakes, limits::FAKES, "fake identifiers")?;
                header.fakes = Some(fakes);
            }
            more = self.eat(Kind::Comma) || self.eat(Kind::And);
        }
        self.end_of_line()?;
        Ok(header)
    }

    fn family(&mut self) -> Parsed<Family> {
        let word = self.word(0);
        let words = Family::ALL.map(Family::word);
        let Some(family) = Family::ALL.into_iter().find(|family| family.word() == word) else {
            let help = nearest(word, words).map_or_else(
                || format!("the families are {}", words.join(", ")),
                |near| format!("did you mean `{near}`?"),
            );
            return Err(self.expected_as("a family of networks", &help));
        };
        self.advance();
        Ok(family)
    }

    pub fn declared_name(&mut self, what: &str) -> Parsed<Name> {
        let name = self.name(what)?;
        if self.at(Kind::Minus) && self.peek().span.start == name.span.end {
            return Err(Box::new(Diagnostic::error(self.peek().span, "a name cannot contain `-`").help("write `_`")));
        }
        Ok(name)
    }

    /// The `=` of a definition.
    pub fn equals(&mut self) -> Parsed<()> {
        if self.eat(Kind::Is) || self.eat(Kind::Assign) { Ok(()) } else { Err(self.expected("`=`")) }
    }

    fn declaration(&mut self) -> Parsed<Declaration> {
        let word = self.word(0);
        if self.at(Kind::Else) || matches!(word, "rule" | "fair") {
            return Ok(Declaration::Rule(Rc::new(self.rule()?)));
        }
        if !OPENERS.contains(&word) || word == "protocol" {
            return Err(self.expected_as("a declaration", &advice(word)));
        }
        let opener = self.take_name();
        Ok(match word {
            "use" => Declaration::Use(self.used()?),
            "param" | "const" => {
                if matches!(self.word(0), "int" | "double" | "bool") && !self.word(1).is_empty() {
                    return Err(self.expected_as("a name", "a constant has no written type: `const N = 3`"));
                }
                let name = self.declared_name("a name")?;
                self.equals()?;
                Declaration::Constant { name, is_parameter: word == "param", value: self.expression()? }
            }
            "type" => {
                let name = self.declared_name("a name")?;
                self.equals()?;
                Declaration::Type(name, self.ty()?)
            }
            "def" => {
                Declaration::Def(self.with_parameters(|parser| parser.equals().and_then(|()| parser.expression()))?)
            }
            "action" => Declaration::Action(self.with_parameters(Self::block)?),
            "compose" => Declaration::Compose(self.composition()?),
            "requires" => Declaration::Requires(self.expression()?),
            "assume" if self.at_predicate() => Declaration::AssumeThat(self.expression()?),
            "assume" => self.assumption(&opener)?,
            "init" => Declaration::Init(self.condition()?),
            "legitimate" | "timeout" => {
                let predicate = Rc::new(Macro { name: opener, parameters: Vec::new(), body: self.condition()? });
                if word == "timeout" { Declaration::Timeout(predicate) } else { Declaration::Legitimate(predicate) }
            }
            "property" => {
                let name = self.declared_name("the property's name")?;
                if !self.eat(Kind::Colon) {
                    return Err(self.expected_as("`:`", "a property has a name: `property safe: always P`"));
                }
                Declaration::Property(name, self.claim()?)
            }
            _ => Declaration::Variable(self.variable(word)?),
        })
    }

    fn condition(&mut self) -> Parsed<Expr> {
        self.expect(Kind::When, "`when`")?;
        self.expression()
    }

    fn with_parameters<Body>(&mut self, body: impl FnOnce(&mut Self) -> Parsed<Body>) -> Parsed<Rc<Macro<Body>>> {
        let name = self.declared_name("a name")?;
        let mut parameters = Vec::new();
        if self.eat(Kind::OpenParen) {
            parameters = self.separated(Kind::CloseParen, |parser| parser.name("an argument's name"))?;
            self.at_most(parameters.len(), limits::WIDTH, "arguments")?;
        }
        Ok(Rc::new(Macro { name, parameters, body: body(self)? }))
    }

    fn used(&mut self) -> Parsed<Use> {
        const FORM: &str = "write `use tree = \"bfs-tree.stab\"`";
        if self.at(Kind::Text) {
            return Err(self.expected_as("a name for the part", FORM));
        }
        let name = self.declared_name("a name for the part")?;
        self.equals()?;
        if !self.at(Kind::Text) {
            return Err(self.expected_as("a file name in quotes", FORM));
        }
        let quoted = self.take_name();
        let path = Name { text: quoted.text.trim_matches('"').to_owned(), ..quoted };
        let mut settings = Vec::new();
        let mut more = self.eat_word("with");
        while more {
            let parameter = self.name("a parameter")?;
            self.equals()?;
            settings.push((parameter, self.expression()?));
            self.at_most(settings.len(), limits::NAMES, "parameters")?;
            more = self.eat(Kind::Comma);
        }
        Ok(Use { name, path, settings })
    }

    fn variable(&mut self, opener: &str) -> Parsed<Variable> {
        if matches!(opener, "shared" | "ghost") {
            self.expect_word("var")?;
        }
        let name = self.declared_name("a name")?;
        let mut home = if opener == "register" { Home::Register } else { Home::Node { shared: opener == "shared" } };
        if matches!(opener, "var" | "ghost") && self.eat(Kind::OpenBracket) {
            home = match self.word(0) {
                "ins" => Home::InPort,
                "outs" => Home::OutPort,
                _ => return Err(self.expected_as("`ins` or `outs`", "a variable may have a value for each port")),
            };
            self.advance();
            self.expect(Kind::CloseBracket, "`]`")?;
        }
        if matches!(opener, "register" | "channel") && self.at(Kind::OpenBracket) {
            return Err(self.brackets_after_edge_variable(opener, &name));
        }
        if !self.eat(Kind::Colon) {
            return Err(self.expected_as("`:` and a type", "declare one at a time, as in `var x: 0..3`"));
        }
        let ty = self.ty()?;
        let is_input = opener == "input";
        if is_input && self.eat_word("on") {
            if self.eat_word("edges") {
                home = Home::Register;
            } else if !self.eat_word("nodes") {
                return Err(self.expected_as("`edges` or `nodes`", "write `input weight: 1..3 on edges`"));
            }
        } else if self.at_word("on") && !self.peek().starts_line {
            let help = "a value on each edge is an `input` if it never changes, and otherwise a `register`";
            return Err(self.expected_as("the end of the line", help));
        }
        if opener == "channel" {
            if !self.eat_word("capacity") {
                return Err(self.expected_as("`capacity`", "a channel is bounded: `channel link: bool capacity 2`"));
            }
            home = Home::Channel(self.channel()?);
        }
        let ghost = (opener == "ghost").then(|| self.ghost_value()).transpose()?;
        if !self.peek().starts_line && (self.at_word("init") || self.at(Kind::Is) || self.at(Kind::Assign)) {
            let help = if is_input {
                "an input's values come from the graph file, or from `--input NAME=1,2,3`"
            } else {
                "a variable starts with any value; to narrow the starts, add a line `init when P`"
            };
            return Err(self.expected_as("the end of the line", help));
        }
        let exists = self.eat(Kind::If).then(|| self.expression()).transpose()?;
        Ok(Variable { name, home, ty, is_input, exists, ghost })
    }

    fn ghost_value(&mut self) -> Parsed<Expr> {
        if self.equals().is_err() {
            return Err(self.expected_as("`=` and a value", "a ghost starts at a value: `ghost var got: bool = false`"));
        }
        self.expression()
    }

    /// What follows `capacity`.
    fn channel(&mut self) -> Parsed<Channel> {
        let capacity = self.expression()?;
        let mut channel = Channel { capacity, when_full: WhenFull::Fails, loses: None, is_unordered: false };
        while !self.peek().starts_line {
            let has_comma = self.eat(Kind::Comma);
            match (self.word(0), channel.when_full) {
                ("lossy" | "drops", WhenFull::Fails) => channel.when_full = self.when_full()?,
                ("loses", _) if channel.loses.is_none() => {
                    self.advance();
                    if self.peek().starts_line || self.at_word("unordered") {
                        return Err(self.expected_as("a probability", "write `loses 1/2`"));
                    }
                    channel.loses = Some(self.expression()?);
                }
                ("unordered", _) if !channel.is_unordered => channel.is_unordered = self.eat_word("unordered"),
                ("", _) if !has_comma => break,
                _ => {
                    let help = "after its capacity, a channel may have `drops when full`, `loses 1/2` and \
                                `unordered`, each once";
                    return Err(self.expected_as("the end of the line", help));
                }
            }
        }
        Ok(channel)
    }

    /// The error for `channel link[l]`, which is how Promela gives a capacity, or for `register R[outs]`.
    fn brackets_after_edge_variable(&mut self, opener: &str, name: &Name) -> Box<Diagnostic> {
        let mut error = self.expected("`:` and a type");
        let name = &name.text;
        self.advance();
        let is_capacity = opener == "channel" && !matches!(self.word(0), "ins" | "outs");
        error.help = Some(if is_capacity {
            let capacity = self.expression().map_or("2", |capacity| self.slice(capacity.span));
            format!("the capacity comes after the type: `channel {name}: TYPE capacity {capacity}`")
        } else {
            format!("a {opener} is on every edge already: drop the brackets, and write `o.{name}` for a port `o`")
        });
        error
    }

    fn when_full(&mut self) -> Parsed<WhenFull> {
        if self.at_word("lossy") {
            return Ok(WhenFull::Lossy(self.advance()));
        }
        self.expect_word("drops")?;
        if self.eat(Kind::When) && self.eat_word("full") {
            Ok(WhenFull::Drops)
        } else {
            Err(self.expected_as("`drops when full`", "write `channel link: bool capacity 2 drops when full`"))
        }
    }

    fn rule(&mut self) -> Parsed<Rule> {
        let start = self.peek().span;
        let mut fair = self.eat_word("fair");
        let yields = self.eat(Kind::Else);
        fair = fair || self.eat_word("fair");
        self.expect_word("rule")?;
        let name = self.declared_name("the rule's name")?;
        let index = self.rule_index()?;
        let guard =
            if self.at(Kind::OpenBrace) { Expr::new(ExprKind::Bool(true), name.span) } else { self.condition()? };
        let body = self.block()?;
        Ok(Rule { name, fair, yields, index, guard, body, span: start.to(self.previous()) })
    }

    /// The `(i) for i in LIST if c` of an indexed rule. The `(i)` may be left out.
    fn rule_index(&mut self) -> Parsed<Vec<Clause>> {
        const FORM: &str = "an indexed rule is `rule NAME(i) for i in LIST when GUARD { ... }`";
        let mut named = Vec::new();
        if self.eat(Kind::OpenParen) {
            named = self.separated(Kind::CloseParen, |parser| parser.name("the name of the index"))?;
            if !self.at(Kind::For) {
                return Err(self.expected_as("`for`", FORM));
            }
        }
        let clauses = if self.eat(Kind::For) { self.clauses()? } else { Vec::new() };
        let bound: Vec<_> = clauses.iter().filter_map(Clause::name).collect();
        if let Some(second) = bound.get(1).copied().or(named.get(1)) {
            let help = "range over pairs, as in `for t in [(a, b) for a in xs, b in ys]`";
            return Err(Box::new(Diagnostic::error(second.span, "a rule has one index").help(help)));
        }
        if let Some((named, bound)) = named.first().zip(bound.first()).filter(|(named, bound)| named.text != bound.text)
        {
            let message = format!("the rule's index is `{}`, and its `for` gives `{}`", named.text, bound.text);
            return Err(Box::new(Diagnostic::error(bound.span, message).help(FORM)));
        }
        Ok(clauses)
    }

    fn composition(&mut self) -> Parsed<Composition> {
        let composition = self.unconditional_composition()?;
        if !self.eat(Kind::When) {
            return Ok(composition);
        }
        Ok(Composition::When(Box::new(composition), Rc::new(self.expression()?)))
    }

    fn unconditional_composition(&mut self) -> Parsed<Composition> {
        if self.at(Kind::This) {
            return Ok(Composition::Own(self.advance()));
        }
        let name = self.name("a part, `self`, `crossover`, `parallel` or `priority`")?;
        if !self.eat(Kind::OpenParen) {
            return Ok(Composition::Part(name));
        }
        let operands = self.separated(Kind::CloseParen, |parser| Ok((parser.label(), parser.composition()?)))?;
        Ok(Composition::Of(name, operands))
    }

    /// Whether what follows `assume` is a predicate, and not words such as `locally-central, bounded:2`.
    fn at_predicate(&self) -> bool {
        let ends = |at: usize| self.ahead(at).starts_line || self.ahead(at).kind == Kind::Semicolon;
        let word = self.word(0);
        match self.ahead(1).kind {
            _ if word.is_empty() => !ends(0),
            _ if word == "byzantine" => false,
            _ if ends(1) => {
                word != "bounded" && word.parse::<Scheduler>().is_err() && word.parse::<Fairness>().is_err()
            }
            Kind::Comma | Kind::Colon | Kind::Integer => false,
            Kind::Name => self.word(1) == "is",
            Kind::Minus => !(ends(3) || self.ahead(3).kind == Kind::Comma),
            _ => true,
        }
    }

    fn assumption(&mut self, opener: &Name) -> Parsed<Declaration> {
        let mut assume = Assume { span: opener.span, ..Assume::default() };
        loop {
            let mut word = self.name("a scheduler or a fairness")?;
            if self.at(Kind::Minus) || self.at(Kind::Colon) {
                word.text += &self.take_name().text;
                word.text += &self.take_name().text;
            }
            let span = word.span.to(self.previous());
            let repeated = match (word.text.parse::<Scheduler>(), word.text.parse::<Fairness>()) {
                (Ok(parsed), _) => assume.scheduler.replace(parsed).is_some(),
                (_, Ok(parsed)) => assume.fairness.replace(parsed).is_some(),
                _ if word.text == "read-write" => assume.read_write.replace(span).is_some(),
                _ if word.text == "byzantine" => {
                    if self.peek().starts_line || self.at(Kind::Comma) {
                        return Err(self.expected_as("the most Byzantine nodes", "write `assume byzantine 1`"));
                    }
                    let is_repeated = assume.byzantine.replace(self.expression()?).is_some();
                    if !self.peek().starts_line {
                        assume.lies = Lies::ALL.into_iter().find(|lies| self.eat_word(lies.word()));
                    }
                    is_repeated
                }
                (_, Err(why)) if word.text.starts_with("bounded") => {
                    return Err(Box::new(Diagnostic::error(span, why)));
                }
                _ => return Err(unknown_assumption(&word.text, span)),
            };
            if repeated {
                return Err(Box::new(Diagnostic::error(
                    span,
                    "`assume` takes one scheduler and one fairness, and each other word once",
                )));
            }
            if !self.eat(Kind::Comma) {
                return Ok(Declaration::Assume(assume));
            }
        }
    }
}

pub fn unknown_assumption(word: &str, span: Span) -> Box<Diagnostic> {
    let help = "the schedulers are central, distributed, locally-central and synchronous; \
                fairness is unfair, weak, strong, bounded:K or random; a model may also assume \
                `byzantine F`, `byzantine F equivocating`, `byzantine F broadcast`, `read-write` and a predicate";
    Box::new(Diagnostic::error(span, format!("`{word}` is neither a scheduler nor a fairness")).help(help))
}

/// What a line that starts with this word was meant to be.
fn advice(word: &str) -> String {
    match word {
        "protocol" => "a file has one protocol; bring in another with `use`".to_owned(),
        "formula" | "label" | "let" | "predicate" => "name an expression with `def NAME = ...`".to_owned(),
        "macro" | "fn" | "function" => {
            "name statements with `action NAME { ... }`, and an expression with `def`".to_owned()
        }
        "module" | "endmodule" => "a file is one node's program, so it needs no module".to_owned(),
        "int" | "bool" | "byte" | "global" | "variable" => "declare a variable as `var x: 0..3`".to_owned(),
        "weights" | "weight" | "edge" => WEIGHTS.to_owned(),
        "import" | "include" => "write `use NAME = \"FILE\"`".to_owned(),
        "invariant" | "always" | "assert" => "write `property NAME: always P`".to_owned(),
        _ => nearest(word, OPENERS.iter().copied()).map_or_else(
            || "a line starts with a word such as `var`, `def`, `rule` or `property`".to_owned(),
            |near| format!("did you mean `{near}`?"),
        ),
    }
}
