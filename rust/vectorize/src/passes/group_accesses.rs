//! Merges each [group](AccessGroup) of loads or stores into one access.

use crate::Context;
use crate::abi::AccessPart;
use crate::analysis::{AccessGroup, GroupFinder, Strides};
use crate::builder::{Builder, rewrite_body};
use clove_ir::{Block, Cast, Function, Shape, Stmt, Values};
use clove_opt::analysis::{MemoryAccess, ValueRanges};
use rustc_hash::FxHashMap;

pub fn group_accesses(function: &mut Function, context: &mut Context) -> bool {
    let (ranges, strides) =
        (&ValueRanges::compute(function, context.objects.specialization), &Strides::from_shapes(function));
    let count_groups = || context.metadata.borrow().access_groups.len();
    rewrite_body(function, context, |builder| {
        let finder = GroupFinder { function: builder.source, objects: &context.objects, ranges, strides };
        let previous_count = count_groups();
        let body = rewrite_block(builder, &finder, &builder.source.body);
        (count_groups() > previous_count).then_some(body)
    })
}

fn rewrite_block(builder: &Builder, finder: &GroupFinder, block: &Block) -> Block {
    let groups = finder.find_groups(&block.stmts);
    let groups: FxHashMap<usize, &AccessGroup> =
        groups.iter().flat_map(|group| group.members.iter().map(move |member| (member.0, group))).collect();
    builder.build_block(|| {
        for (index, stmt) in block.stmts.iter().enumerate() {
            match groups.get(&index) {
                None => builder.push(stmt.map_blocks(|inner| rewrite_block(builder, finder, inner))),
                Some(group) => {
                    let position = if matches!(stmt, Stmt::Store { .. }) { group.members.len() - 1 } else { 0 };
                    if group.members[position].0 == index {
                        merge_group(builder, group, &block.stmts);
                    }
                }
            }
        }
        block.end.clone()
    })
}

fn merge_group(builder: &Builder, group: &AccessGroup, stmts: &[Stmt]) {
    let get_member = |&(index, distance): &(usize, i64)| {
        Some((MemoryAccess::new(builder.source, &stmts[index])?, distance - group.bytes.start))
    };
    let mut members: Vec<(MemoryAccess, i64)> = group.members.iter().filter_map(get_member).collect();
    let (first, mut at) = (members[0].0, *members[0].0.at);
    let parts = members.iter().map(|&(it, offset)| AccessPart {
        offset,
        size: it.size(),
        location: it.at.location,
        row: it.at.row,
    });
    at.vector.group = Some(builder.context.add_access_group(parts.collect()));
    at.vector.bias = group.bytes.start as i32;
    if first.is_write {
        members.sort_by_key(|member| member.1);
        let values = members.iter().flat_map(|member| member.0.values);
        let values = values.map(|&value| builder.cast(Cast::Reinterpret, value, first.ty)).collect();
        return builder.push(Stmt::Store { at, values });
    }
    let count = (group.bytes.end - group.bytes.start) / first.element_size();
    let results: Values = (0..count).map(|_| builder.declare(first.ty, Shape::Vector(builder.width()))).collect();
    builder.push(Stmt::Load { results: results.clone(), at });
    for (member, offset) in members {
        let loaded = &results[(offset / first.element_size()) as usize..][..member.values.len()];
        builder.define(
            member.values,
            &loaded.iter().map(|&it| builder.cast(Cast::Reinterpret, it, member.ty)).collect::<Values>(),
        );
    }
}
