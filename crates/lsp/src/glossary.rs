//! The language's own words, each with a line on what it means. The manual's page on the language has the rest.

use lsp_types::CompletionItemKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WordKind {
    Keyword,
    Function,
    /// It may follow a node or a port, as in `q.id`.
    OfNode,
    OfNetwork,
}

pub struct Word {
    pub name: &'static str,
    pub kind: WordKind,
    /// In Markdown.
    pub meaning: &'static str,
}

impl Word {
    pub fn describe(&self) -> String {
        format!("**{}**: {}", self.name, self.meaning)
    }

    pub fn completion_kind(&self) -> CompletionItemKind {
        match self.kind {
            WordKind::Keyword => CompletionItemKind::KEYWORD,
            WordKind::Function => CompletionItemKind::FUNCTION,
            WordKind::OfNode => CompletionItemKind::FIELD,
            WordKind::OfNetwork => CompletionItemKind::CONSTANT,
        }
    }
}

pub fn words() -> impl Iterator<Item = Word> {
    let tables = [
        (WordKind::OfNode, OF_NODE),
        (WordKind::OfNetwork, OF_NETWORK),
        (WordKind::Function, FUNCTIONS),
        (WordKind::Keyword, KEYWORDS),
    ];
    tables.into_iter().flat_map(|(kind, table)| table.iter().map(move |&(name, meaning)| Word { name, kind, meaning }))
}

type Glossary = &'static [(&'static str, &'static str)];

const OF_NODE: Glossary = &[
    ("ins", "the incoming ports, in order; `ins[q]` is the one from the neighbour `q`"),
    ("outs", "the outgoing ports, in order; `outs[q]` is the one to the neighbour `q`"),
    ("source", "the node at which a port's edge starts"),
    ("target", "the node at which a port's edge ends"),
    ("preds", "the nodes with an edge to this one, in port order"),
    ("succs", "the nodes that this one has an edge to, in port order"),
    ("neighbors", "the predecessors, and then the other successors"),
    ("degree", "`len(neighbors)`"),
    ("pred", "the node before this one on a ring, a cycle or a chain"),
    ("succ", "the node after this one on a ring, a cycle or a chain"),
    ("root", "whether the node is the root; where a property expects a node, the root itself"),
    ("id", "the node's identifier"),
    ("bottom", "whether the node is the first of a chain"),
    ("top", "whether the node is the last of a chain"),
    ("parent", "on a tree with a root, the neighbour towards it; `none` at the root"),
    ("children", "on a tree with a root, the neighbours other than the parent"),
    ("leaf", "whether the node has no children"),
    ("enabled", "whether the guard of one of the node's rules holds"),
    ("byzantine", "whether the node is Byzantine; `assume byzantine F` allows up to F of them"),
];

const OF_NETWORK: Glossary = &[
    ("n", "the number of nodes"),
    ("nodes", "all the nodes; not for rules"),
    ("diameter", "the longest distance between two nodes"),
    ("max_degree", "the most neighbours that a node has"),
    ("edge_count", "the number of edges; an undirected one counts once"),
    ("longest_hole", "the length of the longest cycle without a chord; 2 on a tree"),
    ("cyclomatic", "the length of the longest cycle in a minimum cycle basis; 2 on a tree"),
    ("terminal", "whether no node is enabled"),
    ("faults", "the fewest nodes whose state must change to make the configuration legitimate"),
    ("correct", "the nodes that are not Byzantine"),
    ("coherent", "under read/write atomicity, whether no copy is stale"),
    ("infinite", "a number above all others"),
];

const FUNCTIONS: Glossary = &[
    ("abs", "`abs(a)` is the absolute value"),
    ("all", "`all(P for x in xs)` is whether P holds for every item"),
    ("any", "`any(P for x in xs)` is whether P holds for some item"),
    ("argmax", "`argmax(KEY for q in xs)` is the first `q` with the greatest key"),
    ("argmin", "`argmin(KEY for q in xs)` is the first `q` with the least key"),
    ("ceil", "`ceil(x)` rounds up"),
    ("chance", "`chance(P within N)` is the least probability of reaching P in N steps"),
    ("count", "`count(P for x in xs)` is the number of items for which P holds"),
    ("crossover", "`crossover(weak: a, strong: b)` moves when `b` is enabled, and then also runs `a` if it is"),
    ("dist", "`dist(p, q)` is the length of a shortest path; `dist(p, q, weight)` adds up an input on the edges"),
    ("enabled", "`enabled(p, RULE)` is whether that rule is enabled at `p`"),
    ("expected", "`expected(COST until P)` is the largest expected cost under any scheduler"),
    ("first", "`first(e for x in xs if c)` is the first item"),
    ("floor", "`floor(x)` rounds down"),
    ("head", "`head(xs)` is the first member of a list, or the next message of a channel"),
    ("intersection", "`intersection(a, b)` has the members of both sets"),
    ("last", "`last(xs, k)` is the last `k` members of a list"),
    ("len", "`len(xs)` is the number of members of a list, a set or a channel"),
    ("log2", "`log2(x)` is the logarithm to base 2"),
    ("max", "`max(a, b)` or `max(e for x in xs)` is the greatest"),
    ("min", "`min(a, b)` or `min(e for x in xs)` is the least"),
    ("most", "`most(COST until P)` is the largest cost of any run"),
    ("moved", "`moved(p)` or `moved(p, RULE)` is whether the node moved in this step"),
    ("next", "`next(e)` is the value of `e` after the step"),
    ("parallel", "`parallel(a, b)` runs an enabled rule of each part"),
    ("port", "`port(q)` is the number of the port that leads to the neighbour `q`"),
    ("priority", "`priority(a, b)` runs `a` if it is enabled, and otherwise `b`"),
    ("product", "`product(e for x in xs)` multiplies the items"),
    ("snd", "`snd(k)` is the smallest number from 2 up that does not divide `k`"),
    ("sqrt", "`sqrt(x)` is the square root"),
    ("stable", "`stable(P)` is whether P holds here and in all that steps can reach from here"),
    ("subset", "`subset(a, b)` is whether every member of `a` is in `b`"),
    ("sum", "`sum(e for x in xs)` adds the items"),
    ("take", "`take(xs, k)` is the first `k` members of a list"),
    ("uniform", "`uniform(xs)` draws one item, each equally likely"),
    ("union", "`union(a, b)` has the members of either set"),
];

