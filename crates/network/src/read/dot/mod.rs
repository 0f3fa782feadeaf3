//! Graphviz's DOT. Only nodes and edges are kept, with the attributes that say more about the instance.

mod lexer;
mod roles;

use std::collections::{BTreeMap, HashMap, HashSet};

use lexer::{Lexer, Token};
use roles::{NodeRoles, Program};

use super::attributes::{Values, overlay, pick};
use super::error::{ReadError, line_of};
use super::limits::MAX_NESTING;
use super::listing::{Edge, Listing};
use super::reading::Way;
use crate::{Carrier, InputName};

/// Whether the text opens with `graph NAME {` or the like. GML opens with `graph [`.
pub fn is_dot(text: &str) -> bool {
    let opens = || {
        let mut lexer = Lexer::new(text).ok()?;
        let first = lexer.advance().ok()?;
        let has_brace = text.contains('{') && lexer.token != Token::Mark("[");
        Some(first.is_keyword("digraph") || has_brace && (first.is_keyword("graph") || first.is_keyword("strict")))
    };
    opens().unwrap_or_else(|| ["digraph", "graph", "/*"].iter().any(|start| text.trim_start().starts_with(start)))
}

pub fn read<'a>(text: &'a str, wanted: &[InputName]) -> Result<Vec<Listing<'a>>, ReadError> {
    let mut lexer = Lexer::new(text)?;
    let mut listings = Vec::new();
    while lexer.token != Token::End {
        let parser = Parser {
            lexer: &mut lexer,
            wanted,
            listing: Listing::new(text),
            way: Way::TwoWay,
            roles: Vec::new(),
            subgraphs: vec![Subgraph::default()],
            warned_of_dir: false,
        };
        listings.push(parser.graph()?);
    }
    Ok(listings)
}

type Attributes = BTreeMap<String, String>;

/// The position of the whole graph among the subgraphs.
const WHOLE: usize = 0;

#[derive(Default)]
struct Subgraph {
    parent: usize,
    depth: usize,
    /// Within one parent, a name always means the same subgraph.
    children: HashMap<String, usize>,
    /// In the order of first mention, those of its own subgraphs included.
    nodes: Vec<usize>,
    members: HashSet<usize>,
    /// What new nodes run.
    program: Program,
    /// The inputs of new nodes, and of new edges, that state none.
    node_inputs: Values,
    edge_inputs: Values,
}

/// One side of `--` or `->`.
enum Operand {
    Nodes(Vec<usize>),
    Subgraph(usize),
}

impl Operand {
    fn nodes<'a>(&'a self, subgraphs: &'a [Subgraph]) -> &'a [usize] {
        match self {
            Self::Nodes(nodes) => nodes,
            Self::Subgraph(subgraph) => &subgraphs[*subgraph].nodes,
        }
    }
}

struct Parser<'a, 'b> {
    lexer: &'b mut Lexer<'a>,
    wanted: &'b [InputName],
    listing: Listing<'a>,
    way: Way,
    /// One for each node.
    roles: Vec<NodeRoles>,
    subgraphs: Vec<Subgraph>,
    warned_of_dir: bool,
}

