//! Semantic analysis of expressions: each method checks its operands and builds a typed AST node.

mod builtin;
mod convert;
mod flow;
mod half;
mod lvalue;
mod node;
mod operator;
pub mod overload;
mod primitive;
mod printf;

pub use builtin::Builtin;

use crate::Options;
use crate::options::Warnings;
use crate::source::{Log, Span};
use bumpalo::Bump;
use std::cell::RefCell;

#[derive(Clone, Copy)]
pub struct Sema<'a> {
    pub arena: &'a Bump,
    pub options: &'a Options,
    pub log: &'a RefCell<Log>,
    /// The built-in library has primitives, and looser rules for pointers, images and scalars.
    pub is_library: bool,
}

impl Sema<'_> {
    /// Warns if the options ask for that kind of warning.
    pub fn warn_optional(self, kind: Warnings, span: Span, message: String) {
        if self.options.warnings.contains(kind) {
            self.warn(span, format!("{message} [-W{}]", kind.get_option_name()));
        }
    }

    pub fn warn(self, span: Span, message: String) {
        if !self.is_library {
            self.log.borrow_mut().warn(self.options, span, message);
        }
    }
}
