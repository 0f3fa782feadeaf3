//! The names that a text declares. They are found from its tokens, since a text that is being typed seldom parses.

use std::ops::Range;

use stabcheck_lang::{Source, Span, Token, TokenKind, tokens};

/// What a name was declared as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Constant,
    Type,
    Variable,
    Definition,
    Action,
    Rule,
    Property,
    Part,
    Variant,
    Field,
    Local,
}

pub struct Symbol {
    pub role: Role,
    /// The bytes of its name.
    pub name: Range<usize>,
    /// The bytes of the declaration that it stands in.
    pub declaration: Range<usize>,
    /// The bytes in which it is known.
    pub scope: Range<usize>,
    /// The file that a part is a copy of.
    pub path: Option<String>,
}

pub struct Outline {
    pub source: Source,
    pub tokens: Vec<Token>,
    pub symbols: Vec<Symbol>,
}

pub fn bytes(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

/// The first words of a declaration.
struct Head {
    first: usize,
    /// The token of the name that it declares, if it declares one.
    name: Option<(usize, Role)>,
}

/// Tokens are given by their positions in [`Outline::tokens`].
impl Outline {
    pub fn of(source: Source) -> Self {
        let mut outline = Self { tokens: tokens(&source.text, 0), source, symbols: Vec::new() };
        let heads = Vec::from_iter((0..outline.tokens.len()).filter_map(|token| outline.head(token)));
        for (position, head) in heads.iter().enumerate() {
            let end_of_text = outline.tokens.len() - 1;
            let end = heads.get(position + 1).map_or(end_of_text, |next| next.first);
            let symbols = Declaration::new(&outline, head.first..end).symbols(head);
            outline.symbols.extend(symbols);
        }
        outline
    }

    /// Empty past the end.
    pub fn word(&self, token: usize) -> &str {
        self.tokens.get(token).map_or("", |token| &self.source.text[bytes(token.span)])
    }

    pub fn is(&self, token: usize, kind: TokenKind) -> bool {
        self.tokens.get(token).is_some_and(|token| token.kind == kind)
    }

    pub fn follows(&self, token: usize, kind: TokenKind) -> bool {
        token > 0 && self.is(token - 1, kind)
    }

    pub fn name(&self, symbol: &Symbol) -> &str {
        &self.source.text[symbol.name.clone()]
    }

    fn start(&self, token: usize) -> usize {
        self.tokens[token].span.start as usize
    }

    fn starts_statement(&self, token: usize) -> bool {
        self.tokens[token].starts_line || self.follows(token, TokenKind::Semicolon)
    }

    /// The keywords of declarations are not reserved, but nothing else opens a line with one of them and a name.
    fn head(&self, first: usize) -> Option<Head> {
        const MODIFIERS: [&str; 4] = ["shared", "ghost", "else", "fair"];
        if !self.starts_statement(first) {
            return None;
        }
        let keyword = (first..).find(|&token| !MODIFIERS.contains(&self.word(token)))?;
        let role = match self.word(keyword) {
            "legitimate" | "timeout" if self.is(keyword + 1, TokenKind::When) => {
                return Some(Head { first, name: Some((keyword, Role::Definition)) });
            }
            "protocol" | "compose" | "requires" | "assume" | "init" => return Some(Head { first, name: None }),
            "param" | "const" => Role::Constant,
            "type" => Role::Type,
            "var" | "input" | "register" | "channel" => Role::Variable,
            "def" => Role::Definition,
            "action" => Role::Action,
            "rule" => Role::Rule,
            "property" => Role::Property,
            "use" => Role::Part,
            _ => return None,
        };
        let name = keyword + 1;
        let is_named = self.is(name, TokenKind::Name) && !self.tokens[name].starts_line;
        is_named.then_some(Head { first, name: Some((name, role)) })
    }
}

/// What lies between two brackets, or a whole declaration.
struct Enclosure {
    /// The token that opens it.
    opening: usize,
    /// The role of the names that it lists, as an `enum` lists its variants.
    lists: Option<Role>,
    /// The `for` or `choose` whose clauses are being read.
    clauses: Option<usize>,
    /// The local names that are known to its end, each with the token from which on it is.
    locals: Vec<(usize, usize)>,
}

/// A walk through one declaration.
struct Declaration<'a> {
    outline: &'a Outline,
    tokens: Range<usize>,
    /// Those that are open, with the whole declaration first.
    groups: Vec<Enclosure>,
    symbols: Vec<Symbol>,
}

