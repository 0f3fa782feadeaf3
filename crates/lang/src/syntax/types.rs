//! Types.

use super::ast::{Collection, Expr, ExprKind, Type, Variant};
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use crate::limits;

impl Parser<'_> {
    pub fn ty(&mut self) -> Parsed<Type> {
        let start = self.peek().span;
        let ty = self.required_type()?;
        if !self.eat(Kind::Or) {
            return Ok(ty);
        }
        if !self.eat(Kind::None) {
            return Err(self.expected_as("`none`", "a type may end in `or none`, and `neighbor` also in `or self`"));
        }
        Ok(Type::Collection(Collection::Optional, vec![ty], start.to(self.previous())))
    }

    /// A type without its `or none`.
    fn required_type(&mut self) -> Parsed<Type> {
        let start = self.peek().span;
        if let Some((collection, members)) = self.collection()? {
            return Ok(Type::Collection(collection, members, start.to(self.previous())));
        }
        if self.at(Kind::OpenParen) && !self.continues_number(self.after_brackets(0)) {
            self.advance();
            if self.at(Kind::CloseParen) {
                return Err(self.expected("a type"));
            }
            let mut members = self.separated(Kind::CloseParen, Self::ty)?;
            self.at_most(members.len(), limits::WIDTH, "members in a tuple")?;
            return Ok(match members.len() {
                1 => members.remove(0),
                _ => Type::Collection(Collection::Tuple, members, start.to(self.previous())),
            });
        }
        if self.at(Kind::OpenBrace) {
            return Err(self.expected_as("a type", "a type is `0..1` or `enum { a, b }`, and a set's is `set of T`"));
        }
        if self.at_word("enum") && self.ahead(1).kind == Kind::OpenBrace {
            self.position += 2;
            if self.at(Kind::CloseBrace) {
                return Err(self.expected("a variant"));
            }
            let variants = self.separated(Kind::CloseBrace, Self::variant)?;
            self.at_most(variants.len(), limits::NAMES, "variants")?;
            return Ok(Type::Enum(variants));
        }
        if matches!(self.word(0), "neighbor" | "neighbour") && self.ahead(1).kind != Kind::Dots {
            return self.pointer();
        }
        match self.unbounded()? {
            Some(unbounded) => Ok(unbounded),
            None => Ok(Type::Written(self.type_expression()?)),
        }
    }

    /// `array[0..k] of T`, `set of T up to k` or `list of T up to k`, if one comes next.
    fn collection(&mut self) -> Parsed<Option<(Collection, Vec<Type>)>> {
        const FORMS: &str = "write `array[0..k] of T`, `set of T` or `list of T up to k`";
        let word = self.word(0);
        let is_indexed = self.ahead(1).kind == Kind::OpenBracket;
        let mut indices = None;
        if word == "array" && is_indexed && self.word(self.after_brackets(1)) == "of" {
            self.position += 2;
            indices = Some(self.expression()?);
            self.expect(Kind::CloseBracket, "`]`")?;
        } else if matches!(word, "set" | "list") && self.word(1) == "of" {
            self.advance();
        } else if !word.is_empty() && (self.word(1) == "of" || self.ahead(1).kind == Kind::Less) {
            return Err(self.expected_as("a type", FORMS));
        } else {
            return Ok(None);
        }
        self.expect_word("of")?;
        let member = self.nested(Self::ty)?;
        let collection = match indices {
            Some(indices) => Collection::Array(indices),
            None if word == "set" => Collection::Set(self.up_to()?),
            None => Collection::List(
                self.up_to()?.ok_or_else(|| self.expected_as("`up to`", "a list is bounded: `list of T up to k`"))?,
            ),
        };
        Ok(Some((collection, vec![member])))
    }

    fn up_to(&mut self) -> Parsed<Option<Expr>> {
        self.eat_word("up").then(|| self.expect_word("to").and_then(|()| self.range_end())).transpose()
    }

    fn pointer(&mut self) -> Parsed<Type> {
        let span = self.advance();
        let mut or_none = false;
        let mut or_self = false;
        while self.eat(Kind::Or) {
            if self.eat(Kind::This) {
                or_self = true;
            } else {
                self.expect(Kind::None, "`none` or `self`")?;
                or_none = true;
            }
        }
        Ok(Type::Neighbor { span, or_none, or_self })
    }

    /// `0.. from 0..n-1`, if that comes next. A constant may be called `from`, as in `0..from - 1`.
    fn unbounded(&mut self) -> Parsed<Option<Type>> {
        let start = self.position;
        let floor = self.range_end()?;
        if self.eat(Kind::Dots) {
            if self.at(Kind::End) || self.at_declaration() {
                return Err(self.expected_as("an upper end, or `from`", "bound the starts: `0.. from 0..n-1`"));
            }
            let brackets = self.brackets;
            if self.eat_word("from")
                && let Ok(starts) = self.type_expression()
                && matches!(*starts.kind, ExprKind::Range(..))
            {
                return Ok(Some(Type::Unbounded { floor, starts }));
            }
            self.brackets = brackets;
        }
        self.position = start;
        Ok(None)
    }

    fn variant(&mut self) -> Parsed<Variant> {
        let name = self.declared_name("a variant's name")?;
        let mut fields = Vec::new();
        if self.eat(Kind::OpenParen) {
            fields = self.separated(Kind::CloseParen, |parser| Ok((parser.label(), parser.ty()?)))?;
            self.at_most(fields.len(), limits::WIDTH, "fields")?;
        }
        Ok(Variant { name, fields })
    }
}
