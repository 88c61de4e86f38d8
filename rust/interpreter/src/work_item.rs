//! One work-item: its registers, its calls in progress, and what each step does to them.

use crate::code::{Code, FlatFunction, Step};
use crate::{LaunchState, Position};
use clove_ir::{
    Access, AtomicOp, Fault, HostFunction, Label, Location, Query, Stmt, SubGroupOp, Type, Value, Violation,
};
use smallvec::SmallVec;
use std::cmp::Reverse;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Start,
    Barrier,
    SubGroup,
    /// At the end of an iteration of the loop with this head.
    BackEdge(Label),
    Finished,
}

pub struct WorkItem<'a> {
    pub stop: Stop,
    code: &'a Code<'a>,
    registers: Vec<u64>,
    private: Vec<u8>,
    global_id: [u64; 3],
    flat_function: &'a FlatFunction<'a>,
    next: usize,
    callers: Vec<Caller<'a>>,
}

struct Caller<'a> {
    flat_function: &'a FlatFunction<'a>,
    next: usize,
    results: &'a [Value],
    location: Option<Location>,
}

type Bits = SmallVec<u64, 16>;

impl<'a> WorkItem<'a> {
    pub fn new(code: &'a Code<'a>, private: Vec<u8>) -> Self {
        let (registers, flat_function) = (code.registers.clone(), &code.functions[&code.entry]);
        Self {
            stop: Stop::Start,
            code,
            registers,
            private,
            global_id: [0; 3],
            flat_function,
            next: 0,
            callers: Vec::new(),
        }
    }

    /// Makes a new or finished work-item ready to run the kernel.
    pub fn start(&mut self, position: Position, scalars: &[u64]) {
        for &(register, query, dimension) in &self.code.queries {
            self.registers[register] = position.evaluate_query(query, dimension);
        }
        self.global_id = [0, 1, 2].map(|dimension| position.evaluate_query(Query::GlobalId, dimension));
        (self.stop, self.next) = (Stop::Start, 0);
        self.set_all(&self.flat_function.function.params, scalars);
    }

    /// Returns a key that orders the points at which work-items wait for their sub-group, as the code does.
    pub fn get_waiting_position(&self) -> Option<Vec<(usize, Option<Reverse<usize>>)>> {
        let innermost = match self.stop {
            Stop::SubGroup => (self.next, None),
            // Of two loops that end at one step, the inner starts later.
            Stop::BackEdge(head) => (self.flat_function.loop_ends[head], Some(Reverse(self.next))),
            _ => return None,
        };
        Some(self.callers.iter().map(|caller| (caller.next, None)).chain([innermost]).collect())
    }

    /// Returns the sub-group operation that it has stopped at, with the type of its first operand, and its operands.
    pub fn get_sub_group_operands(&self) -> Option<((SubGroupOp, Type), [u64; 2])> {
        let (Stop::SubGroup, Step::Statement(Stmt::SubGroup { op, args, .. })) =
            (self.stop, self.flat_function.steps[self.next - 1])
        else {
            return None;
        };
        Some((
            (*op, self.flat_function.function.ty(*args.first()?)),
            [0, args.len() - 1].map(|index| self.get(args[index])),
        ))
    }

    pub fn set_sub_group_result(&mut self, bits: u64) {
        if let Step::Statement(Stmt::SubGroup { results, .. }) = self.flat_function.steps[self.next - 1] {
            self.set_all(results, &[bits]);
        }
    }

    pub fn run(&mut self, state: &mut LaunchState) -> Result<(), Fault> {
        self.stop = self.run_until_stop(state)?;
        Ok(())
    }

    fn run_until_stop(&mut self, state: &mut LaunchState) -> Result<Stop, Fault> {
        loop {
            state.remaining_steps = state.remaining_steps.checked_sub(1).ok_or(Fault::Cancelled)?;
            let function = self.flat_function.function;
            self.next += 1;
            match self.flat_function.steps[self.next - 1] {
                Step::Statement(Stmt::Let(value)) => {
                    let (ty, op) = function.values[*value];
                    let bits = op.eval(ty, |operand| Some((function.ty(operand), self.get(operand))));
                    self.set(*value, bits.expect("a `Let` depends only on its operands"));
                }
                Step::Statement(Stmt::Barrier) => return Ok(Stop::Barrier),
                Step::Statement(Stmt::SubGroup { .. }) => return Ok(Stop::SubGroup),
                Step::Statement(stmt) => self.execute(stmt, state)?,
                Step::Jump(label, args) => {
                    self.set_all(&function.labels[label], &self.get_all(args));
                    let previous = std::mem::replace(&mut self.next, self.flat_function.targets[label]);
                    if self.code.has_sub_groups && self.next < previous {
                        return Ok(Stop::BackEdge(label));
                    }
                }
                Step::BranchIfFalse(condition, otherwise) if self.get(condition) == 0 => self.next = otherwise,
                Step::BranchIfFalse(..) => {}
                Step::Return => {
                    let Some(caller) = self.callers.pop() else { return Ok(Stop::Finished) };
                    let results = self.get_all(&function.labels[function.exit]);
                    (self.flat_function, self.next) = (caller.flat_function, caller.next);
                    self.set_all(caller.results, &results);
                }
            }
        }
    }

