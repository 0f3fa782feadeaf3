//! The gates that circuits are made of, and the clauses that define them.

use batsat::{Lit, Var};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Gate {
    And(Vec<Lit>),
    /// A condition, the value where it holds, and the value where it does not.
    If([Lit; 3]),
    /// See [`Circuit::staircase`](crate::Circuit::staircase).
    Staircase(Vec<(Lit, Lit)>),
}

impl Gate {
    /// Calls `add` with each clause. Its first literal is the output or its negation, so a clause also reads as a
    /// reason for the output's value. Whatever values the operands have, one of the reasons applies.
    pub fn clauses(&self, output: Lit, mut add: impl FnMut(&[Lit])) {
        match self {
            Self::And(parts) => {
                let mut all = vec![output];
                for &part in parts {
                    add(&[!output, part]);
                    all.push(!part);
                }
                add(&all);
            }
            &Self::If([condition, then, otherwise]) => {
                add(&[!output, !condition, then]);
                add(&[output, !condition, !then]);
                add(&[!output, condition, otherwise]);
                add(&[output, condition, !otherwise]);
                add(&[output, !then, !otherwise]);
                add(&[!output, then, otherwise]);
            }
            Self::Staircase(pairs) => {
                let mut lower_rising = !truth();
                for &(falling, rising) in pairs {
                    add(&[output, !falling, !rising]);
                    add(&[!output, falling, lower_rising]);
                    lower_rising = rising;
                }
                add(&[!output, lower_rising]);
            }
        }
    }

    pub fn operands(&self) -> Vec<Lit> {
        match self {
            Self::And(parts) => parts.clone(),
            Self::If(operands) => operands.to_vec(),
            Self::Staircase(pairs) => pairs.iter().flat_map(|&(falling, rising)| [falling, rising]).collect(),
        }
    }
}

/// The first variable of every circuit is always true.
pub fn truth() -> Lit {
    positive(0)
}

/// The literal that says that the variable with this number is true.
#[inline]
pub fn positive(variable: usize) -> Lit {
    Lit::new(Var::unsafe_from_idx(variable as u32), true)
}

/// The number of a literal's variable.
#[inline]
pub fn variable(literal: Lit) -> usize {
    literal.var().idx() as usize
}

/// A literal's position in a table that has two entries for each variable.
#[inline]
pub fn position(literal: Lit) -> usize {
    literal.idx() as usize
}
