//! Structurizes `goto` and `switch`.
//!
//! A label's owner is the innermost block that contains it and all its `goto`s. If every label of an owner is directly
//! in that block, and no jump enters a loop formed by others, forward jumps exit scopes and backward jumps continue
//! loops.
//!
//! Any other label is *dispatched*: a jump stores the label's number in a variable and continues a loop in the owner.
//! While the variable is nonzero, statements that do not contain the label are skipped. The label clears it.

use crate::source::{Result, Span, fail};
use bumpalo::Bump;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Above this nesting depth of regions, label dispatch is used, which needs fewer.
const MAX_REGION_DEPTH: usize = 64;
/// At this nesting depth, dispatch loops merge with the loop around them.
const MAX_DISPATCH_DEPTH: usize = 8;

/// The first and the last number of the labels in a statement.
pub type LabelRange = (u32, u32);

#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub blocks: &'a [BlockPlan<'a>],
    /// The number of each dispatched label. The numbers start at 1, in source order.
    pub dispatch_numbers: &'a [Option<u32>],
    /// Whether the function may wait for other work-items.
    pub has_barrier: bool,
}

#[derive(Clone, Copy)]
pub struct BlockPlan<'a> {
    /// Sorted in the order in which they open.
    pub regions: &'a [Region<'a>],
    /// The statements that contain dispatched labels, in order.
    pub dispatch_statements: &'a [(usize, LabelRange)],
    /// The labels in the block that are dispatched to from outside it.
    pub entries: Option<LabelRange>,
}

/// A range of statements. Jumps to its labels go to its start if it is a loop, and otherwise to its end.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub start: usize,
    pub end: usize,
    pub is_loop: bool,
    pub labels: &'a [usize],
}

/// The position of a statement in a block.
#[derive(Clone, Copy)]
pub struct Position {
    pub block: usize,
    pub index: usize,
}

/// Collects a function's blocks, labels and jumps as it is parsed.
#[derive(Default)]
pub struct Structurizer {
    blocks: Vec<Block>,
    labels: Vec<Label>,
    definition_count: u32,
}

#[derive(Default)]
struct Block {
    parent: Option<Position>,
    is_expression: bool,
    cases: Vec<usize>,
    owned_labels: Vec<usize>,
    dispatch_statements: BTreeMap<usize, LabelRange>,
    entries: Option<LabelRange>,
    /// The statements that may wait for other work-items.
    barriers: BTreeSet<usize>,
}

#[derive(Default)]
struct Label {
    span: Span,
    definition: Option<(Position, u32)>,
    gotos: Vec<Position>,
    is_dispatched: bool,
}

impl Structurizer {
    pub fn add_block(&mut self, parent: Option<Position>, is_expression: bool) -> usize {
        self.blocks.push(Block { parent, is_expression, ..Block::default() });
        self.blocks.len() - 1
    }

    pub fn next_block_index(&self) -> usize {
        self.blocks.len()
    }

    pub fn add_label(&mut self, span: Span) -> usize {
        self.labels.push(Label { span, ..Label::default() });
        self.labels.len() - 1
    }

    /// Records the position of `label`. Returns false if it is already defined.
    pub fn define_label(&mut self, label: usize, position: Position) -> bool {
        self.definition_count += 1;
        self.labels[label].definition.replace((position, self.definition_count)).is_none()
    }

    pub fn add_goto(&mut self, label: usize, from: Position) {
        self.labels[label].gotos.push(from);
    }

    /// Records a call that may wait for other work-items.
    pub fn add_barrier(&mut self, mut position: Option<Position>) {
        while let Some(Position { block, index }) = position
            && self.blocks[block].barriers.insert(index)
        {
            position = self.blocks[block].parent;
        }
    }

    fn contains_barrier(&self, block: usize, statements: Range<usize>) -> bool {
        self.blocks[block].barriers.range(statements).next().is_some()
    }

    pub fn add_case(&mut self, label: usize, switch_body: usize) {
        self.blocks[switch_body].cases.push(label);
    }

