//! Finds out which global element each local element holds at the first barrier, by running every work-item up to it
//! with the group's id unknown.

use crate::analysis::{LinearForm, MemoryAccess, find_escaping_jumps};
use crate::{LaunchParameter, Objects};
use clove_ir::{Block, Cast, Function, Label, ObjectId, Op, Query, Stmt, Type, Value};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

/// The statements that all work-items together may run.
const MAX_STEP_COUNT: u32 = 1 << 20;
/// Each conversion is repeated for every read of the element.
const MAX_CONVERSION_COUNT: usize = 3;

/// Global memory that is staged, and how.
#[derive(Clone, PartialEq)]
pub struct Source {
    pub pointer: Value,
    pub ty: Type,
    /// The bytes between neighboring work-groups in each dimension.
    pub group_strides: [i64; 3],
    pub conversions: Vec<(Cast, Type)>,
}

/// An element of the source with this index, at this offset in the work-group whose ids are zero.
#[derive(Clone, Copy, PartialEq)]
pub struct Element {
    pub source: usize,
    pub offset: i64,
}

#[derive(Default)]
pub struct Staging {
    pub sources: Vec<Source>,
    /// By local array and offset. No two overlap.
    pub contents: FxHashMap<(ObjectId, i64), Element>,
    /// The size of the elements of each local array.
    pub element_sizes: FxHashMap<ObjectId, i64>,
    /// The first result of each load that may be out of bounds.
    pub unproven_loads: FxHashSet<Value>,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Unknown,
    Known(u64),
    Element(Element),
}

pub struct Evaluator<'a> {
    function: &'a Function,
    objects: &'a Objects<'a>,
    forms: &'a PrimaryMap<Value, LinearForm>,
    local_size: [u64; 3],
    local_id: [u64; 3],
    states: SecondaryMap<Value, State>,
    step_count: u32,
    staging: Staging,
}

impl<'a> Evaluator<'a> {
    /// Returns `None` unless `stmts` do nothing but load, and copy elements to known offsets in local arrays.
    pub fn evaluate(
        function: &'a Function,
        objects: &'a Objects,
        forms: &'a PrimaryMap<Value, LinearForm>,
        local_size: [u64; 3],
        stmts: &[Stmt],
    ) -> Option<Staging> {
        let (local_id, states, step_count, staging) = Default::default();
        let mut evaluator = Self { function, objects, forms, local_size, local_id, states, step_count, staging };
        let [width, height, depth] = local_size;
        for index in 0..width * height * depth {
            evaluator.local_id = [index % width, index / width % height, index / width / height];
            evaluator.run_statements(stmts)?.is_none().then_some(())?;
        }
        Some(evaluator.staging)
    }

    /// The inner option has the target of the jump that left the statements, if one did.
    fn run_statements(&mut self, stmts: &[Stmt]) -> Option<Option<Label>> {
        for stmt in stmts {
            self.step_count = Some(self.step_count + 1).filter(|&count| count <= MAX_STEP_COUNT)?;
            match stmt {
                Stmt::Let(value) => self.states[*value] = self.evaluate_operation(*value),
                Stmt::Load { .. } => self.run_load(MemoryAccess::new(self.function, stmt)?)?,
                Stmt::Store { .. } => self.run_store(MemoryAccess::new(self.function, stmt)?)?,
                _ => {
                    let target = self.run_construct(stmt)?;
                    if Some(target) != stmt.exit() {
                        return Some(Some(target));
                    }
                }
            }
        }
        Some(None)
    }

    /// Returns the target of the jump that ends the construct.
    fn run_construct(&mut self, stmt: &Stmt) -> Option<Label> {
        match stmt {
            Stmt::If { condition, then, otherwise, exit } => match self.get_state(*condition) {
                State::Known(bit) => self.run_block(if bit == 1 { then } else { otherwise }),
                _ => {
                    let is_pure = !stmt.any(&|it| !matches!(it, Stmt::Let(_) | Stmt::If { .. } | Stmt::Scope { .. }));
                    self.function.labels[*exit].iter().for_each(|&result| self.states[result] = State::Unknown);
                    (is_pure && find_escaping_jumps(std::slice::from_ref(stmt)).is_empty()).then_some(*exit)
                }
            },
            Stmt::Scope { body, .. } => self.run_block(body),
            Stmt::Loop { head, args, body, .. } => {
                let mut target = self.jump(*head, args);
                while target == *head {
                    self.step_count = Some(self.step_count + 1).filter(|&count| count <= MAX_STEP_COUNT)?;
                    target = self.run_block(body)?;
                }
                Some(target)
            }
            _ => None,
        }
    }

    fn run_block(&mut self, block: &Block) -> Option<Label> {
        self.run_statements(&block.stmts)?.or_else(|| block.end.as_ref().map(|jump| self.jump(jump.target, &jump.args)))
    }

    fn jump(&mut self, target: Label, args: &[Value]) -> Label {
        let states: Vec<_> = args.iter().map(|&arg| self.get_state(arg)).collect();
        self.function.labels[target].iter().zip(states).for_each(|(&param, state)| self.states[param] = state);
        target
    }

