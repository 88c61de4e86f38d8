//! Turns scalar IR into vector IR: gives each value its shape, and each side effect the mask of the active lanes.

mod control_flow;
mod masks;

use crate::Context;
use crate::builder::{Builder, jump};
use clove_ir::{
    AccessStrategy, Binary, Block, Cast, Compare, CrossLane, Function, Instruction, Label, Op, Opcode, Query, Shape,
    Stmt, Type, Value, Values,
};
use clove_opt::Grouping;
use clove_opt::analysis::{Uniformity, ValueRanges};
use control_flow::JoinPoint;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// A function that is not the entry gains a first parameter, which has a bit for each active lane.
pub fn widen(function: &mut Function, context: &mut Context) -> bool {
    let source = &*function;
    let ranges = ValueRanges::compute(source, context.objects.specialization);
    let builder = Builder::new(context, source, Function::new(&source.name, source.is_entry));
    let mut widener = Widener {
        builder: &builder,
        uniformity: Uniformity::compute(source, &context.objects, &ranges, context.factor.across()),
        ranges,
        values: SecondaryMap::new(),
        join_points: FxHashMap::default(),
        mask: None,
        resume: None,
        loop_depth: 0,
    };
    let body = builder.build_block(|| {
        let mut params = widener.declare_values(&source.params);
        if !source.is_entry {
            params.insert(0, builder.declare(Type::I64, Shape::Scalar));
            let to_mask = || builder.cross_lane(CrossLane::BitsToMask, params[0], Type::Bool, builder.width());
            widener.mask = (builder.width() > 1).then(to_mask);
        }
        widener.widen_scope(&source.body, source.exit);
        let results = widener.get_values(&source.labels[source.exit]);
        let declare = |&result: &Value| builder.declare(builder.ty(result), Shape::new(builder.width(), None));
        let exit = builder.add_label(&results.iter().map(declare).collect::<Values>());
        builder.with_function(|function| (function.params, function.exit) = (params, exit));
        jump(exit, &results)
    });
    *function = builder.finish(body);
    true
}

struct Widener<'a> {
    builder: &'a Builder<'a>,
    uniformity: Uniformity,
    ranges: ValueRanges,
    /// The widened form of each source value.
    values: SecondaryMap<Value, Option<Value>>,
    /// By source label.
    join_points: FxHashMap<Label, JoinPoint>,
    /// The active lanes. `None` if all are.
    mask: Option<Value>,
    /// Where to go when no lane is active: the nearest label at which some may be waiting.
    resume: Option<Label>,
    loop_depth: u32,
}

