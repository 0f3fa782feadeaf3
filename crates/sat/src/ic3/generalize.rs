//! Widens a cube that a frame can block, so that one lemma rules out as much as it can.
//!
//! Each condition is left out in turn, or else loosened if it is a bound. Where a step then enters the cube, the
//! configuration that it comes from may be unreachable too, and is blocked first if that is easy. See Hassan, Bradley
//! and Somenzi, "Better Generalization in IC3", who call it a counterexample to generalization.

use super::frames::Frames;
use super::knob;
use super::vocabulary::{Cube, Word};
use crate::meter::Limited;

/// How many predecessors may be blocked for the sake of one condition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Detours(pub usize);

/// The frame must be able to block the cube, and can block the result.
pub fn generalize(frames: &mut Frames<'_>, mut cube: Cube, frame: usize, detours: Detours) -> Limited<Cube> {
    let mut order = cube.clone();
    order.sort_by(|&a, &b| frames.activity(a).total_cmp(&frames.activity(b)));
    if knob("ATOMLAST", 0) > 0 {
        order.sort_by_key(|&word| frames.vocabulary.is_atom(word));
    }
    let mut kept: Vec<Word> = Vec::new();
    if knob("PARENT", 0) > 0
        && let Some(parent) = frames.covering(&cube, frame - 1)
    {
        order.retain(|word| !parent.contains(word));
    }
    for word in order {
        if !cube.contains(&word) {
            continue;
        }
        let without = cube.iter().copied().filter(|&other| other != word).collect();
        match blockable(frames, without, frame, &kept, detours)? {
            Some(wider) => cube = wider,
            None => kept.push(word),
        }
    }
    if knob("LOOSEN", 1) > 0 {
        for word in kept {
            cube = loosen(frames, cube, word, frame)?;
        }
    }
    Ok(cube)
}

/// Moves a bound down its ladder as far as it will go: in ever longer strides, and then by halves.
fn loosen(frames: &mut Frames<'_>, mut cube: Cube, mut word: Word, frame: usize) -> Limited<Cube> {
    let mut lowest = frames.vocabulary[word].ladder;
    let mut stride = 1;
    while lowest < word
        && let Ok(at) = cube.binary_search(&word)
    {
        let rung = word - stride.min((word - lowest).div_ceil(2));
        let mut looser = cube.clone();
        looser[at] = rung;
        if frames.has_start(&looser)? || frames.is_entered(&looser, frame)? {
            lowest = rung + 1;
        } else {
            cube = frames.needed_part(&looser)?;
            word = rung;
            stride *= 2;
        }
    }
    Ok(cube)
}

/// A part of the cube that the frame can block, and that has the kept words.
fn blockable(
    frames: &mut Frames<'_>,
    mut cube: Cube,
    frame: usize,
    kept: &[Word],
    detours: Detours,
) -> Limited<Option<Cube>> {
    let mut detours_left = if frame > 1 { detours.0 } else { 0 };
    loop {
        if frames.has_start(&cube)? {
            return Ok(None);
        }
        if !frames.is_entered(&cube, frame)? {
            return frames.needed_part(&cube).map(Some);
        }
        let joined = frames.part_that_held(&cube);
        if detours_left > 0 {
            detours_left -= 1;
            let (_, predecessor) = frames.predecessor(&cube)?;
            if !frames.has_start(&predecessor)? && !frames.is_entered(&predecessor, frame - 1)? {
                let predecessor = frames.needed_part(&predecessor)?;
                let predecessor = generalize(frames, predecessor, frame - 1, Detours(0))?;
                frames.block(predecessor, frame - 1)?;
                continue;
            }
        }
        // Any part of the cube that can be blocked must have the predecessor in it.
        if knob("JOIN", 1) == 0 || kept.iter().any(|word| cube.contains(word) && !joined.contains(word)) {
            return Ok(None);
        }
        cube = joined;
    }
}
