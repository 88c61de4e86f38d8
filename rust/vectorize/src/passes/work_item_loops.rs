//! Adds the loop over the work-groups of a call, and turns each region into loops over the vectors of a work-group.
//!
//! This replaces the queries, and the entry function's parameters, with loop counters and words of the argument
//! frame. The other functions gain parameters for the current vector's ids.

use crate::Context;
use crate::abi::frame;
use crate::builder::{Builder, Cloner, jump, rewrite_body};
use clove_ir::{Binary, Block, Cast, Environment, Function, Label, Op, Query, Shape, Stmt, Type, Value, Values};
use clove_opt::Grouping;

pub fn expand_work_item_loops(function: &mut Function, context: &mut Context) -> bool {
    let is_replaced = |op: Op| matches!(op, Op::Query(..) | Op::Environment(Environment::PrivateOffset));
    let leaves: Vec<Value> = function.values.keys().filter(|&value| is_replaced(function.op(value))).collect();
    rewrite_body(function, context, |builder| {
        let (expander, cloner) = (Expander { builder, leaves: &leaves }, &mut Cloner::new(builder));
        Some(builder.build_block(|| {
            let results =
                if builder.source.is_entry { expander.expand_entry(cloner) } else { expander.expand_callee(cloner) };
            jump(builder.source.exit, &results)
        }))
    })
}

/// The ids of the first lane of the current vector. Outside a region, they are those of the work-group's first vector.
#[derive(Clone, Copy)]
struct Ids {
    group: [Value; 3],
    local: [Value; 3],
    global: [Value; 3],
    private_offset: Value,
}

impl Ids {
    fn flatten(self) -> impl Iterator<Item = Value> {
        [self.group, self.local, self.global].into_iter().flatten().chain([self.private_offset])
    }
}

#[derive(Clone, Copy)]
struct Expander<'a> {
    builder: &'a Builder<'a>,
    /// The source's leaves that are replaced.
    leaves: &'a [Value],
}

impl<'a> Expander<'a> {
    fn expand_entry(self, cloner: &mut Cloner<'a>) -> Values {
        let (builder, source, context) = (self.builder, self.builder.source, self.builder.context);
        for (index, &param) in source.params.iter().enumerate() {
            let word = builder.frame_word(frame::get_scalar_index(context.objects.kernel.parameters.len(), index));
            let bits = builder.cast(Cast::Truncate, word, Type::integer(source.ty(param).bytes()));
            cloner.map_value(param, builder.cast(Cast::Reinterpret, bits, source.ty(param)));
        }
        builder.with_function(|function| function.params.clear());
        let (zero, vectorized) = (builder.i64(0), context.factor.dimension);
        let mut group = [0, 1, 2].map(|dimension| builder.environment(Environment::FirstGroup(dimension)));
        builder.for_range(group[vectorized], builder.environment(Environment::EndGroup), 1, |counter| {
            group[vectorized] = counter;
            let mut global = [zero; 3];
            for (dimension, id) in global.iter_mut().enumerate().take(context.objects.specialization.dimension_count) {
                let start = builder.mul(group[dimension], self.get_group_size(dimension));
                *id = builder.add(start, builder.frame_word(frame::GLOBAL_OFFSET + dimension));
            }
            self.expand_scope(
                cloner,
                &source.body,
                source.exit,
                Ids { group, local: [zero; 3], global, private_offset: zero },
            );
        });
        Values::new()
    }

    fn expand_callee(self, cloner: &mut Cloner<'a>) -> Values {
        let (builder, source) = (self.builder, self.builder.source);
        let declare = || builder.declare(Type::I64, Shape::Scalar);
        let [group, local, global] = [(); 3].map(|()| [(); 3].map(|()| declare()));
        let ids = Ids { group, local, global, private_offset: declare() };
        builder.with_function(|function| function.params.extend(ids.flatten()));
        self.expand_scope(cloner, &source.body, source.exit, ids);
        source.labels[source.exit].iter().map(|&result| cloner.get_value(result)).collect()
    }

    fn expand_scope(self, cloner: &mut Cloner<'a>, body: &Block, source_exit: Label, ids: Ids) {
        self.map_leaves(cloner, ids);
        let exit = cloner.clone_label(source_exit);
        let body = cloner.clone_block(body, &mut |cloner, stmt| {
            match stmt {
                Stmt::WorkItems { ends, body, exit } => self.expand_region(cloner, *ends, body, *exit, ids),
                Stmt::Call { .. } => {
                    let mut call = cloner.remap(stmt.clone());
                    if let Stmt::Call { args, .. } = &mut call {
                        args.extend(ids.flatten());
                    }
                    self.builder.push(call);
                }
                _ => return false,
            }
            true
        });
        self.builder.push(Stmt::Scope { body, exit });
    }

