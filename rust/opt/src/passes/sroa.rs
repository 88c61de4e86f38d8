//! Scalar replacement of aggregates: promotes private variables from memory to values.
//!
//! A variable qualifies if its address is only ever accessed, at constant offsets. It is split into fields at
//! the edges of those accesses, so that unions and casts between types work too.

use super::Context;
use crate::Objects;
use crate::analysis::MemoryAccess;
use crate::objects::find_escaping_variables;
use crate::rewrite::{FoldingBuilder, Rewriter, Transform, rewrite_function};
use clove_ir::{Access, Block, Cast, Function, Label, ObjectId, Op, Stmt, Type, Value, Values};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr;

/// Larger arrays are faster in memory than spilled from registers.
const MAX_FIELDS: usize = 256;

pub fn promote_variables(function: &mut Function, context: &mut Context) -> bool {
    let variables = Variables::find(function, &context.objects);
    let has_variables = !variables.variables.is_empty();
    if has_variables {
        rewrite_function(function, &context.objects, variables);
    }
    has_variables
}

impl Transform for Variables {
    fn rewrite_statement(rewriter: &mut Rewriter<Self>, builder: &mut FoldingBuilder, stmt: &Stmt) -> Option<Values> {
        let source = rewriter.source;
        let MemoryAccess { at, ty, values, is_write } = MemoryAccess::new(source, stmt)?;
        if !is_write {
            return rewriter.transform.load(builder, source, at, ty, values.len());
        }
        let values = rewriter.map_values(builder, values);
        rewriter.transform.store(builder, source, at, &values).map(|()| Values::new())
    }

    fn get_carried_values(&self, builder: &mut FoldingBuilder, exit: Label) -> Values {
        self.carried[exit].iter().map(|&field| self.fields[field].value(builder)).collect()
    }

    fn set_carried_values(&mut self, exit: Label, values: &[Value]) {
        for (&field, &value) in self.carried[exit].iter().zip(values) {
            self.fields[field].current = Some(value);
        }
    }

    /// An outer construct may still carry a dead field, and must not pass a value that is out of scope.
    fn leave_block(rewriter: &mut Rewriter<Self>, block: &Block) {
        let Self { dead_fields, fields, .. } = &mut rewriter.transform;
        for &field in dead_fields.get(&ptr::from_ref(block)).into_iter().flatten() {
            fields[field].current = None;
        }
    }
}

#[derive(Default)]
struct Variables {
    /// Each variable's fields, which are in order of offset.
    variables: FxHashMap<ObjectId, Range<usize>>,
    fields: Vec<Field>,
    /// By a construct's exit: the fields that it assigns and that are live outside it.
    carried: SecondaryMap<Label, Vec<usize>>,
    /// By block: the fields that it assigns and that nothing can read after it.
    dead_fields: FxHashMap<*const Block, Vec<usize>>,
}

struct Field {
    offset: u64,
    ty: Type,
    current: Option<Value>,
    /// The positions of its first and last accesses, counting statements in source order.
    span: Option<(u32, u32)>,
}

impl Variables {
    fn find(function: &Function, objects: &Objects) -> Self {
        let mut rejected = find_escaping_variables(function);
        let mut scalars = BTreeMap::<ObjectId, Vec<(u64, Type)>>::new();
        function.body.walk(&mut |stmt| {
            let Some(Op::Address(object)) = stmt.access().map(|at| function.op(at.pointer)) else { return };
            let size = objects.get_size(object).filter(|_| objects.is_private(object));
            match MemoryAccess::new(function, stmt)
                .and_then(|it| Some((function.constant(it.at.offset)?, it.ty, it.values.len() as u64)))
            {
                Some((offset, ty, count)) if Some(offset.saturating_add(count * u64::from(ty.bytes()))) <= size => {
                    let offsets = (0..count).map(|index| (offset + index * u64::from(ty.bytes()), ty));
                    scalars.entry(object).or_default().extend(offsets);
                }
                _ => _ = rejected.insert(object),
            }
        });
        let mut variables = Self::default();
        for (object, scalars) in scalars.into_iter().filter(|(object, _)| !rejected.contains(object)) {
            let fields = split_into_fields(&scalars);
            if fields.len() <= MAX_FIELDS {
                let start = variables.fields.len();
                variables.fields.extend(fields);
                variables.variables.insert(object, start..variables.fields.len());
            }
        }
        if !variables.variables.is_empty() {
            variables.find_spans(function);
            variables.find_carried(function, &function.body, &mut 0, false);
        }
        variables
    }

    /// Returns the fields that make up some bytes of a promoted variable.
    fn get_fields(&self, function: &Function, at: &Access, bytes: Range<u64>) -> Option<Range<usize>> {
        let Op::Address(object) = function.op(at.pointer) else { return None };
        let (all, offset) = (self.variables.get(&object)?, function.constant(at.offset)?);
        let first_from =
            |byte| all.start + self.fields[all.clone()].partition_point(|field| field.offset < offset + byte);
        Some(first_from(bytes.start)..first_from(bytes.end))
    }

