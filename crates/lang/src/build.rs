//! Builders of typed expressions.

use crate::model::{
    Aggregator, Clause, Comparison, Expr, ExprKind, Form, Generator, Local, LocalId, Operator, Place, SELF, Sort, Span,
    Stmt, StmtKind,
};

/// Values that are computed once, in order, and then named.
pub type Lets = Vec<(LocalId, Expr)>;

pub fn make(kind: ExprKind, sort: Sort, span: Span) -> Expr {
    Expr { kind, sort, span, written: None }
}

pub fn integer(value: i64, span: Span) -> Expr {
    make(ExprKind::Literal(value), Sort::Int, span)
}

pub fn boolean(value: bool, span: Span) -> Expr {
    make(ExprKind::Literal(value.into()), Sort::Bool, span)
}

pub(crate) fn new_local(locals: &mut Vec<Local>, name: &str, sort: Sort) -> LocalId {
    locals.push(Local { name: name.to_owned(), sort });
    LocalId(locals.len() - 1)
}

pub fn local(local: LocalId, sort: Sort, span: Span) -> Expr {
    make(ExprKind::Local(local), sort, span)
}

/// The node [`SELF`].
pub fn this(span: Span) -> Expr {
    local(SELF, Sort::Node, span)
}

pub fn read(place: Place, sort: Sort, span: Span) -> Expr {
    make(ExprKind::Read(place), sort, span)
}

pub fn exists(place: Place, span: Span) -> Expr {
    make(ExprKind::Exists(place), Sort::Bool, span)
}

/// The edge from one node to another.
pub fn between(source: Expr, target: Expr, span: Span) -> Expr {
    make(ExprKind::Between(Box::new(source), Box::new(target)), Sort::Edge, span)
}

pub fn aggregated(aggregator: Aggregator, clauses: Vec<Clause>, item: Expr, span: Span) -> Expr {
    let sort = if aggregator == Aggregator::Count { Sort::Int } else { item.sort };
    make(ExprKind::Aggregate(aggregator, Box::new(Generator { clauses, item })), sort, span)
}

pub fn statement(kind: StmtKind, span: Span) -> Stmt {
    Stmt { kind, span }
}

/// `closed P` is `step P implies next(P)`.
pub fn closed(predicate: Expr) -> Form {
    let span = predicate.span;
    let after = make(ExprKind::Next(Box::new(predicate.clone())), Sort::Bool, span);
    Form::Step(any(vec![not(predicate, span), after], span))
}

pub fn not(operand: Expr, span: Span) -> Expr {
    make(ExprKind::Not(Box::new(operand)), Sort::Bool, span)
}

pub fn compare(comparison: Comparison, left: Expr, right: Expr, span: Span) -> Expr {
    make(ExprKind::Compare(comparison, Box::new(left), Box::new(right)), Sort::Bool, span)
}

pub fn arithmetic(operator: Operator, left: Expr, right: Expr, span: Span) -> Expr {
    let keeps_whole = !matches!(operator, Operator::Divide | Operator::Log | Operator::Root);
    let whole = keeps_whole && left.sort == Sort::Int && right.sort == Sort::Int;
    let sort = if whole { Sort::Int } else { Sort::Ratio };
    make(ExprKind::Arithmetic(operator, Box::new(left), Box::new(right)), sort, span)
}

pub fn conditional(condition: Expr, then: Expr, otherwise: Expr, span: Span) -> Expr {
    let sort = common_sort(then.sort, otherwise.sort).unwrap_or(then.sort);
    make(ExprKind::If(Box::new(condition), Box::new(then), Box::new(otherwise)), sort, span)
}

pub fn all(operands: Vec<Expr>, span: Span) -> Expr {
    let and = |a, b| make(ExprKind::And(Box::new(a), Box::new(b)), Sort::Bool, span);
    balanced(operands, &and).unwrap_or_else(|| boolean(true, span))
}

pub fn any(operands: Vec<Expr>, span: Span) -> Expr {
    let or = |a, b| make(ExprKind::Or(Box::new(a), Box::new(b)), Sort::Bool, span);
    balanced(operands, &or).unwrap_or_else(|| boolean(false, span))
}

/// Joins the operands in order as a shallow tree.
pub fn balanced(mut operands: Vec<Expr>, join: &dyn Fn(Expr, Expr) -> Expr) -> Option<Expr> {
    if operands.len() <= 1 {
        return operands.pop();
    }
    let right = operands.split_off(operands.len().div_ceil(2));
    Some(join(balanced(operands, join)?, balanced(right, join)?))
}

pub fn under(lets: Lets, body: Expr) -> Expr {
    lets.into_iter().rev().fold(body, |body, (local, value)| {
        let sort = body.sort;
        let span = body.span;
        make(ExprKind::Let(local, Box::new(value), Box::new(body)), sort, span)
    })
}

pub fn is_number(sort: Sort) -> bool {
    matches!(sort, Sort::Int | Sort::Ratio)
}

pub fn common_sort(a: Sort, b: Sort) -> Option<Sort> {
    if a == b { Some(a) } else { (is_number(a) && is_number(b)).then_some(Sort::Ratio) }
}

/// Its number of operations, and of levels.
pub fn extent(expr: &Expr) -> (usize, usize) {
    let inside = expr.children().into_iter().map(extent);
    inside.fold((1, 1), |(size, depth), (child_size, child_depth)| (size + child_size, depth.max(child_depth + 1)))
}
