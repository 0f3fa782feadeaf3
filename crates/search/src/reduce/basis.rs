//! Linear algebra modulo numbers that need not be prime.
//!
//! Only units are ever pivots. So the coordinates take every value equally often, and where a form
//! cannot be reached with units the basis takes in more than it must, which is always sound.

use std::collections::BTreeMap;

/// A sum of multiples of digits that all have the modulus as their size.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LinearForm {
    pub modulus: u64,
    /// By ascending digit, with no factor 0.
    pub parts: Vec<(usize, u64)>,
}

impl LinearForm {
    pub fn unit(digit: usize, modulus: u64) -> Self {
        Self { modulus, parts: vec![(digit, 1)] }
    }

    pub fn zero(modulus: u64) -> Self {
        Self { modulus, parts: Vec::new() }
    }

    pub fn factor(&self, digit: usize) -> Option<u64> {
        self.parts.iter().find(|part| part.0 == digit).map(|part| part.1)
    }

    pub fn at(&self, digits: &[u64]) -> u64 {
        let mut sum = 0;
        for &(digit, factor) in &self.parts {
            // Most factors are 1, and need no division.
            sum += if factor == 1 { digits[digit] } else { self.times(digits[digit], factor) };
            sum -= if sum >= self.modulus { self.modulus } else { 0 };
        }
        sum
    }

    fn times(&self, a: u64, b: u64) -> u64 {
        match a.checked_mul(b) {
            Some(product) => product % self.modulus,
            None => (u128::from(a) * u128::from(b) % u128::from(self.modulus)) as u64,
        }
    }

    pub fn add(&mut self, other: &Self, times: u64) {
        for &(digit, factor) in &other.parts {
            let added = self.times(factor, times);
            match self.parts.binary_search_by_key(&digit, |part| part.0) {
                Ok(place) => self.parts[place].1 = (self.parts[place].1 + added) % self.modulus,
                Err(place) => self.parts.insert(place, (digit, added)),
            }
        }
        self.parts.retain(|part| part.1 != 0);
    }

    fn scaled(&self, times: u64) -> Self {
        let mut scaled = Self::zero(self.modulus);
        scaled.add(self, times);
        scaled
    }
}

/// By the extended algorithm of Euclid.
fn inverse(value: u64, modulus: u64) -> Option<u64> {
    // Each remainder is its factor times the value, modulo the modulus.
    let mut remainders = [modulus as i64, value as i64];
    let mut factors = [0, 1];
    while remainders[1] != 0 {
        let quotient = remainders[0] / remainders[1];
        remainders = [remainders[1], remainders[0] - quotient * remainders[1]];
        factors = [factors[1], factors[0] - quotient * factors[1]];
    }
    (remainders[0] == 1).then(|| factors[0].rem_euclid(modulus as i64) as u64)
}

/// Forms in reduced echelon form, by pivot. Each has its expression in the forms that were inserted.
#[derive(Default)]
pub struct Echelon {
    pub rows: BTreeMap<usize, (LinearForm, LinearForm)>,
}

impl Echelon {
    /// Says whether the form added a row. If it can neither add one nor be expressed, gives what is left of it.
    pub fn insert(&mut self, form: &LinearForm) -> Result<bool, LinearForm> {
        let modulus = form.modulus;
        let mut rest = form.clone();
        let mut expression = LinearForm::unit(self.rows.len(), modulus);
        for &(digit, factor) in &form.parts {
            if let Some(row) = self.rows.get(&digit) {
                rest.add(&row.0, modulus - factor);
                expression.add(&row.1, modulus - factor);
            }
        }
        let unit = rest.parts.iter().find_map(|&(digit, factor)| Some((digit, inverse(factor, modulus)?)));
        let Some((pivot, inverse)) = unit else { return if rest.parts.is_empty() { Ok(false) } else { Err(rest) } };
        let new = (rest.scaled(inverse), expression.scaled(inverse));
        for row in self.rows.values_mut() {
            if let Some(factor) = row.0.factor(pivot) {
                row.0.add(&new.0, modulus - factor);
                row.1.add(&new.1, modulus - factor);
            }
        }
        self.rows.insert(pivot, new);
        Ok(true)
    }
}

#[derive(PartialEq, Eq)]
pub struct Basis {
    /// Forms of the plain digits.
    pub coordinates: Vec<LinearForm>,
    /// Each plain digit as a form of the coordinates, in one configuration that has them.
    pub section: Vec<LinearForm>,
}

impl Basis {
    /// Coordinates that determine all the forms, taken from the earliest of them.
    pub fn spanning(forms: Vec<LinearForm>, digits: usize) -> Self {
        let mut echelon = Echelon::default();
        let mut coordinates = Vec::new();
        let mut pending: Vec<_> = forms.into_iter().rev().filter(|form| form.modulus > 1).collect();
        while let Some(form) = pending.pop() {
            match echelon.insert(&form) {
                Ok(true) => coordinates.push(form),
                Ok(false) => {}
                Err(rest) => pending.extend(rest.parts.iter().map(|part| LinearForm::unit(part.0, rest.modulus))),
            }
        }
        let mut section = vec![LinearForm::zero(1); digits];
        for (pivot, (_, expression)) in echelon.rows {
            section[pivot] = expression;
        }
        Self { coordinates, section }
    }

    /// A form that the coordinates determine, as a form of them.
    pub fn express(&self, plain: &LinearForm) -> LinearForm {
        let mut form = LinearForm::zero(plain.modulus);
        plain.parts.iter().for_each(|&(digit, factor)| form.add(&self.section[digit], factor));
        form
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coordinates_are_uniform_and_determine_every_pair_of_forms() {
        for modulus in [4u64, 6] {
            let vector = |number: u64| vec![number % modulus, number / modulus];
            let form = |number| LinearForm {
                modulus,
                parts: vector(number).into_iter().enumerate().filter(|part| part.1 != 0).collect(),
            };
            let all = modulus * modulus;
            for forms in (0..all * all).map(|pair| vec![form(pair % all), form(pair / all)]) {
                let basis = Basis::spanning(forms.clone(), 2);
                let mut fibres = BTreeMap::new();
                for plain in (0..all).map(vector) {
                    let state: Vec<_> = basis.coordinates.iter().map(|form| form.at(&plain)).collect();
                    assert!(forms.iter().all(|form| basis.express(form).at(&state) == form.at(&plain)), "{forms:?}");
                    *fibres.entry(state).or_insert(0) += 1;
                }
                let each = all / modulus.pow(basis.coordinates.len() as u32);
                assert!(fibres.values().all(|&size| size == each), "{forms:?}");
            }
        }
    }
}
