//! Branches, loops, jumps and barriers.

use super::memory::{Array, Layout, Role, Space};
use super::reducer::mark_reducible;
use super::scope::{Constraints, Generator, Jump};
use super::term::Term;
use super::types::{INT, Kind, Type};

const MAX_LOOP_DEPTH: u32 = 3;
const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";

impl Generator {
    pub fn generate_if(&mut self) -> Option<String> {
        let is_uniform = self.choose_uniformity();
        let mut statement = format!("if {} {}", self.generate_test(is_uniform), self.generate_block(is_uniform));
        if self.rng.one_in(2) {
            statement += &format!(" else {}", self.generate_block(is_uniform));
        }
        Some(statement)
    }

    pub fn generate_test(&self, is_uniform: bool) -> String {
        format!("({})", self.generate_condition(Constraints::new(is_uniform)))
    }

    pub fn generate_switch(&mut self) -> Option<String> {
        let is_uniform = self.choose_uniformity();
        let mut statement = format!("switch ({}) {{\n", self.generate_index(5, Constraints::new(is_uniform)));
        for label in ["case 1", "case 0", "default", "case 3: case 4"] {
            if !self.rng.one_in(4) {
                let end = self.rng.choose(&[" break;", " break;", ""]);
                statement += &format!("{label}: {}{end}\n", self.generate_jump_scope(is_uniform, &["break;"]));
            }
        }
        Some(statement + "}")
    }

    /// Generates a block that is the new target of `jumps`.
    fn generate_jump_scope(&mut self, is_uniform: bool, jumps: &[&str]) -> String {
        self.with_scope(is_uniform, |this| {
            this.scope.jumps.retain(|jump| !jumps.contains(&&*jump.statement));
            this.scope.jumps.extend(jumps.iter().map(|&statement| Jump { statement: statement.into(), is_uniform }));
            this.generate_block(is_uniform)
        })
    }

    /// Generates a loop body. `prepare` adds the loop's counter to its scope.
    pub fn generate_loop_body(&mut self, is_uniform: bool, prepare: impl FnOnce(&mut Self)) -> Option<String> {
        (self.scope.loops < MAX_LOOP_DEPTH).then(|| {
            self.with_scope(is_uniform, |this| {
                this.scope.loops += 1;
                prepare(this);
                this.generate_jump_scope(is_uniform, &["break;", "continue;"])
            })
        })
    }

    pub fn generate_loop(&mut self) -> Option<String> {
        let (i, is_uniform, ty) = (self.create_name("i"), self.choose_uniformity(), self.choose_index_type());
        let (rng, constraints) = (&self.rng, Constraints::new(is_uniform));
        let max_trip_count = rng.in_range(2, if self.scope.loops == 0 { 9 } else { 4 });
        let trip_count = format!("({ty}){}", self.generate_index(max_trip_count + 1, constraints));
        let start = Some(self.generate_term(constraints.for_operand())).filter(|it| it.low >= 0 && it.high < 1000);
        let (mut counter, mut tail) = (Term::new(&i, ty, (0, max_trip_count), is_uniform), String::new());
        let head = match (rng.below(9), start) {
            (0..3, Some(start)) => {
                let step = rng.in_range(start.high / max_trip_count + 1, start.high / 2 + 2);
                counter.high = rng.in_range(start.high / 2, step * max_trip_count + start.high / 2);
                format!("for ({ty} {i} = {start}; {i} < {}; {i} += {step})", counter.high)
            }
            (3, _) => {
                let narrow = Type::new(rng.choose(&[Kind::Signed, Kind::Unsigned]), rng.choose(&[8, 16]));
                counter = Term::new(&i, narrow, narrow.limits(), is_uniform);
                format!(
                    "for ({narrow} {i} = {}, {i}_end = {i} + {trip_count}; {i} != {i}_end; {i}++)",
                    counter.high - 1
                )
            }
            (4, _) => format!("{ty} {i} = {trip_count};\nwhile ({i}-- > 0)"),
            (5, _) => {
                tail = format!(" while (++{i} < {trip_count});");
                format!("{ty} {i} = 0;\ndo")
            }
            (6, _) => {
                format!("for ({ty} {i} = 0; {i} < {max_trip_count} && {}; {i}++)", self.generate_condition(constraints))
            }
            _ => format!("for ({ty} {i} = 0; {i} < {trip_count}; {i}++)"),
        };
        // It is listed twice, so that indices favor the innermost counter.
        let counters = [Term { is_uniform: false, ..counter.clone() }, counter];
        Some(format!("{head} {}{tail}", self.generate_loop_body(is_uniform, |this| this.scope.terms.extend(counters))?))
    }

    /// Generates a loop whose counter is a pointer.
    pub fn generate_pointer_loop(&mut self) -> Option<String> {
        let (p, rng) = (self.create_name("p"), &self.rng);
        let array = rng.choose_from(&self.scope.arrays)?;
        let span = Array { length: array.length.min(6), ..array.clone() };
        let (ty, start) =
            (format!("{}{}", span.space.qualifier(), span.ty), self.generate_pointer(&self.scope.arrays, &span, 1)?);
        let end = format!("{p} + {}", self.generate_index(span.length + 1, Constraints::VARYING));
        let head =
            format!("for ({ty} *{p} = {start}, *{p}_end = {end}; {p} {} {p}_end; {p}++)", rng.choose(&["<", "!="]));
        let current = Array { name: p, length: 1, layout: Layout::Cursor, ..span };
        Some(format!("{head} {}", self.generate_loop_body(false, |this| this.scope.arrays.extend(vec![current; 3]))?))
    }

