//! The symbol table.

use super::Parser;
use crate::ast::{Node, Variable};
use crate::lex::Token;
use crate::source::{Result, fail, suggest_name};
use crate::types::{Qualified, Type};
use crate::{library, preprocess};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub enum Symbol<'a> {
    Variable(&'a Variable<'a>),
    Enumerator(Node<'a>),
    Typedef(Qualified<'a>),
    Function,
}

/// One table for all open scopes, so that the time of a lookup does not depend on their depth.
pub struct Scopes<'a, T> {
    /// Each visible declaration, with the depth of its scope.
    visible: FxHashMap<&'a str, (T, usize)>,
    /// For each open scope but the outermost, the names that it declares and the declarations that they shadow.
    shadowed: Vec<Vec<Shadowed<'a, T>>>,
}

type Shadowed<'a, T> = (&'a str, Option<(T, usize)>);

impl<T> Default for Scopes<'_, T> {
    fn default() -> Self {
        Self { visible: FxHashMap::default(), shadowed: Vec::new() }
    }
}

impl<'a, T: Copy> Scopes<'a, T> {
    pub fn get(&self, name: &str) -> Option<T> {
        self.visible.get(name).map(|entry| entry.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'a str, T)> {
        self.visible.iter().map(|(&name, entry)| (name, entry.0))
    }

    pub fn get_innermost(&self, name: &str) -> Option<T> {
        self.visible.get(name).filter(|entry| entry.1 == self.shadowed.len()).map(|entry| entry.0)
    }

    pub fn insert(&mut self, name: &'a str, declaration: T) {
        let previous = self.visible.insert(name, (declaration, self.shadowed.len()));
        if let Some(shadowed) = self.shadowed.last_mut() {
            shadowed.push((name, previous));
        }
    }

    fn pop_scope(&mut self) {
        for (name, previous) in self.shadowed.pop().into_iter().flatten().rev() {
            match previous {
                Some(entry) => self.visible.insert(name, entry),
                None => self.visible.remove(name),
            };
        }
    }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn with_scope<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.symbols.shadowed.push(Vec::new());
        self.tags.shadowed.push(Vec::new());
        let result = self.with_nesting(inner);
        self.symbols.pop_scope();
        self.tags.pop_scope();
        result
    }

    pub(super) fn declare(&mut self, name: Token<'a>, symbol: Symbol<'a>) -> Result<()> {
        let is_allowed = match (self.symbols.get_innermost(name.text), symbol) {
            (None, _) | (Some(Symbol::Function), Symbol::Function) => true,
            (Some(Symbol::Typedef(previous)), Symbol::Typedef(ty)) => previous == ty,
            (Some(Symbol::Variable(previous)), Symbol::Variable(variable)) => std::ptr::eq(previous, variable),
            _ => false,
        };
        if !is_allowed {
            fail!(name.span, "'{}' is already declared", name.text);
        }
        self.symbols.insert(name.text, symbol);
        Ok(())
    }

    /// Returns the end of an error message about a name that was expected to be a value.
    pub(super) fn suggest_value(&self, name: &str) -> String {
        let declared =
            self.symbols.iter().filter(|(_, symbol)| matches!(symbol, Symbol::Variable(_) | Symbol::Enumerator(_)));
        suggest_name(
            name,
            declared.map(|(name, _)| name).chain(preprocess::list_predefined_names().map(|name| name as &str)),
        )
    }

    pub(super) fn suggest_function(&self, name: &str) -> String {
        let built_in = library::list_names().filter(|name| library::has_function(name)).map(|name| name as &str);
        suggest_name(name, self.functions.keys().copied().chain(built_in).chain(["printf"]))
    }

    pub(super) fn suggest_type(&self, name: &str) -> String {
        let declared = self.symbols.iter().filter(|(_, symbol)| matches!(symbol, Symbol::Typedef(_)));
        let keywords = ["kernel", "__kernel", "global", "__global", "local", "__local", "constant", "const", "return"];
        suggest_name(name, declared.map(|(name, _)| name).chain(keywords).map(String::from).chain(Type::list_names()))
    }

    /// Returns the type called `name`. Built-in types are like typedefs in a scope that encloses the program's.
    pub(super) fn lookup_type(&self, name: &str) -> Option<Qualified<'a>> {
        match self.symbols.get(name) {
            Some(Symbol::Typedef(ty)) => Some(ty),
            Some(_) => None,
            None => self.lookup_builtin_type(name).map(Qualified::from),
        }
    }

    pub(super) fn lookup_builtin_type(&self, name: &str) -> Option<Type<'a>> {
        Type::from_name(name).or_else(|| self.sema.is_library.then(|| self.bindings.lookup_type(name))?)
    }
}
