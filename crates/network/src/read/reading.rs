//! What reading a graph gives, and the choice of its root and identifiers.

use super::error::ReadError;
use super::way::Way;
use crate::json::one_each;
use crate::numbers::whole_number;
use crate::{Network, Part, Roles};

/// A network, with what the user should be told about how it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// Has a root or identifiers only if the source gives them; see [`Reading::assign`].
    pub network: Network,
    /// How pairs were read, if the source does not state their direction.
    pub assumed: Option<Way>,
    pub warnings: Vec<String>,
    /// Its line, in a file with a graph on each.
    pub line: Option<usize>,
    /// Whether the source numbers the ports itself. The order of its edges, or of a node's neighbours, does not count.
    pub(crate) states_ports: bool,
    /// Whether the source says which way a cycle or a chain runs.
    pub(crate) states_direction: bool,
    /// Why node 0 will not do as the root, in a file that hints at one without settling it.
    pub(crate) root_doubt: Option<String>,
    /// The source's edges in their order, without repeats. Empty if it has no list of them.
    pub(crate) listed: Vec<ListedEdge>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ListedEdge {
    pub from: usize,
    pub to: usize,
    pub way: Way,
}

impl From<Network> for Reading {
    fn from(network: Network) -> Self {
        Self {
            network,
            assumed: None,
            warnings: Vec::new(),
            line: None,
            states_ports: false,
            states_direction: false,
            root_doubt: None,
            listed: Vec::new(),
        }
    }
}

impl Reading {
    /// The parts of an instance that the source itself fixes. It leaves the others open.
    pub fn stated(&self) -> Vec<Part> {
        let is_stated = |part: &Part| match part {
            Part::Identifiers => self.network.ids.is_some(),
            Part::Root => self.network.root.is_some(),
            Part::Ports => self.states_ports,
            Part::Direction => self.states_direction,
        };
        Part::ALL.into_iter().filter(is_stated).collect()
    }

    /// The network with exactly the roles that a protocol declares. `root` (a node's name) and `ids`
    /// (such as `2,0,1`) come first, then what the source gives, then node 0 and the nodes' numbers.
    pub fn assign(&self, roles: Roles, root: Option<&str>, ids: Option<&str>) -> Result<Network, ReadError> {
        for (given, declared, word) in [(root, roles.root, "root"), (ids, roles.ids, "ids")] {
            if given.is_some() && !declared {
                return Err(ReadError::new(format!(
                    "--{word} is given, but the protocol is not declared `with {word}`"
                )));
            }
        }
        let root = roles.root.then(|| self.root(root)).transpose().map_err(ReadError::new)?;
        let ids = roles.ids.then(|| self.ids(ids, roles.fakes)).transpose().map_err(ReadError::new)?;
        Ok(Network { root, ids, ..self.network.clone() })
    }

    fn root(&self, given: Option<&str>) -> Result<usize, String> {
        let network = &self.network;
        match (given, &self.root_doubt) {
            (Some(name), _) => self.node_called(name.trim()).ok_or_else(|| {
                const SHOWN: usize = 8;
                let some: Vec<_> = (0..network.nodes().min(SHOWN)).map(|node| network.name(node)).collect();
                let more = if network.nodes() > some.len() { " and so on" } else { "" };
                format!("--root names `{name}`, but the nodes are {}{more}", some.join(", "))
            }),
            (None, Some(doubt)) => Err(format!("{doubt}; name the root with --root")),
            (None, None) => Ok(network.root.unwrap_or(0)),
        }
    }

    /// A node that a table spells `1.0` is called `1`, and answers to both.
    fn node_called(&self, name: &str) -> Option<usize> {
        let find = |name: &str| (0..self.network.nodes()).find(|&node| self.network.name(node) == name);
        find(name).or_else(|| find(&whole_number(name).filter(|_| name.contains('.'))?.to_string()))
    }

    fn ids(&self, given: Option<&str>, fakes: usize) -> Result<Vec<usize>, String> {
        let nodes = self.network.nodes();
        let number = |word: &str| word.parse().map_err(|_| format!("--ids takes numbers such as 2,0,1, not `{word}`"));
        let ids = match given {
            Some(list) => {
                list.split([',', ';', ' ']).filter(|word| !word.is_empty()).map(number).collect::<Result<_, _>>()?
            }
            None => self.network.ids.clone().unwrap_or_else(|| (0..nodes).collect()),
        };
        one_each("identifier", &ids, nodes)?;
        let end = nodes.saturating_add(fakes);
        match ids.iter().find(|&&id| id >= end) {
            Some(id) => Err(format!("the identifier {id} is too large: here they run from 0 to {}", end - 1)),
            None => Ok(ids),
        }
    }
}