    fn execute(&mut self, stmt: &'a Stmt, state: &mut LaunchState) -> Result<(), Fault> {
        match stmt {
            Stmt::Load { results, at } => {
                let mut bits: Bits = smallvec::from_elem(0, results.len());
                self.access(stmt, at, results, state, |stored| bits.copy_from_slice(stored))?;
                self.set_all(results, &bits);
            }
            Stmt::Store { at, values } => {
                let bits = self.get_all(values);
                self.access(stmt, at, values, state, |stored| stored.copy_from_slice(&bits))?;
            }
            Stmt::Atomic { result, op, at, values } => {
                let (ty, operands, mut old) = (self.flat_function.function.ty(*result), self.get_all(values), 0);
                self.access(stmt, at, &[*result], state, |stored| {
                    old = stored[0];
                    stored[0] = match op.binary() {
                        Some(binary) => binary.eval(ty, old, operands[0]),
                        None if *op == AtomicOp::Exchange => operands[0],
                        None if old == operands[0] => operands[1],
                        None => old,
                    };
                })?;
                self.set(*result, old);
            }
            Stmt::Call { results, function, args, location } => {
                let args = self.get_all(args);
                self.callers.push(Caller {
                    flat_function: self.flat_function,
                    next: self.next,
                    results,
                    location: *location,
                });
                (self.flat_function, self.next) = (&self.code.functions[function], 0);
                self.set_all(&self.flat_function.function.params, &args);
            }
            Stmt::HostCall { function: HostFunction::Print(format), args, .. } => {
                state.launch.module.formats[*format].render(&self.get_all(args), state.printed);
            }
            // Only one work-item runs at a time, so a fence has nothing to order. The rest are steps of their own.
            _ => {}
        }
        Ok(())
    }

    /// Passes the stored values, which have the types of `values`, to `update`, unless the access is out of bounds.
    fn access(
        &mut self,
        stmt: &Stmt,
        at: &Access,
        values: &[Value],
        state: &mut LaunchState,
        update: impl FnOnce(&mut [u64]),
    ) -> Result<(), Fault> {
        let size = self.flat_function.function.ty(values[0]).bytes() as usize;
        let (length, is_write) = (size * values.len(), !matches!(stmt, Stmt::Load { .. }));
        let (object, offset) = state.memory.locate(self.get(at.pointer), self.get(at.offset) as i64);
        let is_aligned = !matches!(stmt, Stmt::Atomic { .. }) || offset % size as i64 == 0;
        let target = object.filter(|_| is_aligned);
        match target.and_then(|(id, _)| state.memory.get_bytes(id, offset, length, is_write, &mut self.private)) {
            Some(bytes) => {
                let little_endian = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
                let mut stored: Bits = bytes.chunks(size).map(little_endian).collect();
                update(&mut stored);
                for (bytes, bits) in bytes.chunks_mut(size).zip(stored) {
                    bytes.copy_from_slice(&bits.to_le_bytes()[..size]);
                }
                Ok(())
            }
            None if state.launch.module.zero_out_of_bounds => Ok(()),
            None => {
                let violation = Violation {
                    object,
                    offset,
                    bytes: length as u64,
                    is_write,
                    is_read_only: false,
                    location: at.location.or_else(|| self.callers.iter().rev().find_map(|caller| caller.location)),
                    global_id: self.global_id,
                    dimensions: state.launch.range.dimensions,
                };
                Err(violation.into_fault(state.launch.module, state.kernel))
            }
        }
    }

    fn get(&self, value: Value) -> u64 {
        self.registers[self.flat_function.get_register(value)]
    }

    fn set(&mut self, value: Value, bits: u64) {
        self.registers[self.flat_function.get_register(value)] = bits;
    }

    fn get_all(&self, values: &[Value]) -> Bits {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn set_all(&mut self, values: &[Value], bits: &[u64]) {
        values.iter().zip(bits).for_each(|(&value, &bits)| self.set(value, bits));
    }
}
