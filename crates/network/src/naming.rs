//! The one way to name an instance: as the arguments of `check` that give exactly it.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::Value;

use crate::inputs::{ValuesByName, position_of};
use crate::json::value_of;
use crate::network::edges_by_source;
use crate::read::arcs;
use crate::{Family, Inputs, Network, Reading, Way, parse};

/// A longer edge list gives way to a shape such as `ring:100`, if the network is one.
const READABLE_EDGES: usize = 24;

impl Network {
    /// Such as `--graph '0-1,1-2' --root 1 --ids 2,0,1 --as-listed`. Pasted into a shell after `check MODEL`, it gives
    /// these very nodes, ports, direction, root, identifiers and inputs, and runs nothing else.
    ///
    /// An edge list numbers the ports in the order of its edges. Where no order does that, or the
    /// nodes' names would be misread, the whole instance is one JSON object.
    pub fn arguments(&self) -> String {
        let arguments = self.as_flags().unwrap_or_else(|| format!("--graph '{}'", self.json_object()));
        arguments + " --as-listed"
    }

    /// A shape or an edge list, with a flag for each other part.
    fn as_flags(&self) -> Option<String> {
        let graph = self.shape().or_else(|| self.edge_list())?;
        let mut arguments = format!("--graph '{graph}'");
        if self.reversed {
            arguments += " --reversed";
        }
        if let Some(root) = self.root {
            arguments += &format!(" --root {}", self.name(root));
        }
        if let Some(ids) = &self.ids {
            arguments += &format!(" --ids {}", ids.iter().map(usize::to_string).collect::<Vec<_>>().join(","));
        }
        Some(arguments + &self.input_flags(&graph)?)
    }

    /// The `--input` flags that go with `--graph GRAPH`, unless a value is missing or would need quotes.
    fn input_flags(&self, graph: &str) -> Option<String> {
        if self.inputs.is_empty() {
            return Some(String::new());
        }
        let is_plain = |word: &String| word.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
        if !self.inputs.words().all(is_plain) {
            return None;
        }
        let listed = parse(graph, Family::Digraphs).ok()?.listed_edges();
        let mut flags = String::new();
        for name in self.inputs.on_nodes.keys() {
            flags += &format!(" --input {name}={}", self.node_input(name).ok()??.join(","));
        }
        let sorted = self.edges();
        for (name, values) in &self.inputs.on_edges {
            let value = |p, q| values[sorted.binary_search(&(p, q)).ok()?].as_deref();
            let is_symmetric = sorted.iter().all(|&(p, q)| value(p, q) == value(q, p));
            let edges = if is_symmetric { listed.clone() } else { arcs(&listed) };
            let list = Option::<Vec<_>>::from_iter(edges.iter().map(|edge| value(edge.from, edge.to)))?;
            flags += &format!(" --input {name}={}", list.join(","));
        }
        Some(flags)
    }

    /// Whether `text` is read as this graph, with no warning, whichever family the model has.
    fn is_read_from(&self, text: &str) -> bool {
        let graph = Self { inputs: Inputs::default(), ..self.without_roles() };
        let families = [Family::Digraphs, Family::Graphs];
        let is_same = |reading: Reading| reading.network == graph && reading.warnings.is_empty();
        families.into_iter().all(|family| parse(text, family).is_ok_and(is_same))
    }

    fn shape(&self) -> Option<String> {
        let nodes = self.nodes();
        let edges = self.edge_count();
        if edges <= READABLE_EDGES {
            return None;
        }
        // In a grid, node 0's last port leads to the start of the second row.
        let columns = self.outs[0].last().map_or(1, |&below| below.max(1));
        let rows = nodes / columns;
        let shapes = [
            (format!("ring:{nodes}"), nodes),
            (format!("cycle:{nodes}"), nodes),
            (format!("path:{nodes}"), nodes - 1),
            (format!("star:{nodes}"), nodes - 1),
            (format!("complete:{nodes}"), nodes * (nodes - 1) / 2),
            (format!("grid:{rows}x{columns}"), 2 * rows * columns - rows - columns),
        ];
        shapes.into_iter().find(|(shape, size)| *size == edges && self.is_read_from(shape)).map(|(shape, _)| shape)
    }

