//! Errors as text.

use stabcheck_decide::Error;
use stabcheck_decide::error::Cause;
use stabcheck_report::{Style, error_text, failure_text, printable};

pub fn text(error: &Error, style: Style) -> String {
    let cause = match &*error.cause {
        Cause::Message(message) => error_text(message, style),
        Cause::Diagnostics(diagnostics) => diagnostics.render(style.color),
        Cause::Failure(failure, sources, instance) => failure_text(failure, sources, instance.as_deref(), style),
        Cause::NoStart(conditions) => {
            let message = format!("there is no start: no configuration satisfies {conditions}, so nothing was checked");
            error_text(&message, style)
        }
        Cause::Limit(stopped) => error_text(&stopped.to_string(), style),
    };
    let mut lines = vec![cause.trim_end().to_owned()];
    lines.extend(error.notes.iter().map(|note| printable(note).to_string()));
    lines.join("\n")
}

/// Without the word `error`, for a table.
pub fn message(error: &Error) -> String {
    let text = text(error, Style::default());
    text.strip_prefix("error: ").unwrap_or(&text).to_owned()
}

/// The end of a sentence about a misspelt name.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    stabcheck_lang::nearest(name, candidates).map_or_else(String::new, |nearest| format!("; did you mean `{nearest}`?"))
}
