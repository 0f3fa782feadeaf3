//! JSON with each small value on one line, so that a configuration reads as one.

use std::io::{self, Write};

use serde_json::Value;

use super::tree::Json;

const WIDTH: usize = 100;

pub(crate) fn pretty<'a>(value: impl Into<Json<'a>>) -> String {
    let mut bytes = Vec::new();
    value.into().write(&mut bytes).expect("it goes to memory");
    String::from_utf8(bytes).expect("it was text")
}

struct TooLong;

impl Json<'_> {
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.lay_out(0, out)?;
        writeln!(out)
    }

    pub fn on_one_line(&self) -> String {
        let mut line = String::new();
        // No line is longer than this limit.
        let _ = self.append(usize::MAX, &mut line);
        line
    }

    fn lay_out(&self, depth: usize, out: &mut dyn Write) -> io::Result<()> {
        let is_number = |item: &Self| matches!(item, Self::Text(text) if text.starts_with(|c: char| c == '-' || c.is_ascii_digit()));
        let is_flat = matches!(self, Self::Array(items) if items.iter().all(is_number));
        let mut line = String::new();
        let fits = self.append(if is_flat { usize::MAX } else { WIDTH }, &mut line).is_ok();
        if fits || matches!(self, Self::Text(_)) {
            return out.write_all(line.as_bytes());
        }
        let (open, close) = self.brackets();
        let indent = "  ".repeat(depth);
        let mut before = open;
        self.each_member(|key, member| {
            write!(out, "{}\n{indent}  {}", std::mem::replace(&mut before, ','), label(key))?;
            member.lay_out(depth + 1, out)
        })?;
        write!(out, "\n{indent}{close}")
    }

    /// Adds the value to a line, and gives up once the line is longer than the limit.
    fn append(&self, limit: usize, line: &mut String) -> Result<(), TooLong> {
        if let Self::Text(text) = self {
            line.push_str(text);
            return if line.len() <= limit { Ok(()) } else { Err(TooLong) };
        }
        let (open, close) = self.brackets();
        let mut separator = "";
        line.push(open);
        self.each_member(|key, member| {
            line.push_str(std::mem::replace(&mut separator, ", "));
            line.push_str(&label(key));
            member.append(limit, line)
        })?;
        line.push(close);
        Ok(())
    }

    fn brackets(&self) -> (char, char) {
        if let Self::Object(_) = self { ('{', '}') } else { ('[', ']') }
    }
}

/// A member's key and colon, if it has them.
fn label(key: Option<&str>) -> String {
    key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default()
}
