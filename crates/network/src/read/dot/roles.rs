//! The root and the identifiers, as SASA and `export --format dot` mark them.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::json::one_each;
use crate::read::listing::Listing;
use crate::read::text::excerpt;

/// The `algo` attribute: the program that SASA runs on a node.
pub type Program = Option<Rc<str>>;

/// What a node's attributes say of it.
#[derive(Default)]
pub struct NodeRoles {
    pub program: Program,
    pub is_root: Option<bool>,
    pub id: Option<usize>,
}

pub fn is_true(value: &str) -> bool {
    value == "1" || value.eq_ignore_ascii_case("true")
}

impl NodeRoles {
    pub fn of(attributes: &BTreeMap<String, String>) -> Self {
        Self {
            program: attributes.get("algo").map(|program| Rc::from(program.as_str())),
            is_root: attributes.get("is_root").or(attributes.get("root")).map(|value| is_true(value)),
            id: attributes.get("xlabel").and_then(|label| label.strip_prefix("id ")?.parse().ok()),
        }
    }

    /// A later statement overrides an earlier one.
    pub fn update(&mut self, later: &Self) {
        self.program = later.program.clone().or(self.program.take());
        self.is_root = later.is_root.or(self.is_root);
        self.id = later.id.or(self.id);
    }

    fn runs_root_program(&self) -> bool {
        let file =
            self.program.as_deref().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default().to_lowercase();
        file.contains("root") && !file.contains("non") && !file.contains("not")
    }
}

/// `roles` has an entry for each node of the listing.
pub fn assign(roles: &[NodeRoles], listing: &mut Listing) {
    match root(roles, listing) {
        Ok(root) => listing.root = root,
        Err(doubt) => listing.root_doubt = Some(doubt),
    }
    let ids = Vec::from_iter(roles.iter().filter_map(|node| node.id));
    match one_each("identifier", &ids, roles.len()) {
        _ if ids.is_empty() => {}
        Ok(()) => listing.ids = Some(ids),
        Err(why) => listing.warnings.push(format!("the identifiers in `xlabel` are ignored: {why}")),
    }
}

/// The root is the one node that is marked, or that runs a program called `root`. If the nodes
/// differ in any other way, only the user can say, and the error tells why.
fn root(roles: &[NodeRoles], listing: &Listing) -> Result<Option<usize>, String> {
    let nodes_that = |test: fn(&NodeRoles) -> bool| Vec::from_iter((0..roles.len()).filter(|&node| test(&roles[node])));
    let marked = nodes_that(|node| node.is_root == Some(true));
    let roots = if marked.is_empty() { nodes_that(NodeRoles::runs_root_program) } else { marked };
    let name = |node: usize| excerpt(&listing.nodes[node].key);
    match (&roots[..], roles.iter().position(|node| node.program != roles[0].program)) {
        (&[root], _) => Ok(Some(root)),
        (&[p, q, ..], _) => Err(format!("the file marks both {} and {} as roots", name(p), name(q))),
        ([], Some(odd)) => {
            Err(format!("nodes {} and {} differ in `algo`, but neither is called a root", name(0), name(odd)))
        }
        ([], None) => Ok(None),
    }
}
