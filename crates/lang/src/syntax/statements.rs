//! Blocks and their statements.

use super::ast::{Stmt, StmtKind};
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use crate::Diagnostic;

impl Parser<'_> {
    pub fn block(&mut self) -> Parsed<Vec<Stmt>> {
        let open = self.expect(Kind::OpenBrace, "`{`")?;
        let mut statements = Vec::new();
        while !self.eat(Kind::CloseBrace) {
            if self.at(Kind::End) || self.at_declaration() {
                let mut unclosed = self.expected("`}`");
                unclosed.notes.push((open, "the block starts here".to_owned()));
                return Err(unclosed);
            }
            statements.push(self.nested(Self::statement)?);
            self.end_of_line()?;
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Parsed<Stmt> {
        let start = self.peek().span;
        let kind = if self.eat(Kind::If) {
            let condition = self.expression()?;
            if self.at(Kind::Then) {
                return Err(self.expected_as("`{`", "a statement is `if CONDITION { ... } else { ... }`"));
            }
            StmtKind::If(condition, self.block()?, self.otherwise()?)
        } else if self.eat(Kind::For) {
            StmtKind::For(self.clauses()?, self.block()?)
        } else if self.eat_opener("with") {
            StmtKind::With(self.expression()?, self.block()?, self.otherwise()?)
        } else if self.eat_opener("choose") {
            StmtKind::Choose(self.clauses()?, self.block()?)
        } else {
            self.simple_statement()?
        };
        Ok(Stmt { kind, span: start.to(self.previous()) })
    }

    fn otherwise(&mut self) -> Parsed<Vec<Stmt>> {
        if self.at_word("elif") || self.at_word("elsif") {
            return Err(self.expected_as("`else`", "write `else if`"));
        }
        if self.at_declaration() || !self.eat(Kind::Else) {
            Ok(Vec::new())
        } else if self.at(Kind::If) || self.at_word("with") {
            Ok(vec![self.nested(Self::statement)?])
        } else {
            self.block()
        }
    }

    fn simple_statement(&mut self) -> Parsed<StmtKind> {
        if self.eat_opener("let") {
            let names = if self.eat(Kind::OpenParen) {
                self.separated(Kind::CloseParen, |parser| parser.name("a name"))?
            } else {
                vec![self.name("a name")?]
            };
            self.equals()?;
            return Ok(StmtKind::Let(names, self.expression()?));
        }
        if self.eat_opener("send") {
            let message = self.expression()?;
            self.expect_word("to")?;
            return Ok(StmtKind::Send(message, self.selections()?));
        }
        if self.eat_opener("receive") {
            let name = self.name("a name for the message")?;
            self.expect_word("from")?;
            return Ok(StmtKind::Receive(name, self.selections()?));
        }
        if !matches!(self.peek().kind, Kind::Name | Kind::This | Kind::OpenParen) {
            return Err(self.expected("a statement"));
        }
        let target = self.selections()?;
        if self.at(Kind::Is) || self.at(Kind::Equal) {
            let message = format!("`{}` does not assign", self.slice(self.peek().span));
            return Err(Box::new(Diagnostic::error(self.peek().span, message).help("write `:=`")));
        }
        if self.at(Kind::Comma) {
            return Err(self.expected_as("`:=`", "to assign several at once, write `(a, b) := (e, f)`"));
        }
        Ok(if self.eat(Kind::Assign) { StmtKind::Assign(target, self.expression()?) } else { StmtKind::Action(target) })
    }

    /// Takes a word that opens a statement, unless it is used here as a variable's or an action's name.
    fn eat_opener(&mut self, word: &str) -> bool {
        if !self.at_word(word) {
            return false;
        }
        let ends = |at: usize| {
            let token = self.ahead(at);
            token.starts_line || matches!(token.kind, Kind::Semicolon | Kind::CloseBrace)
        };
        let is_name = match self.ahead(1).kind {
            Kind::Assign | Kind::Is | Kind::Dot => true,
            // `send [a, b] to c`, and not `send[i] := e`.
            Kind::OpenBracket => {
                let after = self.after_brackets(1);
                self.word(after) != "to" && self.ahead(after).kind != Kind::Concatenate
            }
            Kind::OpenParen => {
                let after = self.after_brackets(1);
                ends(after) && self.ahead(after).kind != Kind::OpenBrace
            }
            _ => ends(1),
        };
        !is_name && self.eat_word(word)
    }
}
