//! Numbers the loops at which a work-item can be suspended: those that may wait, and joins.
//!
//! A *join* is an empty loop that is inserted ahead of sub-group operations. A work-item is suspended there while
//! another of its sub-group is suspended at an earlier point, so that both reach the operations together.

use clove_ir::{Block, Function, Jump, Label, Stmt, Values};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

#[derive(Default)]
pub struct SuspensionPoints {
    /// By loop head. They increase in the order in which a sub-group passes them, and only those of joins are odd.
    pub ids: FxHashMap<Label, u64>,
    /// By the exit of each construct that is or contains such a loop: the ids of those loops.
    pub contained_ids: FxHashMap<Label, Range<u64>>,
}

impl SuspensionPoints {
    /// `waits` has the heads of the loops that may wait.
    pub fn new(function: &mut Function, waits: &FxHashSet<Label>, has_sub_groups: bool) -> Self {
        let (mut points, mut body) = (Self::default(), std::mem::take(&mut function.body));
        let mut numbering = Numbering { function, points: &mut points, waits, has_sub_groups };
        numbering.number_regions(&mut body);
        function.body = body;
        points
    }

    fn get_next_id(&self) -> u64 {
        2 * (self.ids.len() as u64 + 1)
    }
}

struct Numbering<'a> {
    function: &'a mut Function,
    points: &'a mut SuspensionPoints,
    waits: &'a FxHashSet<Label>,
    has_sub_groups: bool,
}

impl Numbering<'_> {
    fn number_regions(&mut self, block: &mut Block) {
        for stmt in &mut block.stmts {
            if matches!(stmt, Stmt::WorkItems { .. }) && self.has_wait(stmt) {
                self.number_construct(stmt);
            } else {
                stmt.blocks_mut().into_iter().for_each(|inner| self.number_regions(inner));
            }
        }
    }

    fn has_wait(&self, stmt: &Stmt) -> bool {
        stmt.any(&|inner| inner.head().is_some_and(|head| self.waits.contains(&head)))
    }

    fn has_operation(&self, stmt: &Stmt) -> bool {
        self.has_sub_groups && stmt.any(&|inner| matches!(inner, Stmt::SubGroup { .. } | Stmt::Call { .. }))
    }

    fn number_construct(&mut self, stmt: &mut Stmt) {
        let first_id = self.points.get_next_id();
        self.points.ids.extend(stmt.head().filter(|head| self.waits.contains(head)).map(|head| (head, first_id)));
        let is_joined_loop = stmt.head().is_some() && self.has_operation(stmt);
        let is_region = matches!(stmt, Stmt::WorkItems { .. });
        for block in stmt.blocks_mut() {
            self.number_block(block, is_joined_loop || is_region);
            if is_joined_loop {
                // It keeps a sub-group in one iteration. It stands for the end of the previous one, so it comes last.
                block.stmts.insert(0, self.create_join());
            }
        }
        let ids = first_id..self.points.get_next_id();
        self.points.contained_ids.extend(stmt.exit().map(|exit| (exit, ids)));
    }

    fn number_block(&mut self, block: &mut Block, mut is_joined: bool) {
        for mut stmt in std::mem::take(&mut block.stmts) {
            if self.has_wait(&stmt) {
                self.number_construct(&mut stmt);
                is_joined = false;
            } else if !is_joined && self.has_operation(&stmt) {
                block.stmts.push(self.create_join());
                is_joined = true;
            }
            block.stmts.push(stmt);
        }
    }

    fn create_join(&mut self) -> Stmt {
        let ([head, exit], id) =
            ([(); 2].map(|()| self.function.labels.push(Values::new())), self.points.get_next_id() + 1);
        self.points.ids.insert(head, id);
        self.points.contained_ids.insert(exit, id..id + 1);
        let body = Block { stmts: Vec::new(), end: Some(Jump { target: exit, args: Values::new() }) };
        Stmt::Loop { head, args: Values::new(), body, exit }
    }
}
