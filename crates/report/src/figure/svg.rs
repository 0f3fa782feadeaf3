//! Shapes as SVG. Their looks are attributes, which every reader knows and a page's style overrides.

use super::plane::Point;
use super::shape::{Font, Ink, Markup, Shape, rounded};
use crate::words::xml_text;

pub(crate) struct Svg;

impl Markup for Svg {
    fn escape(&self, text: &str) -> String {
        xml_text(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    }

    fn shape(&self, shape: &Shape, ending: &str) -> String {
        match shape {
            Shape::Line(points, ink) => format!("<polyline points=\"{}\" {}/>\n", listed(points), looks(*ink)),
            Shape::Polygon(points, ink) => format!("<polygon points=\"{}\" {}/>\n", listed(points), looks(*ink)),
            Shape::Box(rect, radius, ink) => {
                let place = coordinates(rect.top_left());
                format!("<rect {place} {} rx=\"{}\" {}/>\n", extent(rect.size()), rounded(*radius), looks(*ink))
            }
            Shape::Text(at, text, font) => {
                // Not every reader can centre a line vertically, so this gives its baseline.
                let baseline = coordinates(Point { y: at.y + 0.34 * font.size(), ..*at });
                format!("<text {baseline} {}>{}{ending}</text>\n", type_face(*font), self.escape(text))
            }
        }
    }

    fn shifted(&self, body: &str, by: Point) -> String {
        format!("<g transform=\"translate({} {})\">\n{body}</g>\n", rounded(by.x), rounded(by.y))
    }

    fn document(&self, body: &str, size: Point, title: &str) -> String {
        let width = rounded(size.x);
        let height = rounded(size.y);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" \
             height=\"{height}\">\n<title>{}</title>\n<rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n\
             {body}</svg>\n",
            self.escape(title)
        )
    }
}

fn coordinates(at: Point) -> String {
    format!("x=\"{}\" y=\"{}\"", rounded(at.x), rounded(at.y))
}

fn extent(size: Point) -> String {
    format!("width=\"{}\" height=\"{}\"", rounded(size.x), rounded(size.y))
}

fn listed(points: &[Point]) -> String {
    points.iter().map(|point| format!("{},{}", rounded(point.x), rounded(point.y))).collect::<Vec<_>>().join(" ")
}

fn looks(ink: Ink) -> String {
    let pen = ink.pen();
    let fill = pen.fill.map_or("none".to_owned(), |colour| format!("#{colour:06x}"));
    let stroke = pen.stroke.map(|(colour, width)| format!(" stroke=\"#{colour:06x}\" stroke-width=\"{width}\""));
    let dashes = pen.dashes.map(|(dash, gap)| format!(" stroke-dasharray=\"{dash} {gap}\""));
    format!("class=\"{}\" fill=\"{fill}\"{}{}", pen.class, stroke.unwrap_or_default(), dashes.unwrap_or_default())
}

fn type_face(font: Font) -> String {
    let class = match font {
        Font::Name => "name",
        Font::Value => "value",
        Font::Port => "port",
        Font::Title => "title",
        Font::Caption => "caption",
        Font::Key => "key",
    };
    let family = if font.is_monospace() { "monospace" } else { "serif" };
    let anchor = if font.is_centred() { " text-anchor=\"middle\"" } else { "" };
    let weight = if matches!(font, Font::Name | Font::Title) { " font-weight=\"bold\"" } else { "" };
    format!("class=\"{class}\" font-family=\"{family}\" font-size=\"{}\"{anchor}{weight}", font.size())
}