    /// Generates a block that `goto` exits, or an irreducible loop of `goto`.
    pub fn generate_gotos(&mut self) -> Option<String> {
        let (label, is_uniform) = (self.create_name("L"), self.choose_uniformity());
        if self.scope.loops >= MAX_LOOP_DEPTH || self.rng.one_in(2) {
            let jump = format!("goto {label};");
            return Some(format!("{}\n{label}:;", self.generate_jump_scope(is_uniform, &[&jump, &jump])));
        }
        self.with_scope(is_uniform, |this| {
            this.scope.loops += 1;
            let entry =
                format!("int {label}_iterations = 0;\nif {} goto {label}_middle;", this.generate_test(is_uniform));
            let (first, second) = (
                this.generate_jump_scope(is_uniform, &[&format!("goto {label}_middle;")]),
                this.generate_block(is_uniform),
            );
            let again = format!(
                "if ({label}_iterations++ < {}) goto {label};",
                this.generate_index(3, Constraints::new(is_uniform))
            );
            Some(format!("{entry}\n{label}: {first}\n{label}_middle: {second}\n{again}"))
        })
    }

    pub fn generate_jump(&mut self) -> Option<String> {
        let jump =
            self.rng.choose_from(self.scope.jumps.iter().filter(|it| self.scope.is_uniform || !it.is_uniform))?.clone();
        // Most work-items should not take the jump.
        let condition = match self.generate_test(jump.is_uniform) {
            test if jump.statement.contains("return") => format!("({test} && {})", self.generate_test(jump.is_uniform)),
            test => test,
        };
        let before = self.with_scope(jump.is_uniform, |this| this.generate_statements(this.rng.choose(&[0, 0, 1])));
        Some(format!("if {condition} {{\n{before}{}\n}}", jump.statement))
    }

    pub fn generate_barrier(&mut self) -> Option<String> {
        (self.plan.has_barriers && self.scope.is_uniform).then(|| BARRIER.into())
    }

    /// Generates a block between barriers, in which the work-items of a partition read one another's slots.
    pub fn generate_exchange(&mut self) -> Option<String> {
        let (index, store) = self.generate_exchanged_store()?;
        let block = self.with_scope(true, |this| {
            if let Layout::Slots(slots) = &mut this.scope.arrays[index].layout {
                slots.role = Role::BeingRead;
            }
            // Only a work-item that returns may skip the second barrier.
            this.scope.jumps.retain(|jump| jump.statement.ends_with("return;"));
            let array = &this.scope.arrays[index];
            let read = this.generate_hash_update(&this.generate_element(array, Constraints::VARYING), array.ty);
            format!("{}{}", mark_reducible(&format!("{read}\n"), ""), this.generate_statements(this.rng.below(3)))
        });
        Some(format!("{store}\n{BARRIER}\n{{\n{block}}}\n{BARRIER}"))
    }

    /// Generates a tree reduction over a partition's slots.
    pub fn generate_reduction(&mut self) -> Option<String> {
        let ((index, store), step, size) =
            (self.generate_exchanged_store()?, self.create_name("s"), self.plan.partition_size);
        let array = &self.scope.arrays[index];
        let [own, other] = ["lid".into(), format!("(lid + {step})")].map(|lid| array.format_index(&lid, "0"));
        let member = if self.plan.has_one_partition() { "lid".into() } else { format!("lid % {size}") };
        let (name, operator) = (&array.name, if array.ty.is_float() { "+=" } else { "^=" });
        let ty = if array.space == Space::Local { self.choose_index_type() } else { INT };
        let head = format!("for ({ty} {step} = {}; {step} > 0; {step} >>= 1)", size / 2);
        let sum = format!("if ({member} < {step}) {name}[{own}] {operator} {name}[{other}];");
        let read = self.generate_hash_update(&format!("{name}[{own}]"), array.ty);
        Some(format!("{store}\n{BARRIER}\n{head} {{\n{sum}\n{BARRIER}\n}}\n{read}"))
    }

    /// Chooses an array that the partition can exchange, and returns a statement that writes to it.
    fn generate_exchanged_store(&mut self) -> Option<(usize, String)> {
        self.generate_barrier()?;
        let arrays = self.scope.arrays.iter().enumerate();
        let (index, array) = self.rng.choose_from(arrays.filter(|(_, it)| it.role() == Role::Exchanged))?;
        let store = format!(
            "{} = {};",
            self.generate_element(array, Constraints::VARYING),
            self.generate_expression(array.ty, Constraints::VARYING)
        );
        let guard = if self.rng.one_in(3) { format!("if {} ", self.generate_test(false)) } else { String::new() };
        Some((index, mark_reducible(&(guard + &store), "")))
    }
}