    pub fn finish(mut self, arena: &Bump) -> Result<Plan<'_>> {
        for (index, label) in self.labels.iter().enumerate().filter(|(_, label)| !label.gotos.is_empty()) {
            let Some((definition, _)) = label.definition else { fail!(label.span, "use of an undefined label") };
            let owner =
                label.gotos.iter().fold(definition.block, |owner, goto| self.find_common_ancestor(owner, goto.block));
            self.blocks[owner].owned_labels.push(index);
        }
        // Dispatch affects only nested blocks, which have higher indices.
        let blocks = (0..self.blocks.len()).map(|block| self.plan_block(block, arena)).collect::<Result<Vec<_>>>()?;
        let dispatch_numbers = self
            .labels
            .iter()
            .map(|label| label.definition.filter(|_| label.is_dispatched).map(|definition| definition.1));
        Ok(Plan {
            blocks: arena.alloc_slice_copy(&blocks),
            dispatch_numbers: arena.alloc_slice_fill_iter(dispatch_numbers),
            has_barrier: self.blocks.iter().any(|block| !block.barriers.is_empty()),
        })
    }

    fn plan_block<'a>(&mut self, block: usize, arena: &'a Bump) -> Result<BlockPlan<'a>> {
        let owned_labels = &*arena.alloc_slice_copy(&self.blocks[block].owned_labels);
        let cases = std::mem::take(&mut self.blocks[block].cases);
        let is_structured = self.blocks[block].dispatch_statements.is_empty()
            && (owned_labels.is_empty() || cases.is_empty())
            && owned_labels.iter().chain(&cases).all(|&label| self.get_label_position(label).block == block);
        let mut regions = if is_structured { self.build_regions(block, owned_labels) } else { None };
        if regions.is_none() {
            for &label in owned_labels.iter().chain(&cases) {
                self.mark_dispatch_path(label, block, !self.labels[label].gotos.is_empty())?;
            }
            regions = Some(self.build_dispatch_loops(block, owned_labels, arena));
        }
        let Block { dispatch_statements, entries, .. } = &self.blocks[block];
        Ok(BlockPlan {
            regions: arena.alloc_slice_copy(&regions.unwrap_or_default()),
            dispatch_statements: arena
                .alloc_slice_fill_iter(dispatch_statements.iter().map(|(&index, &numbers)| (index, numbers))),
            entries: *entries,
        })
    }

    /// Returns a scope for each label's forward jumps and a loop for its backward jumps, extended until they nest
    /// properly.
    fn build_regions<'a>(&self, block: usize, labels: &'a [usize]) -> Option<Vec<Region<'a>>> {
        let (mut regions, mut loops) = (Vec::new(), Vec::new());
        for labels in labels.chunks(1) {
            let label_index = self.get_label_position(labels[0]).index;
            let (first, last) = (
                self.find_referencing_statements(labels[0], block).min()?,
                self.find_referencing_statements(labels[0], block).max()?,
            );
            regions.extend((first < label_index).then_some(Region {
                start: first,
                end: label_index,
                is_loop: false,
                labels,
            }));
            loops.extend((last > label_index).then_some(Region {
                start: label_index,
                end: last + 1,
                is_loop: true,
                labels,
            }));
        }
        // A loop may end later than necessary, so extend it over the loops that start inside it. Work-items would reach
        // a barrier there in different iterations.
        loops.sort_by_key(|region| Reverse(region.start));
        let mut later: Vec<Region> = Vec::new();
        for region in &mut loops {
            while let Some(inner) = later.pop_if(|inner| inner.start < region.end) {
                if self.contains_barrier(block, region.end..region.end.max(inner.end)) {
                    return None;
                }
                region.end = region.end.max(inner.end);
            }
            later.push(*region);
        }
        // A scope may start earlier than necessary, so extend it over the regions that end inside it.
        regions.extend(loops);
        regions.sort_by_key(|region| (region.end, !region.is_loop, Reverse(region.start)));
        let mut earlier: Vec<(Region, usize)> = Vec::new();
        for region in &mut regions {
            let mut depth = 1;
            while let Some((inner, inner_depth)) = earlier.pop_if(|inner| inner.0.end > region.start) {
                if inner_depth == MAX_REGION_DEPTH || (region.is_loop && inner.start < region.start) {
                    return None;
                }
                region.start = region.start.min(inner.start);
                depth = depth.max(inner_depth + 1);
            }
            earlier.push((*region, depth));
        }
        regions.reverse();
        regions.sort_by_key(|region| region.start);
        Some(regions)
    }

    /// Returns a loop around the references to each label, extended over the loops that it overlaps if those are
    /// shorter or have no barrier. A loop that was extended over a barrier would make work-items reach it in different
    /// iterations.
    fn build_dispatch_loops<'a>(&self, block: usize, labels: &[usize], arena: &'a Bump) -> Vec<Region<'a>> {
        let find_extent = |&label: &usize| {
            let references = || self.find_referencing_statements(label, block);
            Some((references().min()?..references().max()? + 1, label))
        };
        let mut extents: Vec<_> = labels.iter().filter_map(find_extent).collect();
        extents.sort_by_key(|(extent, _)| (self.contains_barrier(block, extent.clone()), extent.len()));
        // The outermost loops so far, by their start: the index of each, and its nesting depth.
        let mut outermost = BTreeMap::<usize, (usize, usize)>::new();
        let mut loops = Vec::<(Range<usize>, Vec<usize>)>::new();
        for (mut extent, label) in extents {
            let (mut depth, mut labels) = (1, vec![label]);
            while let Some((&start, &(index, inner_depth))) = outermost.range(..extent.end).next_back()
                && let (inner, inner_labels) = &mut loops[index]
                && inner.end > extent.start
            {
                outermost.remove(&start);
                extent = extent.start.min(inner.start)..extent.end.max(inner.end);
                if inner_depth == MAX_DISPATCH_DEPTH || *inner == extent {
                    inner_labels.append(&mut labels);
                    labels = std::mem::take(inner_labels);
                }
                depth = depth.max(inner_depth + usize::from(!inner_labels.is_empty()));
            }
            outermost.insert(extent.start, (loops.len(), depth));
            loops.push((extent, labels));
        }
        loops.retain(|(_, labels)| !labels.is_empty());
        loops.sort_by_key(|(extent, _)| (extent.start, Reverse(extent.end)));
        let create_region = |(Range { start, end }, labels): (_, Vec<_>)| Region {
            start,
            end,
            is_loop: true,
            labels: arena.alloc_slice_copy(&labels),
        };
        loops.into_iter().map(create_region).collect()
    }

    /// Marks the statements on the path from the block `from` down to `label`.
    fn mark_dispatch_path(&mut self, label: usize, from: usize, is_goto: bool) -> Result<()> {
        let Label { definition, is_dispatched, span, .. } = &mut self.labels[label];
        let (mut position, number) = definition.expect("every label that is jumped to is defined");
        *is_dispatched = true;
        let widen = |numbers: &mut LabelRange| *numbers = (numbers.0.min(number), numbers.1.max(number));
        loop {
            let block = &mut self.blocks[position.block];
            widen(block.dispatch_statements.entry(position.index).or_insert((number, number)));
            let Some(parent) = block.parent.filter(|_| position.block != from) else { return Ok(()) };
            if block.is_expression {
                fail!(*span, "a {} cannot jump into a statement expression", if is_goto { "goto" } else { "switch" });
            }
            widen(block.entries.get_or_insert((number, number)));
            position = parent;
        }
    }

    fn get_label_position(&self, label: usize) -> Position {
        self.labels[label].definition.expect("every label that is jumped to is defined").0
    }

    /// Returns the indices of the statements of `block` that contain `label` or a jump to it.
    fn find_referencing_statements(&self, label: usize, block: usize) -> impl Iterator<Item = usize> {
        self.labels[label].gotos.iter().copied().chain([self.get_label_position(label)]).filter_map(move |position| {
            let mut ancestors = std::iter::successors(Some(position), |inner| self.blocks[inner.block].parent);
            ancestors.find(|outer| outer.block == block).map(|outer| outer.index)
        })
    }

    fn find_common_ancestor(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            (a, b) = (a.min(b), self.blocks[a.max(b)].parent.map_or(0, |parent| parent.block));
        }
        a
    }
}
