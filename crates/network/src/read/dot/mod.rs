//! Graphviz's DOT. Only nodes and edges are kept, with the attributes that say more about the instance.
//!
//! [`lexer`] makes the tokens, [`graph`] gives each statement the meaning that it has in Graphviz, and [`roles`]
//! finds the root and the identifiers.

mod graph;
mod lexer;
mod roles;

use graph::{DotGraph, WHOLE};
use lexer::{Lexer, Token};
use roles::Attributes;

use super::error::{ReadError, line_of};
use super::listing::Listing;
use super::way::Way;
use crate::InputName;

/// The attributes that mean something here, apart from a protocol's inputs.
const KEPT: [&str; 10] =
    ["algo", "is_root", "root", "xlabel", "taillabel", "headlabel", "key", "dir", "reversed", "numbered_as_listed"];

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
        let is_strict = lexer.eat_keyword("strict")?;
        let way = if lexer.eat_keyword("digraph")? {
            Way::OneWay
        } else if lexer.eat_keyword("graph")? {
            Way::TwoWay
        } else {
            return Err(lexer.expected("`graph` or `digraph`"));
        };
        let graph = DotGraph::new(Listing::new(text), way, is_strict);
        let mut parser = Parser { lexer: &mut lexer, wanted, graph, has_warned_of_dir: false };
        parser.opening()?;
        parser.statements(WHOLE)?;
        parser.lexer.eat(";")?;
        listings.push(parser.graph.finish(wanted)?);
    }
    Ok(listings)
}

/// One side of `--` or `->`.
enum Operand {
    Nodes(Vec<usize>),
    Subgraph(usize),
}

struct Parser<'a, 'b> {
    lexer: &'b mut Lexer<'a>,
    wanted: &'b [InputName],
    graph: DotGraph<'a>,
    has_warned_of_dir: bool,
}

impl Parser<'_, '_> {
    /// An optional name, and `{`.
    fn opening(&mut self) -> Result<Option<String>, ReadError> {
        if self.lexer.eat("{")? {
            return Ok(None);
        }
        let name = self.lexer.name("`{`")?;
        if self.lexer.eat("{")? { Ok(Some(name)) } else { Err(self.lexer.expected("`{`")) }
    }

    /// Those of the subgraph `within`, up to its `}`.
    fn statements(&mut self, within: usize) -> Result<(), ReadError> {
        while !self.lexer.eat("}")? {
            if self.lexer.eat_keyword("node")? {
                let attributes = self.attributes()?;
                self.graph.subgraphs[within].node_defaults.extend(attributes);
            } else if self.lexer.eat_keyword("edge")? {
                let attributes = self.attributes()?;
                self.graph.subgraphs[within].edge_defaults.extend(attributes);
            } else if self.lexer.eat_keyword("graph")? {
                for (key, value) in self.attributes()? {
                    self.graph.set_attribute(within, &key, &value);
                }
            } else if !self.lexer.eat(";")? {
                self.statement(within)?;
            }
        }
        Ok(())
    }

    /// Nodes, edges, a subgraph or `key = value`.
    fn statement(&mut self, within: usize) -> Result<(), ReadError> {
        let mut operands = vec![self.operand(within)?];
        let mut arrows = Vec::new();
        while let Token::Mark(mark @ ("--" | "->")) = self.lexer.token {
            if (mark == "->") != (self.graph.way == Way::OneWay) {
                return Err(self.lexer.error("a `graph` joins nodes with `--`, and a `digraph` with `->`"));
            }
            arrows.push(self.lexer.at);
            self.lexer.advance()?;
            operands.push(self.operand(within)?);
        }
        let attributes = self.attributes()?;
        if let [Operand::Nodes(nodes)] = &operands[..] {
            self.graph.set_nodes(nodes, &attributes);
        }
        // A subgraph stands for the nodes that it has when the whole statement ends.
        for (pair, at) in operands.windows(2).zip(arrows) {
            if pair.iter().all(|operand| !self.nodes(operand).is_empty()) {
                let sources = self.nodes(&pair[0]).to_vec();
                let targets = self.nodes(&pair[1]).to_vec();
                self.graph.join(&sources, &targets, &attributes, within, at)?;
            }
        }
        Ok(())
    }

    fn nodes<'s>(&'s self, operand: &'s Operand) -> &'s [usize] {
        match operand {
            Operand::Nodes(nodes) => nodes,
            Operand::Subgraph(subgraph) => &self.graph.subgraphs[*subgraph].nodes,
        }
    }

    fn operand(&mut self, within: usize) -> Result<Operand, ReadError> {
        if self.lexer.eat_keyword("subgraph")? || self.lexer.token == Token::Mark("{") {
            let at = self.lexer.at;
            let name = self.opening()?;
            let subgraph = self.graph.open(name, within, at)?;
            self.statements(subgraph)?;
            return Ok(Operand::Subgraph(subgraph));
        }
        let mut nodes = Vec::new();
        loop {
            let at = self.lexer.at;
            let name = self.lexer.name("a node or `}`")?;
            if nodes.is_empty() && self.lexer.eat("=")? {
                let value = self.lexer.name("a value")?;
                self.graph.set_attribute(within, &name, &value);
                return Ok(Operand::Nodes(nodes));
            }
            nodes.push(self.graph.mention(&name, within, at)?);
            // These ports only say where an edge is drawn.
            while self.lexer.eat(":")? {
                self.lexer.name("a port")?;
            }
            if !self.lexer.eat(",")? {
                return Ok(Operand::Nodes(nodes));
            }
        }
    }

    fn attributes(&mut self) -> Result<Attributes, ReadError> {
        let mut attributes = Attributes::new();
        let at = self.lexer.at;
        while self.lexer.eat("[")? {
            while !self.lexer.eat("]")? {
                let key = self.lexer.name("an attribute or `]`")?;
                let value = if self.lexer.eat("=")? { self.lexer.name("a value")? } else { "true".to_owned() };
                if KEPT.contains(&key.as_str()) || self.wanted.iter().any(|input| input.is_given_by(&key)) {
                    attributes.insert(key.into(), value.into());
                }
                if !self.lexer.eat(",")? {
                    self.lexer.eat(";")?;
                }
            }
        }
        let usual = if self.graph.way == Way::OneWay { "forward" } else { "none" };
        if attributes.get("dir").is_some_and(|dir| **dir != *usual) && !self.has_warned_of_dir {
            self.has_warned_of_dir = true;
            let line = line_of(self.lexer.text, at);
            self.graph.listing.warnings.push(format!("`dir` on line {line} changes only the drawing, and is ignored"));
        }
        Ok(attributes)
    }
}