impl<'a> Parser<'a, '_> {
    fn eat(&mut self, mark: &str) -> Result<bool, ReadError> {
        self.skip_if(self.lexer.token == Token::Mark(mark))
    }

    fn keyword(&mut self, keyword: &str) -> Result<bool, ReadError> {
        self.skip_if(self.lexer.token.is_keyword(keyword))
    }

    fn skip_if(&mut self, matches: bool) -> Result<bool, ReadError> {
        if matches {
            self.lexer.advance()?;
        }
        Ok(matches)
    }

    fn expected(&self, what: &str) -> ReadError {
        self.lexer.error(format!("DOT needs {what} here, not {}", self.lexer.token.described()))
    }

    fn name(&mut self, what: &str) -> Result<String, ReadError> {
        let mut name = String::new();
        loop {
            match &self.lexer.token {
                Token::Word(part) => name.push_str(part),
                Token::Quoted(part) => name.push_str(part),
                _ => return Err(self.expected(what)),
            }
            self.lexer.advance()?;
            if !self.eat("+")? {
                return Ok(name);
            }
        }
    }

    fn graph(mut self) -> Result<Listing<'a>, ReadError> {
        self.keyword("strict")?;
        if self.keyword("digraph")? {
            self.way = Way::OneWay;
        } else if !self.keyword("graph")? {
            return Err(self.expected("`graph` or `digraph`"));
        }
        self.opening()?;
        self.statements(WHOLE)?;
        self.eat(";")?;
        if self.listing.ports.iter().all(Option::is_none) {
            self.listing.ports.clear();
        }
        roles::assign(&self.roles, &mut self.listing);
        Ok(self.listing)
    }

    /// An optional name, and `{`.
    fn opening(&mut self) -> Result<Option<String>, ReadError> {
        if self.eat("{")? {
            return Ok(None);
        }
        let name = self.name("`{`")?;
        if self.eat("{")? { Ok(Some(name)) } else { Err(self.expected("`{`")) }
    }

    /// Those of the subgraph `within`, up to its `}`.
    fn statements(&mut self, within: usize) -> Result<(), ReadError> {
        while !self.eat("}")? {
            if self.keyword("node")? {
                let attributes = self.attributes()?;
                overlay(&mut self.subgraphs[within].node_inputs, pick(self.wanted, Carrier::Nodes, attributes.iter()));
                if let Some(program) = NodeRoles::of(&attributes).program {
                    self.subgraphs[within].program = Some(program);
                }
            } else if self.keyword("graph")? {
                self.attributes()?.iter().for_each(|(key, value)| self.set_graph_attribute(key, value));
            } else if self.keyword("edge")? {
                let attributes = self.attributes()?;
                overlay(&mut self.subgraphs[within].edge_inputs, pick(self.wanted, Carrier::Edges, attributes.iter()));
            } else if !self.eat(";")? {
                self.statement(within)?;
            }
        }
        Ok(())
    }

    /// These two are stabcheck's own, and Graphviz ignores them.
    fn set_graph_attribute(&mut self, key: &str, value: &str) {
        match key {
            "reversed" => self.listing.reversed = Some(roles::is_true(value)),
            "numbered_as_listed" => self.listing.is_ordered = roles::is_true(value),
            _ => {}
        }
    }

    /// Nodes, edges, a subgraph or `key = value`.
    fn statement(&mut self, within: usize) -> Result<(), ReadError> {
        let mut operands = vec![self.operand(within)?];
        let mut arrows = Vec::new();
        while let Token::Mark(mark @ ("--" | "->")) = self.lexer.token {
            if (mark == "->") != (self.way == Way::OneWay) {
                return Err(self.lexer.error("a `graph` joins nodes with `--`, and a `digraph` with `->`"));
            }
            arrows.push(self.lexer.at);
            self.lexer.advance()?;
            operands.push(self.operand(within)?);
        }
        let attributes = self.attributes()?;
        if let [Operand::Nodes(nodes)] = &operands[..] {
            let stated = NodeRoles::of(&attributes);
            for &node in nodes {
                self.roles[node].update(&stated);
                self.listing.give_to_node(node, pick(self.wanted, Carrier::Nodes, attributes.iter()));
            }
        }
        let mut inputs = self.subgraphs[within].edge_inputs.clone();
        overlay(&mut inputs, pick(self.wanted, Carrier::Edges, attributes.iter()));
        // As in Graphviz, a subgraph stands for the nodes that it has when the whole statement ends.
        let port = |key| attributes.get(key)?.parse().ok();
        let ports = port("taillabel").zip(port("headlabel"));
        for (pair, at) in operands.windows(2).zip(arrows) {
            let targets = pair[1].nodes(&self.subgraphs);
            for &from in pair[0].nodes(&self.subgraphs).iter().take_while(|_| !targets.is_empty()) {
                for &to in targets {
                    self.listing.edge_with(Edge { from, to, way: Some(self.way), at }, inputs.clone())?;
                    self.listing.ports.push(ports);
                }
            }
        }
        Ok(())
    }

    fn operand(&mut self, within: usize) -> Result<Operand, ReadError> {
        if self.keyword("subgraph")? || self.lexer.token == Token::Mark("{") {
            return self.subgraph(within).map(Operand::Subgraph);
        }
        let mut nodes = Vec::new();
        loop {
            let at = self.lexer.at;
            let name = self.name("a node or `}`")?;
            if nodes.is_empty() && self.eat("=")? {
                let value = self.name("a value")?;
                self.set_graph_attribute(&name, &value);
                return Ok(Operand::Nodes(nodes));
            }
            nodes.push(self.node(&name, within, at)?);
            // These ports only say where an edge is drawn.
            while self.eat(":")? {
                self.name("a port")?;
            }
            if !self.eat(",")? {
                return Ok(Operand::Nodes(nodes));
            }
        }
    }

    fn subgraph(&mut self, parent: usize) -> Result<usize, ReadError> {
        let depth = self.subgraphs[parent].depth + 1;
        if depth > MAX_NESTING {
            return Err(self.lexer.error(format!("subgraphs nest deeper than the limit of {MAX_NESTING}")));
        }
        let new = self.subgraphs.len();
        let subgraph = self.opening()?.map_or(new, |name| *self.subgraphs[parent].children.entry(name).or_insert(new));
        if subgraph == new {
            let Subgraph { program, node_inputs, edge_inputs, .. } = &self.subgraphs[parent];
            let (program, node_inputs, edge_inputs) = (program.clone(), node_inputs.clone(), edge_inputs.clone());
            self.subgraphs.push(Subgraph { parent, depth, program, node_inputs, edge_inputs, ..Subgraph::default() });
        }
        self.statements(subgraph).map(|()| subgraph)
    }

    /// Mentions a node, which puts it in the subgraph `within` and in those around that.
    fn node(&mut self, name: &str, within: usize, at: usize) -> Result<usize, ReadError> {
        let node = self.listing.node(name, at)?;
        if node == self.roles.len() {
            self.roles.push(NodeRoles { program: self.subgraphs[within].program.clone(), ..NodeRoles::default() });
            self.listing.give_to_node(node, self.subgraphs[within].node_inputs.clone());
            // A backslash is doubled in a quoted name.
            self.listing.nodes[node].label = Some(name.replace("\\\\", "\\"));
        }
        let mut subgraph = within;
        while subgraph != WHOLE && self.subgraphs[subgraph].members.insert(node) {
            self.subgraphs[subgraph].nodes.push(node);
            subgraph = self.subgraphs[subgraph].parent;
        }
        Ok(node)
    }

    fn attributes(&mut self) -> Result<Attributes, ReadError> {
        let mut attributes = Attributes::new();
        let at = self.lexer.at;
        while self.eat("[")? {
            while !self.eat("]")? {
                let key = self.name("an attribute or `]`")?;
                attributes.insert(key, if self.eat("=")? { self.name("a value")? } else { "true".to_owned() });
                let _ = self.eat(",")? || self.eat(";")?;
            }
        }
        let usual = if self.way == Way::OneWay { "forward" } else { "none" };
        if attributes.get("dir").is_some_and(|dir| dir != usual) && !std::mem::replace(&mut self.warned_of_dir, true) {
            let line = line_of(self.lexer.text, at);
            self.listing.warnings.push(format!("`dir` on line {line} changes only the drawing, and is ignored"));
        }
        Ok(attributes)
    }
}
