//! The probes of loads, stores and atomic operations.

use super::Instrumenter;
use crate::analysis::{count_uses, find_sources};
use clove_ir::probe::{AtomicKind, Use};
use clove_ir::{Access, AtomicOp, Binary, Cast, Compare, Function, Op, ParameterKind, Probe, Stmt, Storage, Type};
use clove_ir::{Value, Values, pointer};
use rustc_hash::{FxHashMap, FxHashSet};

impl Instrumenter<'_> {
    pub(super) fn instrument_access(&mut self, stmt: &Stmt) {
        let at = stmt.access().expect("the statement is an access");
        self.check_use(&[at.pointer, at.offset], Use::Address);
        match stmt {
            _ if !self.needs_probes(at) => {}
            Stmt::Load { results, .. } if self.exchange_seeds.contains(&results[0]) => {
                self.begin_atomic(at, results[0], AtomicKind::Load);
            }
            Stmt::Load { results, .. } => self.probe_load(at, results),
            Stmt::Store { values, .. } => self.probe_store(at, values),
            Stmt::Atomic { result, op, values, .. } => {
                self.check_use(values, Use::Atomic);
                let kind = if *op == AtomicOp::Exchange { AtomicKind::Exchange } else { AtomicKind::Update };
                let pointer = self.begin_atomic(at, *result, kind);
                self.stmts.push(stmt.clone());
                return self.emit_probe(Probe::EndAtomic, &[pointer], &[]);
            }
            _ => unreachable!("the statement is an access"),
        }
        self.stmts.push(stmt.clone());
    }

    pub(super) fn may_be_in_scratch(&self, at: &Access) -> bool {
        self.objects.find_object(self.source, at.pointer).is_none_or(|object| self.objects.is_in_scratch(object))
    }

    fn needs_probes(&self, at: &Access) -> bool {
        let Some(object) = self.objects.find_object(self.source, at.pointer) else { return true };
        match self.objects.find_parameter(object) {
            Some((_, ParameterKind::Struct { .. })) => false,
            Some((index, _)) => {
                !self.objects.specialization.unprobed_parameters.iter().flatten().any(|&it| it == index)
            }
            None => !matches!(self.objects[object].storage, Storage::Constant(_)),
        }
    }

    /// Returns the pointer to the byte at `displacement` in an access. A variable's address does not escape into it.
    fn build_pointer(&mut self, at: &Access, displacement: usize) -> Value {
        let object = self.objects.find_object(self.source, at.pointer);
        let start = object.map_or(at.pointer, |object| self.constant(pointer::to(object)));
        let displacement = self.constant(displacement as u64);
        let offset = self.binary(Binary::Add, at.offset, displacement);
        self.binary(Binary::Offset, start, offset)
    }

    fn begin_atomic(&mut self, at: &Access, result: Value, kind: AtomicKind) -> Value {
        let pointer = self.build_pointer(at, 0);
        let [size, kind] = [self.source.ty(result).bytes().into(), kind as u64].map(|bits| self.constant(bits));
        let shadows = if self.may_be_in_scratch(at) { self.declare_shadows(&[result]) } else { Values::new() };
        self.emit_probe(Probe::BeginAtomic, &[pointer, size, kind], &shadows);
        pointer
    }

    fn probe_load(&mut self, at: &Access, results: &[Value]) {
        let (size, has_shadows) = (self.source.ty(results[0]).bytes() as usize, self.may_be_in_scratch(at));
        for (index, part) in results.chunks(if has_shadows { 1 } else { results.len() }).enumerate() {
            let operands = [self.build_pointer(at, index * size), self.constant((part.len() * size) as u64)];
            let shadows = self.declare_shadows(if has_shadows { part } else { &[] });
            self.emit_probe(Probe::Load, &operands, &shadows);
        }
    }

    fn probe_store(&mut self, at: &Access, values: &[Value]) {
        let size = self.source.ty(values[0]).bytes() as usize;
        let shadows: Values = values.iter().map(|&value| self.get_shadow(value)).collect();
        let escaping_shadows = self.build_escaping_shadows(at, &shadows);
        let part_length = if self.may_be_in_scratch(at) { 1 } else { 8 / size };
        for (index, part) in values.chunks(part_length).enumerate() {
            let start = index * part_length;
            let operands = [
                self.build_pointer(at, start * size),
                self.constant((part.len() * size) as u64),
                self.build_bits(part),
                shadows[start],
                self.reduce(Binary::UMax, &escaping_shadows[start..][..part.len()]).expect("a part has a value"),
            ];
            self.emit_probe(Probe::Store, &operands, &[]);
        }
    }

    /// Clears the shadows of the plain copies in an aggregate, or in a vector that is partly initialized.
    fn build_escaping_shadows(&mut self, at: &Access, shadows: &[Value]) -> Values {
        let zero = self.constant(0);
        let least = if at.is_copy { zero } else { self.reduce(Binary::UMin, shadows).expect("a store has a value") };
        let tolerates_copies = self.compare_with(least, 0);
        let clear = |&shadow: &Value| {
            let is_copy = self.emit(Type::Bool, Op::Compare(Compare::SLt, shadow, zero));
            let is_tolerated = self.binary(Binary::And, tolerates_copies, is_copy);
            self.clear_if(is_tolerated, shadow)
        };
        shadows.iter().map(clear).collect()
    }

    /// Returns the bytes of `values`, of which there are at most 8, as an `I64`.
    fn build_bits(&mut self, values: &[Value]) -> Value {
        let ty = self.source.ty(values[0]);
        let zero = self.constant(0);
        values.iter().rfold(zero, |higher, &value| {
            let casts = [(Cast::Reinterpret, Type::integer(ty.bytes())), (Cast::ZeroExtend, Type::I64)];
            let bits = casts.into_iter().fold(value, |value, (cast, to)| {
                if self.function.ty(value) == to { value } else { self.emit(to, Op::Cast(cast, value)) }
            });
            let distance = self.constant(ty.bits().into());
            let shifted = self.binary(Binary::Shl, higher, distance);
            self.binary(Binary::Or, shifted, bits)
        })
    }
}

/// Returns the results of the loads that only guess the value which a compare-and-exchange at their address then
/// verifies, or that are unused there. They count as atomic loads.
pub fn find_exchange_seeds(function: &Function) -> FxHashSet<Value> {
    let (mut loads, mut worklist) = (FxHashMap::default(), Vec::new());
    function.body.walk(&mut |stmt| match stmt {
        Stmt::Load { results, at } if results.len() == 1 => _ = loads.insert(results[0], [at.pointer, at.offset]),
        Stmt::Atomic { op: AtomicOp::CompareExchange, at, values, .. } => {
            worklist.push((values[0], [at.pointer, at.offset]))
        }
        _ => {}
    });
    let (addresses, use_counts) = (FxHashSet::from_iter(worklist.iter().map(|it| it.1)), count_uses(function));
    let unused = loads.iter().filter(|&(&result, address)| use_counts[result] == 0 && addresses.contains(address));
    let mut seeds: FxHashSet<Value> = unused.map(|(&result, _)| result).collect();
    let (sources, mut visited) = (find_sources(function), FxHashSet::default());
    while let Some((value, address)) = worklist.pop() {
        match function.op(value) {
            _ if !visited.insert((value, address)) => {}
            _ if loads.get(&value) == Some(&address) => _ = seeds.insert(value),
            Op::Cast(Cast::Reinterpret, operand) => worklist.push((operand, address)),
            _ => worklist.extend(sources[value].iter().map(|&source| (source, address))),
        }
    }
    seeds
}
