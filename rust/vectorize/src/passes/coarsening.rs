//! Thread coarsening: each work-item also does the work of its next few neighbors in the dimension outside the
//! vectorized one. What those rows share is computed or loaded once, and their dependency chains overlap.

use crate::Context;
use clove_ir::{Binary, Block, Function, Label, Op, Query, Stmt, Value, Values};
use clove_opt::analysis::{Across, Interval, Uniformity, ValueRanges, is_synchronizing};
use clove_opt::rewrite::{FoldingBuilder, Rewriter};
use clove_opt::{Grouping, LaunchParameter, Objects};

/// The statements that a function may have with all its rows.
const MAX_COARSENED_SIZE: usize = 12_000;

pub fn coarsen(function: &mut Function, context: &mut Context) -> bool {
    let (dimension, row_count) = (context.factor.get_loop_order()[1], context.factor.row_count);
    let coarsened = build_coarsened_function(function, &mut context.objects, dimension, row_count);

    coarsened.map(|coarsened| *function = coarsened).is_some()
}

/// Returns the function for the first of each `row_count` work-items along `dimension`, unless they cannot share one.
pub fn build_coarsened_function(
    source: &Function,
    objects: &mut Objects,
    dimension: usize,
    row_count: u32,
) -> Option<Function> {
    let specialization = objects.specialization;
    let extent = match specialization.grouping {
        Grouping::Fixed(local_size) => local_size[dimension],
        Grouping::Free { .. } => specialization.get_constant(LaunchParameter::GlobalSize(dimension))?,
        Grouping::Dynamic => return None,
    };
    let is_order_visible = |stmt: &Stmt| {
        is_synchronizing(stmt) || matches!(stmt, Stmt::Call { .. } | Stmt::HostCall { .. } | Stmt::SubGroup { .. })
    };
    let is_suitable = row_count > 1
        && extent.is_multiple_of(row_count.into())
        && specialization.is_compact
        && source.body.size() * row_count as usize <= MAX_COARSENED_SIZE
        && !objects.escaped().iter().any(|&object| objects.is_private(object))
        && !source.body.any(&is_order_visible);
    if !is_suitable {
        return None;
    }
    let ranges = ValueRanges::compute(source, specialization);
    let uniformity = &Uniformity::compute(source, objects, &ranges, Across::Lanes { dimension, width: row_count });
    let has_barrier = |stmt: &Stmt| stmt.any(&|inner| matches!(inner, Stmt::Barrier));
    if uniformity.is_divergent(source.exit) || source.body.any(&|it| diverges(uniformity, it) && has_barrier(it)) {
        return None;
    }

    let mut arrays = Vec::new();
    for (value, &(_, op)) in &source.values {
        if let Op::Address(array) = op
            && objects.is_private(array)
        {
            let copies = (1..row_count).map(|_| objects.add_object(objects[array].storage.clone()));
            arrays.push((value, copies.collect::<Vec<_>>()));
        }
    }
    let builder = FoldingBuilder::new(source, objects);
    let create_row = |_| Rewriter::new(source, &builder.function().params, builder.function().exit, ());
    let mut coarsener = Coarsener { source, uniformity, rows: (0..row_count).map(create_row).collect(), builder };
    (0..).zip(&mut coarsener.rows).for_each(|(index, row)| row.row = index);
    for (value, copies) in arrays {
        for (row, copy) in coarsener.rows[1..].iter_mut().zip(copies) {
            row.define(&[value], &[coarsener.builder.op(source.ty(value), Op::Address(copy))]);
        }
    }
    for (value, &(ty, op)) in &source.values {
        if matches!(op, Op::Query(Query::GlobalId | Query::LocalId, queried) if usize::from(queried) == dimension) {
            let (id, Interval { low, high }) = (coarsener.builder.op(ty, op), ranges[value]);
            let first = coarsener.builder.assume(id, Interval::new(low, high + 1 - i64::from(row_count)));
            coarsener.define_linear(value, first, 1);
        }
    }
    coarsener.copy_block(&source.body);
    Some(coarsener.builder.finish())
}

