//! Resolves the declarations of one translation unit to the definitions of another.

use crate::ast::{Definitions, Function, Linkage, Storage, Variable};
use crate::source::{Result, Span, fail};
use crate::types::Type;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Externals<'a> {
    pub kernels: Vec<&'a Function<'a>>,
    functions: FxHashMap<String, &'a Function<'a>>,
    variables: FxHashMap<&'a str, &'a Variable<'a>>,
}

/// Returns a name that distinguishes overloads. Struct types belong to one translation unit, so they are compared by
/// name.
fn mangle_name(function: &Function) -> String {
    let parameters = if function.is_overloadable { function.signature.parameters } else { &[] };
    parameters.iter().fold(function.name.into(), |symbol, ty| format!("{symbol},{ty}"))
}

/// Returns the properties of the parameters and the result on which caller and callee must agree.
fn get_abi_signature(function: &Function) -> Vec<(Vec<clove_ir::Type>, bool, Option<u64>)> {
    let types = function.signature.parameters.iter().chain([&function.signature.result]);
    types.map(|ty| (ty.ir_types(), ty.is_aggregate(), ty.size())).collect()
}

impl<'a> Externals<'a> {
    pub fn new(units: &[Definitions<'a>]) -> Result<Self> {
        let mut externals = Self::default();
        let mut kernel_names = FxHashSet::default();
        for &function in units.iter().flat_map(|unit| &unit.functions) {
            let linkage = function.linkage.get();
            let mut is_duplicate = false;
            if linkage != Linkage::Static {
                let known = externals.functions.entry(mangle_name(function)).or_insert(function);
                if linkage == Linkage::External && !std::ptr::eq(*known, function) {
                    is_duplicate = std::mem::replace(known, function).linkage.get() == Linkage::External;
                }
            }
            if function.kernel.get().is_some() {
                is_duplicate |= !kernel_names.insert(function.name);
                externals.kernels.push(function);
            }
            if is_duplicate {
                fail!(function.span, "'{}' is defined more than once", function.name);
            }
        }
        for &variable in units.iter().flat_map(|unit| &unit.variables) {
            if externals.variables.insert(variable.name, variable).is_some() {
                fail!(variable.span, "'{}' is defined more than once", variable.name);
            }
        }
        Ok(externals)
    }

    pub fn resolve_function(&self, declared: &'a Function<'a>, used_at: Span) -> Result<&'a Function<'a>> {
        if declared.body.get().is_some() {
            return Ok(declared);
        }
        let name = declared.name;
        match self.functions.get(&mangle_name(declared)).filter(|_| declared.linkage.get() != Linkage::Static) {
            Some(defined) if get_abi_signature(defined) == get_abi_signature(declared) => Ok(defined),
            Some(defined) => fail!(declared.span, "'{name}' is defined as '{}'", Type::Function(&defined.signature)),
            None => fail!(used_at, "the function '{name}' is declared but never defined"),
        }
    }

    pub fn resolve_variable(&self, declared: &'a Variable<'a>, used_at: Span) -> Result<&'a Variable<'a>> {
        match (declared.storage.get(), self.variables.get(declared.name)) {
            (Storage::External, Some(defined)) => Ok(defined),
            (Storage::External, None) => {
                fail!(used_at, "the variable '{}' is declared but never defined", declared.name)
            }
            _ => Ok(declared),
        }
    }
}
