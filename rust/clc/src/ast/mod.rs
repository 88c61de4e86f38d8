//! The typed AST, in which every conversion is explicit and constants are folded.

mod expression;
pub mod structurize;

pub use expression::{Expr, ExprKind, Node, Operation};

use crate::source::Span;
use crate::types::{Qualified, Signature};
use std::cell::Cell;

/// The definitions of one translation unit.
#[derive(Default)]
pub struct Definitions<'a> {
    pub functions: Vec<&'a Function<'a>>,
    /// The variables with external linkage.
    pub variables: Vec<&'a Variable<'a>>,
}

pub struct Variable<'a> {
    pub name: &'a str,
    pub span: Span,
    /// An initializer may complete it.
    pub ty: Cell<Qualified<'a>>,
    pub storage: Cell<Storage<'a>>,
    /// The components of its value, if it is a constant scalar or vector.
    pub constant: Cell<Option<&'a [u64]>>,
    /// Whether it is assigned or its address is taken. A parameter that is neither needs no memory.
    pub may_be_modified: Cell<bool>,
}

#[derive(Clone, Copy)]
pub enum Storage<'a> {
    Private,
    Local,
    Constant(&'a [InitializerEntry<'a>]),
    /// A variable of the whole program.
    Global(&'a [InitializerEntry<'a>]),
    /// A constant with these bytes, padded with zeros.
    Text(&'a [u8]),
    /// Declared but not yet defined. Another translation unit may define it.
    External,
}

/// One value of an initializer. Later values overwrite earlier ones, and the remaining bytes are zero.
#[derive(Clone, Copy)]
pub struct InitializerEntry<'a> {
    pub offset: u64,
    pub value: Node<'a>,
}

pub struct Function<'a> {
    pub name: &'a str,
    pub span: Span,
    pub signature: Signature<'a>,
    pub linkage: Cell<Linkage>,
    pub is_overloadable: bool,
    pub kernel: Cell<Option<KernelAttributes<'a>>>,
    pub body: Cell<Option<&'a Body<'a>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    External,
    /// Any number of translation units may define it.
    Inline,
    Static,
    Library,
}

#[derive(Clone, Copy, Default)]
pub struct KernelAttributes<'a> {
    pub required_local_size: Option<[u64; 3]>,
    pub required_sub_group_size: Option<u32>,
    pub text: &'a str,
}

pub struct Body<'a> {
    pub parameters: &'a [Parameter<'a>],
    pub block: Block<'a>,
    pub jumps: structurize::Plan<'a>,
}

#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub variable: &'a Variable<'a>,
    /// The type as it is spelled, without qualifiers.
    pub type_name: &'a str,
}

#[derive(Clone, Copy)]
pub struct Block<'a> {
    /// The index among the function's blocks, in preorder.
    pub index: usize,
    pub stmts: &'a [Stmt<'a>],
}

/// Conditions are of type `bool`, and labels are indices into the function's [`structurize::Plan`].
#[derive(Clone, Copy)]
pub enum Stmt<'a> {
    Expr(Node<'a>),
    Block(Block<'a>),
    /// A whole chain of `else if`.
    If(&'a [(Node<'a>, Block<'a>)], Option<Block<'a>>),
    Loop {
        condition: Option<Node<'a>>,
        tests_first: bool,
        body: Block<'a>,
        step: Option<Node<'a>>,
    },
    Switch {
        selector: Node<'a>,
        cases: &'a [Case],
        body: Block<'a>,
    },
    Label(usize),
    Goto(usize),
    Break,
    Continue,
    Return(Option<Node<'a>>),
}

#[derive(Clone, Copy)]
pub struct Case {
    /// The first and the last value, or `None` for `default`.
    pub values: Option<(i128, i128)>,
    pub label: usize,
    pub span: Span,
}
