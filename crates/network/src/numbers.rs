//! Numbers as spreadsheets, R and NumPy spell them.

/// Up to here, a float holds every whole number exactly.
const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// A finite number in any usual spelling: `2`, `2.5`, `2,5`, `2.5E+00` or `np.float64(2.5)`.
pub fn number(text: &str) -> Option<f64> {
    let text = without_numpy_type(text);
    let value: f64 = text.parse().or_else(|_| text.replacen(',', ".", 1).parse()).ok()?;
    value.is_finite().then_some(value)
}

/// The value of `7`, `07`, `7.0`, `7,0` or `7e+00`. `7e0` may be a name, and `7.000` may be seven thousand.
pub fn whole_number(text: &str) -> Option<i64> {
    let text = without_numpy_type(text);
    if let Ok(whole) = text.parse() {
        return Some(whole);
    }
    let is_decimal = text.contains(['.', ',', '+']) && !may_group_thousands(text);
    number(text).filter(|_| is_decimal).and_then(exactly_whole)
}

/// An input's value as a model would spell it. Only numbers with an exponent, a decimal comma or NumPy's type change.
pub fn plain_value(text: &str) -> Result<String, String> {
    let text = match text {
        "np.True_" => "true",
        "np.False_" => "false",
        other => without_numpy_type(other),
    };
    let Some(value) = number(text).filter(|_| text.contains([',', 'e', 'E'])) else { return Ok(text.to_owned()) };
    if may_group_thousands(text) {
        return Err(format!("the comma in `{text}` may be a decimal one or group thousands; write it without one"));
    }
    Ok(exactly_whole(value).map_or_else(|| text.to_owned(), |whole| whole.to_string()))
}

fn exactly_whole(value: f64) -> Option<i64> {
    (value.fract() == 0.0 && value.abs() < EXACT).then_some(value as i64)
}

fn may_group_thousands(text: &str) -> bool {
    let digits_after_mark = text.split_once(['.', ',']).map(|(_, digits)| digits);
    digits_after_mark.is_some_and(|digits| digits.len() == 3 && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// NumPy 2 prints the number 2 as `np.int64(2)`.
fn without_numpy_type(text: &str) -> &str {
    let call = text.strip_prefix("np.").and_then(|call| call.strip_suffix(')'));
    call.and_then(|call| call.split_once('(')).map_or(text, |(_, argument)| argument.trim_matches('\''))
}
