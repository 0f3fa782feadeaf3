//! What the name under the cursor means, and which names may stand there.

use std::collections::HashSet;
use std::ops::Range;

use lsp_types::{CompletionItem, CompletionItemKind, Hover, HoverContents, Location, MarkupContent, MarkupKind};
use stabcheck_lang::{Loader, Source, TokenKind};

use crate::documents::Documents;
use crate::glossary::{self, Word, WordKind};
use crate::outline::{Outline, Role, Symbol, bytes};
use crate::positions;

/// A longer declaration is cut off in a hover.
const SHOWN_LINES: usize = 12;

/// A place in an open text.
pub struct Cursor<'a> {
    documents: &'a Documents<'a>,
    outline: Outline,
    offset: usize,
}

/// What stands before a name, and so where it is looked up.
enum Owner {
    /// Nothing.
    File,
    /// A node, a port or a value, as in `q.x`.
    Value,
    /// As in `tree.d`, with the bytes of the part's name in the open text's `use`.
    Part(Outline, Range<usize>),
}

impl<'a> Cursor<'a> {
    pub fn new(documents: &'a Documents<'a>, source: &Source, position: lsp_types::Position) -> Self {
        Self { documents, offset: positions::offset(&source.text, position), outline: Outline::of(source.clone()) }
    }

    pub fn hover(&self) -> Option<Hover> {
        let token = self.word()?;
        let owner = self.owner(token);
        let value = match self.symbol(token, &owner) {
            Some(symbol) => describe(symbol, &self.outline_of(&owner).source.text),
            None => self.built_in(token)?.describe(),
        };
        Some(Hover {
            contents: HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value }),
            range: Some(positions::range(&self.outline.source.text, bytes(self.outline.tokens[token].span))),
        })
    }

    /// The file's name in a `use` leads to that file. What a built-in model declares leads to its `use`.
    pub fn definition(&self) -> Option<Location> {
        let main = &self.outline.source;
        let token = self.word()?;
        if self.outline.is(token, TokenKind::Text) {
            let used = self.documents.load(&main.name, self.outline.word(token).trim_matches('"')).ok()?;
            return self.documents.location(&used, 0..0);
        }
        let owner = self.owner(token);
        let symbol = self.symbol(token, &owner)?;
        let location = self.documents.location(&self.outline_of(&owner).source, symbol.name.clone());
        match owner {
            Owner::Part(_, used_at) => location.or_else(|| self.documents.location(main, used_at)),
            Owner::File | Owner::Value => location,
        }
    }

    /// The editor narrows these down by what has been typed.
    pub fn completions(&self) -> Vec<CompletionItem> {
        let is_typed = |&token: &usize| !self.outline.is(token, TokenKind::Text);
        let next = self.outline.tokens.partition_point(|token| (token.span.start as usize) < self.offset);
        if self.is_in_comment(next) {
            return Vec::new();
        }
        let token = self.word().filter(is_typed).unwrap_or(next);
        let owner = self.owner(token);
        let outline = self.outline_of(&owner);
        let mut items = Vec::new();
        for symbol in self.visible(&owner) {
            let first_line = outline.source.text[symbol.declaration.clone()].lines().next().unwrap_or_default();
            items.push(item(outline.name(symbol), completion_kind(symbol.role), first_line));
        }
        for word in glossary::words() {
            let fits = match owner {
                Owner::File => true,
                Owner::Value => word.kind == WordKind::OfNode,
                Owner::Part(..) => false,
            };
            if fits {
                items.push(item(word.name, word.completion_kind(), word.meaning));
            }
        }
        let mut offered = HashSet::new();
        items.retain(|item| offered.insert(item.label.clone()));
        items
    }

    /// Only spaces and comments lie between two tokens. `next` is the first token after the cursor.
    fn is_in_comment(&self, next: usize) -> bool {
        let previous_end = next.checked_sub(1).map_or(0, |previous| self.outline.tokens[previous].span.end as usize);
        let gap = self.outline.source.text.get(previous_end..self.offset).unwrap_or_default();
        let line = gap.rsplit('\n').next().unwrap_or_default();
        line.contains("//") || gap.rfind("/*") > gap.rfind("*/")
    }

    /// The word or file name that the cursor is in or at an end of.
    fn word(&self) -> Option<usize> {
        (0..self.outline.tokens.len()).find(|&token| {
            let Range { start, end } = bytes(self.outline.tokens[token].span);
            let is_word = self.outline.word(token).starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '"');
            is_word && (start..=end).contains(&self.offset)
        })
    }

    fn owner(&self, token: usize) -> Owner {
        let outline = &self.outline;
        let mut first = token;
        while outline.follows(first, TokenKind::Dot) && outline.follows(first - 1, TokenKind::Name) {
            first -= 2;
        }
        let mut owner = if outline.follows(first, TokenKind::Dot) { Owner::Value } else { Owner::File };
        for qualifier in (first..token).step_by(2) {
            owner = self.part(qualifier, &owner).unwrap_or(Owner::Value);
        }
        owner
    }

    /// The part that a token names, if it names one.
    fn part(&self, token: usize, owner: &Owner) -> Option<Owner> {
        let symbol = self.symbol(token, owner)?;
        let source = self.documents.load(&self.outline_of(owner).source.name, symbol.path.as_ref()?).ok()?;
        let used_at = if let Owner::Part(_, outer) = owner { outer } else { &symbol.name };
        Some(Owner::Part(Outline::of(source), used_at.clone()))
    }

    fn outline_of<'s>(&'s self, owner: &'s Owner) -> &'s Outline {
        match owner {
            Owner::Part(outline, _) => outline,
            Owner::File | Owner::Value => &self.outline,
        }
    }

    /// The symbols that may follow an owner here, the innermost first.
    fn visible<'s>(&'s self, owner: &'s Owner) -> Vec<&'s Symbol> {
        let is_visible = |symbol: &&Symbol| match owner {
            Owner::File => (symbol.scope.start..=symbol.scope.end).contains(&self.offset),
            Owner::Value => matches!(symbol.role, Role::Variable | Role::Definition | Role::Part | Role::Field),
            Owner::Part(..) => symbol.role != Role::Local,
        };
        let mut symbols = Vec::from_iter(self.outline_of(owner).symbols.iter().filter(is_visible));
        // A rule or a field may share its name with a variable, and is less often meant.
        let is_apart = |symbol: &Symbol| matches!(symbol.role, Role::Rule | Role::Property | Role::Field);
        symbols.sort_by_key(|symbol| (std::cmp::Reverse(symbol.scope.start), is_apart(symbol)));
        symbols
    }

    fn symbol<'s>(&'s self, token: usize, owner: &'s Owner) -> Option<&'s Symbol> {
        let outline = self.outline_of(owner);
        let name = self.outline.word(token);
        let mut candidates = self.visible(owner);
        candidates.retain(|symbol| outline.name(symbol) == name);
        // A variable called `count` does not hide the function.
        if self.built_in(token).is_some_and(|word| word.kind == WordKind::Function) && self.is_called(token) {
            candidates.retain(|symbol| matches!(symbol.role, Role::Definition | Role::Action | Role::Variant));
        }
        let span = bytes(self.outline.tokens[token].span);
        let declared_here = candidates.iter().find(|symbol| matches!(owner, Owner::File) && symbol.name == span);
        declared_here.or(candidates.first()).copied()
    }

    fn is_called(&self, token: usize) -> bool {
        self.outline.is(token + 1, TokenKind::OpenParen)
    }

    /// Where a word is both a function and something else, the bracket after it tells.
    fn built_in(&self, token: usize) -> Option<Word> {
        let spelt_so = glossary::words().filter(|word| word.name == self.outline.word(token));
        spelt_so.min_by_key(|word| (word.kind == WordKind::Function) != self.is_called(token))
    }
}

