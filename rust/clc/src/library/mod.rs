//! The built-in library.
//!
//! The built-in functions are OpenCL C, in `rust/clc/library/*.cl`, each listed in `FILES` in `src/library/index.rs`.
//! Only the items that a program reaches are parsed, so their order, and the file that they are in, do not matter.
//!
//! ## Items
//!
//! An item starts in column 0. Its other lines are indented, blank, or start with `}`. Between items only `//` comments
//! are allowed. The first line contains the name: the identifier before the first `(`, `[` or `=`.
//!
//! | Item | Example |
//! |---|---|
//! | A function. Any may be overloaded, and none is declared ahead. | `float cospi(float x) {` |
//! | A helper, which programs cannot see | `static float reduce(float x, int* quadrant) {` |
//! | A table or a constant | `static constant float exp_table[] = {` |
//! | A struct, which programs cannot see | `struct pair { double hi, lo; };`, used as `struct pair` |
//! | A macro, which programs cannot see | `#define SPLIT(x) ...`, continued with `\` |
//!
//! The predefined macros (`M_PI_F`, `INFINITY`, `FLT_MAX`, `CLK_RGBA` and so on) are there. A program's macros, types,
//! functions and options are not. `a * b + c` is never contracted: write `__mad` or `__fma`. Functions never recurse.
//!
//! ## Generic functions
//!
//! Each `#for` line above a function declares a variable and its values, and the function exists for every combination.
//!
//! ```text
//! #for T in float double
//! #for N in 1 2 3 4
//! T dot(TN a, TN b) {
//!     T sum = a[0] * b[0];
//!     for (int i = 1; i < N; i++) sum = __mad(a[i], b[i], sum);
//!     return sum;
//! }
//! ```
//!
//! - A value is a type's name, or one of the lists `signed` (char short int long), `unsigned`, `integer` (both),
//!   `floating` (float double), `number` (those and half) and `image` (all six). A type variable is one capital letter.
//! - With a scalar `T` come `T_signed` and `T_unsigned` (the integers of its size), `T_wide` (twice its size; the
//!   64-bit types stay), `T_computed` (`float` for `half`, and otherwise `T`), and the constants `T_BITS`,
//!   `T_IS_SIGNED`, `T_IS_FLOAT` and, for integers, `T_MIN` and `T_MAX`.
//! - `N` and `M` are widths: `int` constants from 1, 2, 3, 4, 8 and 16, for which `vectors` (2 to 16) and `widths`
//!   (all) are lists. Any scalar type's name followed by `N` or `M` is the vector: `TN`, `T_unsignedM`, `intN`. With 1
//!   it is the scalar, and `x[0]` is `x`.
//! - All these names work after `as_` and `convert_`: `as_T_unsigned(x)`, `convert_floatN(v)`.
//! - If the condition of an `if` is a constant, the other branch is not parsed: `if (T_IS_SIGNED)`, `if (N == 3)`.
//!
//! An item below `#each` lines exists once for each of their words, which replaces every `$` in it, in its name too.
//!
//! ## Lifting to vectors
//!
//! Each `#lift` line above a scalar function adds a form for each of the five vector widths, which calls it once for
//! each component. Every parameter and the result become vectors, and a pointer parameter points to a vector.
//!
//! | Line | Form |
//! |---|---|
//! | `#lift` | `floatN fmax(floatN a, floatN b)`, `floatN frexp(floatN x, intN* exponent)` |
//! | `#lift except lo hi` | The named parameters stay scalar: `floatN clamp(floatN x, float lo, float hi)` |
//! | `#lift mask` | A true result is -1, in the signed integer of the first parameter's size: `longN isnan(doubleN x)` |
//!
//! ## Calls
//!
//! Overloads are resolved as in clang: exact, then promotion, then conversion, then a scalar widened to a vector.
//! Where clang would find a tie, the first in source order wins, so list `float` before `double` and `int` before
//! `uint`.
//!
//! - A pointer with no address space takes any pointer (one to `constant` only if it points to `const`). One with an
//!   address space takes only that. Inside the library, pointers convert freely between address spaces.
//! - An image parameter with no access qualifier takes any image of its kind; `read_only` and `write_only` also take
//!   `read_write`. `any_image` takes every kind. Images have the fields `pixels` (`global uchar*`), `width`, `height`,
//!   `depth`, `layers`, `channel_order`, `channel_type` (`int`), `row_pitch` and `slice_pitch` (`long`).
//! - `sampler_t` and `event_t` cast to and from integers. A sampler's bits are those of the `CLK_` constants:
//!   normalized 1; addressing none 0, clamp to edge 2, clamp 4, repeat 6, mirrored repeat 8; nearest 0x10, linear 0x20.
//! - `CLK_R`, `CLK_UNORM_INT8` and the like equal the API's `CL_` values.
//! - `atomic_int` to `atomic_double` are the plain types, `atomic_flag`, `memory_order` and `memory_scope` are `int`,
//!   and `cl_mem_fence_flags` is `uint`. `size_t` is `ulong`.
//!
//! ## Primitives
//!
//! Each is one operation of the IR. The operands are converted to the type of the first, with no promotion, and that
//! type picks the signed, unsigned or float operation. Vectors go component by component. A cast from a float to an
//! integer truncates and saturates, with 0 for a NaN.
//!
//! | Primitives | Notes |
//! |---|---|
//! | `__clz __ctz __popcount __bit_reverse __fabs __sqrt __rsqrt __floor __ceil __trunc __rint` | One operand |
//! | `__min __max __rotate __mul_hi __add_sat __sub_sat __dot_bytes __copysign` | Two |
//! | `__fma __mad` | Three. `__mad` rounds once or twice. |
//! | `__select(condition, a, b)` | `condition != 0 ? a : b` with no branch, in the type of `a` |
//! | `__libm("fmod", a, b)` | A `Libcall`, on doubles. `b` may be left out. |
//! | `__global_id __local_id __group_id __first_group __launch_offset` | Take a constant dimension |
//! | `__launch_size __launch_groups __local_size __enqueued_local_size __work_dim __sub_group_size` | The same |
//! | `__atomic_add _sub _and _or _xor _min _max _xchg (p, value)` | On a 32- or 64-bit `*p`. Return the old value. |
//! | `__atomic_cmpxchg(p, expected, value)` | The same |
//! | `__barrier() __fence() __sub_group_barrier() __is_local(pointer)` | |
//! | `__probe_fence(flags, order, scope)` and so on | A `Probe`. Only a checked program evaluates it, or its operands. |
//! | `__ballot(condition) __shuffle(x, index) __reduce_add(x, cluster_size) __scan_inclusive_add(x) __scan_exclusive_add(x)` | Across a sub-group. Also `_mul _min _max _and _or _xor`. |
//!
//! ## Built-ins that the compiler implements
//!
//! `as_T`, `convert_T`, `vloadN`, `vstoreN`, their `_half` forms, `vec_step`, `to_global`, `to_local`, `to_private` and
//! `printf`. They call the helper `convert_rounded`, whose `mode` is 1 for `_rtz`, 2 for `_rtp` and 3 for `_rtn`.