    fn get_state(&self, value: Value) -> State {
        match self.function.op(value) {
            Op::Const(bits) => State::Known(bits),
            Op::Query(Query::LocalId, dimension) => State::Known(self.local_id[usize::from(dimension)]),
            _ => self.states[value],
        }
    }

    fn get_bits(&self, value: Value) -> Option<u64> {
        if let State::Known(bits) = self.get_state(value) { Some(bits) } else { None }
    }

    fn evaluate_operation(&mut self, value: Value) -> State {
        match self.function.values[value] {
            (ty, Op::Cast(cast, operand)) if let State::Element(element) = self.get_state(operand) => {
                let mut source = self.staging.sources[element.source].clone();
                source.conversions.push((cast, ty));
                let is_cheap = source.conversions.len() <= MAX_CONVERSION_COUNT;
                if is_cheap {
                    State::Element(Element { source: self.intern(source), ..element })
                } else {
                    State::Unknown
                }
            }
            (_, Op::Select(condition, a, b)) if let Some(bit) = self.get_bits(condition) => {
                self.get_state(if bit == 1 { a } else { b })
            }
            (ty, op) => {
                let bits = op.eval(ty, |operand| Some((self.function.ty(operand), self.get_bits(operand)?)));
                bits.map_or(State::Unknown, State::Known)
            }
        }
    }

    fn intern(&mut self, source: Source) -> usize {
        let sources = &mut self.staging.sources;
        sources.iter().position(|known| *known == source).unwrap_or_else(|| {
            sources.push(source);
            sources.len() - 1
        })
    }

    /// Returns the offset in the work-group whose ids are zero, and the strides between work-groups.
    fn evaluate_offset(&self, offset: Value) -> Option<(i64, [i64; 3])> {
        let (form, specialization) = (&self.forms[offset], self.objects.specialization);
        let sum = form.sum_terms(|root| match self.function.op(root) {
            Op::Query(Query::GroupId, _) => Some(0),
            Op::Query(Query::GlobalId, dimension) => {
                let first = specialization.get_constant(LaunchParameter::GlobalOffset(dimension.into()))?;
                Some((first + self.local_id[usize::from(dimension)]) as i64)
            }
            _ => self.get_bits(root).map(|bits| self.function.ty(root).sign_extend(bits)),
        })?;
        let [x, y, z] = [0, 1, 2].map(|dimension| {
            form.sum_terms(|root| match self.function.op(root) {
                op if op == Op::Query(Query::GroupId, dimension) => Some(1),
                op if op == Op::Query(Query::GlobalId, dimension) => {
                    Some(self.local_size[usize::from(dimension)] as i64)
                }
                _ => Some(0),
            })
        });
        Some((sum.checked_add(form.constant)?, [x?, y?, z?]))
    }

    /// Returns the offset and the strides of an access that is in bounds in every work-group.
    fn locate(&self, access: &MemoryAccess) -> Option<(i64, [i64; 3])> {
        let (offset, strides) = self.evaluate_offset(access.at.offset)?;
        let (mut low, mut high) = (i128::from(offset), i128::from(offset));
        for (dimension, stride) in strides.into_iter().enumerate() {
            let last_group = self.objects.specialization.get_range(Query::GroupId, dimension).high;
            *if stride < 0 { &mut low } else { &mut high } += i128::from(stride) * i128::from(last_group);
        }
        let allowed = access.get_allowed_offsets(self.function, self.objects)?;
        (low >= 0 && high <= allowed.high.into() && !access.at.volatile).then_some((offset, strides))
    }

    fn run_load(&mut self, access: MemoryAccess) -> Option<()> {
        self.objects
            .find_object(self.function, access.at.pointer)
            .filter(|&object| !self.objects.is_in_scratch(object))?;
        let Some((offset, group_strides)) = self.locate(&access) else {
            self.staging.unproven_loads.insert(access.values[0]);
            access.values.iter().for_each(|&result| self.states[result] = State::Unknown);
            return Some(());
        };
        let source =
            self.intern(Source { pointer: access.at.pointer, ty: access.ty, group_strides, conversions: Vec::new() });
        for (index, &result) in (0..).zip(access.values) {
            self.states[result] = State::Element(Element { source, offset: offset + index * access.element_size() });
        }
        Some(())
    }

    fn run_store(&mut self, access: MemoryAccess) -> Option<()> {
        let array =
            self.objects.find_object(self.function, access.at.pointer).filter(|&it| self.objects.is_local(it))?;
        let (size, (offset, strides)) = (access.element_size(), self.locate(&access)?);
        if strides != [0; 3] || offset % size != 0 || *self.staging.element_sizes.entry(array).or_insert(size) != size {
            return None;
        }
        for (index, &value) in (0..).zip(access.values) {
            let State::Element(element) = self.get_state(value) else { return None };
            let previous = self.staging.contents.insert((array, offset + index * size), element);
            previous.is_none_or(|previous| previous == element).then_some(())?;
        }
        Some(())
    }
}
