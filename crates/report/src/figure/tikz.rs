//! Shapes as TikZ, which needs no library of TikZ.

use super::plane::Point;
use super::shape::{Font, Ink, Markup, Shape, rounded};
use crate::tabular::escape;

/// TeX's points for each unit of a drawing. At this scale, values are set in 8 pt.
const SCALE: f64 = 0.6;

/// A page of its own is this many points larger than the figure.
const MARGINS: f64 = 6.0;

pub(crate) struct Tikz;

impl Markup for Tikz {
    fn escape(&self, text: &str) -> String {
        // In a typewriter font these are letters, and LaTeX's own would come from a font that is wider.
        let pieces = text.split_inclusive(['{', '}']).map(|piece| match piece.strip_suffix(['{', '}']) {
            Some(before) => format!("{}\\texttt{{\\char{}}}", escape(before), piece.as_bytes()[before.len()]),
            None => escape(piece),
        });
        pieces.collect()
    }

    fn shape(&self, shape: &Shape, ending: &str) -> String {
        match shape {
            Shape::Line(points, ink) => format!("\\path[{}] {};\n", looks(*ink), joined(points)),
            Shape::Polygon(points, ink) => format!("\\path[{}] {} -- cycle;\n", looks(*ink), joined(points)),
            Shape::Box(rect, radius, ink) => {
                let looks = looks(*ink);
                let from = place(rect.top_left());
                let to = place(rect.bottom_right());
                // Corners that meet must not pass each other once rounded.
                let radius = (radius * SCALE * 10.0 - 0.5).floor().max(0.0) / 10.0;
                format!("\\path[{looks}, rounded corners={radius}pt] {from} rectangle {to};\n")
            }
            Shape::Text(at, text, font) => {
                let anchor = if font.is_centred() { "base" } else { "base west" };
                let baseline = place(Point { y: at.y + 0.3 * font.size(), ..*at });
                let text = self.escape(text);
                format!("\\node[anchor={anchor}, font={}] at {baseline} {{{text}{ending}}};\n", type_face(*font))
            }
        }
    }

    fn shifted(&self, body: &str, by: Point) -> String {
        format!("\\begin{{scope}}[shift={{{}}}]\n{body}\\end{{scope}}\n", place(by))
    }

    fn document(&self, body: &str, size: Point, title: &str) -> String {
        let title = title.replace(|letter: char| letter.is_control() || letter == '^', " ");
        let width = (size.x * SCALE).ceil() + MARGINS;
        let height = (size.y * SCALE).ceil() + MARGINS;
        let corner = place(size);
        format!(
            r"% {title}
% With \usepackage{{tikz}}, \input this file in a figure. It also compiles by itself.
\ifdefined\tikzpicture\let\stabcheckend\relax\else
  \documentclass{{article}}
  \usepackage[paperwidth={width}pt, paperheight={height}pt, margin=2pt]{{geometry}}
  \usepackage{{tikz}}
  \pagestyle{{empty}}\setlength\parindent{{0pt}}
  \begin{{document}}\def\stabcheckend{{\end{{document}}}}
\fi
% It shrinks if it is wider than the line or taller than the page.
\resizebox{{!}}{{\ifdim\height>\textheight 0.9\textheight\else\height\fi}}{{%
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tikzpicture}}[x={SCALE}pt, y=-{SCALE}pt, inner sep=0pt]
\useasboundingbox (0,0) rectangle {corner};
{body}\end{{tikzpicture}}}}}}%
\stabcheckend
"
        )
    }
}

fn place(point: Point) -> String {
    format!("({},{})", rounded(point.x), rounded(point.y))
}

fn joined(points: &[Point]) -> String {
    points.iter().map(|&point| place(point)).collect::<Vec<_>>().join(" -- ")
}

fn looks(ink: Ink) -> String {
    let pen = ink.pen();
    let colour = |rgb: u32| format!("{{rgb,255:red,{};green,{};blue,{}}}", rgb >> 16, (rgb >> 8) & 255, rgb & 255);
    let points = |length: f64| format!("{:.2}pt", length * SCALE);
    let options = [
        pen.stroke.map(|(rgb, width)| format!("draw={}, line width={}", colour(rgb), points(width))),
        pen.fill.map(|rgb| format!("fill={}", colour(rgb))),
        pen.dashes.map(|(dash, gap)| format!("dash pattern=on {} off {}", points(dash), points(gap))),
    ];
    options.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// The sizes are fixed, since the document's own may be larger than the boxes allow.
fn type_face(font: Font) -> &'static str {
    match font {
        Font::Name => r"\fontsize{9}{9}\ttfamily",
        Font::Value | Font::Port => r"\fontsize{8}{8}\ttfamily",
        Font::Title => r"\fontsize{8}{8}\bfseries",
        Font::Caption | Font::Key => r"\fontsize{8}{8}\selectfont",
    }
}