mod generic;
mod index;

pub use generic::Bindings;
pub use index::{get_macro_definition, has_function, list_names};

use crate::Options;
use crate::ast::{Function, Node, Variable};
use crate::lex::Token;
use crate::parse::Parser;
use crate::preprocess::Preprocessor;
use crate::sema::Sema;
use crate::sema::overload::{Candidate, Lift};
use crate::source::{Log, Result, Sources, Span, fail};
use crate::types::Type;
use index::{Item, ItemKind};
use rustc_hash::FxHashMap;

/// The library items that one build has used so far.
pub struct Library<'a> {
    /// The source files of the whole build.
    pub sources: Sources<'a>,
    sema: Sema<'a>,
    overloads: FxHashMap<&'a str, &'a [Overload<'a>]>,
    /// The tokens and bindings of each function whose body has not been parsed yet.
    undefined: FxHashMap<*const Function<'a>, (&'a [Token<'a>], Bindings<'a>)>,
    variables: FxHashMap<&'a str, &'a Variable<'a>>,
    records: FxHashMap<&'a str, Type<'a>>,
}

#[derive(Clone, Copy)]
struct Overload<'a> {
    function: &'a Function<'a>,
    is_helper: bool,
    lifts: &'a [Lift],
}

impl<'a> Library<'a> {
    pub fn new(sema: Sema<'a>) -> Self {
        Self {
            sources: Sources::new(sema.arena),
            sema: Sema { is_library: true, ..sema },
            overloads: FxHashMap::default(),
            undefined: FxHashMap::default(),
            variables: FxHashMap::default(),
            records: FxHashMap::default(),
        }
    }

