//! Seeded random protocols, as source text, on which two implementations can be compared.
//! It is for tests only, and never runs a protocol.

mod compose;
mod data;
mod dice;
mod faults;
mod layer;
mod properties;
mod shape;

use std::fmt;
use std::sync::Arc;

use stabcheck_lang::model::Source;
use stabcheck_lang::{Embedded, FaultModel, Instance, Request, compile};
use stabcheck_network::Network;
use stabcheck_semantics::instantiate;

use crate::compose::Files;
pub use crate::data::data_case;
use crate::dice::Dice;
use crate::shape::Shape;

/// A protocol, and a network of its family that meets its `requires`. It may fail when it runs, or have no start.
#[derive(Clone, Debug)]
pub struct Case {
    pub seed: u64,
    pub source: Source,
    /// The files that it uses.
    pub parts: Vec<Source>,
    pub network: Network,
    /// For `--from`.
    pub from: Option<String>,
    pub fault_model: FaultModel,
    /// Whether it computes with integers near the limits of 64 bits, which other checkers may lack.
    pub nears_overflow: bool,
}

impl Case {
    fn new(seed: u64, source: Source, network: Network) -> Self {
        let fault_model = FaultModel::default();
        Self { seed, source, parts: Vec::new(), network, from: None, fault_model, nears_overflow: false }
    }

    pub fn instance(&self) -> Instance {
        let compiled = compile(&self.request(), &Embedded(&self.parts)).unwrap_or_else(|why| panic!("{why}\n{self}"));
        instantiate(&Arc::new(compiled.protocol), &self.network).unwrap_or_else(|why| panic!("{why}\n{self}"))
    }

    pub fn request(&self) -> Request {
        Request { from: self.from.clone(), fault_model: self.fault_model.clone(), ..Request::new(self.source.clone()) }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "seed {}, from {:?}, {:?}, on {:?}", self.seed, self.from, self.fault_model, self.network)?;
        self.parts.iter().chain([&self.source]).try_for_each(|file| write!(f, "--- {}\n{}", file.name, file.text))
    }
}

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
    // Three layers have at least 512 configurations on the smallest cycle.
    let layers = *dice.pick(&[1, 1, 1, 1, 1, 1, 2, if room < 512.0 { 2 } else { 3 }]);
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
