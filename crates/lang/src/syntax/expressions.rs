//! Expressions, by precedence climbing.

use super::ast::{Clause, Expr, ExprKind, Relation};
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use crate::model::Operator;
use crate::{Diagnostic, Span, limits};

/// Python's order, with `implies` lowest and ranges just above comparisons.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Implies,
    Or,
    And,
    Compare,
    Range,
    Concatenate,
    Sum,
    Product,
    Power,
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        let expression = self.above(Level::Implies)?;
        if self.at(Kind::Is) {
            return Err(Box::new(Diagnostic::error(self.peek().span, "`=` does not compare").help("write `==`")));
        }
        Ok(expression)
    }

    /// A range or a name: an expression that no logical operator continues.
    pub fn type_expression(&mut self) -> Parsed<Expr> {
        self.above(Level::Range)
    }

    /// One end of a range.
    pub fn range_end(&mut self) -> Parsed<Expr> {
        self.above(Level::Sum)
    }

    fn level(&self) -> Option<Level> {
        Some(match self.peek().kind {
            Kind::Implies => Level::Implies,
            Kind::Or => Level::Or,
            Kind::And => Level::And,
            Kind::In => Level::Compare,
            Kind::Not if self.ahead(1).kind == Kind::In => Level::Compare,
            Kind::Name if self.at_word("is") && matches!(self.ahead(1).kind, Kind::Name | Kind::Not | Kind::None) => {
                Level::Compare
            }
            Kind::Dots => Level::Range,
            Kind::Concatenate if self.joins_something() => Level::Concatenate,
            Kind::Plus | Kind::Minus => Level::Sum,
            Kind::Star | Kind::Slash | Kind::Div | Kind::Mod => Level::Product,
            Kind::Power => Level::Power,
            kind => return relation(kind).map(|_| Level::Compare),
        })
    }

    /// Whether the `++` here has a right side, unlike that of `x++`.
    fn joins_something(&self) -> bool {
        let next = self.ahead(1);
        let touches = self.previous().end == self.peek().span.start;
        !(touches && next.starts_line || matches!(next.kind, Kind::CloseBrace | Kind::Semicolon | Kind::End))
    }

    /// Whether the token that is this far ahead would continue a range's end.
    pub fn continues_number(&self, ahead: usize) -> bool {
        use Kind::{Div, Dot, Dots, Minus, Mod, OpenBracket, Plus, Power, Slash, Star};
        matches!(self.ahead(ahead).kind, Dots | Plus | Minus | Star | Slash | Div | Mod | Power | Dot | OpenBracket)
    }

    /// An expression whose operators are all of this level or tighter.
    fn above(&mut self, lowest: Level) -> Parsed<Expr> {
        let start = self.peek().span;
        let mut left = self.prefixed()?;
        let mut last = None;
        while let Some(level) = self.level().filter(|level| *level >= lowest) {
            if last.is_some_and(|last| level >= last) {
                return Err(self.expected_as("the end of the expression", "add parentheses to say what is meant"));
            }
            left = Expr::new(self.continued(left, level)?, start.to(self.previous()));
            last = Some(level);
        }
        Ok(left)
    }

    fn operand(&mut self, level: Level) -> Parsed<Expr> {
        self.advance();
        self.above(level)
    }

    fn continued(&mut self, left: Expr, level: Level) -> Parsed<ExprKind> {
        Ok(match level {
            Level::Implies => ExprKind::Implies(left, self.nested(|parser| parser.operand(Level::Implies))?),
            Level::Or => ExprKind::Or(self.operands(left, Kind::Or, Level::And)?),
            Level::And => ExprKind::And(self.operands(left, Kind::And, Level::Compare)?),
            Level::Compare => self.comparison(left)?,
            Level::Range => ExprKind::Range(left, self.operand(Level::Sum)?),
            Level::Concatenate => ExprKind::Concatenation(self.operands(left, Kind::Concatenate, Level::Sum)?),
            Level::Power => {
                let exponent = self.nested(|parser| parser.operand(Level::Power))?;
                ExprKind::Arithmetic(left, vec![(Operator::Power, exponent)])
            }
            Level::Sum | Level::Product => {
                let tighter = if level == Level::Sum { Level::Product } else { Level::Power };
                let mut rest = Vec::new();
                while self.level() == Some(level) {
                    rest.push((operator(self.peek().kind), self.operand(tighter)?));
                }
                ExprKind::Arithmetic(left, rest)
            }
        })
    }

    fn operands(&mut self, first: Expr, between: Kind, level: Level) -> Parsed<Vec<Expr>> {
        let mut operands = vec![first];
        while self.at(between) {
            operands.push(self.operand(level)?);
        }
        Ok(operands)
    }

    fn comparison(&mut self, left: Expr) -> Parsed<ExprKind> {
        let mut rest = Vec::new();
        while let Some(relation) = relation(self.peek().kind) {
            rest.push((relation, self.operand(Level::Range)?));
            self.at_most(rest.len(), limits::WIDTH, "comparisons in a row")?;
        }
        if !rest.is_empty() {
            return Ok(ExprKind::Compare(left, rest));
        }
        let start = left.span;
        let is = self.eat_word("is");
        let negated = self.eat(Kind::Not);
        let test = if !is {
            ExprKind::In(left, self.operand(Level::Range)?)
        } else if self.at(Kind::None) {
            return Err(self.expected_as("a variant", "compare a pointer with `== none` or `!= none`"));
        } else {
            ExprKind::Is(left, self.name("a variant")?)
        };
        Ok(if negated { ExprKind::Not(Expr::new(test, start.to(self.previous()))) } else { test })
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let kind = match self.peek().kind {
            Kind::Not => ExprKind::Not(self.nested(|parser| parser.operand(Level::Compare))?),
            Kind::Minus => ExprKind::Negate(self.nested(|parser| parser.operand(Level::Power))?),
            Kind::If => self.nested(Self::conditional)?,
            _ if let Some(help) = quantifier_habit(self.word(0)) => return self.after_foreign_quantifier(help),
            _ => return self.selections(),
        };
        Ok(Expr::new(kind, start.to(self.previous())))
    }

    /// `forall` or `exists`. A model may have such a name of its own, so only what cannot be read gets the hint.
    fn after_foreign_quantifier(&mut self, help: &str) -> Parsed<Expr> {
        let word = self.peek().span;
        let refusal =
            Box::new(Diagnostic::error(word, format!("`{}` is not part of the language", self.slice(word))).help(help));
        if self.ahead(1).kind == Kind::Name && matches!(self.ahead(2).kind, Kind::In | Kind::Colon | Kind::Comma) {
            return Err(refusal);
        }
        self.selections().map_err(|_| refusal)
    }

    fn conditional(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let condition = self.expression()?;
        self.expect(Kind::Then, "`then`")?;
        let then = self.expression()?;
        self.expect(Kind::Else, "`else`")?;
        Ok(ExprKind::If(condition, then, self.expression()?))
    }

    /// An atom, then any of `.name`, `[index]` and `(arguments)`. A statement's place is one of these.
    pub fn selections(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let mut of = self.atom()?;
        for count in 1.. {
            let same_line = self.brackets > 0 || !self.peek().starts_line;
            let kind = if self.eat(Kind::Dot) {
                self.split_decimal();
                ExprKind::Member(of, if self.at(Kind::Integer) { self.take_name() } else { self.name("a name")? })
            } else if same_line && self.eat(Kind::OpenBracket) {
                ExprKind::Index(of, self.index()?)
            } else if same_line && self.eat(Kind::OpenParen) {
                ExprKind::Call(of, self.separated(Kind::CloseParen, Self::argument)?)
            } else {
                break;
            };
            of = Expr::new(kind, start.to(self.previous()));
            self.at_most(count, limits::WIDTH, "selections in a row")?;
        }
        Ok(of)
    }

    fn index(&mut self) -> Parsed<Expr> {
        self.brackets += 1;
        let index = self.nested(Self::expression)?;
        self.expect(Kind::CloseBracket, "`]`")?;
        self.brackets -= 1;
        Ok(index)
    }

    /// Whether `default =` is this far ahead.
    fn is_default(&self, ahead: usize) -> bool {
        self.word(ahead) == "default" && self.ahead(ahead + 1).kind == Kind::Is
    }

    fn argument(&mut self) -> Parsed<Expr> {
        if self.is_default(0) {
            let start = self.advance();
            self.advance();
            let value = self.expression()?;
            return Ok(Expr::new(ExprKind::Default(value), start.to(self.previous())));
        }
        let first = self.expression()?;
        let start = first.span;
        let kind = if self.eat(Kind::For) {
            ExprKind::Generator(first, self.clauses()?)
        } else if self.eat_word("until") {
            ExprKind::Until(first, self.expression()?)
        } else if self.eat_word("within") {
            ExprKind::Within(first, self.expression()?)
        } else if self.at(Kind::If) {
            return Err(self.expected_as("`for`, `,` or `)`", "a choice of values is `if CONDITION then A else B`"));
        } else {
            return Ok(first);
        };
        Ok(Expr::new(kind, start.to(self.previous())))
    }

    /// What follows a `for`: `x in xs, y in ys if c`.
    pub fn clauses(&mut self) -> Parsed<Vec<Clause>> {
        let mut clauses = Vec::new();
        loop {
            let name = self.name("a name")?;
            self.expect(Kind::In, "`in`")?;
            clauses.push(Clause::For(name, self.above(Level::Range)?));
            while self.eat(Kind::If) {
                clauses.push(Clause::If(self.expression()?));
            }
            self.at_most(clauses.len(), limits::WIDTH, "clauses")?;
            let ends_arguments = self.ahead(1).kind == Kind::CloseParen || self.is_default(1);
            let more = self.at(Kind::For) || self.at(Kind::Comma) && !ends_arguments;
            if !more {
                return Ok(clauses);
            }
            self.advance();
        }
    }

    fn atom(&mut self) -> Parsed<Expr> {
        let token = self.peek();
        let kind = match token.kind {
            Kind::Name if !self.at_declaration() => ExprKind::Name(self.take_name()),
            Kind::OpenParen => {
                self.advance();
                let mut members = self.separated(Kind::CloseParen, Self::member)?;
                self.at_most(members.len(), limits::WIDTH, "members in a tuple")?;
                match members.len() {
                    0 => return Err(Box::new(Diagnostic::error(token.span, "these parentheses are empty"))),
                    1 => *members.remove(0).kind,
                    _ => ExprKind::Tuple(members),
                }
            }
            Kind::OpenBracket => {
                self.advance();
                ExprKind::List(self.separated(Kind::CloseBracket, Self::item)?)
            }
            Kind::OpenBrace if !self.at_block() => {
                self.advance();
                ExprKind::Set(self.separated(Kind::CloseBrace, Self::item)?)
            }
            _ => self.literal()?,
        };
        Ok(Expr::new(kind, token.span.to(self.previous())))
    }

    /// Whether the `{` here opens statements, so that what is missing is the value before it.
    fn at_block(&self) -> bool {
        self.ahead(2).kind == Kind::Assign
    }

    /// An item of a list or a set.
    fn item(&mut self) -> Parsed<Expr> {
        let item = self.expression()?;
        if !self.eat(Kind::For) {
            return Ok(item);
        }
        let start = item.span;
        Ok(Expr::new(ExprKind::Generator(item, self.clauses()?), start.to(self.previous())))
    }

    fn member(&mut self) -> Parsed<Expr> {
        let member = self.expression()?;
        if self.at(Kind::For) {
            let help =
                "`for` goes directly inside a function such as `count`, `min` or `all`, or in `{...}` or `[...]`";
            return Err(self.expected_as("`,` or a closing bracket", help));
        }
        Ok(member)
    }

    fn literal(&mut self) -> Parsed<ExprKind> {
        let token = self.peek();
        let digits = self.slice(token.span).replace('_', "");
        let kind = match token.kind {
            Kind::True => ExprKind::Bool(true),
            Kind::False => ExprKind::Bool(false),
            Kind::None => ExprKind::None,
            Kind::This => ExprKind::This,
            Kind::Integer => ExprKind::Integer(digits.parse().map_err(|_| too_large(token.span))?),
            Kind::Decimal => decimal(&digits).ok_or_else(|| too_large(token.span))?,
            _ => return Err(self.expected("a value")),
        };
        self.advance();
        Ok(kind)
    }
}

