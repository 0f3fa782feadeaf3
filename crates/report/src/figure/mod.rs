//! Networks drawn with their values and marks, for the page and for print.
//!
//! A [`Drawing`] is laid out once for a whole trace, so that nothing moves or overlaps at any step. It is a list
//! of [`Element`]s, each a shape and the condition under which it shows. The page, SVG and TikZ all use that list.
//!
//! `content` says what must be drawn, `embed` and `place` where, and `paint` with which shapes; `drawing` joins them.
//! `row` sets some steps side by side over a `legend`, and `svg` and `tikz` write the result.

mod content;
mod drawing;
mod element;
mod embed;
mod legend;
mod paint;
mod place;
mod plane;
mod row;
mod shape;
mod steps;
mod svg;
mod tikz;

pub(crate) use content::Medium;
pub(crate) use drawing::Drawing;
pub(crate) use element::{Element, When};
pub(crate) use legend::SIGN;
pub(crate) use plane::Rect;
pub use row::NoFigure;
pub(crate) use row::{figure, template};
pub(crate) use shape::{Markup, Shape};
pub use steps::Steps;
pub(crate) use svg::Svg;
pub(crate) use tikz::Tikz;
