//! A cursor over the tokens, and the parser's entry points.

use super::ast::{Claim, Expr, File, Name};
use super::lexer::{self, Kind, Token};
use crate::{Diagnostic, Span, limits};

pub(super) type Parsed<T> = Result<T, Box<Diagnostic>>;

pub fn parse_file(text: &str, source: u32) -> Result<File, Vec<Diagnostic>> {
    Parser::new(text, source).file()
}

pub fn parse_expression(text: &str, source: u32) -> Result<Expr, Box<Diagnostic>> {
    let mut parser = Parser::new(text, source);
    let expression = parser.expression()?;
    parser.finish(expression)
}

/// A property written in place, and its name if it has one.
pub fn parse_claim(text: &str, source: u32) -> Result<(Option<Name>, Claim), Box<Diagnostic>> {
    let mut parser = Parser::new(text, source);
    if parser.at_word("property") && parser.ahead(2).kind == Kind::Colon {
        parser.advance();
    }
    let name = parser.label();
    let claim = parser.claim()?;
    parser.finish((name, claim))
}

pub(super) struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    pub position: usize,
    nesting: usize,
    /// Open brackets, inside which a line break means nothing.
    pub brackets: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, source: u32) -> Self {
        Self { text, tokens: lexer::tokens(text, source), position: 0, nesting: 0, brackets: 0 }
    }

    fn finish<T>(&mut self, parsed: T) -> Parsed<T> {
        self.eat(Kind::Semicolon);
        if self.at(Kind::End) { Ok(parsed) } else { Err(self.expected("nothing more")) }
    }

    pub fn ahead(&self, by: usize) -> Token {
        self.tokens[(self.position + by).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> Token {
        self.ahead(0)
    }

    pub fn previous(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    pub fn slice(&self, span: Span) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }

    /// The word that is some tokens ahead, or nothing.
    pub fn word(&self, ahead: usize) -> &'a str {
        let token = self.ahead(ahead);
        if token.kind == Kind::Name { self.slice(token.span) } else { "" }
    }

    pub fn advance(&mut self) -> Span {
        let span = self.peek().span;
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        span
    }

    pub fn at(&self, kind: Kind) -> bool {
        self.peek().kind == kind
    }

    pub fn at_word(&self, word: &str) -> bool {
        self.word(0) == word
    }

    pub fn eat(&mut self, kind: Kind) -> bool {
        self.at(kind).then(|| self.advance()).is_some()
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.at_word(word).then(|| self.advance()).is_some()
    }

    pub fn expect(&mut self, kind: Kind, what: &str) -> Parsed<Span> {
        if self.at(kind) { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    pub fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// In `t.1.0`, what looks like a decimal is two selections.
    pub fn split_decimal(&mut self) {
        let token = self.peek();
        let Some(dot) = self.slice(token.span).find('.').filter(|_| token.kind == Kind::Decimal) else { return };
        let Span { start, end, .. } = token.span;
        let dot = start + dot as u32;
        let part = |kind, start, end| Token { kind, span: Span { start, end, ..token.span }, starts_line: false };
        let parts = [part(Kind::Integer, start, dot), part(Kind::Dot, dot, dot + 1), part(Kind::Integer, dot + 1, end)];
        self.tokens.splice(self.position..=self.position, parts);
    }

    /// The next token as a name, whatever it is.
    pub fn take_name(&mut self) -> Name {
        let span = self.advance();
        Name { text: self.slice(span).to_owned(), span }
    }

    pub fn name(&mut self, what: &str) -> Parsed<Name> {
        if self.at(Kind::Name) {
            return Ok(self.take_name());
        }
        let found = self.slice(self.peek().span);
        if !self.at(Kind::Foreign) && found.starts_with(char::is_alphabetic) {
            let help = format!("`{found}` is a reserved word; if it is meant as a name, choose another");
            return Err(self.expected_as(what, &help));
        }
        Err(self.expected(what))
    }

    /// `NAME:`, if that comes next.
    pub fn label(&mut self) -> Option<Name> {
        let name = (self.at(Kind::Name) && self.ahead(1).kind == Kind::Colon).then(|| self.take_name())?;
        self.advance();
        Some(name)
    }

    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        let token = self.peek();
        let found = self.slice(token.span);
        let line_ended = token.starts_line && self.position > 0;
        let end = Span { start: self.previous().end, ..self.previous() };
        Box::new(match token.kind {
            Kind::Foreign | Kind::Concatenate => lexer::foreign(found, token.span),
            Kind::End => Diagnostic::error(end, format!("expected {what}, but the text ends here")),
            _ if line_ended && self.at_declaration() => {
                Diagnostic::error(end, format!("expected {what} before the next declaration"))
            }
            _ => {
                let found: String = found.chars().take(40).collect();
                Diagnostic::error(token.span, format!("expected {what}, found `{found}`"))
            }
        })
    }

    /// [`Self::expected`], with the form to follow unless there is better advice.
    pub fn expected_as(&self, what: &str, help: &str) -> Box<Diagnostic> {
        let mut diagnostic = self.expected(what);
        diagnostic.help.get_or_insert_with(|| help.to_owned());
        diagnostic
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == limits::NESTING {
            let message = format!("this is nested more than {} levels deep, which is the limit", limits::NESTING);
            return Err(Box::new(Diagnostic::error(self.peek().span, message).help("simplify it")));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    /// Items between commas, from after an opening bracket to its closing one.
    pub fn separated<T>(&mut self, close: Kind, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let what = match close {
            Kind::CloseParen => "`,` or `)`",
            Kind::CloseBracket => "`,` or `]`",
            _ => "`,` or `}`",
        };
        self.brackets += 1;
        let mut items = Vec::new();
        while !self.at(close) {
            items.push(self.nested(&mut item)?);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(close, what)?;
        self.brackets -= 1;
        Ok(items)
    }

    /// How far ahead the token is that follows the brackets which open `ahead`.
    pub fn after_brackets(&self, mut ahead: usize) -> usize {
        let mut open = 0;
        loop {
            match self.ahead(ahead).kind {
                Kind::OpenParen | Kind::OpenBracket => open += 1,
                Kind::CloseParen | Kind::CloseBracket => open -= 1,
                Kind::End => return ahead,
                _ => {}
            }
            ahead += 1;
            if open == 0 {
                return ahead;
            }
        }
    }

    pub fn at_most(&self, count: usize, limit: usize, what: &str) -> Parsed<()> {
        if count > limit {
            let message = format!("more than {limit} {what}, which is the limit");
            return Err(Box::new(Diagnostic::error(self.previous(), message)));
        }
        Ok(())
    }

    /// Ends a declaration or a statement.
    pub fn end_of_line(&mut self) -> Parsed<()> {
        let after_block = self.slice(self.previous()) == "}";
        if self.eat(Kind::Semicolon) || self.peek().starts_line || self.at(Kind::CloseBrace) || after_block {
            while self.eat(Kind::Semicolon) {}
            return Ok(());
        }
        Err(self.expected("the end of the line"))
    }
}