const KEYWORDS: Glossary = &[
    ("protocol", "`protocol NAME on FAMILY`, perhaps `with root, ids`, opens a file"),
    ("digraphs", "the strongly connected networks"),
    ("graphs", "the connected, undirected networks"),
    ("rings", "the one-way cycles"),
    ("cycles", "the two-way cycles"),
    ("paths", "the undirected paths"),
    ("chains", "the paths that run from `bottom` to `top`"),
    ("trees", "the undirected trees"),
    ("complete", "the networks in which all nodes are neighbours"),
    ("fakes", "`fakes F` adds F identifiers that belong to no node"),
    ("param", "`param K = n` is a constant that `--set` can replace"),
    ("const", "`const M = snd(n)` is the same at every node, and fixed"),
    ("type", "`type Phase = enum { idle, busy }` names a type"),
    ("var", "`var x: TYPE` is a variable of each node"),
    ("shared", "`shared var` may be written by the neighbours too"),
    ("ghost", "`ghost var got: bool = false` is history for the properties, which no guard reads"),
    ("input", "`input wants: bool` is given, and never changes; with `on edges`, each edge has one"),
    ("register", "`register R: TYPE` is on each edge; its source writes it, and both ends read it"),
    ("channel", "`channel link: TYPE capacity 3` is a queue on each edge"),
    ("def", "`def NAME = e` names an expression, perhaps with arguments"),
    ("action", "`action NAME { ... }` names statements, perhaps with arguments"),
    ("rule", "`rule NAME when GUARD { ... }` is a guarded command"),
    ("fair", "`fair rule` is subject to fairness itself, and not only its node"),
    ("requires", "`requires P` leaves out the networks that do not satisfy P"),
    ("assume", "sets the default scheduler, fairness or faults, or follows runs only while a predicate holds"),
    ("equivocating", "a Byzantine node may show each neighbour another value"),
    ("broadcast", "a Byzantine node shows every neighbour the same value"),
    ("init", "`init when P` makes only the configurations that satisfy P starts"),
    ("legitimate", "`legitimate when P` gives the properties `closure` and `convergence`"),
    ("timeout", "`timeout when P` is a timer that expires just when the global predicate P holds"),
    ("property", "`property NAME: FORM` is a claim to check"),
    ("use", "`use NAME = \"file.stab\"` makes a copy of another file, as a part"),
    ("compose", "`compose parallel(a, b)` runs parts as layers; also `priority` and `crossover`"),
    ("bool", "`true` or `false`"),
    ("enum", "`enum { idle, permit(stamp: 0..1) }` has variants, perhaps with fields"),
    ("neighbor", "a pointer to a neighbour; also `neighbor or none` and `neighbor or self`"),
    ("ident", "any identifier, fakes included"),
    ("self", "this node; in `compose`, the file's own rules"),
    ("let", "`let j = e` keeps a value until the end of the block"),
    ("choose", "`choose q in xs if c { ... }` leaves the choice to the scheduler"),
    ("with", "`with 1/3 { ... } else { ... }` tosses a coin"),
    ("send", "`send e to o.link` appends a message"),
    ("receive", "`receive m from i.link` removes the next message, and names it"),
    ("implies", "`a implies b` is `not a or b`"),
    ("div", "whole-number division, so that `(a div b) * b + a mod b` is `a`"),
    ("mod", "the remainder, which is never negative"),
    ("always", "`always P` holds if P is true in every reachable configuration"),
    ("step", "`step R` holds if every possible step satisfies R"),
    ("closed", "`closed P` holds if no step makes P false"),
    ("converges", "`converges to P` holds if every start reaches P with probability 1"),
    ("leads", "`P leads to Q` holds if every reachable configuration with P reaches Q with probability 1"),
    ("recurs", "`recurs P` holds if P is true infinitely often, with probability 1"),
    ("eventually", "`eventually always P` holds if P is false only finitely often, with probability 1"),
    ("silent", "holds if every start converges to a terminal configuration"),
];