    fn get_accessed_fields(&self, function: &Function, stmt: &Stmt) -> Range<usize> {
        MemoryAccess::new(function, stmt)
            .and_then(|it| self.get_fields(function, it.at, 0..it.size() as u64))
            .unwrap_or_default()
    }

    fn find_spans(&mut self, function: &Function) {
        let mut position = 0;
        function.body.walk(&mut |stmt| {
            let accessed = self.get_accessed_fields(function, stmt);
            for field in &mut self.fields[accessed] {
                field.span = Some((field.span.map_or(position, |span| span.0), position));
            }
            position += 1;
        });
    }

    /// Returns the fields that a block assigns, without those that nothing can read after it.
    fn find_carried(&mut self, function: &Function, block: &Block, position: &mut u32, in_loop: bool) -> Vec<usize> {
        let (mut assigned, mut first_assigned_here) = (Vec::new(), Vec::new());
        for stmt in &block.stmts {
            if matches!(stmt, Stmt::Store { .. }) {
                let accessed = self.get_accessed_fields(function, stmt);
                let is_first = |&field: &usize| self.fields[field].span.is_some_and(|span| span.0 == *position);
                first_assigned_here.extend(accessed.clone().filter(is_first));
                assigned.extend(accessed);
            }
            *position += 1;
            if let Some(exit) = stmt.exit() {
                let in_loop = in_loop || matches!(stmt, Stmt::Loop { .. });
                let blocks = stmt.blocks().into_iter();
                let mut inner: Vec<_> =
                    blocks.flat_map(|block| self.find_carried(function, block, position, in_loop)).collect();
                inner.sort_unstable();
                inner.dedup();
                assigned.extend(&inner);
                self.carried[exit] = inner;
            }
        }
        first_assigned_here.sort_unstable();
        let (live, dead) = assigned.into_iter().partition(|field| {
            let is_used_later = self.fields[*field].span.is_some_and(|span| span.1 >= *position);
            is_used_later || in_loop && first_assigned_here.binary_search(field).is_err()
        });
        self.dead_fields.insert(ptr::from_ref(block), dead);
        live
    }

    /// Returns `None` if the access is not to a promoted variable.
    fn load(
        &self,
        builder: &mut FoldingBuilder,
        source: &Function,
        at: &Access,
        ty: Type,
        count: usize,
    ) -> Option<Values> {
        let size = u64::from(ty.bytes());
        let component = |index| {
            let fields = &self.fields[self.get_fields(source, at, index * size..(index + 1) * size)?];
            let parts: Values = fields.iter().map(|field| field.value(builder)).collect();
            Some(if let [whole] = parts[..] {
                builder.cast(Cast::Reinterpret, whole, ty)
            } else {
                builder.concatenate(&parts, ty)
            })
        };
        (0..count as u64).map(component).collect()
    }

    /// Returns `None` if the access is not to a promoted variable.
    fn store(&mut self, builder: &mut FoldingBuilder, source: &Function, at: &Access, values: &[Value]) -> Option<()> {
        let ty = builder.ty(values[0]);
        let size = u64::from(ty.bytes());
        for (index, &value) in (0..).zip(values) {
            let fields = self.get_fields(source, at, index * size..(index + 1) * size)?;
            let start = self.fields[fields.start].offset;
            for field in &mut self.fields[fields] {
                let byte_offset = (field.offset - start) as u32;
                field.current =
                    Some(if field.ty == ty { value } else { builder.extract(value, byte_offset, field.ty) });
            }
        }
        Some(())
    }
}

impl Field {
    fn value(&self, builder: &mut FoldingBuilder) -> Value {
        self.current.unwrap_or_else(|| builder.constant(self.ty, 0))
    }
}

/// Returns fields that no scalar starts or ends inside. One that is ever accessed whole as a float is a float.
fn split_into_fields(scalars: &[(u64, Type)]) -> Vec<Field> {
    let end = |&(offset, ty): &(u64, Type)| offset + u64::from(ty.bytes());
    let mut edges: Vec<u64> = scalars.iter().flat_map(|scalar| [scalar.0, end(scalar)]).collect();
    edges.sort_unstable();
    edges.dedup();
    let mut types = BTreeMap::new();
    for scalar @ &(mut offset, ty) in scalars {
        while offset < end(scalar) {
            let length = edges[edges.partition_point(|&edge| edge <= offset)] - offset;
            let piece = if length == u64::from(ty.bytes()) { ty } else { Type::integer(1 << length.ilog2()) };
            let chosen = types.entry(offset).or_insert(piece);
            *chosen = if piece.is_float() { piece } else { *chosen };
            offset += u64::from(piece.bytes());
        }
    }
    types.into_iter().map(|(offset, ty)| Field { offset, ty, current: None, span: None }).collect()
}
