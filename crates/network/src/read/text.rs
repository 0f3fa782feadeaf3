//! From a file's bytes to text, and from text to its lines of data.

use super::error::ReadError;

pub const SPREADSHEET_ERRORS: [&str; 6] = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"];

/// The text, and a warning if its encoding had to be guessed.
pub fn decode(bytes: &[u8]) -> Result<(String, Option<String>), ReadError> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).ok().filter(|_| bytes.len().is_multiple_of(2))
    };
    let mut warning = None;
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes),
        _ => Some(String::from_utf8(bytes.to_vec()).unwrap_or_else(|_| {
            warning = Some("the file is not UTF-8, so it is read as Latin-1".to_owned());
            bytes.iter().copied().map(char::from).collect()
        })),
    };
    let text = text.filter(|text| !text.contains('\0')).ok_or_else(|| {
        ReadError::new("this is not a text file; unpack it if it is compressed, or save a spreadsheet as CSV")
    })?;
    // Old DOS tools end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\x1a');
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    Ok((unfenced(&text).map(str::to_owned).unwrap_or(text), warning))
}

/// What stands between Markdown's code fences, on the same lines as before.
fn unfenced(text: &str) -> Option<&str> {
    let inside = text.strip_prefix("```")?.trim_end().strip_suffix("\n```")?;
    Some(&inside[inside.find('\n')?..])
}

/// The start of some input, fit to quote in a message.
pub fn excerpt(text: &str) -> String {
    const LENGTH: usize = 40;
    let mut shown: String = text.trim().chars().take(LENGTH).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.trim().chars().nth(LENGTH).is_some() {
        shown.push_str("...");
    }
    shown
}

/// The text of a comment line in an edge list.
pub fn comment(line: &str) -> Option<&str> {
    // A spreadsheet's error in the first column must not make its row vanish.
    if SPREADSHEET_ERRORS.iter().any(|error| line.starts_with(error)) {
        return None;
    }
    ["#", "%", "//"].iter().find_map(|mark| line.trim_start().strip_prefix(mark))
}

/// Every line, with its offset.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('\n').scan(0, |offset, line| Some((std::mem::replace(offset, *offset + line.len() + 1), line)))
}

/// The offsets of each `#`, `//` and `{` that follows a space and stands outside quotes. The first two
/// may open a comment, and the last the dictionary of attributes with which networkx ends a line.
pub fn trailer_marks(line: &str) -> impl Iterator<Item = usize> {
    let mut quoted = false;
    line.char_indices().filter_map(move |(at, c)| {
        quoted ^= c == '"';
        let is_mark = c == '{' || c == '#' || line[at..].starts_with("//");
        (is_mark && !quoted && line[..at].ends_with([' ', '\t'])).then_some(at)
    })
}

/// The line without a comment at its end whose mark stands alone, and so cannot be part of a name.
pub fn without_plain_comment(line: &str) -> &str {
    let stands_alone =
        |&at: &usize| line[at..].trim_start_matches(['#', '/']).chars().next().is_none_or(char::is_whitespace);
    &line[..trailer_marks(line).find(stands_alone).unwrap_or(line.len())]
}

/// The lines that are neither blank nor comments, each with its offset.
pub fn uncommented_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = lines(text).filter(|(_, line)| comment(line).is_none() && !line.trim().is_empty());
    lines.map(|(at, line)| (at, without_plain_comment(line)))
}

/// Like [`uncommented_lines`], but each is cut at the first mark that may end its data.
pub fn data_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    uncommented_lines(text).map(|(at, line)| {
        let first = line.len() - line.trim_start().len();
        (at, &line[..trailer_marks(line).find(|&mark| mark > first).unwrap_or(line.len())])
    })
}

/// A finite number in any usual spelling, the decimal comma included.
pub fn number(text: &str) -> Option<f64> {
    let value: f64 = text.parse().or_else(|_| text.replacen(',', ".", 1).parse()).ok()?;
    value.is_finite().then_some(value)
}

/// The value of `7`, `07`, `7.0` or `7e+00`. Zeros in threes, as in `7.000`, may group thousands instead.
pub fn whole_number(text: &str) -> Option<i64> {
    const EXACT: f64 = (1u64 << 53) as f64;
    let decimal = || {
        let (_, fraction) = text.split_once(['.', '+'])?;
        let value: f64 = text.parse().ok()?;
        (fraction != "000" && value.fract() == 0.0 && value.abs() < EXACT).then_some(value as i64)
    };
    text.parse().ok().or_else(decimal)
}