/// The spelling here of a quantifier from logic.
pub fn quantifier_habit(word: &str) -> Option<&'static str> {
    match word {
        "forall" => Some("write `all(P for q in neighbors)`"),
        "exists" => Some("write `any(P for q in neighbors)`"),
        _ => None,
    }
}

fn decimal(digits: &str) -> Option<ExprKind> {
    let (whole, places) = digits.split_once('.')?;
    let places = places.trim_end_matches('0');
    let denominator = 10_i64.checked_pow(u32::try_from(places.len()).ok()?)?;
    Some(ExprKind::Fraction(format!("{whole}{places}").parse().ok()?, denominator))
}

fn too_large(span: Span) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(span, format!("this number has too many digits: the limit is {}", i64::MAX)))
}

fn relation(kind: Kind) -> Option<Relation> {
    Some(match kind {
        Kind::Equal => Relation::Equal,
        Kind::NotEqual => Relation::NotEqual,
        Kind::Less => Relation::Less,
        Kind::LessOrEqual => Relation::LessOrEqual,
        Kind::Greater => Relation::Greater,
        Kind::GreaterOrEqual => Relation::GreaterOrEqual,
        _ => return None,
    })
}

fn operator(kind: Kind) -> Operator {
    match kind {
        Kind::Plus => Operator::Add,
        Kind::Minus => Operator::Subtract,
        Kind::Star => Operator::Multiply,
        Kind::Slash => Operator::Divide,
        Kind::Div => Operator::Div,
        _ => Operator::Mod,
    }
}
