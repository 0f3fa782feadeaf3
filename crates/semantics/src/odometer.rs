//! Counting through all combinations.

use stabcheck_lang::Instance;

use crate::failure::Eval;

/// Turns the first digit fastest. False when it has come round to all zeros.
pub fn advance(digits: &mut [usize], size: impl Fn(usize) -> usize) -> bool {
    for (place, digit) in digits.iter_mut().enumerate() {
        *digit += 1;
        if *digit < size(place) {
            return true;
        }
        *digit = 0;
    }
    false
}

/// Every way to take one item from each list.
pub fn combinations<T>(lists: Vec<&[T]>) -> impl Iterator<Item = Vec<&T>> {
    let mut digits = vec![0; lists.len()];
    let mut more = lists.iter().all(|list| !list.is_empty());
    std::iter::from_fn(move || {
        let items = more.then(|| lists.iter().zip(&digits).map(|(list, &digit)| &list[digit]).collect())?;
        more = advance(&mut digits, |place| lists[place].len());
        Some(items)
    })
}

/// Visits `configuration` with every value of these slots, until `visit` gives true.
pub fn any_values(
    instance: &Instance,
    configuration: &mut [i64],
    slots: &[usize],
    mut visit: impl FnMut(&[i64]) -> Eval<bool>,
) -> Eval<bool> {
    let domain = |place: usize| &instance.slots[slots[place]].domain;
    let mut digits = vec![0; slots.len()];
    loop {
        for (place, &digit) in digits.iter().enumerate() {
            configuration[slots[place]] = domain(place).value(digit as u64);
        }
        if visit(configuration)? {
            return Ok(true);
        }
        if !advance(&mut digits, |place| domain(place).size() as usize) {
            return Ok(false);
        }
    }
}
