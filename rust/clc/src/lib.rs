//! The OpenCL C front end.
//!
//! `source → preprocess → lex → parse and sema → AST → lower → IR`
//!
//! Everything but the IR is allocated in one arena for the duration of a call. Call it on a thread with a stack of
//! [`STACK_SIZE`] bytes.
#![forbid(unsafe_code)]

mod ast;
mod lex;
mod library;
mod limits;
mod lower;
mod options;
mod parse;
mod preprocess;
mod sema;
mod source;
mod types;

pub use limits::{MAX_STATIC_BYTES, STACK_SIZE};
pub use options::{InvalidOption, Options};
pub use preprocess::{EXTENSIONS, FEATURES, normalize_path};
pub use source::encoding::{decode_source, encode_source};

use bumpalo::Bump;
use clove_ir::Module;
use library::Library;
use sema::Sema;
use source::{Log, Sources};
use std::cell::RefCell;

/// Returns the text of the header that an `#include` names. It is searched before the file system.
pub type Headers<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The result of a compilation step, and its warnings.
#[derive(Clone, Debug)]
pub struct Output<T> {
    pub value: T,
    pub log: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{log}")]
pub struct BuildError {
    pub log: String,
}

/// A translation unit: the output of [`preprocess`] and the options that it was called with.
#[derive(Clone, Copy, Debug)]
pub struct Unit<'a> {
    pub text: &'a str,
    pub options: &'a Options,
}

/// What a module has for tools, beyond its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Annotations {
    None,
    /// The source line of each value.
    Lines,
    /// Those, and what [`Module::is_checkable`] describes.
    Checks,
}

/// Returns text with all headers included and macros expanded. `#line` directives preserve the source locations.
pub fn preprocess(source: &str, options: &Options, headers: Headers) -> Result<Output<String>, BuildError> {
    let arena = Bump::new();
    let (mut sources, mut log) = (Sources::new(&arena), Log::default());
    let text =
        preprocess::Preprocessor::new(&arena, &mut sources, &mut log, options, headers).preprocess_source(source);
    let mut output = log.finish(&sources, text.map(Some))?;
    // These are no fault of the source, so `-Werror` does not apply.
    for option in options.foreign_options.iter().filter(|_| !options.suppresses_warnings) {
        output.log += &format!("warning: the option '{option}' is another vendor's, and is ignored\n");
    }
    Ok(output)
}

/// Reports the errors of one translation unit, which may refer to definitions in others.
pub fn check_unit(unit: Unit) -> Result<Output<()>, BuildError> {
    compile(&[unit], |_, _| Ok(()))
}

/// Returns a module with every kernel of `units` and everything that those kernels reach.
pub fn link(units: &[Unit], annotations: Annotations) -> Result<Output<Module>, BuildError> {
    let mut output = compile(units, |units, sources| lower::lower(units, sources, annotations))?;
    output.value.zero_out_of_bounds = units.iter().any(|unit| unit.options.zero_out_of_bounds);
    let all_have = |has: fn(&Options) -> bool| units.iter().all(|unit| has(unit.options) || unit.text.is_empty());
    output.value.flushes_denormals = all_have(|options| options.flushes_denormals);
    output.value.allows_non_uniform_groups =
        all_have(|options| options.is_version_2_or_later() && !options.requires_uniform_groups);
    Ok(output)
}

/// Preprocesses one source and links it as the only translation unit.
pub fn build(source: &str, options: &Options, headers: Headers) -> Result<Output<Module>, BuildError> {
    let Output { value: text, log: preprocessor_log } = preprocess(source, options, headers)?;
    match link(&[Unit { text: &text, options }], Annotations::None) {
        Ok(Output { value, log }) => Ok(Output { value, log: preprocessor_log + &log }),
        Err(BuildError { log }) => Err(BuildError { log: preprocessor_log + &log }),
    }
}

fn compile<T>(
    units: &[Unit],
    finish: impl for<'a> FnOnce(&[ast::Definitions<'a>], &Sources<'a>) -> source::Result<T>,
) -> Result<Output<T>, BuildError> {
    let (arena, log, defaults) = (Bump::new(), RefCell::<Log>::default(), Options::default());
    let sema = Sema { arena: &arena, options: &defaults, log: &log, is_library: false };
    let mut library = Library::new(sema);
    let parsed = units.iter().map(|&Unit { text, options }| {
        let tokens = preprocess::read_tokens(&arena, &mut library.sources, text)?;
        parse::Parser::new(&tokens, Sema { options, ..sema }, &mut library, Default::default()).parse_translation_unit()
    });
    let result = parsed.collect::<source::Result<Vec<_>>>().and_then(|units| {
        let has_errors = log.borrow().has_errors();
        (!has_errors).then(|| finish(&units, &library.sources)).transpose()
    });
    log.take().finish(&library.sources, result)
}
