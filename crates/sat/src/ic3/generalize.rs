//! Widens a cube that a frame can block, so that one lemma rules out as much as it can.
//!
//! Each condition is left out in turn, or else loosened if it is a bound. Where a step then enters the cube, the
//! configuration that it comes from may be unreachable too, and a *detour* blocks that first. See Hassan, Bradley and
//! Somenzi, "Better Generalization in IC3", who call it a counterexample to generalization.

use super::frames::Frames;
use super::vocabulary::{Cube, Word};
use crate::meter::Limited;

/// The frame must be able to block the cube, and can block the result. Each condition is worth so many detours.
pub fn generalize(frames: &mut Frames<'_>, mut cube: Cube, frame: usize, detours: usize) -> Limited<Cube> {
    let mut candidates = frames.most_active_first(&cube);
    // What the frame before needed of this cube will nearly always be needed here too.
    if let Some(parent) = frames.covering(&cube, frame - 1) {
        candidates.retain(|word| !parent.contains(word));
    }
    for &word in candidates.iter().rev() {
        if let Ok(at) = cube.binary_search(&word) {
            let mut without = cube.clone();
            without.remove(at);
            if can_block(frames, &without, frame, detours)? {
                cube = frames.needed_part(&without)?;
            }
        }
    }
    for word in candidates {
        cube = loosen(frames, cube, word, frame)?;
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
        if can_block(frames, &looser, frame, 0)? {
            cube = frames.needed_part(&looser)?;
            word = rung;
            stride *= 2;
        } else {
            lowest = rung + 1;
        }
    }
    Ok(cube)
}

/// Whether the frame can block the cube, after at most so many detours. If so, the last query has shown it.
fn can_block(frames: &mut Frames<'_>, cube: &[Word], frame: usize, mut detours: usize) -> Limited<bool> {
    if frames.has_start(cube)? {
        return Ok(false);
    }
    while frames.is_entered(cube, frame)? {
        if detours == 0 || frame == 1 {
            return Ok(false);
        }
        detours -= 1;
        let predecessor = frames.predecessor(cube)?.cube;
        if !can_block(frames, &predecessor, frame - 1, 0)? {
            return Ok(false);
        }
        let needed = frames.needed_part(&predecessor)?;
        let wide = generalize(frames, needed, frame - 1, 0)?;
        frames.block(wide, frame - 1)?;
    }
    Ok(true)
}