    /// Adds the overloads of `name`, and their vector forms for the widest vector among `arguments`.
    pub fn add_candidates(
        &mut self,
        name: &'a str,
        includes_helpers: bool,
        arguments: &[Node],
        candidates: &mut Vec<Candidate<'a>>,
    ) -> Result<()> {
        let widths = arguments.iter().map(|node| node.ty.pointee().map_or(node.ty, |pointee| pointee.ty).width());
        let width = widths.max().filter(|&width| width > 1);
        for &Overload { function, is_helper, lifts } in self.get_overloads(name)? {
            if includes_helpers || !is_helper {
                let forms = lifts.iter().filter_map(|&lift| Some((lift, width?))).map(Some);
                candidates.extend([None].into_iter().chain(forms).map(|lift| Candidate { function, lift }));
            }
        }
        Ok(())
    }

    /// Parses the body of `function` if it is a library function that has none yet.
    pub fn define_function(&mut self, function: &'a Function<'a>) -> Result<()> {
        let Some((tokens, bindings)) = self.undefined.remove(&std::ptr::from_ref(function)) else { return Ok(()) };
        Parser::new(tokens, self.sema, self, bindings).parse_library_body(function)
    }

    pub fn get_variable(&mut self, name: &'a str) -> Result<Option<&'a Variable<'a>>> {
        if !self.variables.contains_key(name)
            && let Some(item) = index::find_items(name, ItemKind::Variable).next()
        {
            let variable = self.create_parser(item)?.parse_library_variable(name)?;
            self.variables.insert(name, variable);
        }
        Ok(self.variables.get(name).copied())
    }

    pub fn get_record(&mut self, name: &'a str, span: Span) -> Result<Type<'a>> {
        if !self.records.contains_key(name) {
            let Some(item) = index::find_items(name, ItemKind::Record).next() else {
                fail!(span, "unknown struct '{name}'")
            };
            let record = self.create_parser(item)?.parse_library_record()?;
            self.records.insert(name, record);
        }
        Ok(self.records[name])
    }

    fn get_overloads(&mut self, name: &'a str) -> Result<&'a [Overload<'a>]> {
        if let Some(known) = self.overloads.get(name) {
            return Ok(known);
        }
        let arena = self.sema.arena;
        let mut overloads = Vec::new();
        for item in index::find_items(name, ItemKind::Function) {
            let tokens = self.preprocess_item(item)?;
            for bindings in generic::instantiate(item.header, arena) {
                let (function, parameters) =
                    Parser::new(tokens, self.sema, self, bindings).parse_library_signature()?;
                self.undefined.insert(function, (tokens, bindings));
                let lifts = arena.alloc_slice_copy(&generic::parse_lifts(item.header, parameters));
                overloads.push(Overload { function, is_helper: item.is_helper(), lifts });
            }
        }
        Ok(self.overloads.entry(name).or_insert(arena.alloc_slice_copy(&overloads)))
    }

    fn create_parser(&mut self, item: &Item) -> Result<Parser<'a, '_>> {
        Ok(Parser::new(self.preprocess_item(item)?, self.sema, self, Bindings::default()))
    }

    fn preprocess_item(&mut self, item: &Item) -> Result<&'a [Token<'a>]> {
        let arena = self.sema.arena;
        let text = self.sources.add_file(item.file, item.line, arena.alloc_str(&item.text.replace('$', item.word)));
        let (mut log, options) = (Log::default(), Options::default());
        let tokens =
            Preprocessor::new(arena, &mut self.sources, &mut log, &options, &|_| None).preprocess_library_item(text)?;
        Ok(arena.alloc_slice_copy(&tokens))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instance_of_every_function_compiles() {
        let (arena, options, log) = (bumpalo::Bump::new(), Options::default(), Default::default());
        let mut library = Library::new(Sema { arena: &arena, options: &options, log: &log, is_library: true });
        let mut errors = String::new();
        for name in list_names() {
            let result = library
                .get_overloads(name)
                .and_then(|all| all.iter().try_for_each(|overload| library.define_function(overload.function)));
            errors.extend(Log::default().finish(&library.sources, result.map(Some)).err().map(|error| error.log));
        }
        assert!(errors.is_empty(), "{errors}");
        assert!(library.overloads.len() > 200 && library.undefined.is_empty());
    }
}
