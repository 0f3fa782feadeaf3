//! Whole random protocols: layers of rules, with their starts and properties.

use stabcheck_lang::Source;

use crate::case::Case;
use crate::compose::Files;
use crate::dice::Dice;
use crate::shape::Shape;
use crate::{faults, properties};

/// Three layers have at least so many configurations on the smallest cycle.
const ROOM_FOR_THREE_LAYERS: f64 = 512.0;

/// With up to about 20,000 configurations.
pub fn case(seed: u64) -> Case {
    case_within(seed, 20_000)
}

/// With up to about this many configurations.
pub fn case_within(seed: u64, configurations: u64) -> Case {
    write(seed, &mut Dice::new(seed), configurations, properties::write)
}

/// With specifications such as `stable`, and perhaps Byzantine nodes, stale reads, unreliable channels and a ghost.
pub fn faulty_case(seed: u64, configurations: u64) -> Case {
    let dice = &mut Dice::new(!seed);
    loop {
        let room = (configurations as f64).powf(faults::ROOM) as u64;
        let mut case = write(seed, dice, room, properties::write_specifications);
        faults::add(dice, &mut case);
        // Only the instance shows how many copies there are.
        if case.instance().configurations() <= configurations.into() {
            return case;
        }
    }
}

fn write(seed: u64, dice: &mut Dice, configurations: u64, properties: properties::Write) -> Case {
    let room = (configurations as f64).powf(*dice.pick(&[0.35, 0.55, 0.7, 0.8, 0.8, 0.9, 0.9, 1.0]));
    let layers = *dice.pick(&[1, 1, 1, 1, 1, 1, 2, if room < ROOM_FOR_THREE_LAYERS { 2 } else { 3 }]);
    let shape = Shape::new(dice, room.powf(1.0 / layers as f64));
    let mut files = Files { dice, shape: &shape, parts: Vec::new() };
    let (body, exports) = files.body(layers, room);
    let parts = files.parts;
    let requirement = shape.requirement(dice);
    let (properties, from) = properties(dice, &shape, &exports);
    let source = Source::new("random.stab", shape.header("random") + &requirement + &body + &properties);
    Case { parts, from, nears_overflow: shape.nears_overflow, ..Case::new(seed, source, shape.network) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_construct_is_written_and_compiles() {
        let constructs = [
            "\naction ",
            "(first_argument",
            "\nrequires ",
            " ** ",
            "product(",
            "min((",
            "let (",
            "send ping_",
            "send data_",
            ", priority(",
            "lower.lower.",
            "].target == succ",
            "9223372036854775807",
            "drops when full",
        ];
        let mut written = constructs.map(|_| 0);
        for case in (0..500).map(case) {
            if let Err(why) = stabcheck_lang::compile(&case.request(), &stabcheck_lang::Embedded(&case.parts)) {
                panic!("{why}\n{case}");
            }
            let text = case.to_string();
            written.iter_mut().zip(constructs).for_each(|(times, words)| *times += usize::from(text.contains(words)));
        }
        assert!(!written.contains(&0), "{:?}", Vec::from_iter(constructs.iter().zip(written)));
    }
}
