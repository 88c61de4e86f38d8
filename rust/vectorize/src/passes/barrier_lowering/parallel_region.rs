//! Turns a sequence of statements without barriers into a region.

use super::{RUNNING, Splitter, get_token};
use clove_ir::{Label, Stmt, Value, Values};
use clove_opt::analysis::{find_escaping_jumps, for_each_use};
use rustc_hash::FxHashSet;

/// What a work-item does on reaching the end of a region.
#[derive(Clone, Copy)]
pub enum Tail<'a> {
    None,
    /// Nothing, and nothing follows, so a jump out of the function need not park the item.
    Return,
    /// Leaves the varying ones of a label's arguments in memory.
    Pass(Label, &'a [Value]),
    /// The same, and then waits at the label.
    Park(Label, &'a [Value]),
    /// Waits for the second arm of the `if` with this exit, unless the condition holds.
    Branch(Value, Label),
}

impl<'a> Splitter<'a, '_> {
    pub(super) fn build_region_from(&mut self, stmts: &'a [Stmt], tail: Tail<'a>) {
        if !self.builder.is_reachable() {
            return;
        }
        let targets = if let Tail::Return = tail { Vec::new() } else { find_escaping_jumps(stmts) };
        if matches!(tail, Tail::Branch(..)) && !targets.is_empty() {
            // Whether any work-item is left must be known before some of them park for the branch.
            self.build_region_from(stmts, Tail::None);
            return self.build_region_from(&[], tail);
        }
        let (params, args): (Values, Values) = match tail {
            Tail::Pass(label, args) | Tail::Park(label, args) => {
                let pairs = self.source.labels[label].iter().copied().zip(args.iter().copied());
                let needs_copy = |param, arg| param != arg && !self.live_values.share_slot(param, arg);
                pairs.filter(|&(param, arg)| needs_copy(param, arg) && !self.uniformity.is_uniform(param)).unzip()
            }
            Tail::Branch(condition, _) => (Values::new(), Values::from([condition])),
            Tail::None | Tail::Return => Default::default(),
        };
        let stored = self.live_values.find_stored_values(stmts, &args);
        let has_tail = !args.is_empty() || matches!(tail, Tail::Park(..));
        let is_pure = |stmt: &Stmt| matches!(stmt, Stmt::Let(_));
        if !has_tail && stored.is_empty() && stmts.iter().all(is_pure) {
            return;
        }
        let is_uniform = |stmt: &Stmt| {
            matches!(stmt, Stmt::Let(_) | Stmt::Load { .. }) && self.uniformity.is_uniform(self.source.results(stmt)[0])
        };
        let ends = if !has_tail && stmts.iter().all(is_uniform) && !self.may_be_parked {
            self.build_constant_ends(1)
        } else if !has_tail && stored.is_empty() {
            self.build_ends(stmts)
        } else {
            self.build_constant_ends(u64::MAX)
        };
        self.build_region(ends, |splitter| {
            let body = |splitter: &mut Self| {
                splitter.intercept_jumps(&targets, |splitter| {
                    let fetched = splitter.copy_statements(stmts, &stored, &args);
                    splitter.build_tail(tail, &params, &fetched);
                })
            };
            if splitter.may_be_parked { splitter.for_token(RUNNING, body) } else { body(splitter) }
        });
        if !targets.is_empty() && !matches!(tail, Tail::Park(..)) {
            self.resume_if_none_running();
        }
    }

    /// Runs `body`, parking the work-items that jump from it to any of `targets`.
    fn intercept_jumps(&mut self, targets: &[Label], body: impl FnOnce(&mut Self)) {
        let done = self.builder.begin_scope(&[]);
        self.rewriter.map_label(self.source.exit, done);
        for &target in targets {
            let interceptor = self.builder.begin_scope(&self.source.types(&self.source.labels[target]));
            self.rewriter.map_label(target, interceptor);
        }
        body(self);
        for &target in targets.iter().rev() {
            if self.builder.is_reachable() {
                self.builder.jump(done, &[]);
            }
            let values = self.builder.end();
            self.build_tail(Tail::Park(target, &[]), &self.source.labels[target], &values);
        }
        self.builder.end();
    }

    /// Copies the statements, fetching what they need from outside and storing what is needed after them.
    /// Returns the values of `requested` at their end.
    fn copy_statements(&mut self, stmts: &[Stmt], stored: &[Value], requested: &[Value]) -> Values {
        let source = self.source;
        let mut available = FxHashSet::default();
        for stmt in stmts {
            stmt.walk(&mut |inner| {
                available.extend(source.results(inner));
                if let Stmt::Loop { head, .. } = inner {
                    available.extend(&source.labels[*head]);
                }
            });
            for_each_use(source, stmt, |value| self.fetch_if_missing(&mut available, value));
            self.rewriter.copy_statements(&mut self.builder, std::slice::from_ref(stmt));
            if !self.builder.is_reachable() {
                return Values::new();
            }
            for &result in source.results(stmt).iter().filter(|result| stored.binary_search(result).is_ok()) {
                let value = self.rewriter.map_value(&mut self.builder, result);
                self.live_values.store(&mut self.builder, self.objects, result, value);
            }
        }
        requested.iter().for_each(|&value| self.fetch_if_missing(&mut available, value));
        requested.iter().map(|&value| self.rewriter.map_value(&mut self.builder, value)).collect()
    }

    fn fetch_if_missing(&mut self, available: &mut FxHashSet<Value>, value: Value) {
        if available.insert(value) {
            let fetched = self.fetch(value);
            self.rewriter.define(&[value], &[fetched]);
        }
    }

    fn build_tail(&mut self, tail: Tail, params: &[Value], values: &[Value]) {
        if !self.builder.is_reachable() {
            return;
        }
        for (&param, &value) in params.iter().zip(values) {
            self.live_values.store(&mut self.builder, self.objects, param, value);
        }
        match tail {
            Tail::Park(label, _) => self.set_token(get_token(label, false)),
            Tail::Branch(_, exit) => {
                self.builder.begin_if(values[0], &[]);
                self.builder.begin_else();
                self.set_token(get_token(exit, true));
                self.builder.end();
            }
            Tail::None | Tail::Return | Tail::Pass(..) => {}
        }
    }
}
