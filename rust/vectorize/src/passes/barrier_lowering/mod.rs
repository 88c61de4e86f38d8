//! Removes barriers, by turning a function of one work-item into a function of a whole work-group.
//!
//! A construct that contains a barrier runs once for the work-group. The code between such constructs becomes
//! *regions*: [`Stmt::WorkItems`] that run for every work-item before anything after them does. Where work-items
//! diverge at such a construct, each is *parked* with a token until the work-group reaches the label that it jumped to.

mod live_values;
mod loop_bounds;
mod parallel_region;

pub use live_values::{build_slot_access, load_slot, store_slot};

use crate::Context;
use clove_ir::{Block, Compare, Function, Jump, Label, ObjectId, Stmt, Storage, Type, Value, Values};
use clove_opt::Objects;
use clove_opt::analysis::{Across, Uniformity, ValueRanges, find_escaping_jumps};
use clove_opt::rewrite::{FoldingBuilder, Rewriter};
use cranelift_entity::SecondaryMap;
use live_values::LiveValues;
use parallel_region::Tail;

pub fn lower_barriers(function: &mut Function, context: &mut Context) -> bool {
    let (source, objects) = (&*function, &mut context.objects);
    let ranges = ValueRanges::compute(source, objects.specialization);
    let uniformity = &Uniformity::compute(source, objects, &ranges, Across::WorkGroup);
    let builder = FoldingBuilder::new(source, objects);
    let (params, exit) = (builder.function().params.clone(), builder.function().exit);
    let mut splitter = Splitter {
        source,
        uniformity,
        live_values: LiveValues::new(source, uniformity, &params),
        rewriter: Rewriter::new(source, &params, exit, ()),
        token: objects.add_object(Storage::Private(4)),
        objects,
        builder,
        labels: SecondaryMap::new(),
        resume: exit,
        may_be_parked: false,
    };
    splitter.labels[source.exit] = Some(exit);
    splitter.build_full_region(|splitter| splitter.set_token(RUNNING));
    // After the last barrier a work-item can return, whatever the others do.
    let end = source.body.stmts.iter().rposition(has_barrier).map_or(0, |index| index + 1);
    let (synchronized, rest) = source.body.stmts.split_at(end);
    splitter.build_statements(synchronized);
    splitter.build_region_from(rest, Tail::Return);

    let Splitter { builder, may_be_parked, .. } = splitter;
    *function = builder.finish();
    if !may_be_parked {
        function.body.stmts.remove(0);
    }
    true
}

const RUNNING: u64 = 0;

/// Returns the token of a work-item that is parked to wait at a label or for the second arm of the `if` with that exit.
fn get_token(label: Label, is_else: bool) -> u64 {
    u64::from(label.as_u32()) * 2 + 1 + u64::from(is_else)
}

fn has_barrier(stmt: &Stmt) -> bool {
    stmt.any(&|inner| matches!(inner, Stmt::Barrier))
}

struct Splitter<'a, 'm> {
    source: &'a Function,
    uniformity: &'a Uniformity,
    objects: &'a mut Objects<'m>,
    builder: FoldingBuilder<'a>,
    rewriter: Rewriter<'a>,
    live_values: LiveValues<'a>,
    /// The work-group's label for each source one that is not divergent.
    labels: SecondaryMap<Label, Option<Label>>,
    /// Where the work-group goes when no work-item is running: the nearest label at which some may be parked.
    resume: Label,
    token: ObjectId,
    may_be_parked: bool,
}

