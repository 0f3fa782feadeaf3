//! The functions of one number: `abs`, `floor`, `ceil`, `log2` and `sqrt`. And `div`, whose meaning the edition decides.

use super::Checker;
use super::calls::Call;
use super::problem::{CheckResult, error};
use super::scope::Scope;
use crate::build::{Lets, arithmetic, compare, conditional, integer, under};
use crate::edition::Correction;
use crate::model::{Comparison, Expr, ExprKind, Operator, Sort, Span};

impl Checker<'_> {
    pub(super) fn absolute(&mut self, call: Call, scope: Scope) -> CheckResult<Expr> {
        let mut operand = self.number(&call.takes(1)?[0], scope)?;
        let mut lets = Lets::new();
        self.pin_expr("operand", &mut operand, &mut lets);
        Ok(under(lets, arithmetic(Operator::Max, operand.clone(), negated(operand, call.span), call.span)))
    }

    /// `floor(x)`, or `ceil(x)`, which is `-floor(-x)`.
    pub(super) fn rounded(&mut self, call: Call, scope: Scope) -> CheckResult<Expr> {
        let span = call.span;
        let operand = self.number(&call.takes(1)?[0], Scope { is_rounded: true, ..scope })?;
        if operand.has_quantity() {
            return Err(error(span, "a quantity cannot be rounded").help("compare it with a number"));
        }
        if call.name.text == "floor" {
            return Ok(self.floor(operand, span));
        }
        let opposite = match operand.kind {
            ExprKind::Arithmetic(Operator::Divide, dividend, divisor) => {
                arithmetic(Operator::Divide, negated(*dividend, span), *divisor, operand.span)
            }
            _ => negated(operand, span),
        };
        Ok(negated(self.floor(opposite, span), span))
    }

    fn floor(&mut self, operand: Expr, span: Span) -> Expr {
        match operand.kind {
            _ if operand.sort == Sort::Int => operand,
            ExprKind::Arithmetic(Operator::Divide, dividend, divisor)
                if dividend.sort == Sort::Int && divisor.sort == Sort::Int =>
            {
                self.floor_of_quotient(*dividend, *divisor, span)
            }
            _ => Expr { sort: Sort::Int, ..arithmetic(Operator::Div, operand, integer(1, span), span) },
        }
    }

    /// Of whole numbers, so that no engine meets a fraction. `div` rounds down if its divisor is positive.
    fn floor_of_quotient(&mut self, mut dividend: Expr, mut divisor: Expr, span: Span) -> Expr {
        if is_positive(&divisor) {
            return arithmetic(Operator::Div, dividend, divisor, span);
        }
        let mut lets = Lets::new();
        self.pin_expr("dividend", &mut dividend, &mut lets);
        self.pin_expr("divisor", &mut divisor, &mut lets);
        let is_negative = compare(Comparison::Less, divisor.clone(), integer(0, span), span);
        let of_opposites =
            arithmetic(Operator::Div, negated(dividend.clone(), span), negated(divisor.clone(), span), span);
        under(lets, conditional(is_negative, of_opposites, arithmetic(Operator::Div, dividend, divisor, span), span))
    }

    /// `dividend div divisor`.
    pub(super) fn quotient(&mut self, dividend: Expr, divisor: Expr, span: Span) -> Expr {
        if self.protocol.edition.div_is_floor() {
            return self.floor_of_quotient(dividend, divisor, span);
        }
        if !is_positive(&divisor) {
            self.protocol.corrected.get_or_insert(Correction::Div);
        }
        arithmetic(Operator::Div, dividend, divisor, span)
    }

    /// `log2(x)` or `sqrt(x)`. It is seldom a fraction, so it stands only where an interval around it will do.
    pub(super) fn irrational(&mut self, call: Call, scope: Scope) -> CheckResult<Expr> {
        let name = call.name.text.as_str();
        if !scope.is_rounded && !scope.quantities {
            return Err(error(call.span, format!("`{name}` has no exact value, so here it must be rounded"))
                .help(format!("write `floor({name}(x))` or `ceil({name}(x))`")));
        }
        let operand = self.number(&call.takes(1)?[0], scope)?;
        let operator = if name == "log2" { Operator::Log } else { Operator::Root };
        Ok(arithmetic(operator, operand, integer(2, call.span), call.span))
    }
}

pub fn negated(operand: Expr, span: Span) -> Expr {
    arithmetic(Operator::Subtract, integer(0, span), operand, span)
}

fn is_positive(number: &Expr) -> bool {
    matches!(number.kind, ExprKind::Literal(1..))
}
