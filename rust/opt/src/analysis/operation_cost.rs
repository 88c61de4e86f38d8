//! What scalar operations cost, in units of one simple operation.

use clove_ir::{Binary, Function, Op, Unary, Value};

pub fn get_operation_cost(function: &Function, value: Value) -> u32 {
    match function.op(value) {
        Op::Assume(..) => 0,
        Op::Libcall(..) => 200,
        Op::Binary(Binary::SDiv | Binary::UDiv | Binary::SRem | Binary::URem, _, divisor) => {
            if function.constant(divisor).is_some() { 5 } else { 20 }
        }
        Op::Binary(Binary::FDiv, ..) | Op::Unary(Unary::Sqrt | Unary::Rsqrt, _) => 8,
        _ => 1,
    }
}
