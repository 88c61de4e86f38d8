//! Lowers `switch` to a sequence of `if`s if every case is directly in its body, and otherwise to label dispatch.

use super::function::FunctionLowering;
use crate::ast::{Block, Case, Node, Stmt};
use crate::source::Result;
use clove_ir::{self as ir, Binary, Compare, Label, Value};
use rustc_hash::FxHashMap;

impl<'a> FunctionLowering<'a, '_, '_> {
    pub fn lower_switch(&mut self, selector: Node<'a>, cases: &[Case], body: Block<'a>) -> Result<()> {
        let exit = self.builder.create_label(&[]);
        self.builder.begin_scope(exit);
        let is_dispatched = !self.jumps.blocks[body.index].dispatch_statements.is_empty();
        let mut selected = None;
        if !is_dispatched {
            selected = Some(self.lower_scalar(selector)?);
        } else if self.get_entry_labels(body).is_some() {
            let is_idle = self.emit_dispatch_test((0, 0));
            self.emit_if(is_idle, |this| this.dispatch_case(selector, cases, exit))?;
        } else {
            self.dispatch_case(selector, cases, exit)?;
        }
        let outer = self.break_target.replace(exit);
        match selected {
            Some(selected) => self.lower_flat_cases(selected, cases, body.stmts)?,
            None => self.lower_block(body)?,
        }
        self.break_target = outer;
        self.builder.end();
        Ok(())
    }

    /// Emits one `if` for each sequence of statements, which executes if a case before it matches or the previous
    /// sequence falls through. The nesting depth therefore does not grow with the number of cases.
    fn lower_flat_cases(&mut self, selected: Value, cases: &[Case], stmts: &[Stmt<'a>]) -> Result<()> {
        let by_label: FxHashMap<usize, Case> = cases.iter().map(|&case| (case.label, case)).collect();
        let case_of = |stmt: &Stmt| if let Stmt::Label(label) = stmt { by_label.get(label).copied() } else { None };
        let mut unmatched =
            cases.iter().filter_map(|case| Some((case.label, case.values?))).collect::<FxHashMap<_, _>>();
        let mut executes = None;
        self.depth += 1;
        for sequence in stmts.chunk_by(|a, b| case_of(a).is_none() && case_of(b).is_none()) {
            if let Some(case) = case_of(&sequence[0]) {
                let matches = match unmatched.remove(&case.label) {
                    Some(values) => self.emit_range_test(selected, values),
                    None => self.emit_default_test(selected, cases, &unmatched),
                };
                executes = Some(executes.map_or(matches, |before| self.builder.binary(Binary::Or, before, matches)));
            } else if let Some(condition) = executes {
                self.emit_if(condition, |this| {
                    sequence.iter().try_for_each(|&stmt| this.lower_statement(stmt))?;
                    executes = executes.filter(|_| this.builder.is_reachable());
                    Ok(())
                })?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Returns whether no `later` case matches. That suffices, because a work-item that reaches `default` has either
    /// fallen through or matched no earlier case.
    fn emit_default_test(&mut self, selected: Value, cases: &[Case], later: &FxHashMap<usize, (i128, i128)>) -> Value {
        let mut is_default = self.builder.constant(ir::Type::Bool, 1);
        for &values in cases.iter().filter_map(|case| later.get(&case.label)) {
            let matches = self.emit_range_test(selected, values);
            let differs = self.emit_not(matches);
            is_default = self.builder.binary(Binary::And, is_default, differs);
        }
        is_default
    }

    pub fn emit_range_test(&mut self, value: Value, (first, last): (i128, i128)) -> Value {
        let ty = self.builder.function().ty(value);
        let [start, length] = [first, last - first].map(|bits| self.builder.constant(ty, bits as u64));
        if first == last {
            return self.builder.compare(Compare::Eq, value, start);
        }
        let distance = self.builder.binary(Binary::Sub, value, start);
        self.builder.compare(Compare::ULe, distance, length)
    }

    /// Stores the number of the matching case in the dispatch variable. `cases` is sorted, so any `default` is first.
    fn dispatch_case(&mut self, selector: Node<'a>, cases: &[Case], exit: Label) -> Result<()> {
        let selected = self.lower_scalar(selector)?;
        let none = self.builder.constant(ir::Type::I32, 0);
        let mut label_number = none;
        for case in cases {
            let number =
                self.builder.constant(ir::Type::I32, self.jumps.dispatch_numbers[case.label].unwrap_or(0).into());
            label_number = case.values.map_or(number, |values| {
                let matches = self.emit_range_test(selected, values);
                self.builder.select(matches, number, label_number)
            });
        }
        let (address, has_case) = (self.get_dispatch_address(), self.builder.compare(Compare::Ne, label_number, none));
        self.emit_store(address, &[label_number]);
        self.emit_exit_unless(has_case, exit);
        Ok(())
    }
}
