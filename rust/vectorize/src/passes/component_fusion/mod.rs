//! Computes the components of a `float4`, a pixel or a struct in one long vector, in the order that they have in
//! memory.
//!
//! An access with several components separates them with shuffles, and a store interleaves them again. Where each
//! component goes through the same operations in between, those shuffles cancel out.

mod graph;
mod lanes;

use crate::Context;
use crate::builder::{Builder, jump, rewrite_body};
use clove_ir::{Block, Function, Label, Op, Shape, Stmt, Value, Values};
use graph::{Fusion, Node, Planner, Tuple, interleave_lanes, locate_root};
use lanes::{Tracer, build_shuffle};
use rustc_hash::FxHashMap;

const MAX_FUNCTION_SIZE: usize = 20_000;

pub fn fuse_components(function: &mut Function, context: &mut Context) -> bool {
    if !context.is_optimized_tier() || function.shuffles.is_empty() || function.body.size() > MAX_FUNCTION_SIZE {
        return false;
    }
    rewrite_body(function, context, |builder| {
        let tracer = &Tracer::new(builder.source, context.target.register_size);
        let fusion = &Planner::new(builder.source, tracer, builder.width()).plan_fusion();
        (!fusion.roots.is_empty()).then(|| Fuser::new(builder, tracer, fusion).rewrite_block(&builder.source.body))
    })
}

/// Adds the fused operations beside the original ones, which are then mostly dead.
struct Fuser<'a> {
    builder: &'a Builder<'a>,
    tracer: &'a Tracer<'a>,
    fusion: &'a Fusion,
    /// The [parts](get_part_count) of each tuple's long vector.
    fused: FxHashMap<&'a [Value], Values>,
    /// The tuples of operations that each value belongs to, and how many members of each are still undefined.
    memberships: FxHashMap<Value, Vec<&'a Tuple>>,
    undefined_counts: FxHashMap<&'a Tuple, usize>,
    /// The tuples for which each label gains a parameter.
    parameters: FxHashMap<Label, Vec<&'a Tuple>>,
}

impl<'a> Fuser<'a> {
    fn new(builder: &'a Builder<'a>, tracer: &'a Tracer, fusion: &'a Fusion) -> Self {
        let (fused, memberships, undefined_counts, parameters) = Default::default();
        let mut fuser = Self { builder, tracer, fusion, fused, memberships, undefined_counts, parameters };
        for (tuple, node) in &fusion.nodes {
            if let Node::Parameters(label) = *node {
                let params: Values = (0..get_part_count(tuple))
                    .map(|_| builder.declare(builder.ty(tuple[0]), Shape::Vector(fuser.get_part_length(tuple))))
                    .collect();
                builder.with_function(|function| function.labels[label].extend(&params));
                fuser.fused.insert(tuple, params);
                fuser.parameters.entry(label).or_default().push(tuple);
            } else {
                tuple.iter().for_each(|&member| fuser.memberships.entry(member).or_default().push(tuple));
                fuser.undefined_counts.insert(tuple, tuple.len());
            }
        }
        fuser
    }

    fn get_part_length(&self, tuple: &[Value]) -> u32 {
        self.builder.width() << tuple.len().trailing_zeros()
    }

    fn rewrite_block(&mut self, block: &Block) -> Block {
        self.builder.build_block(|| {
            block.stmts.iter().for_each(|stmt| self.rewrite_statement(stmt));
            let end = block.end.as_ref()?;
            jump(end.target, &self.extend_arguments(end.target, &end.args))
        })
    }

    fn rewrite_statement(&mut self, stmt: &Stmt) {
        let builder = self.builder;
        let &Stmt::Let(value) = stmt else {
            let mut clone = stmt.map_blocks(|block| self.rewrite_block(block));
            if let Stmt::Loop { head, args, .. } = &mut clone {
                *args = self.extend_arguments(*head, args);
            }
            return builder.push(clone);
        };
        if let Some(tuple) = self.fusion.roots.get(&value) {
            let (parts, length) = (self.get_fused(tuple), self.get_part_length(tuple));
            let lanes =
                locate_root(self.tracer, value, tuple).map(|index| (parts[(index / length) as usize], index % length));
            let shuffled = build_shuffle(builder, &lanes.collect::<Vec<_>>());
            builder.with_function(|function| function.values[value].1 = Op::Bound);
            return builder.define(&[value], &[shuffled]);
        }
        builder.push(stmt.clone());
        for tuple in self.memberships.remove(&value).unwrap_or_default() {
            let count = self.undefined_counts.entry(tuple).or_default();
            *count -= 1;
            if *count == 0
                && let Node::Operation(operands) = &self.fusion.nodes[tuple]
            {
                let operands: Vec<_> = operands.iter().map(|operand| self.get_fused(operand)).collect();
                let build_part = |index: usize| {
                    let mut operands = operands.iter();
                    let op =
                        builder.op(value).map_operands(|_| operands.next().expect("each operand has a tuple")[index]);
                    builder.emit(builder.ty(value), op, Shape::Vector(self.get_part_length(tuple)))
                };
                self.fused.insert(tuple, (0..get_part_count(tuple)).map(build_part).collect());
            }
        }
    }

    fn extend_arguments(&self, label: Label, args: &[Value]) -> Values {
        let params = &self.builder.source.labels[label];
        let get_argument =
            |param: &Value| self.tracer.strip_copies(args[params.iter().take_while(|&it| it != param).count()]);
        let tuples = self.parameters.get(&label).into_iter().flatten();
        args.iter()
            .copied()
            .chain(tuples.flat_map(|tuple| self.get_fused(&tuple.iter().map(get_argument).collect::<Tuple>())))
            .collect()
    }

    /// Returns the parts of the long vector for `tuple`. A scalar stands for a part whose lanes all have it.
    fn get_fused(&self, tuple: &[Value]) -> Values {
        match self.fused.get(tuple) {
            Some(parts) => parts.clone(),
            None if tuple.iter().all(|&it| it == tuple[0]) && self.builder.length(tuple[0]) == 1 => {
                tuple[..get_part_count(tuple)].into()
            }
            None => {
                let lanes = interleave_lanes(self.tracer, tuple, self.builder.width());
                lanes
                    .chunks(self.get_part_length(tuple) as usize)
                    .map(|lanes| build_shuffle(self.builder, lanes))
                    .collect()
            }
        }
    }
}

/// LLVM computes one lane at a time unless a vector's length is a power of two, so a long vector may have to be split.
fn get_part_count(tuple: &[Value]) -> usize {
    tuple.len() >> tuple.len().trailing_zeros()
}
