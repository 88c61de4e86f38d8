//! The generator's state: the names that are in scope, and the jumps that are allowed.

use super::access_patterns::Matrix;
use super::memory::Array;
use super::plan::Plan;
use super::rng::Rng;
use super::statement::StatementGenerator;
use super::term::Term;
use super::types::Type;

pub struct Generator {
    pub rng: Rng,
    pub plan: Plan,
    pub scope: Scope,
    /// The kinds of statement in this kernel, repeated according to their weights.
    pub statement_generators: Vec<StatementGenerator>,
    pub helpers: Vec<Helper>,
    /// The types of the members `a`, `b[3]` and `c` of the struct `Record`.
    pub members: [Type; 3],
    /// The type of the atomic counters.
    pub counter_type: Type,
    pub matrix: Option<Matrix>,
    pub statement_budget: i128,
    pub names: u32,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub terms: Vec<Term>,
    /// In order of declaration.
    pub arrays: Vec<Array>,
    pub records: Vec<String>,
    pub counter_buffers: Vec<&'static str>,
    pub jumps: Vec<Jump>,
    /// Whether the work-items of a partition that have not returned reach this point together.
    pub is_uniform: bool,
    pub loops: u32,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub is_uniform: bool,
}

#[derive(Clone)]
pub struct Jump {
    pub statement: String,
    /// Whether a partition must take it together.
    pub is_uniform: bool,
}

/// Takes the kernel's parameters, a pointer to two private elements, optionally a `Record`, and a value.
#[derive(Clone)]
pub struct Helper {
    pub name: String,
    pub result: Type,
    pub pointee: Type,
    pub takes_record: bool,
    pub value: Type,
    /// Whether it may contain barriers. Its value parameter is then uniform.
    pub is_uniform: bool,
}

/// The constraints on an expression.
#[derive(Clone, Copy)]
pub struct Constraints {
    pub depth: u32,
    pub is_uniform: bool,
}

impl Constraints {
    pub const VARYING: Self = Self::new(false);

    pub const fn new(is_uniform: bool) -> Self {
        Self { depth: 2, is_uniform }
    }

    pub fn for_operand(self) -> Self {
        Self { depth: self.depth.saturating_sub(1), ..self }
    }

    pub fn accepts(self, is_uniform: bool) -> bool {
        is_uniform || !self.is_uniform
    }
}

impl Generator {
    pub fn create_name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn choose_type(&self) -> Type {
        self.rng.choose(&self.plan.types)
    }

    /// Chooses whether to make something uniform, which is possible only at a uniform program point.
    pub fn choose_uniformity(&self) -> bool {
        self.scope.is_uniform && self.rng.below(4) < if self.plan.has_barriers { 3 } else { 1 }
    }

    /// Calls `write`, and restores the scope afterwards.
    pub fn with_scope<T>(&mut self, is_uniform: bool, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        self.scope.is_uniform &= is_uniform;
        let written = write(self);
        self.scope = outer;
        written
    }
}