fn item(name: &str, kind: CompletionItemKind, detail: &str) -> CompletionItem {
    CompletionItem { kind: Some(kind), ..CompletionItem::new_simple(name.to_owned(), detail.to_owned()) }
}

fn completion_kind(role: Role) -> CompletionItemKind {
    match role {
        Role::Constant => CompletionItemKind::CONSTANT,
        Role::Type => CompletionItemKind::STRUCT,
        Role::Variable | Role::Local => CompletionItemKind::VARIABLE,
        Role::Definition | Role::Action => CompletionItemKind::FUNCTION,
        Role::Rule => CompletionItemKind::EVENT,
        Role::Property => CompletionItemKind::PROPERTY,
        Role::Part => CompletionItemKind::MODULE,
        Role::Variant => CompletionItemKind::ENUM_MEMBER,
        Role::Field => CompletionItemKind::FIELD,
    }
}

/// The declaration as it was written, with the comments above it and beside it. For a local name, its line.
fn describe(symbol: &Symbol, text: &str) -> String {
    let shown = if symbol.role == Role::Local { &symbol.name } else { &symbol.declaration };
    let start = text[..shown.start].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[shown.end..].find('\n').map_or(text.len(), |newline| shown.end + newline);
    let above = text[..start].lines().rev().take_while(|line| line.trim_start().starts_with("//"));
    let mut lines = Vec::from_iter(above);
    lines.reverse();
    let mut declaration = text[start..end].lines();
    lines.extend(declaration.by_ref().take(SHOWN_LINES));
    lines.extend(declaration.next().map(|_| "..."));
    // A fence in a comment must not end the block, or the rest would be taken for Markdown.
    let code = Vec::from_iter(lines.iter().map(|line| line.replace("```", "'''")));
    format!("```stab\n{}\n```", code.join("\n"))
}
