//! Scalar code for each active lane in turn, for what has no vector form.

use super::Builder;
use clove_ir::{Compare, Environment, Type, Unary, Value, Values};

/// How many lanes one iteration of an unrolled loop takes.
const UNROLL_FACTOR: u32 = 8;

impl Builder<'_> {
    /// Adds a loop that gives `visit` the index of each active lane.
    pub fn for_each_active_lane(&self, mask: Option<Value>, visit: impl FnOnce(Value)) {
        let bits = self.get_mask_bits(mask);
        let iterate = |remaining| {
            visit(self.unary(Unary::TrailingZeros, remaining));
            let rest = self.and(remaining, self.add_constant(remaining, -1));
            (rest, self.compare_constant(Compare::Ne, rest, 0))
        };
        self.branch(self.likely(self.compare_constant(Compare::Ne, bits, 0)), || self.do_while(bits, iterate), || ());
    }

    /// Runs `body` for each active lane. It takes one lane of each input and returns one of each output. The other
    /// lanes of the outputs are zero. `body` must not call this again.
    pub fn map_lanes(
        &self,
        mask: Option<Value>,
        inputs: &[Value],
        outputs: &[Type],
        body: impl Fn(&[Value]) -> Values,
    ) -> Values {
        self.map_through_buffers(mask, inputs, outputs, body, |visit| self.for_each_active_lane(mask, visit))
    }

    /// Like [`Self::map_lanes`], for a body so short that the overhead of the loop matters.
    pub fn map_lanes_unrolled(
        &self,
        mask: Option<Value>,
        inputs: &[Value],
        outputs: &[Type],
        body: impl Fn(&[Value]) -> Values,
    ) -> Values {
        self.map_through_buffers(mask, inputs, outputs, body, |visit| {
            let step = UNROLL_FACTOR.min(self.width()).into();
            let visit_several = |first| (0..step).for_each(|lane| visit(self.add_constant(first, lane)));
            self.branch(
                mask.map_or_else(|| self.constant(Type::Bool, 1), |mask| self.all(mask)),
                || self.for_range(self.i64(0), self.i64(self.width().into()), step, visit_several),
                || self.for_each_active_lane(mask, visit),
            );
        })
    }

    /// Returns the address of a buffer for one vector of any type. Each index has its own.
    pub fn get_lane_buffer(&self, index: usize) -> Value {
        while self.state.borrow().lane_buffers.len() <= index {
            let variable = self.add_variable(Type::I64, self.width());
            self.state.borrow_mut().lane_buffers.push(variable);
        }
        let variable = self.state.borrow().lane_buffers[index];
        self.environment(Environment::VariableAddress(variable))
    }

    fn map_through_buffers(
        &self,
        mask: Option<Value>,
        inputs: &[Value],
        outputs: &[Type],
        body: impl Fn(&[Value]) -> Values,
        build_loop: impl FnOnce(&dyn Fn(Value)),
    ) -> Values {
        let zeros = || outputs.iter().map(|&ty| self.constant(ty, 0));
        if self.width() == 1 {
            let run = || body(inputs)[..outputs.len()].into();
            return self.if_else(self.likely(self.get_active_lanes(mask)), run, || zeros().collect());
        }
        let is_buffered = |value| self.shape(value).stride().is_none();
        let initial_values = inputs.iter().copied().chain(zeros().map(|zero| self.broadcast(zero)));
        for (index, value) in initial_values.enumerate().filter(|&(_, value)| is_buffered(value)) {
            self.write(self.get_lane_buffer(index), value);
        }
        build_loop(&|lane| {
            let locate = |index, ty: Type| {
                self.displace(self.get_lane_buffer(index), self.mul_constant(lane, ty.bytes().into()))
            };
            let read = |(index, &input)| match self.ty(input) {
                ty if is_buffered(input) => self.read(ty, 1, locate(index, ty)),
                _ => self.extract(input, lane),
            };
            let results = body(&inputs.iter().enumerate().map(read).collect::<Values>());
            for ((index, &ty), result) in (inputs.len()..).zip(outputs).zip(results) {
                self.write(locate(index, ty), result);
            }
        });
        (inputs.len()..)
            .zip(outputs)
            .map(|(index, &ty)| self.read(ty, self.width(), self.get_lane_buffer(index)))
            .collect()
    }
}