    fn expand_region(self, cloner: &mut Cloner<'a>, ends: [Value; 3], body: &Block, exit: Label, first: Ids) {
        let (builder, layout) = (self.builder, &self.builder.context.layout);
        let sizes = [0, 1, 2].map(|dimension| self.get_group_size(dimension));
        let ends = [0, 1, 2].map(|dimension| match cloner.get_value(ends[dimension]) {
            end if builder.get_constant(end) == Some(u64::MAX) => sizes[dimension],
            end => builder.binary(Binary::UMin, end, sizes[dimension]),
        });
        let ([inner, middle, outer], width) = (builder.context.factor.get_loop_order(), i64::from(builder.width()));
        let count_vectors = |work_items| builder.binary_constant(Binary::LShr, work_items, width.ilog2().into());
        let outer_values: Vec<_> = self.leaves.iter().map(|&leaf| cloner.get_value(leaf)).collect();
        let (mut ids, zero, row_count) = (first, builder.i64(0), builder.context.factor.row_count.into());
        builder.for_range(zero, ends[outer], 1, |z| {
            builder.for_range(zero, ends[middle], row_count, |y| {
                builder.for_range(zero, ends[inner], width, |x| {
                    [ids.local[inner], ids.local[middle], ids.local[outer]] = [x, y, z];
                    ids.global = [0, 1, 2].map(|dimension| builder.add(first.global[dimension], ids.local[dimension]));
                    let row = builder.add(builder.mul(z, sizes[middle]), y);
                    let row = builder.binary_constant(Binary::UDiv, row, row_count);
                    let row_length = count_vectors(builder.add_constant(sizes[inner], width - 1));
                    let vector = builder.add(builder.mul(row, row_length), count_vectors(x));
                    let offset = builder.mul_constant(vector, layout.private_stride as i64);
                    ids.private_offset = builder.add_constant(offset, layout.private_start as i64);
                    self.expand_scope(cloner, body, exit, ids);
                });
            });
        });
        self.leaves.iter().zip(outer_values).for_each(|(&leaf, value)| cloner.map_value(leaf, value));
    }

    /// Returns the size of the work-groups as they are run, which is not the launch's if the grouping is free.
    fn get_group_size(self, dimension: usize) -> Value {
        let (builder, specialization) = (self.builder, self.builder.context.objects.specialization);
        match specialization.grouping {
            Grouping::Free { .. } => builder.i64(builder.context.factor.get_extents()[dimension] as i64),
            Grouping::Fixed(size) => builder.i64(size[dimension] as i64),
            Grouping::Dynamic if dimension < specialization.dimension_count => {
                builder.frame_word(frame::LOCAL_SIZE + dimension)
            }
            _ => builder.i64(1),
        }
    }

    fn map_leaves(self, cloner: &mut Cloner, ids: Ids) {
        let (builder, source) = (self.builder, self.builder.source);
        for &leaf in self.leaves {
            let first = match source.op(leaf) {
                Op::Query(query, dimension) => self.evaluate_query(query, dimension.into(), ids),
                _ => ids.private_offset,
            };
            cloner.map_value(leaf, builder.step(first, source.shape(leaf).stride().unwrap_or(0)));
        }
    }

    fn evaluate_query(self, query: Query, dimension: usize, ids: Ids) -> Value {
        let builder = self.builder;
        match query {
            Query::GlobalId => ids.global[dimension],
            Query::LocalId => ids.local[dimension],
            Query::GroupId => ids.group[dimension],
            Query::GlobalSize => builder.frame_word(frame::GLOBAL_SIZE + dimension),
            Query::LocalSize => builder.frame_word(frame::LOCAL_SIZE + dimension),
            Query::NumGroups => builder.frame_word(frame::NUM_GROUPS + dimension),
            Query::GlobalOffset => builder.frame_word(frame::GLOBAL_OFFSET + dimension),
            Query::LaunchSize => builder.frame_word(frame::LAUNCH_SIZE + dimension),
            Query::LaunchOffset => builder.frame_word(frame::LAUNCH_OFFSET + dimension),
            Query::EnqueuedLocalSize => builder.frame_word(frame::ENQUEUED_LOCAL_SIZE + dimension),
            Query::FirstGroup => builder.frame_word(frame::FIRST_GROUP + dimension),
            Query::LaunchGroups => {
                let [size, local_size] =
                    [Query::LaunchSize, Query::EnqueuedLocalSize].map(|it| self.evaluate_query(it, dimension, ids));
                builder.add_constant(builder.binary(Binary::UDiv, builder.add_constant(size, -1), local_size), 1)
            }
            Query::SubGroupSize => builder.i64(builder.context.objects.specialization.sub_group_size.into()),
            Query::WorkDim => builder.i64(builder.context.objects.specialization.dimension_count as i64),
        }
    }
}
