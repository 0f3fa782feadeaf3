//! Sizes and times, as the flags take them.

use std::time::Duration;

/// A size as Slurm writes it, where `G` is 2^30. A bare number is bytes.
pub fn parse_memory(text: &str) -> Result<u64, String> {
    let text = text.trim().to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let prefix = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(unit);
    let power = ["", "K", "M", "G", "T"].iter().position(|known| *known == prefix);
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number > 0.0 => Ok((number * 1024_f64.powi(power as i32)) as u64),
        _ => Err("expected a size above zero, such as 500M or 8G".to_owned()),
    }
}

/// A warning about a bare number that is too small to have been meant as bytes.
pub fn missing_unit(text: &str) -> Option<String> {
    let number = text.trim().parse::<f64>().ok().filter(|bytes| *bytes < f64::from(1 << 24))?;
    Some(format!("`--max-memory {number}` is {number} bytes, which is very little; give a unit, as in {number}M or 8G"))
}

/// A time such as `10m` or `1h 30m`; a bare number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .or_else(|| humantime::parse_duration(text).ok())
        .ok_or_else(|| "expected a time such as 30s, 10m or 2h".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_binary() {
        for (text, bytes) in [("8G", 8 << 30), ("100m", 100 << 20), ("1.5 GiB", 3 << 29), ("2KB", 2048), ("77", 77)] {
            assert_eq!(parse_memory(text), Ok(bytes), "{text}");
        }
        for text in ["", "G", "-1G", "0", "8X", "nan", "1e3"] {
            assert!(parse_memory(text).is_err(), "{text}");
        }
    }

    #[test]
    fn times_have_units_or_are_seconds() {
        assert_eq!(parse_duration("1h 30m"), Ok(Duration::from_secs(5400)));
        assert_eq!(parse_duration("0.5"), Ok(Duration::from_millis(500)));
        assert!(parse_duration("-1").is_err() && parse_duration("soon").is_err());
    }
}
