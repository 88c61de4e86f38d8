//! Guesses which values are close together in neighboring lanes: those that come from the ids by plain arithmetic, even
//! through branches and loops, and not from memory or a hash.

use clove_ir::{Binary, Block, Function, Instruction, Label, Op, Opcode, Stmt, Type, Value, Variable};
use cranelift_entity::EntitySet;

/// The largest stride at which neighboring lanes count as close together.
const MAX_LOCAL_STRIDE: u64 = 16;

/// Returns the other values. `get_stride` returns a value's likely stride.
pub fn find_scattered_values(function: &Function, get_stride: impl Fn(Value) -> Option<i64>) -> EntitySet<Value> {
    let mut finder = Finder { function, get_stride, values: EntitySet::new(), variables: EntitySet::new() };
    finder.visit_block(&function.body);
    finder.values
}

struct Finder<'a, F> {
    function: &'a Function,
    get_stride: F,
    values: EntitySet<Value>,
    variables: EntitySet<Variable>,
}

impl<F: Fn(Value) -> Option<i64>> Finder<'_, F> {
    /// Visits a loop once, so a parameter has the locality of its initial value.
    fn visit_block(&mut self, block: &Block) {
        for stmt in &block.stmts {
            let reads_scattered = self.function.operands(stmt).iter().any(|&operand| self.values.contains(operand));
            let is_scattered = match *stmt {
                Stmt::Let(value) => {
                    let op = self.function.op(value);
                    reads_scattered || matches!(op, Op::Binary(Binary::Xor | Binary::RotateLeft | Binary::UMulHigh, ..))
                }
                Stmt::Instruction(Instruction { opcode: Opcode::Get(variable), .. }) => {
                    self.variables.contains(variable)
                }
                Stmt::Instruction(Instruction { opcode: Opcode::Set(variable), ref operands, .. }) => {
                    self.variables.extend(self.values.contains(operands[0]).then_some(variable));
                    false
                }
                Stmt::Loop { head, ref args, .. } => {
                    self.pass_arguments(head, args);
                    false
                }
                _ => stmt.exit().is_none(),
            };
            stmt.blocks().into_iter().for_each(|block| self.visit_block(block));
            self.function.results(stmt).iter().for_each(|&result| self.record(result, is_scattered));
        }
        block.end.iter().for_each(|jump| self.pass_arguments(jump.target, &jump.args));
    }

    fn pass_arguments(&mut self, target: Label, args: &[Value]) {
        for (&param, &arg) in self.function.labels[target].iter().zip(args) {
            self.record(param, self.values.contains(arg));
        }
    }

    fn record(&mut self, value: Value, is_scattered: bool) {
        // A condition does not scatter the values that it selects.
        let is_scattered = is_scattered && self.function.ty(value) != Type::Bool;
        if (self.get_stride)(value).map_or(is_scattered, |stride| stride.unsigned_abs() > MAX_LOCAL_STRIDE) {
            self.values.insert(value);
        }
    }
}
