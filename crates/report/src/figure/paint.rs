//! The shapes of edges, pointers, nodes and values, once each has its place.

use super::content::{BoxLine, Content, LANE};
use super::element::{Element, When};
use super::place::{Anchor, Placement};
use super::plane::{Point, Rect, point};
use super::shape::{Font, Ink, LINE, MARK_RADIUS, Shape, arrow, mark};
use crate::story::Field;

/// From the back to the front.
pub(super) fn paint(content: &Content, placement: &Placement, ports: &[(Anchor, usize)]) -> Vec<Element> {
    let mut painter = Painter { content, placement, parts: Vec::new() };
    painter.paint(ports);
    painter.parts
}

struct Painter<'a> {
    content: &'a Content<'a>,
    placement: &'a Placement,
    parts: Vec<Element>,
}

impl Painter<'_> {
    fn add(&mut self, when: When, shapes: impl IntoIterator<Item = Shape>) {
        self.parts.extend(shapes.into_iter().map(|shape| Element { when, shape, field: None }));
    }

    fn paint(&mut self, ports: &[(Anchor, usize)]) {
        let Self { content, placement, .. } = *self;
        let (of_ports, of_boxes) = placement.labels.split_at(ports.len());
        for &(rect, foot) in of_boxes {
            self.add(When::Always, [Shape::Line(vec![foot, rect.grown(-2.0).nearest(foot)], Ink::Leader)]);
        }
        content.network.edges().into_iter().for_each(|(p, q)| self.edge(p, q));
        (0..content.fields.len()).for_each(|field| self.pointer(field));
        // A trail lies behind every line, also those of the other edges.
        self.parts.sort_by_key(|part| !matches!(part.shape, Shape::Line(_, Ink::Trail)));
        (0..placement.nodes.len()).for_each(|node| self.node(node));
        for ((_, port), (rect, _)) in ports.iter().zip(of_ports) {
            self.add(When::Always, [Shape::Text(rect.centre, port.to_string(), Font::Port)]);
        }
        content.boxes().zip(of_boxes).for_each(|((_, lines), &(rect, _))| self.values(rect, lines));
    }

    /// The ends of a line from one node's outline to another's, this far to the left of their centres.
    fn lane(&self, p: usize, q: usize, offset: f64) -> (Point, Point) {
        let from = self.placement.nodes[p];
        let to = self.placement.nodes[q];
        let aside = (to.centre - from.centre).direction().left() * offset;
        (outline(from, from.centre + aside, to.centre + aside), outline(to, to.centre + aside, from.centre + aside))
    }

    fn edge(&mut self, p: usize, q: usize) {
        let content = self.content;
        let has_opposite = content.is_directed && content.network.outs[q].contains(&p);
        let (from, to) = self.lane(p, q, if has_opposite { 0.8 * LANE } else { 0.0 });
        for field in content.edge_boxes.get(&(p, q)).into_iter().flatten().filter_map(|(_, field)| *field) {
            self.add(When::Changed { field }, [Shape::Line(vec![from, to], Ink::Trail)]);
        }
        if content.is_directed {
            self.add(When::Always, arrow(from, to, 8.0, Ink::Edge, Ink::Barb));
        } else if p < q {
            self.add(When::Always, [Shape::Line(vec![from, to], Ink::Edge)]);
        }
    }

    /// An arrow for each node that the field ever points to. One to the node itself is a small loop.
    fn pointer(&mut self, field: usize) {
        let Field { name, owner, targets, .. } = &self.content.fields[field];
        let Some(lane) = self.content.pointers.iter().position(|pointer| pointer == name) else { return };
        let line = Ink::Pointer(lane);
        let head = Ink::PointerBarb(lane);
        for &node in targets {
            let (points, shapes) = if node == *owner {
                let points = self.hook(node, lane);
                let [_, tip] = arrow(points[points.len() - 3], points[points.len() - 1], 7.0, line, head);
                (points.clone(), [Shape::Line(points[..points.len() - 1].to_vec(), line), tip])
            } else {
                let (from, to) = self.lane(*owner, node, self.content.pointer_offset(lane));
                (vec![from, to], arrow(from, to, 11.0, line, head))
            };
            self.add(When::Turned { field, node }, [Shape::Line(points, Ink::Trail)]);
            self.add(When::Pointing { field, node }, shapes);
        }
    }

    /// A loop in a corner of the node's rectangle: the one that is furthest from its edges and its box.
    fn hook(&self, node: usize, lane: usize) -> Vec<Point> {
        let Placement { nodes, labels } = self.placement;
        let Rect { centre, half } = nodes[node];
        let network = self.content.network;
        let corner = |side: Point| centre + point(side.x * (half.x - 0.2 * half.y), side.y * 0.8 * half.y);
        let crowding = |side: &Point| {
            let at = corner(*side);
            let edges = network.outs[node].iter().chain(&network.ins[node]);
            let to_edges = edges.map(|&other| at.distance_to_segment(centre, nodes[other].centre));
            let in_labels =
                labels.iter().filter(|(label, _)| label.overlaps(Rect { centre: at, half: point(8.0, 8.0) }));
            10.0 * in_labels.count() as f64 - to_edges.fold(half.y, f64::min)
        };
        let mut sides = [point(-1.0, -1.0), point(1.0, -1.0), point(-1.0, 1.0), point(1.0, 1.0)];
        sides.sort_by(|a, b| crowding(a).total_cmp(&crowding(b)));
        let at = corner(sides[lane]);
        let outward = sides[lane].angle();
        // Most of a small circle, open towards the node.
        (-6..=6).map(|part| at + Point::at_angle(outward + 0.33 * f64::from(part)) * 7.0).collect()
    }

    fn node(&mut self, node: usize) {
        let content = self.content;
        let body = Rect { half: content.node_size(node), ..self.placement.nodes[node] };
        let pill = |rect: Rect, ink| [Shape::Box(rect, rect.half.y, ink)];
        if content.network.root == Some(node) {
            self.add(When::Always, pill(body.grown(3.5), Ink::Root));
        }
        self.add(When::Always, pill(body, Ink::Node));
        self.add(When::Moved { node }, pill(body.grown(-0.5), Ink::Moved));
        self.add(When::Enabled { node }, pill(body, Ink::Enabled));
        let name_at = body.centre - point(0.0, if content.marks > 0 { 6.0 } else { 0.0 });
        self.add(When::Always, [Shape::Text(name_at, content.names[node].clone(), Font::Name)]);
        for position in 0..content.marks {
            let across = (2 * position + 1) as f64 - content.marks as f64;
            let at = body.centre + point(across * (MARK_RADIUS + 0.3), 8.5);
            self.add(When::Held { mark: position, node }, [mark(position, at)]);
        }
    }

    fn values(&mut self, rect: Rect, lines: &[BoxLine]) {
        self.add(When::Always, [Shape::Box(rect, 3.0, Ink::Values)]);
        for (position, (text, field)) in lines.iter().enumerate() {
            let y = rect.centre.y + LINE * (position as f64 - (lines.len() - 1) as f64 / 2.0);
            let row = Rect { centre: point(rect.centre.x, y), half: point(rect.half.x - 1.5, LINE / 2.0) };
            if let Some(field) = *field {
                self.add(When::Changed { field }, [Shape::Box(row, 2.0, Ink::Changed)]);
            }
            let shape = Shape::Text(point(rect.top_left().x + 4.0, y), text.clone(), Font::Value);
            self.parts.push(Element { when: When::Always, shape, field: *field });
        }
    }
}

/// Where the way from a point inside a node to one outside it leaves its rounded outline.
fn outline(node: Rect, mut inside: Point, mut outside: Point) -> Point {
    let stretch = point(node.half.x - node.half.y, 0.0);
    const HALVINGS: usize = 16;
    for _ in 0..HALVINGS {
        let middle = (inside + outside) * 0.5;
        let is_inside = middle.distance_to_segment(node.centre - stretch, node.centre + stretch) < node.half.y;
        if is_inside {
            inside = middle;
        } else {
            outside = middle;
        }
    }
    inside
}
