//! Replaces library calls and host calls, which have no vector form, with loops over the active lanes.

use crate::builder::rewrite_statements;
use crate::{Context, Remark};
use clove_ir::{Function, Instruction, Op, Opcode, Shape, Stmt, Type, Values};

pub fn scalarize(function: &mut Function, context: &mut Context) -> bool {
    rewrite_statements(function, context, |builder, stmt| {
        let Stmt::Instruction(Instruction { opcode, operands, results, mask }) = stmt else { return false };
        let outputs = match *opcode {
            Opcode::MaskedLibcall(libcall) => {
                if !libcall.is_rare() {
                    context.add_remark(builder.source.get_location(stmt), Remark::Libcall);
                }
                builder.map_lanes(*mask, operands, &[Type::F64], |args| {
                    Values::from([builder.emit(Type::F64, Op::Libcall(libcall, args[0], args[1]), Shape::Scalar)])
                })
            }
            Opcode::MaskedHostCall(function) => {
                builder.map_lanes(*mask, operands, &builder.source.types(results), |args| {
                    let results: Values = results.iter().map(|_| builder.declare(Type::I64, Shape::Scalar)).collect();
                    builder.push(Stmt::HostCall {
                        results: results.clone(),
                        function,
                        args: args.into(),
                        location: None,
                    });
                    results
                })
            }
            _ => return false,
        };
        builder.define(results, &outputs);
        true
    })
}
