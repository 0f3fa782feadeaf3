//! `rule R(i) for i in LIST when G { ... }` is one rule for each item.
//!
//! How many items there are depends on the network. So a compiled protocol has the one rule, which is enabled when
//! the guard holds of any item, and an instance has a copy for each position that the list has at some node.

use crate::build::{aggregated, all, boolean, compare, integer, local, make, statement, under};
use crate::model::{
    Aggregator, Clause, Comparison, Expr, ExprKind, Generator, Local, Protocol, Rule, RuleId, RuleIndex, Sort, Span,
    Stmt, StmtKind,
};

impl RuleIndex {
    /// The guard of the one rule, given that of an item.
    pub(crate) fn holds_of_any(&self, guard: Expr) -> Expr {
        let span = guard.span;
        aggregated(Aggregator::Any, vec![Clause::For(self.local, self.list.clone())], guard, span)
    }

    /// The statement that gives the index its value in the one rule, for the analyses to see.
    pub(crate) fn choice(&self, locals: &[Local], span: Span) -> Stmt {
        let item = local(self.local, locals[self.local.0].sort, span);
        let items = Generator { clauses: vec![Clause::For(self.local, self.list.clone())], item };
        statement(StmtKind::Choose(self.local, items), span)
    }
}

impl Protocol {
    /// The protocol with each indexed rule split. `names` has, for each rule, the names of the copies that it is to
    /// have if it is indexed.
    pub fn with_rules_split(&self, names: &[Vec<String>]) -> Self {
        let mut split = self.clone();
        // The copies of rule `k` are from `first[k]` to before `first[k + 1]`.
        let mut first = vec![0];
        for (rule, names) in std::mem::take(&mut split.rules).into_iter().zip(names) {
            match &rule.index {
                Some(index) => {
                    let sort = self.locals[index.local.0].sort;
                    let copies = names.iter().zip(0..).map(|(name, position)| copy(&rule, index, sort, name, position));
                    split.rules.extend(copies);
                }
                None => split.rules.push(rule),
            }
            first.push(split.rules.len());
        }
        split.rewrite_expressions(|expr, _| {
            if let ExprKind::Moved(_, rules) = &mut expr.kind
                && !rules.is_empty()
            {
                *rules = rules.iter().flat_map(|rule| first[rule.0]..first[rule.0 + 1]).map(RuleId).collect();
                if rules.is_empty() {
                    expr.replace_with(|moved| boolean(false, moved.span));
                }
            }
        });
        if let Some(byzantine) = &mut split.byzantine {
            byzantine.rule = RuleId(first[byzantine.rule.0]);
        }
        if let Some(reads) = &mut split.stale_reads {
            reads.first_read = RuleId(first[reads.first_read.0]);
        }
        split
    }
}

fn copy(rule: &Rule, index: &RuleIndex, sort: Sort, name: &str, position: i64) -> Rule {
    let span = rule.span;
    let length = make(ExprKind::Len(index.list.clone()), Sort::Int, span);
    let has_item = compare(Comparison::Less, integer(position, span), length, span);
    let item = make(ExprKind::Index(index.list.clone(), Box::new(integer(position, span))), sort, span);
    let mut copy = Rule { name: name.to_owned(), index: None, ..rule.clone() };
    copy.guard.rewrite(&mut |expr| {
        if let ExprKind::Aggregate(Aggregator::Any, generator) = &expr.kind
            && generator.clauses.first().and_then(Clause::local) == Some(index.local)
        {
            let of_item = under(vec![(index.local, item.clone())], generator.item.clone());
            *expr = all(vec![has_item.clone(), of_item], expr.span);
        }
    });
    for statement in &mut copy.body {
        if matches!(statement.kind, StmtKind::Choose(local, _) if local == index.local) {
            statement.kind = StmtKind::Let(index.local, item.clone());
        }
    }
    copy
}
