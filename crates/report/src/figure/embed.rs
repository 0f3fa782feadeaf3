//! A place in the plane for each node, with neighbours about 1 apart.

use std::f64::consts::{PI, TAU};

use stabcheck_network::{Network, distances};

use super::plane::{Point, point};

/// A longer path is bent into a circle, and a tree with more leaves is not drawn in levels.
const WIDEST_ROW: usize = 10;
const PASSES: usize = 120;
/// A graph with a cycle and at most this many nodes lies on a circle.
const FEW_NODES: usize = 5;
/// An edge must pass no nearer to a node than this, unless there are too many nodes for a circle to do better.
const CLEARANCE: f64 = 0.1;
const MANY_NODES: usize = 30;

/// Each node's neighbours, whatever the edges' directions.
pub(super) fn neighbors(network: &Network) -> Vec<Vec<usize>> {
    let around = |(outs, ins): (&Vec<usize>, &Vec<usize>)| {
        outs.iter().chain(ins.iter().filter(|node| !outs.contains(node))).copied().collect()
    };
    network.outs.iter().zip(&network.ins).map(around).collect()
}

/// Rings and small or dense graphs lie on a circle, where no edge can pass through a node.
pub(super) fn embed(network: &Network) -> Vec<Point> {
    let neighbors = neighbors(network);
    let nodes = neighbors.len();
    let edges = neighbors.iter().map(Vec::len).sum::<usize>() / 2;
    let distances: Vec<_> = (0..nodes).map(|node| distances_from(&neighbors, node)).collect();
    let is_tree = edges + 1 == nodes && !distances[0].contains(&nodes);
    let is_thin = neighbors.iter().all(|around| around.len() <= 2);
    let leaves: Vec<_> = (0..nodes).filter(|&node| neighbors[node].len() <= 1).collect();
    if is_tree && is_thin && nodes <= WIDEST_ROW {
        return distances[leaves[0]].iter().map(|&along| point(along as f64, 0.0)).collect();
    }
    if is_tree && !is_thin && leaves.len() <= WIDEST_ROW {
        let middle = (0..nodes).min_by_key(|&node| distances[node].iter().max());
        return in_levels(&neighbors, &distances, network.root.or(middle).unwrap_or(0));
    }
    let circle = on_circle(&walk_order(&neighbors, leaves.first().copied().unwrap_or(0)));
    let has_most_edges = 3 * edges >= nodes * (nodes - 1);
    if is_thin || (edges >= nodes && (nodes <= FEW_NODES || has_most_edges)) {
        return circle;
    }
    let candidates = [circle.clone(), by_landmarks(&distances)].map(|start| relaxed(start, &distances));
    let clear = candidates.into_iter().filter(|points| clearance(points, &neighbors) > CLEARANCE || nodes > MANY_NODES);
    clear.min_by(|a, b| stress(a, &distances).total_cmp(&stress(b, &distances))).map_or(circle, upright)
}

/// A node that cannot be reached gets the number of nodes as its distance.
fn distances_from(neighbors: &[Vec<usize>], source: usize) -> Vec<usize> {
    distances(neighbors, source).into_iter().map(|distance| distance.min(neighbors.len())).collect()
}

/// Depth first, so that a ring comes out in its own order.
fn walk_order(neighbors: &[Vec<usize>], first: usize) -> Vec<usize> {
    let mut order = Vec::new();
    let mut open: Vec<_> = (0..neighbors.len()).rev().chain([first]).collect();
    while let Some(node) = open.pop() {
        if !order.contains(&node) {
            order.push(node);
            open.extend(neighbors[node].iter().rev());
        }
    }
    order
}

fn on_circle(order: &[usize]) -> Vec<Point> {
    let nodes = order.len() as f64;
    let radius = 0.5 / (PI / nodes.max(2.0)).sin();
    let first = -PI / 2.0 - if order.len().is_multiple_of(2) { PI / nodes } else { 0.0 };
    let mut points = vec![Point::default(); order.len()];
    for (position, &node) in order.iter().enumerate() {
        points[node] = Point::at_angle(first + TAU * position as f64 / nodes) * radius;
    }
    points
}

