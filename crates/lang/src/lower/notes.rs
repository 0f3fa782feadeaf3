//! What the checker knows and a pass needs, which the typed model has no words for.
//!
//! A note is written as `let TAG = node in body`, where nothing uses the local `TAG`. So the expression means what
//! its body means, and every analysis still sees all that it reads.

use std::collections::BTreeMap;

use crate::build::{make, new_local, under};
use crate::model::{Expr, ExprKind, Local, LocalId, Place, Protocol, Sort};

pub enum Note {
    /// The body is the node or the edge of a place, which a rule of the noted node reads.
    ReadBy,
    /// The body is `false`, and stands for whether the noted node has a stale copy of a variable with this prefix.
    HasStaleCopy { prefix: String },
}

#[derive(Default)]
pub struct Notes(BTreeMap<LocalId, Note>);

impl Notes {
    /// Writes a note, whose tag is a new local.
    pub fn write(&mut self, tag: LocalId, note: Note, node: Expr, body: Expr) -> Expr {
        self.0.insert(tag, note);
        under(vec![(tag, node)], body)
    }

    /// The note that this expression is, with its node and its body.
    pub fn read<'e>(&self, expr: &'e Expr) -> Option<(&Note, &'e Expr, &'e Expr)> {
        let ExprKind::Let(tag, node, body) = &expr.kind else { return None };
        Some((self.0.get(tag)?, node, body))
    }

    /// Drops the notes whose tags are not among the first `locals` locals.
    pub fn truncate(&mut self, locals: usize) {
        self.0.split_off(&LocalId(locals));
    }

    /// If this is a rule's read of what may be another node's: the place without its note, and the reader.
    pub(super) fn sighting(&self, expr: &Expr) -> Option<(Place, Expr)> {
        let ExprKind::Read(place) = &expr.kind else { return None };
        let (_, reader, at) = self.read(&place.at)?;
        Some((Place { variable: place.variable, at: Box::new(at.clone()) }, reader.clone()))
    }

    /// Lets a pass repeat the node or the edge of a place. One that reads a variable may have been repeated itself,
    /// so it is moved into a local, whose binding comes back.
    pub(super) fn share(&self, at: &mut Expr, locals: &mut Vec<Local>) -> Vec<(LocalId, Expr)> {
        if self.read(at).is_some()
            && let ExprKind::Let(_, _, body) = &mut at.kind
        {
            return self.share(body, locals);
        }
        if !at.contains(&mut |part| !part.places().is_empty()) {
            return Vec::new();
        }
        let local = new_local(locals, if at.sort == Sort::Edge { "port" } else { "node" }, at.sort);
        let named = Expr { written: at.written, ..make(ExprKind::Local(local), at.sort, at.span) };
        vec![(local, std::mem::replace(at, named))]
    }

    pub(super) fn erase(&self, protocol: &mut Protocol) {
        if self.0.is_empty() {
            return;
        }
        protocol.rewrite_expressions(|expr, _| {
            if let Some((_, _, body)) = self.read(expr) {
                *expr = body.clone();
            }
        });
    }
}
