//! Points and rectangles. The y axis points down, as in SVG.

use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Default)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
}

pub(super) const fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    pub fn at_angle(angle: f64) -> Self {
        point(angle.cos(), angle.sin())
    }

    pub fn angle(self) -> f64 {
        self.y.atan2(self.x)
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// Of length 1, unless it is 0.
    pub fn direction(self) -> Self {
        self * (1.0 / self.length().max(1e-9))
    }

    /// A quarter turn to the left.
    pub fn left(self) -> Self {
        point(self.y, -self.x)
    }

    pub fn distance_to_segment(self, from: Self, to: Self) -> f64 {
        let along = to - from;
        let share = ((self - from).dot(along) / along.dot(along).max(1e-9)).clamp(0.0, 1.0);
        (self - (from + along * share)).length()
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        point(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        point(self.x * factor, self.y * factor)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Rect {
    pub centre: Point,
    /// Half its width and half its height.
    pub half: Point,
}

impl Rect {
    pub fn between(top_left: Point, bottom_right: Point) -> Self {
        Self { centre: (top_left + bottom_right) * 0.5, half: (bottom_right - top_left) * 0.5 }
    }

    pub fn top_left(self) -> Point {
        self.centre - self.half
    }

    pub fn bottom_right(self) -> Point {
        self.centre + self.half
    }

    pub fn size(self) -> Point {
        self.half * 2.0
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { half: self.half + point(margin, margin), ..self }
    }

    pub fn union(self, other: Self) -> Self {
        let left = self.top_left().x.min(other.top_left().x);
        let top = self.top_left().y.min(other.top_left().y);
        let right = self.bottom_right().x.max(other.bottom_right().x);
        let bottom = self.bottom_right().y.max(other.bottom_right().y);
        Self::between(point(left, top), point(right, bottom))
    }

    pub fn overlaps(self, other: Self) -> bool {
        let apart = self.centre - other.centre;
        let reach = self.half + other.half;
        apart.x.abs() < reach.x && apart.y.abs() < reach.y
    }

    /// Its own point that is nearest to another.
    pub fn nearest(self, to: Point) -> Point {
        let low = self.top_left();
        let high = self.bottom_right();
        point(to.x.clamp(low.x, high.x), to.y.clamp(low.y, high.y))
    }

    /// How far it reaches from its centre in a direction.
    pub fn reach(self, direction: Point) -> f64 {
        self.half.x * direction.x.abs() + self.half.y * direction.y.abs()
    }

    /// Whether a segment passes through it. It does unless an axis or the segment's normal separates them.
    pub fn is_crossed(self, from: Point, to: Point) -> bool {
        let along = to - from;
        let around = Self { centre: from + along * 0.5, half: point(along.x.abs(), along.y.abs()) * 0.5 };
        self.overlaps(around) && (self.centre - from).dot(along.left()).abs() < self.reach(along.left())
    }
}
