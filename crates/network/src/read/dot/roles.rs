//! The root and the identifiers, as SASA and `export --format dot` mark them.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::json::one_each;
use crate::read::listing::Listing;
use crate::read::text::excerpt;

/// The texts are shared, since one default may reach every node or edge.
pub type Attributes = BTreeMap<Rc<str>, Rc<str>>;

pub fn is_true(value: &str) -> bool {
    value == "1" || value.eq_ignore_ascii_case("true")
}

/// `nodes` has the attributes of each node of the listing.
pub fn assign(nodes: &[Attributes], listing: &mut Listing) {
    match root(nodes, listing) {
        Ok(root) => listing.root = root,
        Err(doubt) => listing.root_doubt = Some(doubt),
    }
    let ids = Vec::from_iter(nodes.iter().filter_map(identifier));
    match one_each("identifier", &ids, nodes.len()) {
        _ if ids.is_empty() => {}
        Ok(()) => listing.ids = Some(ids),
        Err(why) => listing.warnings.push(format!("the identifiers in `xlabel` are ignored: {why}")),
    }
}

fn identifier(node: &Attributes) -> Option<usize> {
    node.get("xlabel")?.strip_prefix("id ")?.parse().ok()
}

fn is_marked_as_root(node: &Attributes) -> bool {
    node.get("is_root").or(node.get("root")).is_some_and(|value| is_true(value))
}

/// `algo` is the file of the program that SASA runs on a node.
fn runs_root_program(node: &Attributes) -> bool {
    let Some(path) = node.get("algo") else { return false };
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let file = file.to_lowercase();
    file.contains("root") && !file.contains("non") && !file.contains("not")
}

/// The root is the one node that is marked, or that runs a program called `root`. If the nodes
/// differ in any other way, only the user can say, and the error tells why.
fn root(nodes: &[Attributes], listing: &Listing) -> Result<Option<usize>, String> {
    let nodes_that = |test: fn(&Attributes) -> bool| Vec::from_iter((0..nodes.len()).filter(|&p| test(&nodes[p])));
    let mut roots = nodes_that(is_marked_as_root);
    if roots.is_empty() {
        roots = nodes_that(runs_root_program);
    }
    let name = |node: usize| excerpt(&listing.nodes[node].key);
    match roots[..] {
        [root] => Ok(Some(root)),
        [p, q, ..] => Err(format!("the file marks both {} and {} as roots", name(p), name(q))),
        [] => match nodes.iter().position(|node| node.get("algo") != nodes[0].get("algo")) {
            Some(odd) => {
                Err(format!("nodes {} and {} differ in `algo`, but neither is called a root", name(0), name(odd)))
            }
            None => Ok(None),
        },
    }
}
