//! The tokens of DOT.

use crate::read::error::ReadError;
use crate::read::text::excerpt;

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// Unquoted, so it may be a keyword.
    Word(&'a str),
    Quoted(String),
    Mark(&'a str),
    End,
}

impl Token<'_> {
    pub fn is_keyword(&self, keyword: &str) -> bool {
        matches!(self, Self::Word(word) if word.eq_ignore_ascii_case(keyword))
    }

    fn described(&self) -> String {
        match self {
            Self::Word(text) | Self::Mark(text) => format!("`{}`", excerpt(text)),
            Self::Quoted(text) => format!("`\"{}\"`", excerpt(text)),
            Self::End => "the end of the file".to_owned(),
        }
    }
}

pub struct Lexer<'a> {
    pub text: &'a str,
    /// The next token, and its offset.
    pub token: Token<'a>,
    pub at: usize,
    end: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Result<Self, ReadError> {
        let mut lexer = Self { text, token: Token::End, at: 0, end: 0 };
        lexer.advance()?;
        Ok(lexer)
    }

    pub fn error(&self, cause: impl Into<String>) -> ReadError {
        ReadError::at(self.text, self.at.min(self.text.trim_end().len()), cause)
    }

    pub fn expected(&self, what: &str) -> ReadError {
        self.error(format!("DOT needs {what} here, not {}", self.token.described()))
    }

    /// Takes the next token if it is this mark, and says whether it was.
    pub fn eat(&mut self, mark: &str) -> Result<bool, ReadError> {
        self.advance_if(self.token == Token::Mark(mark))
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> Result<bool, ReadError> {
        self.advance_if(self.token.is_keyword(keyword))
    }

    fn advance_if(&mut self, matches: bool) -> Result<bool, ReadError> {
        if matches {
            self.advance()?;
        }
        Ok(matches)
    }

    /// Takes a name, whose parts may be joined by `+`. The error says that `what` is needed.
    pub fn name(&mut self, what: &str) -> Result<String, ReadError> {
        let mut name = String::new();
        loop {
            match &self.token {
                Token::Word(part) => name.push_str(part),
                Token::Quoted(part) => name.push_str(part),
                _ => return Err(self.expected(what)),
            }
            self.advance()?;
            if !self.eat("+")? {
                return Ok(name);
            }
        }
    }

    /// Takes the next token.
    pub fn advance(&mut self) -> Result<Token<'a>, ReadError> {
        self.skip_blanks()?;
        let rest = &self.text[self.at..];
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '.' || !c.is_ascii() && !c.is_whitespace();
        let is_negative_number =
            rest.strip_prefix('-').is_some_and(|digits| digits.starts_with(|c: char| c.is_ascii_digit() || c == '.'));
        let (token, length) = match rest.chars().next() {
            None => (Token::End, 0),
            Some('"') => quoted(rest).ok_or_else(|| self.error("a quotation mark is never closed"))?,
            Some('<') => html(rest).ok_or_else(|| self.error("a `<` is never closed"))?,
            Some('-') if rest.starts_with("--") || rest.starts_with("->") => (Token::Mark(&rest[..2]), 2),
            Some(first) if is_word(first) || is_negative_number => {
                let length = rest.char_indices().skip(1).find(|&(_, c)| !is_word(c)).map_or(rest.len(), |(at, _)| at);
                (Token::Word(&rest[..length]), length)
            }
            Some(_) => (Token::Mark(&rest[..1]), 1),
        };
        // Graphviz would split `a-1` into two nodes.
        if matches!(token, Token::Word(_))
            && rest[length..].starts_with('-')
            && !rest[length + 1..].starts_with(['-', '>'])
        {
            return Err(self.error("a name with a `-` needs quotation marks, and an edge is `--` or `->`"));
        }
        self.end = self.at + length;
        Ok(std::mem::replace(&mut self.token, token))
    }

    fn skip_blanks(&mut self) -> Result<(), ReadError> {
        let mut rest = &self.text[self.end..];
        loop {
            rest = rest.trim_start();
            self.at = self.text.len() - rest.len();
            rest = if rest.starts_with("//") || rest.starts_with('#') {
                rest.split_once('\n').unwrap_or_default().1
            } else if let Some(comment) = rest.strip_prefix("/*") {
                comment.split_once("*/").ok_or_else(|| self.error("a comment is never closed"))?.1
            } else {
                return Ok(());
            };
        }
    }
}

fn quoted(text: &str) -> Option<(Token<'_>, usize)> {
    let mut value = String::new();
    let mut chars = text.char_indices().skip(1);
    loop {
        match chars.next()? {
            (at, '"') => return Some((Token::Quoted(value), at + 1)),
            (_, '\\') => match chars.next()?.1 {
                '"' => value.push('"'),
                '\n' => {}
                other => value.extend(['\\', other]),
            },
            (_, other) => value.push(other),
        }
    }
}

fn html(text: &str) -> Option<(Token<'_>, usize)> {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == b'<') - i32::from(byte == b'>');
        depth == 0
    })?;
    Some((Token::Quoted(text[1..end].to_owned()), end + 1))
}
