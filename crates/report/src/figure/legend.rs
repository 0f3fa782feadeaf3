//! What the signs in a drawing mean.

use super::drawing::Drawing;
use super::element::Element;
use super::plane::{Point, Rect, point};
use super::shape::{Ink, Shape, arrow, mark};

/// Half the size of a sign.
pub(crate) const SIGN: Point = point(11.0, 8.0);

pub(crate) struct Key {
    pub meaning: String,
    /// Centred on the origin.
    pub sign: Vec<Shape>,
    pub mark: Option<usize>,
}

impl Drawing {
    /// A key for each sign among these parts.
    pub fn legend<'p>(&self, parts: impl Iterator<Item = &'p Element> + Clone) -> Vec<Key> {
        let disc =
            |radius: f64, ink| Shape::Box(Rect { centre: Point::default(), half: point(radius, radius) }, radius, ink);
        let marks = self.marks.iter().enumerate();
        let marks =
            marks.map(|(number, name)| (name.as_str(), Ink::Mark(number), vec![mark(number, Point::default())]));
        let pointers = self.pointers.iter().enumerate().map(|(lane, name)| {
            let sign = arrow(point(-SIGN.x, 0.0), point(SIGN.x, 0.0), 9.0, Ink::Pointer(lane), Ink::PointerBarb(lane));
            (name.as_str(), Ink::Pointer(lane), sign.to_vec())
        });
        let patch = |ink| Shape::Box(Rect { centre: Point::default(), half: point(9.0, 5.0) }, 2.0, ink);
        let others = [
            ("just moved", Ink::Moved, vec![disc(6.5, Ink::Node), disc(6.0, Ink::Moved)]),
            ("changed", Ink::Changed, vec![patch(Ink::Changed)]),
            ("enabled", Ink::Enabled, vec![disc(6.0, Ink::Enabled)]),
            ("root", Ink::Root, vec![disc(7.0, Ink::Root), disc(4.5, Ink::Node)]),
        ];
        let is_used = |wanted: Ink| {
            parts.clone().any(|part| match part.shape {
                Shape::Line(_, Ink::Trail) => wanted == Ink::Changed,
                Shape::Line(_, ink) | Shape::Polygon(_, ink) | Shape::Box(_, _, ink) => ink == wanted,
                Shape::Text(..) => false,
            })
        };
        let key = |(meaning, ink, sign): (&str, Ink, Vec<Shape>)| {
            let mark = if let Ink::Mark(mark) = ink { Some(mark) } else { None };
            is_used(ink).then(|| Key { meaning: meaning.to_owned(), sign, mark })
        };
        let on_edges = self.on_edges.iter().map(|name| Key {
            meaning: format!("{name} on each edge"),
            sign: vec![patch(Ink::Values)],
            mark: None,
        });
        on_edges.chain(marks.chain(pointers).chain(others).filter_map(key)).collect()
    }
}
