//! The preprocessor. Its output is one text whose only directives are `#line` and `#pragma`.

mod condition;
mod directive;
mod expand;
mod include;
mod macros;
mod predefined;
mod printer;

pub use include::normalize_path;
pub use predefined::{EXTENSIONS, FEATURES, list_predefined_names};
pub use printer::read_tokens;

use crate::lex::{Kind, Lexer, Token};
use crate::source::encoding::detect_wide_encoding;
use crate::source::{Log, Result, Sources, Span, Text, fail};
use crate::{Headers, Options, limits};
use bumpalo::Bump;
use macros::Macro;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::path::PathBuf;

pub struct Preprocessor<'a, 'b> {
    arena: &'a Bump,
    sources: &'b mut Sources<'a>,
    log: &'b mut Log,
    options: &'b Options,
    headers: Headers<'b>,
    /// Returns the `#define` line of a predefined macro.
    builtin_macros: fn(&str) -> Option<Cow<'static, str>>,
    /// Has `None` for a name that `#undef` has removed.
    macros: FxHashMap<&'a str, Option<&'a Macro<'a>>>,
    /// The definitions that `#pragma push_macro` has saved, by name.
    pushed_macros: FxHashMap<&'a str, Vec<Option<&'a Macro<'a>>>>,
    files: Vec<OpenFile<'a>>,
    included_once: FxHashSet<PathBuf>,
    /// A stack of what is read before the current file's next token.
    pending: Vec<Pending<'a>>,
    bytes_read: usize,
    tokens_expanded: usize,
    nesting: u32,
    counter: u32,
}

struct OpenFile<'a> {
    lexer: Lexer<'a>,
    path: PathBuf,
    conditionals: Vec<directive::Conditional>,
}

enum Pending<'a> {
    Token(Token<'a>),
    EndOf(&'a Macro<'a>),
}

impl<'a, 'b> Preprocessor<'a, 'b> {
    pub fn new(
        arena: &'a Bump,
        sources: &'b mut Sources<'a>,
        log: &'b mut Log,
        options: &'b Options,
        headers: Headers<'b>,
    ) -> Self {
        Self {
            arena,
            sources,
            log,
            options,
            headers,
            builtin_macros: predefined::get_definition,
            macros: FxHashMap::default(),
            pushed_macros: FxHashMap::default(),
            files: Vec::new(),
            included_once: FxHashSet::default(),
            pending: Vec::new(),
            bytes_read: 0,
            tokens_expanded: 0,
            nesting: 0,
            counter: 0,
        }
    }

    pub fn preprocess_source(mut self, source: &str) -> Result<String> {
        let source = add_source(self.sources, source)?;
        self.bytes_read = source.text.len();
        self.push_file(source, PathBuf::new());
        let version = format!("#define __OPENCL_C_VERSION__ {}", self.options.version.unwrap_or(120));
        for directive in self.options.directives.iter().rev().chain([&version]) {
            let text = self.sources.add_file("<options>", 1, directive);
            self.push_file(text, PathBuf::new());
        }
        let mut printer = printer::Printer::default();
        loop {
            match self.next_expanded()? {
                Token { kind: Kind::End, .. } => return Ok(printer.finish()),
                token => printer.print_token(token, self.sources)?,
            }
        }
    }

    /// Returns the tokens of an item of the built-in library, which has its own macros.
    pub fn preprocess_library_item(mut self, item: Text<'a>) -> Result<Vec<Token<'a>>> {
        self.builtin_macros = |name| {
            crate::library::get_macro_definition(name).map(Cow::from).or_else(|| predefined::get_definition(name))
        };
        self.push_file(item, PathBuf::new());
        let mut tokens = Vec::new();
        while tokens.last().is_none_or(|last: &Token| last.kind != Kind::End) {
            tokens.push(self.next_expanded()?);
        }
        Ok(tokens)
    }

    fn push_file(&mut self, text: Text<'a>, path: PathBuf) {
        self.files.push(OpenFile { lexer: Lexer::new(text), path, conditionals: Vec::new() });
    }

    fn current_file(&mut self) -> &mut OpenFile<'a> {
        self.files.last_mut().expect("the outermost file stays open")
    }

    fn warn(&mut self, span: Span, message: String) {
        self.log.warn(self.options, span, message);
    }

    /// Returns the next token, with directives handled but macros not expanded.
    fn next_unexpanded(&mut self) -> Result<Token<'a>> {
        loop {
            match self.pending.pop() {
                Some(Pending::Token(token)) => return Ok(token),
                Some(Pending::EndOf(definition)) => definition.is_expanding.set(false),
                None => match self.current_file().lexer.next_token()? {
                    token if token.starts_directive() => self.handle_directive(token)?,
                    token if token.kind != Kind::End => return Ok(token),
                    end => {
                        if let Some(open) = self.current_file().conditionals.pop() {
                            fail!(open.span, "unterminated conditional: missing #endif");
                        }
                        if self.files.len() == 1 {
                            return Ok(end);
                        }
                        self.files.pop();
                    }
                },
            }
        }
    }

    fn with_nesting<T>(&mut self, span: Span, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        limits::check_nesting_depth(self.nesting + 1, span)?;
        self.nesting += 1;
        let result = inner(self);
        self.nesting -= 1;
        result
    }
}

/// Adds the caller's source text, or fails if it is too large or has the wrong encoding.
fn add_source<'a>(sources: &mut Sources<'a>, text: &str) -> Result<Text<'a>> {
    let is_readable = text.len() <= limits::MAX_SOURCE_BYTES && detect_wide_encoding(text).is_none();
    let added = sources.add_file("<source>", 1, if is_readable { text } else { "" });
    let span = Span { start: added.base, end: added.base };
    check_size(text.len(), span)?;
    check_encoding(text, "the source", span).map(|()| added)
}

fn check_encoding(text: &str, description: &str, span: Span) -> Result<()> {
    match detect_wide_encoding(text) {
        Some(encoding) => fail!(span, "{description} is encoded in {encoding}; save it as UTF-8"),
        None => Ok(()),
    }
}

fn check_size(bytes: usize, span: Span) -> Result<()> {
    if bytes > limits::MAX_SOURCE_BYTES {
        fail!(span, "the source is larger than the limit of {} MiB", limits::MAX_SOURCE_BYTES >> 20);
    }
    Ok(())
}

/// Returns the text of `tokens`, with one space wherever they had whitespace.
fn spell_tokens(tokens: &[Token]) -> String {
    let spaced = tokens.iter().flat_map(|token| [if token.follows_space { " " } else { "" }, token.text]);
    spaced.skip(1).collect()
}