    fn edge_list(&self) -> Option<String> {
        let is_plain = |name: &String| name.chars().all(|c| c.is_alphanumeric() || c == '_');
        // A lone edge between two words, as in `left-right`, would be taken for the name of a file.
        if self.names.as_ref().is_some_and(|names| names.len() == 2 || !names.iter().all(is_plain)) {
            return None;
        }
        let sign = if self.outs == self.ins { '-' } else { '>' };
        let edges = self.edges_in_port_order()?;
        let words: Vec<_> = edges.iter().map(|&(p, q)| format!("{}{sign}{}", self.name(p), self.name(q))).collect();
        Some(words.join(",")).filter(|list| self.is_read_from(list))
    }

    /// The edges in an order that agrees with every node's ports, if there is one: a topological sort.
    pub(crate) fn edges_in_port_order(&self) -> Option<Vec<(usize, usize)>> {
        let undirected = self.outs == self.ins;
        let way = if undirected { Way::TwoWay } else { Way::OneWay };
        let mut next_out = vec![0; self.nodes()];
        let mut next_in = vec![0; self.nodes()];
        let mut order = Vec::new();
        // The nodes whose next outgoing edge may also be the next incoming edge of its target.
        let mut sources: BTreeSet<_> = (0..self.nodes()).collect();
        while let Some(p) = sources.pop_first() {
            let Some(&q) = self.outs[p].get(next_out[p]) else { continue };
            if self.ins[q].get(next_in[q]) != Some(&p) {
                continue;
            }
            order.push(if undirected { (p.min(q), p.max(q)) } else { (p, q) });
            for (source, target) in way.arcs(p, q) {
                next_out[source] += 1;
                next_in[target] += 1;
                sources.insert(source);
                sources.extend(self.ins[target].get(next_in[target]));
            }
        }
        self.outs.iter().zip(next_out).all(|(ports, listed)| listed == ports.len()).then_some(order)
    }

    fn json_object(&self) -> String {
        let mut fields = Vec::new();
        if self.outs == self.ins {
            fields.push(format!(r#""neighbors":{:?}"#, self.outs));
        } else {
            fields.push(format!(r#""outs":{:?}"#, self.outs));
            if !self.ins.iter().all(|sources| sources.is_sorted()) {
                fields.push(format!(r#""ins":{:?}"#, self.ins));
            }
        }
        fields.extend(self.reversed.then(|| r#""reversed":true"#.to_owned()));
        fields.extend(self.root.map(|root| format!(r#""root":{root}"#)));
        fields.extend(self.ids.as_ref().map(|ids| format!(r#""ids":{ids:?}"#)));
        let mut object = fields.join(",").replace(' ', "");
        if let Some(names) = &self.names {
            object += &format!(r#","names":[{}]"#, names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(","));
        }
        // Without the key `edges`, a reader takes them from `outs`, in that order.
        let sorted = self.edges();
        let edges = Vec::from_iter(edges_by_source(&self.outs).map(|edge| position_of(edge, &sorted)));
        let nodes = Vec::from_iter(0..self.nodes());
        let Inputs { on_nodes, on_edges } = &self.inputs;
        for (key, inputs, order) in [("node_inputs", on_nodes, nodes), ("edge_inputs", on_edges, edges)] {
            if !inputs.is_empty() {
                object += &format!(r#","{key}":{}"#, inputs_object(inputs, &order));
            }
        }
        format!("{{{object}}}")
    }
}

/// Each input with its values at these positions.
fn inputs_object(inputs: &ValuesByName, positions: &[usize]) -> String {
    let mut fields = Vec::new();
    for (name, values) in inputs {
        let text = |&position: &usize| match value_of(&values[position]) {
            Value::String(text) => quoted(&text),
            other => other.to_string(),
        };
        fields.push(format!("{}:[{}]", quoted(name), Vec::from_iter(positions.iter().map(text)).join(",")));
    }
    format!("{{{}}}", fields.join(","))
}

/// A JSON string that is safe between a shell's single quotes. It has no white space, so that wrapping a
/// line or showing it in HTML cannot change it, and nothing that a terminal would act on.
fn quoted(name: &str) -> String {
    let mut text = String::new();
    for c in name.chars() {
        if c.is_alphanumeric() || (c.is_ascii_graphic() && !r#"'"\"#.contains(c)) {
            text.push(c);
        } else {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(text, "\\u{unit:04x}");
            }
        }
    }
    format!("\"{text}\"")
}
