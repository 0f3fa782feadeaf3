//! Properties.

use super::ast::{Claim, ClaimKind};
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use crate::{Diagnostic, limits};

const FORMS: &str = "a property is `always P`, `step R`, `closed P`, `converges to P`, `P leads to Q`, `recurs P`, \
                     `eventually always P` or `silent`";

impl Parser<'_> {
    pub fn claim(&mut self) -> Parsed<Claim> {
        let start = self.peek().span;
        let mut bindings = Vec::new();
        while self.eat(Kind::For) {
            bindings.extend(self.clauses()?);
            self.at_most(bindings.len(), limits::WIDTH, "clauses")?;
            self.expect(Kind::Colon, "`:`")?;
        }
        let form = self.form()?;
        Ok(Claim { bindings, form, span: start.to(self.previous()) })
    }

    fn form(&mut self) -> Parsed<ClaimKind> {
        let word = if self.word(1) == "leads" && self.word(2) == "to" { "" } else { self.word(0) };
        let form = match word {
            "eventually" if self.word(1) == "always" => {
                self.advance();
                ClaimKind::EventuallyAlways
            }
            "always" if self.word(1) == "eventually" && self.starts_operand(2) => return Err(self.temporal_hint()),
            "always" => ClaimKind::Always,
            "step" => ClaimKind::Step,
            "closed" => ClaimKind::Closed,
            "recurs" => ClaimKind::Recurs,
            "converges" => ClaimKind::Converges,
            "silent" if self.ahead(1).starts_line || self.ahead(1).kind == Kind::Semicolon => {
                self.advance();
                return Ok(ClaimKind::Silent);
            }
            _ => {
                // A model may have a name of its own such as `F`, so the hint comes only after an error.
                let hint = self.temporal_hint();
                return self.leads_to().map_err(|error| if hint.help.is_some() { hint } else { error });
            }
        };
        self.advance();
        if word == "converges" {
            self.expect_word("to")?;
        }
        Ok(form(self.expression()?))
    }

    fn starts_operand(&self, ahead: usize) -> bool {
        let token = self.ahead(ahead);
        !token.starts_line && matches!(token.kind, Kind::Name | Kind::Not | Kind::Integer | Kind::True | Kind::False)
    }

    /// The error for a property in the symbols of temporal logic. It has no help if these are not such symbols.
    fn temporal_hint(&self) -> Box<Diagnostic> {
        const SPELLINGS: [(&str, &str); 10] = [
            ("eventually", "F"),
            ("always", "G"),
            ("<>", "F"),
            ("◇", "F"),
            ("◊", "F"),
            ("♢", "F"),
            ("[", "G"),
            ("□", "G"),
            ("☐", "G"),
            ("]", ""),
        ];
        let operator = |ahead| {
            let text = self.slice(self.ahead(ahead).span);
            let spelt = SPELLINGS.iter().find(|(spelling, _)| *spelling == text).map(|(_, letter)| *letter);
            let letters = Some(text).filter(|text| matches!(*text, "F" | "G" | "FG" | "GF" | "AF" | "AG"));
            spelt.or(letters.map(|letters| letters.trim_start_matches('A')))
        };
        let operators: Vec<_> = (0..4).map_while(operator).collect();
        let span = self.peek().span.to(self.ahead(operators.len().saturating_sub(1)).span);
        let mut error = Diagnostic::error(span, format!("`{}` is not a form of property", self.slice(span)));
        let help = match operators.concat().as_str() {
            _ if self.at(Kind::OpenBracket) && self.ahead(1).kind != Kind::CloseBracket => None,
            "FG" => Some(
                "write `eventually always P` if P may be false only finitely often, or `converges to stable(P)` if \
                 a run must come to where P can never be false again",
            ),
            "F" => Some("write `converges to P` if P must hold once, or `eventually always P` if it must stay"),
            "GF" => Some("write `recurs P`"),
            "G" => Some("write `always P`, or `P leads to Q` if Q must follow each P"),
            _ => None,
        };
        error.help = help.map(str::to_owned);
        Box::new(error)
    }

    fn leads_to(&mut self) -> Parsed<ClaimKind> {
        let premise = self.expression()?;
        if !self.eat_word("leads") {
            let message = "this does not say when the predicate must hold";
            return Err(Box::new(Diagnostic::error(premise.span, message).help(FORMS)));
        }
        self.expect_word("to")?;
        Ok(ClaimKind::LeadsTo(premise, self.expression()?))
    }
}