/// Returns whether `stmt` is a construct through which the rows may take different paths.
fn diverges(uniformity: &Uniformity, stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::If { condition, .. } if !uniformity.is_uniform(*condition))
        || stmt.exit().into_iter().chain(stmt.head()).any(|label| uniformity.is_divergent(label))
}

struct Coarsener<'a> {
    source: &'a Function,
    /// Across the rows.
    uniformity: &'a Uniformity,
    builder: FoldingBuilder<'a>,
    rows: Vec<Rewriter<'a>>,
}

impl Coarsener<'_> {
    fn copy_block(&mut self, block: &Block) {
        block.stmts.iter().for_each(|stmt| self.copy_statement(stmt));
        if let Some(jump) = block.end.as_ref().filter(|_| self.builder.is_reachable()) {
            let args = self.map_arguments(jump.target, &jump.args);
            self.builder.jump(self.rows[0].get_label(jump.target), &args);
        }
    }

    fn copy_statement(&mut self, stmt: &Stmt) {
        let (results, stmts) = (self.source.results(stmt), std::slice::from_ref(stmt));
        let is_shared =
            matches!(stmt, Stmt::Barrier) || results.first().is_some_and(|&it| self.uniformity.is_uniform(it));
        match stmt.exit() {
            _ if !self.builder.is_reachable() => {}
            Some(exit) if !diverges(self.uniformity, stmt) => self.copy_construct(stmt, exit),
            None if is_shared => {
                let values = self.rows[0].copy_statement(&mut self.builder, stmt);
                self.rows.iter_mut().for_each(|row| row.define(results, &values));
            }
            _ => self.rows.iter_mut().for_each(|row| row.copy_statements(&mut self.builder, stmts)),
        }
    }

    /// Copies a construct once, for all the rows.
    fn copy_construct(&mut self, stmt: &Stmt, exit: Label) {
        let params = self.source.labels[exit].iter();
        let types: Vec<_> = params.flat_map(|&it| vec![self.source.ty(it); self.count_copies(it)]).collect();
        let new_exit = match stmt {
            Stmt::If { condition, .. } => {
                let condition = self.rows[0].map_value(&mut self.builder, *condition);
                self.builder.begin_if(condition, &types)
            }
            Stmt::Loop { head, args, .. } => {
                let args = self.map_arguments(*head, args);
                let (new_head, new_exit) = self.builder.begin_loop(&args, &types);
                self.rows[0].map_label(*head, new_head);
                self.receive_arguments(*head, &self.builder.function().labels[new_head].clone());
                new_exit
            }
            _ => self.builder.begin_scope(&types),
        };
        self.rows[0].map_label(exit, new_exit);
        for (index, block) in stmt.blocks().into_iter().enumerate() {
            if index > 0 {
                self.builder.begin_else();
            }
            self.copy_block(block);
        }
        let results = self.builder.end();
        if self.builder.is_reachable() {
            self.receive_arguments(exit, &results);
        }
    }

    /// A parameter that has a stride is passed for the first row only.
    fn count_copies(&self, param: Value) -> usize {
        if self.uniformity.get_stride(param).is_some() { 1 } else { self.rows.len() }
    }

    fn map_arguments(&mut self, label: Label, args: &[Value]) -> Values {
        let mut mapped = Values::new();
        for (&param, &arg) in self.source.labels[label].iter().zip(args) {
            let rows = &self.rows[..self.count_copies(param)];
            mapped.extend(rows.iter().map(|row| row.map_value(&mut self.builder, arg)));
        }
        mapped
    }

    fn receive_arguments(&mut self, label: Label, mut args: &[Value]) {
        for &param in &self.source.labels[label] {
            let copies;
            (copies, args) = args.split_at(self.count_copies(param));
            match self.uniformity.get_stride(param) {
                Some(stride) => self.define_linear(param, copies[0], stride),
                None => self.rows.iter_mut().zip(copies).for_each(|(row, &copy)| row.define(&[param], &[copy])),
            }
        }
    }

    fn define_linear(&mut self, source_value: Value, first: Value, stride: i64) {
        for (index, row) in (0..).zip(&mut self.rows) {
            let value = match stride.wrapping_mul(index) {
                0 => first,
                distance => self.builder.binary_with_constant(Binary::Add, first, distance as u64),
            };
            row.define(&[source_value], &[value]);
        }
    }
}