impl<'a> Declaration<'a> {
    fn new(outline: &'a Outline, tokens: Range<usize>) -> Self {
        let whole = Enclosure { opening: tokens.start, lists: None, clauses: None, locals: Vec::new() };
        Self { outline, tokens, groups: vec![whole], symbols: Vec::new() }
    }

    fn symbols(mut self, head: &Head) -> Vec<Symbol> {
        let outline = self.outline;
        if let Some((name, role)) = head.name {
            self.declare(name, role, 0..usize::MAX);
            let file = self.tokens.clone().find(|&token| role == Role::Part && outline.is(token, TokenKind::Text));
            self.symbols[0].path = file.map(|token| outline.word(token).trim_matches('"').to_owned());
        }
        for token in self.tokens.clone() {
            match outline.tokens[token].kind {
                TokenKind::OpenParen | TokenKind::OpenBracket | TokenKind::OpenBrace => self.open(token, head),
                TokenKind::CloseParen | TokenKind::CloseBracket | TokenKind::CloseBrace if self.groups.len() > 1 => {
                    self.close(outline.start(token));
                }
                TokenKind::For => self.group().clauses = Some(token),
                TokenKind::Name if outline.word(token) == "choose" => self.group().clauses = Some(token),
                TokenKind::Name => self.mention(token),
                _ => {}
            }
        }
        // What is still open reaches to the next declaration, so that it has the place where the user is typing.
        let is_last = outline.is(self.tokens.end, TokenKind::End);
        let end = if is_last { outline.source.text.len() } else { outline.start(self.tokens.end) };
        while !self.groups.is_empty() {
            self.close(end);
        }
        self.symbols
    }

    fn group(&mut self) -> &mut Enclosure {
        self.groups.last_mut().expect("the whole declaration is open")
    }

    fn declare(&mut self, token: usize, role: Role, scope: Range<usize>) {
        let tokens = &self.outline.tokens;
        let declaration = self.outline.start(self.tokens.start)..tokens[self.tokens.end - 1].span.end as usize;
        self.symbols.push(Symbol { role, name: bytes(tokens[token].span), declaration, scope, path: None });
    }

    fn open(&mut self, opening: usize, head: &Head) {
        // A declaration opens with a word, so there is a token before.
        let before = opening - 1;
        let has_parameters = head
            .name
            .is_some_and(|(name, role)| name == before && matches!(role, Role::Definition | Role::Action | Role::Rule));
        let lists = match (self.outline.word(before), self.outline.word(opening)) {
            ("enum", "{") => Some(Role::Variant),
            (_, "(") if self.group().lists == Some(Role::Variant) => Some(Role::Field),
            (word, "(") if word == "let" || has_parameters => Some(Role::Local),
            _ => None,
        };
        self.groups.push(Enclosure { opening, lists, clauses: None, locals: Vec::new() });
    }

    fn close(&mut self, end: usize) {
        let Some(group) = self.groups.pop() else { return };
        // The names in `def f(a, b)` and `let (a, b)` are for what follows the brackets.
        if let Some(outer) = self.groups.last_mut().filter(|_| group.lists == Some(Role::Local)) {
            outer.locals.extend(group.locals);
            return;
        }
        for (token, from) in group.locals {
            self.declare(token, Role::Local, self.outline.start(from)..end);
        }
    }

    /// Declares the name, if this is where it is introduced.
    fn mention(&mut self, token: usize) {
        let outline = self.outline;
        let Enclosure { opening, lists, clauses, .. } = *self.group();
        let starts_item = token == opening + 1 || outline.follows(token, TokenKind::Comma);
        match lists {
            Some(Role::Variant) if starts_item || outline.starts_statement(token) => {
                self.declare(token, Role::Variant, 0..usize::MAX);
            }
            Some(Role::Field) if outline.is(token + 1, TokenKind::Colon) => {
                self.declare(token, Role::Field, 0..usize::MAX);
            }
            Some(Role::Local) => self.group().locals.push((token, token)),
            _ if token > 0 && ["let", "receive"].contains(&outline.word(token - 1)) => {
                self.group().locals.push((token, token));
            }
            _ => {
                let Some(keyword) = clauses.filter(|_| outline.is(token + 1, TokenKind::In)) else { return };
                if token == keyword + 1 || starts_item {
                    // In `all(q.x for q in neighbors)` the name is used before it is bound.
                    let is_statement = outline.is(opening, TokenKind::OpenBrace)
                        && (keyword == opening + 1 || outline.starts_statement(keyword));
                    self.group().locals.push((token, if is_statement { token } else { opening }));
                }
            }
        }
    }
}