impl Widener<'_> {
    fn get_shape(&self, value: Value) -> Shape {
        Shape::new(self.builder.width(), self.uniformity.get_stride(value))
    }

    fn get_value(&self, value: Value) -> Value {
        match self.builder.source.values[value] {
            (ty, op) if op.is_leaf() => self.builder.emit(ty, op, self.get_shape(value)),
            _ => self.values[value].expect("a value is defined before its uses"),
        }
    }

    fn get_values(&self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.get_value(value)).collect()
    }

    fn declare_values(&mut self, values: &[Value]) -> Values {
        for &value in values {
            self.values[value] = Some(self.builder.declare(self.builder.source.ty(value), self.get_shape(value)));
        }
        self.get_values(values)
    }

    fn widen_statement(&mut self, stmt: &Stmt) {
        let builder = self.builder;
        builder.inherit_location(stmt);
        match stmt {
            Stmt::Let(value) => self.values[*value] = Some(self.widen_operation(*value)),
            Stmt::If { condition, then, otherwise, exit } => self.widen_if(*condition, [then, otherwise], *exit),
            Stmt::Loop { .. } => self.widen_loop(stmt),
            Stmt::Scope { body, exit } => self.widen_scope(body, *exit),
            Stmt::WorkItems { ends, body, exit } => self.widen_region(*ends, body, *exit),
            Stmt::SubGroup { results, op, args } => self.widen_to_instruction(Opcode::SubGroup(*op), args, results),
            Stmt::HostCall { results, function, args, .. } => {
                self.widen_to_instruction(Opcode::MaskedHostCall(*function), args, results)
            }
            _ => {
                let mut widened = stmt.clone();
                widened.for_each_operand_mut(|operand| *operand = self.get_value(*operand));
                let results = self.declare_values(builder.source.results(stmt));
                widened.results_mut().copy_from_slice(&results);
                if let Stmt::Call { args, .. } = &mut widened {
                    args.insert(0, builder.get_mask_bits(self.mask));
                }
                let is_scalar = builder.width() == 1 || results.first().is_some_and(|&it| builder.length(it) == 1);
                if let Some(at) = widened.access_mut() {
                    at.vector.mask = self.mask;
                    if is_scalar && !matches!(stmt, Stmt::Atomic { .. }) {
                        at.vector.strategy = AccessStrategy::Uniform;
                    }
                }
                builder.push(widened);
            }
        }
    }

    fn widen_to_instruction(&mut self, opcode: Opcode, args: &[Value], results: &[Value]) {
        let (operands, results) = (self.get_values(args), self.declare_values(results));
        self.builder.push(Stmt::Instruction(Instruction { opcode, operands, results, mask: self.mask }));
    }

    fn widen_operation(&self, value: Value) -> Value {
        let (ty, op) = self.builder.source.values[value];
        match (op.map_operands(|operand| self.get_value(operand)), self.get_shape(value)) {
            (Op::Libcall(libcall, a, b), Shape::Vector(length)) => {
                self.builder.evaluate(Opcode::MaskedLibcall(libcall), &[a, b], self.mask, ty, length)
            }
            (Op::CrossLane(CrossLane::Any, condition), _) if self.builder.length(condition) == 1 => condition,
            (Op::CrossLane(CrossLane::Any, condition), _) => {
                self.builder.any(self.builder.and_mask(self.mask, condition))
            }
            (Op::Cast(Cast::ZeroExtend, a), shape @ Shape::Linear { .. })
                if self.ranges[op.operands()[0]].is_non_negative() =>
            {
                self.builder.emit(ty, Op::Cast(Cast::SignExtend, a), shape)
            }
            (op, shape) => self.builder.emit(ty, op, shape),
        }
    }

    fn widen_region(&mut self, ends: [Value; 3], body: &Block, source_exit: Label) {
        let (builder, exit) = (self.builder, self.builder.add_label(&[]));
        let body = builder.build_block(|| {
            self.mask = builder.context.has_partial_vectors().then(|| build_tail_mask(builder));
            self.widen_scope(body, source_exit);
            jump(exit, &[])
        });
        self.mask = None;
        builder.push(Stmt::WorkItems { ends: ends.map(|end| self.get_value(end)), body, exit });
    }
}

/// Returns the lanes that are not past the end of their row of work-items.
fn build_tail_mask(builder: &Builder) -> Value {
    let dimension = builder.context.factor.dimension;
    let query = |query| builder.extract_constant(builder.query(query, dimension), 0);
    let remaining = match builder.context.objects.specialization.grouping {
        Grouping::Free { .. } => {
            builder.sub(builder.add(query(Query::GlobalSize), query(Query::GlobalOffset)), query(Query::GlobalId))
        }
        Grouping::Fixed(size) => builder.sub(builder.i64(size[dimension] as i64), query(Query::LocalId)),
        Grouping::Dynamic => builder.sub(query(Query::LocalSize), query(Query::LocalId)),
    };
    let count = builder.cast(
        Cast::Truncate,
        builder.binary_constant(Binary::UMin, remaining, builder.width().into()),
        Type::I32,
    );
    builder.compare(Compare::ULt, builder.step(builder.constant_like(count, 0), 1), count)
}
