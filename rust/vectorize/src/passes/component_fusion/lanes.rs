//! Traces lanes through shuffles and copies, and prices the shuffles that would bring them together.

use crate::builder::Builder;
use clove_ir::{Function, Op, Opcode, Stmt, Value};
use rustc_hash::FxHashMap;

/// A vector and a lane in it.
pub type Lane = (Value, u32);

/// The bytes that move between halves of a register, or to memory, at little cost.
const CHEAP_RUN_SIZE: u32 = 16;

pub struct Tracer<'a> {
    function: &'a Function,
    register_size: u32,
    /// The operand of each copy that keeps its shape.
    copies: FxHashMap<Value, Value>,
}

impl<'a> Tracer<'a> {
    pub fn new(function: &'a Function, register_size: u32) -> Self {
        let mut tracer = Self { function, register_size, copies: FxHashMap::default() };
        function.body.walk(&mut |stmt| {
            let Stmt::Instruction(instruction) = stmt else { return };
            for (&result, &operand) in instruction.results.iter().zip(&instruction.operands) {
                if instruction.opcode == Opcode::Copy && function.shape(result) == function.shape(operand) {
                    tracer.copies.insert(result, tracer.strip_copies(operand));
                }
            }
        });
        tracer
    }

    pub fn strip_copies(&self, value: Value) -> Value {
        *self.copies.get(&value).unwrap_or(&value)
    }

    /// Returns where a lane was before the shuffle that defines its vector, if one does.
    fn step_back(&self, (value, lane): Lane) -> Option<Lane> {
        let Op::Shuffle(a, b, id) = self.function.op(value) else { return None };
        let (index, length) = (self.function.shuffles[id][lane as usize], self.function.shape(a).length());
        Some((self.strip_copies(if index < length { a } else { b }), index % length))
    }

    pub fn trace(&self, value: Value, lane: u32) -> Lane {
        let mut current = (self.strip_copies(value), lane);
        while let Some(previous) = self.step_back(current) {
            current = previous;
        }
        current
    }

    pub fn trace_all(&self, value: Value) -> Vec<Lane> {
        (0..self.function.shape(value).length()).map(|lane| self.trace(value, lane)).collect()
    }

    /// Returns the instructions that compute an elementwise operation or a shuffle.
    pub fn get_cost(&self, value: Value) -> f32 {
        let (size, length) = (self.function.ty(value).bytes(), self.function.shape(value).length());
        match (0..length).map(|lane| self.step_back((value, lane))).collect::<Option<Vec<_>>>() {
            Some(lanes) => self.get_shuffle_cost(size, &lanes),
            None => (size * length).div_ceil(self.register_size) as f32,
        }
    }

    /// `size` is that of one lane in bytes.
    pub fn get_shuffle_cost(&self, size: u32, lanes: &[Lane]) -> f32 {
        let per_register = self.register_size / size;
        let get_register_cost = |lanes: &[Lane]| {
            let run_count = lanes.chunk_by(|a, b| (a.0, a.1 + 1) == *b).count() as u32;
            let mut registers: Vec<_> = lanes.iter().map(|&(value, lane)| (value, lane / per_register)).collect();
            registers.sort_unstable();
            registers.dedup();
            match run_count * CHEAP_RUN_SIZE <= lanes.len() as u32 * size {
                _ if run_count == 1 => 0.0,
                true => 0.5 * run_count as f32,
                false => (registers.len() as f32 - 0.5).max(1.0),
            }
        };
        lanes.chunks(per_register as usize).map(get_register_cost).sum()
    }
}

/// Returns the distinct vectors of `lanes`, in order of appearance.
pub fn list_sources(lanes: &[Lane]) -> Vec<Value> {
    let mut sources = Vec::new();
    for &(value, _) in lanes {
        if !sources.contains(&value) {
            sources.push(value);
        }
    }
    sources
}

/// Builds the vector that has these lanes.
pub fn build_shuffle(builder: &Builder, lanes: &[Lane]) -> Value {
    let sources = list_sources(lanes);
    let vectors: Vec<_> = sources.iter().map(|&source| builder.broadcast(source)).collect();
    let length = vectors.iter().map(|&vector| builder.length(vector)).max().expect("there is a lane");
    let pad = |vector| builder.shuffle(vector, vector, (0..length).map(|lane| lane % builder.length(vector)));
    let all = builder.concatenate(vectors.into_iter().map(pad).collect());
    let get_index = |(value, lane): &Lane| sources.iter().take_while(|&it| it != value).count() as u32 * length + lane;
    builder.shuffle(all, all, lanes.iter().map(get_index))
}
