//! Alignment analysis: how many low bits of each integer are certain to be zero.

use super::solve_dataflow;
use clove_ir::{Binary, Cast, Function, Op, Query, Value};
use cranelift_entity::SecondaryMap;

const MAX_ZERO_COUNT: u32 = 30;

/// `get_query_zeros` returns the count for a query in a dimension.
pub fn count_trailing_zeros(
    function: &Function,
    get_query_zeros: impl Fn(Query, usize) -> u32,
) -> SecondaryMap<Value, u32> {
    use Binary::*;
    solve_dataflow(function, MAX_ZERO_COUNT, |value, sources, zeros| {
        let count = match function.op(value) {
            Op::Const(bits) => bits.trailing_zeros(),
            Op::Query(query, dimension) => get_query_zeros(query, dimension.into()),
            Op::Assume(a, ..) | Op::Cast(Cast::SignExtend | Cast::ZeroExtend | Cast::Truncate, a) => zeros[a],
            Op::Binary(Mul, a, b) => zeros[a] + zeros[b],
            Op::Binary(And, a, b) => zeros[a].max(zeros[b]),
            Op::Binary(Add | Sub | Or | Xor | SMin | SMax | UMin | UMax, a, b) | Op::Select(_, a, b) => {
                zeros[a].min(zeros[b])
            }
            Op::Binary(LShr | AShr, a, b) if let Some(count @ 0..32) = function.constant(b) => {
                zeros[a].saturating_sub(count as u32)
            }
            _ => sources.iter().map(|&source| zeros[source]).min().unwrap_or(0),
        };
        count.min(MAX_ZERO_COUNT).min(function.ty(value).bits() - 1)
    })
}