/// A tree hung from its top, with each node over the middle of its children.
fn in_levels(neighbors: &[Vec<usize>], distances: &[Vec<usize>], top: usize) -> Vec<Point> {
    let depth = &distances[top];
    let mut points = vec![Point::default(); neighbors.len()];
    let mut next_leaf = 0.0;
    for node in walk_order(neighbors, top).into_iter().rev() {
        let children: Vec<_> = neighbors[node].iter().filter(|&&child| depth[child] > depth[node]).collect();
        if children.is_empty() {
            next_leaf -= 1.0;
        }
        let total: f64 = children.iter().map(|&&child| points[child].x).sum();
        let x = if children.is_empty() { next_leaf } else { total / children.len() as f64 };
        points[node] = point(x, 0.9 * depth[node] as f64);
    }
    points
}

/// A first guess that does not fold a grid: each axis runs between two nodes that are far apart.
fn by_landmarks(distances: &[Vec<usize>]) -> Vec<Point> {
    let furthest = |score: &dyn Fn(usize) -> usize| (0..distances.len()).max_by_key(|&node| score(node)).unwrap_or(0);
    let west = furthest(&|node| distances[0][node]);
    let east = furthest(&|node| distances[west][node]);
    let north = furthest(&|node| distances[west][node].min(distances[east][node]) * 2 + distances[0][node] / 2);
    let south = furthest(&|node| distances[north][node]);
    let between = |a: usize, b: usize, node: usize| (distances[a][node] as f64 - distances[b][node] as f64) / 2.0;
    // Nodes with the same distances must not start in one place.
    let place =
        |node| point(between(west, east, node), between(north, south, node)) + Point::at_angle(node as f64) * 0.2;
    (0..distances.len()).map(place).collect()
}

/// Moves each node to where its distances to the others are closest to those in the graph: the stress
/// majorization of Gansner, Koren and North, one node at a time.
fn relaxed(mut points: Vec<Point>, distances: &[Vec<usize>]) -> Vec<Point> {
    for node in (0..PASSES).flat_map(|_| 0..distances.len()) {
        let mut sum = Point::default();
        let mut total = 0.0;
        for (&other, &distance) in points.iter().zip(&distances[node]).filter(|(_, distance)| **distance > 0) {
            let weight = 1.0 / (distance * distance) as f64;
            sum = sum + (other + (points[node] - other).direction() * distance as f64) * weight;
            total += weight;
        }
        points[node] = sum * (1.0 / total);
    }
    points
}

fn stress(points: &[Point], distances: &[Vec<usize>]) -> f64 {
    let pairs = (0..points.len()).flat_map(|p| (0..p).map(move |q| (p, q)));
    pairs.map(|(p, q)| ((points[p] - points[q]).length() / distances[p][q] as f64 - 1.0).powi(2)).sum()
}

/// How near an edge comes to a node that is not one of its ends.
fn clearance(points: &[Point], neighbors: &[Vec<usize>]) -> f64 {
    let edges = neighbors.iter().enumerate().flat_map(|(p, around)| around.iter().map(move |&q| (p, q)));
    let passing = edges.flat_map(|(p, q)| {
        let others = (0..points.len()).filter(move |&node| node != p && node != q);
        others.map(move |node| points[node].distance_to_segment(points[p], points[q]))
    });
    passing.fold(f64::INFINITY, f64::min)
}

/// Turned so that the least rectangle holds it, wider than tall, with node 0 towards the top left.
fn upright(points: Vec<Point>) -> Vec<Point> {
    let turned = |degrees: usize| {
        let axis = Point::at_angle((degrees as f64).to_radians());
        points.iter().map(|place| point(place.dot(axis), -place.dot(axis.left()))).collect::<Vec<_>>()
    };
    let cost = |points: &[Point]| {
        let extent = |of: fn(&Point) -> f64| {
            points.iter().map(of).fold(f64::MIN, f64::max) - points.iter().map(of).fold(f64::MAX, f64::min)
        };
        let width = extent(|place| place.x);
        let height = extent(|place| place.y);
        // Each axis has a margin for the labels, and the last term prefers the lower of two equal areas.
        (width + 1.0) * (height + 0.7) + 0.01 * height
    };
    let best = (0..180).map(turned).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or_default();
    let middle = best.iter().fold(Point::default(), |sum, &place| sum + place) * (1.0 / best.len() as f64);
    let flip = middle - best[0];
    best.iter().map(|place| point(place.x * flip.x.signum(), place.y * flip.y.signum())).collect()
}
