//! What a picture is made of, and how each thing looks on paper. One unit is a pixel of the page.

use unicode_width::UnicodeWidthStr;

use super::plane::{Point, Rect, point};

/// The height of a line of values.
pub(super) const LINE: f64 = 15.0;
/// Marks differ in shape as well as in colour, so that they can be told apart in black and white.
pub(super) const MARKS: usize = 6;
pub(super) const MARK_RADIUS: f64 = 5.5;
pub(super) const POINTERS: usize = 3;

#[derive(Clone)]
pub(crate) enum Shape {
    Line(Vec<Point>, Ink),
    Polygon(Vec<Point>, Ink),
    /// With the radius of its corners.
    Box(Rect, f64, Ink),
    /// The point is half way up the line, at its left for [`Font::Value`] and [`Font::Key`] and else in its middle.
    Text(Point, String, Font),
}

/// A way to write shapes.
pub(crate) trait Markup {
    /// The user's text, so that it stays text.
    fn escape(&self, text: &str) -> String;
    /// If the shape is a text, `ending` is appended to it without being escaped.
    fn shape(&self, shape: &Shape, ending: &str) -> String;
    fn shifted(&self, body: &str, by: Point) -> String;
    /// A whole file, whose top left corner is the origin.
    fn document(&self, body: &str, size: Point, title: &str) -> String;
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ink {
    Edge,
    Barb,
    /// From a box of values to what it belongs to.
    Leader,
    Node,
    Root,
    Moved,
    Enabled,
    Mark(usize),
    Pointer(usize),
    PointerBarb(usize),
    Values,
    /// Behind a value that changed.
    Changed,
    /// Behind an edge or a pointer that changed.
    Trail,
}

pub(super) struct Pen {
    /// The CSS class, by which the page's style gives it other colours.
    pub class: String,
    /// A colour and a width.
    pub stroke: Option<(u32, f64)>,
    pub fill: Option<u32>,
    /// The lengths of a dash and of a gap.
    pub dashes: Option<(f64, f64)>,
}

impl Ink {
    pub(super) fn pen(self) -> Pen {
        const GREY: u32 = 0x70_78_85;
        const CHANGED: u32 = 0xff_dd_80;
        const OF_MARKS: [u32; MARKS] = [0xd9_48_0f, 0x0b_85_77, 0xa6_2c_a6, 0x36_4f_c7, 0x5c_94_0d, 0x8a_5a_2b];
        const OF_POINTERS: [u32; POINTERS] = [0x1c_47_b8, 0xb0_20_50, 0x0b_70_45];
        let (class, stroke, fill) = match self {
            Self::Edge => ("edge".to_owned(), Some((GREY, 1.2)), None),
            Self::Barb => ("barb".to_owned(), None, Some(GREY)),
            Self::Leader => ("leader".to_owned(), Some((0xb0_b6_c0, 0.8)), None),
            Self::Node => ("node".to_owned(), Some((GREY, 1.0)), Some(0xff_ff_ff)),
            Self::Root => ("root".to_owned(), Some((GREY, 1.0)), None),
            Self::Moved => ("moved".to_owned(), None, Some(0xb9_cd_f5)),
            Self::Enabled => ("enabled".to_owned(), Some((0, 2.4)), None),
            Self::Mark(mark) => (format!("mark mark{mark}"), None, Some(OF_MARKS[mark])),
            Self::Pointer(lane) => (format!("pointer pointer{lane}"), Some((OF_POINTERS[lane], 2.4)), None),
            Self::PointerBarb(lane) => (format!("tip pointer{lane}"), None, Some(OF_POINTERS[lane])),
            Self::Values => ("values".to_owned(), Some((0xb0_b6_c0, 0.6)), Some(0xff_ff_ff)),
            Self::Changed => ("changed".to_owned(), Some((0x9a_70_00, 0.8)), Some(CHANGED)),
            Self::Trail => ("trail".to_owned(), Some((CHANGED, 8.0)), None),
        };
        let dashes =
            if let Self::Pointer(lane) = self { [None, Some((6.0, 3.0)), Some((2.0, 2.0))][lane] } else { None };
        Pen { class, stroke, fill, dashes }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Font {
    Name,
    Value,
    Port,
    Title,
    Caption,
    /// In a legend.
    Key,
}

impl Font {
    pub(super) fn size(self) -> f64 {
        match self {
            Self::Name | Self::Title => 14.0,
            Self::Value | Self::Caption | Self::Key => 12.0,
            Self::Port => 11.0,
        }
    }

    pub(super) fn is_centred(self) -> bool {
        !matches!(self, Self::Value | Self::Key)
    }

    pub(super) fn is_monospace(self) -> bool {
        matches!(self, Self::Name | Self::Value | Self::Port)
    }

    /// No common font is wider.
    pub(super) fn width(self, text: &str) -> f64 {
        0.61 * self.size() * text.width() as f64
    }
}

/// A line and its head, which is `length` long.
pub(super) fn arrow(from: Point, to: Point, length: f64, line: Ink, head: Ink) -> [Shape; 2] {
    let direction = (to - from).direction();
    let base = to - direction * length;
    let wing = direction.left() * (0.42 * length);
    [Shape::Line(vec![from, base + direction], line), Shape::Polygon(vec![to, base + wing, base - wing], head)]
}

pub(super) fn mark(mark: usize, centre: Point) -> Shape {
    let corners = |count: usize, first_degrees: f64, radius: f64| {
        let angle = |corner: usize| (first_degrees + 360.0 * corner as f64 / count as f64).to_radians();
        let corners = (0..count).map(|corner| centre + Point::at_angle(angle(corner)) * radius);
        Shape::Polygon(corners.collect(), Ink::Mark(mark))
    };
    let radius = MARK_RADIUS;
    match mark {
        0 => Shape::Box(Rect { centre, half: point(radius, radius) * 0.9 }, 0.9 * radius, Ink::Mark(mark)),
        1 => corners(4, 45.0, 1.05 * radius),
        2 => corners(3, -90.0, 1.1 * radius),
        3 => corners(4, 0.0, radius),
        4 => corners(3, 90.0, 1.1 * radius),
        _ => Shape::Box(Rect { centre, half: point(0.4 * radius, radius) }, 0.0, Ink::Mark(mark)),
    }
}

/// With one decimal at most.
pub(super) fn rounded(number: f64) -> f64 {
    // Adding 0 turns -0 into 0.
    (number * 10.0).round() / 10.0 + 0.0
}