impl<'a> Splitter<'a, '_> {
    fn build_block(&mut self, block: &'a Block) {
        let rest = self.build_statements(&block.stmts);
        match &block.end {
            Some(Jump { target, args }) if self.uniformity.is_divergent(*target) => {
                self.build_region_from(rest, Tail::Park(*target, args))
            }
            Some(Jump { target, args }) => {
                self.build_region_from(rest, Tail::Pass(*target, args));
                if self.builder.is_reachable() {
                    let args = self.fetch_uniform_arguments(*target, args);
                    self.builder.jump(self.labels[*target].expect("the target has begun"), &args);
                }
            }
            None => self.build_region_from(rest, Tail::None),
        }
        if self.builder.is_reachable() {
            self.builder.jump(self.resume, &[]);
        }
    }

    /// Emits everything up to the last statement that the work-group runs once, and returns what is left.
    fn build_statements(&mut self, stmts: &'a [Stmt]) -> &'a [Stmt] {
        let mut start = 0;
        for (index, stmt) in stmts.iter().enumerate() {
            let jumps_uniformly = || {
                find_escaping_jumps(std::slice::from_ref(stmt))
                    .iter()
                    .any(|&label| !self.uniformity.is_divergent(label))
            };
            if !has_barrier(stmt) && !jumps_uniformly() {
                continue;
            }
            let tail = match stmt {
                Stmt::Loop { head, args, .. } => Tail::Pass(*head, args),
                Stmt::If { condition, exit, .. } if !self.uniformity.is_uniform(*condition) => {
                    Tail::Branch(*condition, *exit)
                }
                _ => Tail::None,
            };
            self.build_region_from(&stmts[start..index], tail);
            start = index + 1;
            if let Some(exit) = stmt.exit().filter(|_| self.builder.is_reachable()) {
                self.build_construct(stmt, exit);
            }
        }
        &stmts[start..]
    }

    fn build_construct(&mut self, stmt: &'a Stmt, exit: Label) {
        let outer = self.resume;
        let types = self.source.types(&self.get_uniform_params(exit));
        let mut has_parked = self.uniformity.is_divergent(exit);
        match stmt {
            Stmt::If { condition, then, otherwise, .. } if self.uniformity.is_uniform(*condition) => {
                let condition = self.fetch(*condition);
                let new_exit = self.builder.begin_if(condition, &types);
                self.enter(exit, new_exit);
                self.build_block(then);
                self.builder.begin_else();
                self.build_block(otherwise);
            }
            Stmt::If { then, otherwise, .. } => {
                has_parked = true;
                self.resume = self.builder.begin_scope(&[]);
                self.resume_if_none_running();
                self.build_block(then);
                self.builder.end();
                self.unpark(get_token(exit, true));
                self.resume = self.builder.begin_scope(&[]);
                self.resume_if_none_running();
                self.build_block(otherwise);
            }
            Stmt::Loop { head, args, body, .. } => {
                self.may_be_parked |=
                    has_parked || self.uniformity.is_leaky(exit) || self.uniformity.is_divergent(*head);
                if !self.uniformity.is_divergent(*head) {
                    self.live_values.coalesce_back_edge(*head, body);
                }
                let args = self.fetch_uniform_arguments(*head, args);
                let (new_head, new_exit) = self.builder.begin_loop(&args, &types);
                self.enter(exit, new_exit);
                self.labels[*head] = Some(new_head);
                self.live_values
                    .define_uniform(&self.get_uniform_params(*head), &self.builder.function().labels[new_head]);
                if self.uniformity.is_divergent(*head) {
                    has_parked = true;
                    self.resume = self.builder.begin_scope(&[]);
                    self.build_block(body);
                    self.builder.end();
                    self.resume = new_exit;
                    self.unpark(get_token(*head, false));
                    self.resume_if_none_running();
                } else {
                    self.build_block(body);
                }
            }
            _ => {
                let new_exit = self.builder.begin_scope(&types);
                self.enter(exit, new_exit);
                self.build_block(stmt.blocks()[0]);
            }
        }
        let results = self.builder.end();
        self.live_values.define_uniform(&self.get_uniform_params(exit), &results);
        self.resume = outer;
        if has_parked {
            self.unpark(get_token(exit, false));
            if self.uniformity.is_leaky(exit) {
                self.resume_if_none_running();
            }
        }
    }

    fn enter(&mut self, exit: Label, new_exit: Label) {
        self.labels[exit] = Some(new_exit);
        if self.uniformity.is_divergent(exit) {
            self.resume = new_exit;
        }
    }

    fn get_uniform_params(&self, label: Label) -> Values {
        self.source.labels[label].iter().copied().filter(|&param| self.uniformity.is_uniform(param)).collect()
    }

    fn fetch_uniform_arguments(&mut self, label: Label, args: &[Value]) -> Values {
        let (source, uniformity) = (self.source, self.uniformity);
        let pairs = source.labels[label].iter().zip(args).filter(|(param, _)| uniformity.is_uniform(**param));
        pairs.map(|(_, &arg)| self.fetch(arg)).collect()
    }

    fn fetch(&mut self, value: Value) -> Value {
        self.live_values.fetch(&mut self.builder, value)
    }

    fn build_region(&mut self, ends: [Value; 3], build_body: impl FnOnce(&mut Self)) {
        if self.builder.is_reachable() {
            self.builder.begin_work_items(ends);
            build_body(self);
            self.builder.end_work_items();
        }
    }

    fn build_full_region(&mut self, build_body: impl FnOnce(&mut Self)) {
        let ends = self.build_constant_ends(u64::MAX);
        self.build_region(ends, build_body);
    }

    fn set_token(&mut self, token: u64) {
        self.may_be_parked |= token != RUNNING;
        let token = self.builder.constant(Type::I32, token);
        store_slot(&mut self.builder, self.token, token);
    }

    /// Runs `body` for the work-items that have `token`.
    fn for_token(&mut self, token: u64, body: impl FnOnce(&mut Self)) {
        self.may_be_parked = true;
        let current = load_slot(&mut self.builder, self.token, Type::I32);
        let token = self.builder.constant(Type::I32, token);
        let has_token = self.builder.compare(Compare::Eq, current, token);
        self.builder.begin_if(has_token, &[]);
        body(self);
        self.builder.begin_else();
        self.builder.end();
    }

    fn unpark(&mut self, token: u64) {
        self.build_full_region(|splitter| splitter.for_token(token, |splitter| splitter.set_token(RUNNING)));
    }

    /// Code that the work-group runs once assumes that some work-item is running.
    fn resume_if_none_running(&mut self) {
        if !self.builder.is_reachable() {
            return;
        }
        let is_none_running = self.objects.add_object(Storage::Local(4));
        let [no, yes] = [0, 1].map(|bit| self.builder.constant(Type::Bool, bit));
        store_slot(&mut self.builder, is_none_running, yes);
        self.build_full_region(|splitter| {
            splitter.for_token(RUNNING, |splitter| store_slot(&mut splitter.builder, is_none_running, no));
        });
        let (is_none_running, resume) = (load_slot(&mut self.builder, is_none_running, Type::Bool), self.resume);
        self.builder.build_if(is_none_running, |builder| builder.jump(resume, &[]));
    }
}
