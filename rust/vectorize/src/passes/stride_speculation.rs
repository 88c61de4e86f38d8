//! Tests whether a vector of offsets has its [likely stride](Strides), from its first and last lanes alone. If it has,
//! the access runs with that stride, and otherwise as a gather or scatter.

use crate::Context;
use crate::analysis::Strides;
use crate::builder::{Builder, rewrite_accesses};
use clove_ir::{AccessStrategy, Binary, Cast, Compare, Function, InBounds, Op, Type, Value, Values};

pub fn speculate_strides(function: &mut Function, context: &mut Context) -> bool {
    let strides = &Strides::from_shapes(function);
    rewrite_accesses(function, context, |access| {
        let (builder, offset) = (access.builder, access.at.offset);
        let stride = strides.get_likely(offset).filter(|_| builder.shape(offset).stride().is_none())?;
        let span = access.get_span_for_stride(stride)?;
        let mut test = StrideTest { builder, strides, condition: builder.constant(Type::Bool, 1) };
        let strided = access.with_offset(builder.step(test.build_first_lane(offset), stride));
        Some(builder.if_else(
            builder.likely(builder.and(test.condition, strided.test_span_bounds(span))),
            || strided.with_in_bounds(InBounds::Span).emit(),
            || access.with_strategy(AccessStrategy::GatherScatter).emit(),
        ))
    })
}

struct StrideTest<'a> {
    builder: &'a Builder<'a>,
    strides: &'a Strides,
    /// Whether the values so far have their likely strides.
    condition: Value,
}

impl StrideTest<'_> {
    fn get_stride(&self, value: Value) -> i64 {
        self.strides.get_likely(value).expect("the operands of a value with a likely stride have one too")
    }

    /// Returns the likely difference between the last lane and the first.
    fn get_extent(&self, value: Value) -> i64 {
        self.get_stride(value) * i64::from(self.builder.width() - 1)
    }

    fn require(&mut self, condition: Value) {
        self.condition = self.builder.and(self.condition, condition);
    }

    fn build_first_lane(&mut self, value: Value) -> Value {
        let (builder, (ty, op)) = (self.builder, self.builder.source.values[value]);
        if builder.shape(value).stride().is_some() {
            return builder.extract_constant(value, 0);
        }
        if let Op::Select(condition, a, b) = op
            && self.get_stride(a) != self.get_stride(b)
        {
            let (takes_first, condition) =
                (self.get_stride(a) == self.get_stride(value), self.build_first_lane(condition));
            self.require(if takes_first { condition } else { builder.not(condition) });
            return self.build_first_lane(if takes_first { a } else { b });
        }
        let operands = op.operands();
        let apply = |lanes: &Values| {
            let mut lanes = lanes.iter().copied();
            builder.build(ty, op.map_operands(|_| lanes.next().expect("each operand has a lane")))
        };
        let firsts: Values = operands.iter().map(|&operand| self.build_first_lane(operand)).collect();
        let first = apply(&firsts);
        let is_linear = matches!(
            op,
            Op::Binary(Binary::Add | Binary::Sub | Binary::Mul, ..)
                | Op::Cast(Cast::Truncate, _)
                | Op::Select(..)
                | Op::Assume(..)
        );
        let Some(strided) = operands.iter().position(|&operand| self.get_stride(operand) != 0).filter(|_| !is_linear)
        else {
            return first;
        };
        let (extent, mut lasts) = (self.get_extent(operands[strided]), firsts.clone());
        lasts[strided] = builder.add_constant(firsts[strided], extent);
        let [low, high] =
            if extent > 0 { [firsts[strided], lasts[strided]] } else { [lasts[strided], firsts[strided]] };
        if let Op::Compare(Compare::Eq | Compare::Ne, ..) = op {
            let distance = builder.sub(firsts[1 - strided], low);
            self.require(builder.compare(Compare::ULt, builder.constant_like(low, extent.abs()), distance));
            return first;
        }
        self.require(builder.compare(if is_signed(op) { Compare::SLe } else { Compare::ULe }, low, high));
        match op {
            Op::Cast(..) => {}
            // No bit that differs between the lanes is flipped, nor any below it.
            Op::Binary(Binary::Xor, ..) => {
                let unflipped = builder.and(builder.add_constant(firsts[1], -1), builder.not(firsts[1]));
                self.require(builder.compare(Compare::ULe, builder.binary(Binary::Xor, low, high), unflipped));
            }
            Op::Compare(..) => self.require(builder.not(builder.binary(Binary::Xor, apply(&lasts), first))),
            // These never grow faster than their operand, so if the ends are right, so are the lanes between them.
            _ => self.require(builder.compare(
                Compare::Eq,
                apply(&lasts),
                builder.add_constant(first, self.get_extent(value)),
            )),
        }
        if let Op::Binary(Binary::And, ..) = op {
            let gaps = builder.and(firsts[1], builder.add_constant(firsts[1], 1));
            self.require(builder.compare_constant(Compare::Eq, gaps, 0));
        }
        first
    }
}

fn is_signed(op: Op) -> bool {
    matches!(
        op,
        Op::Binary(Binary::SMin | Binary::SMax | Binary::SDiv | Binary::SRem | Binary::AShr, ..)
            | Op::Compare(Compare::SLt | Compare::SLe, ..)
            | Op::Cast(Cast::SignExtend, _)
    )
}
