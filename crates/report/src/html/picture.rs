//! Drawings for the page: a bare network as it is, and a trace's as parts for the script to choose from.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use stabcheck_network::Network;

use crate::figure::{Drawing, Element, Markup, Medium, Rect, SIGN, Shape, Svg, Tikz, When, template};
use crate::story::Cast;

/// Where the script puts a value, or the parts of a figure, and its title. No escaped text has these.
const SLOT: &str = "\u{1}";
const TITLE: &str = "\u{2}";

pub(super) fn network(network: &Network) -> String {
    let Some(drawing) = Drawing::new(network, &Cast::default(), Medium::Screen) else { return String::new() };
    let shapes = drawing.parts.iter().filter(|part| matches!(part.when, When::Always)).map(|part| &part.shape);
    let width = drawing.bounds.size().x.round();
    inline(shapes, drawing.bounds, &format!("role=\"img\" aria-label=\"the network\" width=\"{width}\""))
}

fn inline<'s>(shapes: impl Iterator<Item = &'s Shape>, bounds: Rect, attributes: &str) -> String {
    let [x, y, width, height] = corner_and_size(bounds);
    let body: String = shapes.map(|shape| Svg.shape(shape, "")).collect();
    format!("<svg class=\"network\" viewBox=\"{x} {y} {width} {height}\" {attributes}>{body}</svg>")
}

fn corner_and_size(rect: Rect) -> [f64; 4] {
    [rect.top_left().x, rect.top_left().y, rect.size().x, rect.size().y].map(f64::round)
}

/// What the page shows of a trace's network, and what it saves. `values` are all that its fields ever have.
pub(super) fn parts<'v>(network: &Network, cast: &Cast, title: &str, values: impl Iterator<Item = &'v str>) -> Value {
    let drawn = |medium| Drawing::new(network, cast, medium);
    let Some((screen, paper)) = drawn(Medium::Screen).zip(drawn(Medium::Paper)) else { return Value::Null };
    let legend = screen.legend(screen.parts.iter()).into_iter().map(|key| {
        let sign = inline(key.sign.iter(), Rect { half: SIGN, ..Rect::default() }, "aria-hidden=\"true\"");
        json!({"meaning": key.meaning, "sign": sign, "mark": key.mark})
    });
    let in_tex: BTreeMap<_, _> = values.map(|value| (value, Tikz.escape(value))).filter(|(a, b)| a != b).collect();
    let file = |markup: &dyn Markup| {
        // The reader can hide any of the marks, and the legend of a saved figure must have the others only.
        let templates: Vec<_> = (0..1 << paper.marks.len())
            .map(|hidden: usize| template(&paper, title, [SLOT, TITLE], |mark| hidden >> mark & 1 == 0, markup))
            .collect();
        json!({"parts": written(&paper, markup), "templates": templates})
    };
    json!({
        "parts": written(&screen, &Svg),
        "bounds": corner_and_size(screen.bounds),
        "nodes": screen.nodes.iter().map(|&node| json!(corner_and_size(node))).collect::<Value>(),
        "legend": legend.collect::<Value>(),
        "svg": file(&Svg),
        "tikz": file(&Tikz),
        "tex": in_tex.into_iter().collect::<Vec<_>>(),
    })
}

fn written(drawing: &Drawing, markup: &dyn Markup) -> Value {
    let part = |Element { when, shape, field }: &Element| {
        let text = markup.shape(shape, if field.is_some() { SLOT } else { "" });
        json!({"when": when, "field": field, "text": text})
    };
    drawing.parts.iter().map(part).collect()
}
