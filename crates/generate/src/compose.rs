//! Random compositions of layers.

use stabcheck_lang::Source;

use crate::dice::Dice;
use crate::layer::{Exports, Layer};
use crate::shape::Shape;

pub struct Files<'a> {
    pub dice: &'a mut Dice,
    pub shape: &'a Shape,
    /// The files written so far, but for the main one.
    pub parts: Vec<Source>,
}

impl Files<'_> {
    /// The declarations of a file with one to three layers, which together should have `room` configurations.
    pub fn body(&mut self, layers: usize, room: f64) -> (String, Vec<Exports>) {
        if layers == 1 {
            let (text, exports) = Layer::new(self.dice, self.shape, room, None).write();
            return (text, vec![exports]);
        }
        // Three layers nest either in the lower part's own file, or in this file's `compose`.
        let lower_layers = if self.dice.flip() { layers - 1 } else { 1 };
        let (mut text, mut exports) = self.part("lower", lower_layers, room.powf(lower_layers as f64 / layers as f64));
        let room_left = |exports: &[Exports]| exports.iter().fold(room, |room, layer| room / layer.size);
        let has_middle = lower_layers + 1 < layers;
        if has_middle {
            let (line, middle) = self.part("middle", 1, room_left(&exports).sqrt());
            text += &line;
            exports.extend(middle);
        }
        let mut top = if self.dice.flip() {
            let (line, upper) = self.part("upper", 1, room_left(&exports));
            text += &line;
            exports.extend(upper);
            "upper".to_owned()
        } else {
            let (own_text, own) = Layer::new(self.dice, self.shape, room_left(&exports), Some("lower")).write();
            text += &own_text;
            exports.push(own);
            "self".to_owned()
        };
        if has_middle {
            top = self.composition("middle", &top);
        }
        (format!("{text}compose {}\n", self.composition("lower", &top)), exports)
    }

    /// Writes a file, and gives the line that uses it.
    fn part(&mut self, name: &str, layers: usize, room: f64) -> (String, Vec<Exports>) {
        let (mut body, mut exports) = self.body(layers, room);
        if exports.iter().all(|layer| !layer.prefix.is_empty()) {
            // It has no layer of its own, so it passes on the definitions that a layer above it may read.
            body += "def b0 = lower.b0\ndef b1 = upper.b1\ndef i0 = lower.i0 + upper.i0\n";
        }
        let file = format!("{name}{}.stab", self.parts.len());
        self.parts.push(Source::new(&file, self.shape.header(name) + &body));
        exports.iter_mut().for_each(|layer| layer.prefix = format!("{name}.{}", layer.prefix));
        (format!("use {name} = \"{file}\"\n"), exports)
    }

    fn composition(&mut self, a: &str, b: &str) -> String {
        let (a, b) = if self.dice.flip() { (a, b) } else { (b, a) };
        match self.dice.below(3) {
            0 => format!("parallel({a}, {b})"),
            1 => format!("priority({a}, {b})"),
            _ => format!("crossover(weak: {a}, strong: {b})"),
        }
    }
}
