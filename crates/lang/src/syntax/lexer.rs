//! Words and symbols. Few words are reserved: the parser knows the others by their position.

use logos::Logos;

use crate::{Diagnostic, Span};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\x0c\u{a0}\u{2002}-\u{200b}\u{202f}\u{3000}\u{feff}]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
pub enum Kind {
    // Latin, Greek and Cyrillic letters, since papers name things so.
    #[regex(r"[A-Za-z_À-ÖØ-öø-ɏΆ-ԯℓ][A-Za-z_À-ÖØ-öø-ɏΆ-ԯℓ0-9]*")]
    Name,
    #[regex(r"[0-9][0-9_]*")]
    Integer,
    #[regex(r"[0-9][0-9_]*\.[0-9][0-9_]*")]
    Decimal,
    #[regex(r#""[^"\n]*""#)]
    Text,

    #[regex("and|&&|∧", priority = 5)]
    And,
    #[regex(r"or|\|\||∨", priority = 5)]
    Or,
    #[regex("not|!|¬", priority = 5)]
    Not,
    #[regex("implies|=>|⇒|⟹", priority = 5)]
    Implies,
    #[token("if")]
    If,
    #[token("then")]
    Then,
    #[token("else")]
    Else,
    #[token("for")]
    For,
    #[regex("in|∈", priority = 5)]
    In,
    #[token("div")]
    Div,
    #[token("mod")]
    Mod,
    #[token("when")]
    When,
    #[token("true")]
    True,
    #[token("false")]
    False,
    #[token("none")]
    None,
    #[token("self")]
    This,

    #[token("==")]
    Equal,
    #[regex("!=|≠")]
    NotEqual,
    #[token("<")]
    Less,
    #[regex("<=|≤|⩽")]
    LessOrEqual,
    #[token(">")]
    Greater,
    #[regex(">=|≥|⩾")]
    GreaterOrEqual,
    #[token("+")]
    Plus,
    #[token("++")]
    Concatenate,
    #[regex("-|−")]
    Minus,
    #[regex(r"\*|×|·|⋅")]
    Star,
    #[token("/")]
    Slash,
    #[token("**")]
    Power,
    #[regex(":=|≔|←")]
    Assign,
    #[token("=")]
    Is,
    #[token(":")]
    Colon,
    #[token(";")]
    Semicolon,
    #[token(",")]
    Comma,
    #[token(".")]
    Dot,
    #[token("..")]
    Dots,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,

    /// A symbol of another language, or of none.
    #[regex(r"->|<>|<=>|===|!==|\+=|-=|/\*|\.\.\.|\.\.=")]
    Foreign,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    pub starts_line: bool,
}

/// The tokens of a text, the last of which is [`Kind::End`].
pub fn tokens(text: &str, source: u32) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut previous = 0;
    for (kind, range) in Kind::lexer(text).spanned() {
        let start = text.floor_char_boundary(range.start);
        let end = text.ceil_char_boundary(range.end);
        let starts_line = tokens.is_empty() || text[previous.min(start)..start].contains('\n');
        let span = Span { source, start: start as u32, end: end as u32 };
        tokens.push(Token { kind: kind.unwrap_or(Kind::Foreign), span, starts_line });
        previous = end;
        // Nothing after an unclosed comment is code, and each further `/*` would scan to the end.
        if text[start..].starts_with("/*") {
            break;
        }
    }
    let span = Span { source, start: previous as u32, end: previous as u32 };
    tokens.push(Token { kind: Kind::End, span, starts_line: true });
    tokens
}

/// What to write in place of a symbol that the language lacks.
pub fn foreign(symbol: &str, span: Span) -> Diagnostic {
    let help = match symbol {
        "/*" => return Diagnostic::error(span, "this comment never ends").help("close it with `*/`"),
        _ if symbol.starts_with('"') => {
            return Diagnostic::error(span, "this file name has no closing quote").help("end it with `\"`");
        }
        "%" => "write `mod`, which is never negative",
        "&" => "write `and`, or `intersection(a, b)` for sets",
        "|" => "write `or`; `union(a, b)` joins sets, `len(s)` is the size of one, and `abs(x)` is an absolute value",
        "~" => "write `not`",
        "^" => "write `**` for a power, or `!=` for exclusive or",
        "<>" | "!==" => "write `!=`",
        "===" | "<=>" | "⇔" | "≡" => "write `==`",
        "->" | "→" | "⟶" => "a rule is `rule NAME when GUARD { STATEMENTS }`; in a predicate, write `implies`",
        "+=" | "++" => "write `x := x + 1`",
        "-=" => "write `x := x - 1`",
        "?" => "write `if CONDITION then A else B`",
        "'" | "′" => "assign with `x := e`; in a step property, the new value is `next(x)`; quote a file with `\"`",
        "#" => "a comment starts with `//`",
        "..." | "..=" | "…" => "write `..`, which includes both ends",
        "∀" => "write `all(P for q in neighbors)`",
        "∃" => "write `any(P for q in neighbors)`",
        "∑" => "write `sum(e for q in neighbors)`",
        "∉" => "write `not in`",
        "⊥" => "write `none`",
        "∅" => "write `{}` for the empty set, or `none`",
        "∪" => "write `union(a, b)`",
        "∩" => "write `intersection(a, b)`",
        "⊆" | "⊂" => "write `subset(a, b)`",
        "\\" | "∖" => "write `a - b` for the difference of two sets",
        "∘" => "write `xs ++ ys` to join two lists",
        "⌊" | "⌋" => "write `floor(x)`",
        "⌈" | "⌉" => "write `ceil(x)`",
        "√" => "write `sqrt(x)`",
        "∆" => "write `max_degree`",
        "∞" => "write `infinite`",
        "–" | "—" => "write `-`",
        "“" | "”" | "‘" | "’" => "write a straight `\"`",
        _ => "remove it, or put it in a `//` comment",
    };
    let first: String = symbol.chars().take(3).collect();
    let shown = if first == "'" { first } else { first.escape_debug().to_string() };
    Diagnostic::error(span, format!("`{shown}` is not part of the language")).help(help)
}

/// Whether two texts differ only in comments, spacing and blank lines, and so are the same model.
/// The `lossy` of a stored model counts as `drops when full`, which is what it meant.
pub fn same_tokens(a: &str, b: &str) -> bool {
    words(&normalized(a)) == words(&normalized(b))
}

/// With Unix line ends and no byte-order mark.
pub fn normalized(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// The text of each token, and a newline before each that starts a line.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for Token { span, starts_line, .. } in tokens(text, 0) {
        words.extend(starts_line.then_some("\n"));
        match &text[span.start as usize..span.end as usize] {
            "lossy" => words.extend(["drops", "when", "full"]),
            word => words.push(word),
        }
    }
    words
}
