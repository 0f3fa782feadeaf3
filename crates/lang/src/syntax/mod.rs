//! From text to a syntax tree. Knows nothing of names or types.

pub mod ast;
mod claims;
mod declarations;
mod expressions;
mod lexer;
mod parser;
mod statements;
mod types;

pub use declarations::unknown_assumption;
pub use expressions::quantifier_habit;
pub use lexer::{Kind, Token, normalized, same_tokens, tokens};
pub use parser::{parse_claim, parse_expression, parse_file};
