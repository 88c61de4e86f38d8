//! Blocks, declarations and assignments.

use super::memory::{Array, Layout, Role, Space};
use super::reducer::mark_reducible;
use super::rng::Rng;
use super::scope::{Constraints, Generator, Variable};
use super::term::Term;
use super::types::{Kind, Type, UINT, ULONG};

/// Returns `None` where its kind of statement is not allowed.
pub type StatementGenerator = fn(&mut Generator) -> Option<String>;

/// Each operation has four counters of its own, because it commutes only with itself.
pub const ATOMICS: [&str; 7] = ["add", "sub", "min", "max", "and", "or", "xor"];
/// Those are followed by a counter whose old values are used, and the sum of those values.
pub const COUNTER_COUNT: usize = 4 * ATOMICS.len() + 2;

/// Each kernel omits some kinds of statement and favors others, which finds more bugs than a uniform distribution.
pub fn choose_statement_generators(rng: &Rng) -> Vec<StatementGenerator> {
    let weights: [(StatementGenerator, i128); 30] = [
        (Generator::declare_variable, 4),
        (Generator::declare_term, 1),
        (Generator::declare_array, 2),
        (Generator::declare_pointer, 2),
        (Generator::declare_record, 1),
        (Generator::declare_union, 1),
        (Generator::generate_assignment, 6),
        (Generator::generate_store, 5),
        (Generator::move_pointer, 2),
        (Generator::copy_record, 1),
        (Generator::generate_atomic, 2),
        (Generator::generate_call, 3),
        (Generator::generate_if, 5),
        (Generator::generate_switch, 1),
        (Generator::generate_loop, 4),
        (Generator::generate_pointer_loop, 1),
        (Generator::generate_gotos, 1),
        (Generator::generate_jump, 4),
        (Generator::generate_barrier, 3),
        (Generator::generate_exchange, 4),
        (Generator::generate_reduction, 1),
        (Generator::generate_dot_product, 4),
        (Generator::generate_row_write, 3),
        (Generator::generate_interleaved_accesses, 3),
        (Generator::generate_grid_stride_loop, 4),
        (Generator::generate_stencil, 4),
        (Generator::generate_table_lookup, 2),
        (Generator::generate_compare_exchange_loop, 1),
        (Generator::generate_sub_group_operation, 10),
        (Generator::generate_work_group_operation, 3),
    ];
    let repeated = |(generator, weight): (StatementGenerator, i128)| {
        vec![generator; (weight * rng.choose(&[0, 1, 1, 3])) as usize]
    };
    weights
        .into_iter()
        .flat_map(repeated)
        .chain([Generator::generate_hashed_expression as StatementGenerator; 4])
        .collect()
}

impl Generator {
    pub fn generate_block(&mut self, is_uniform: bool) -> String {
        self.with_scope(is_uniform, |this| format!("{{\n{}}}", this.generate_statements(this.rng.in_range(1, 4))))
    }

    /// Generates statements, and adds most of what they declare to the hash `h`, which the kernel stores.
    pub fn generate_statements(&mut self, count: i128) -> String {
        let (variables, arrays) = (self.scope.variables.len(), self.scope.arrays.len());
        let mut lines = Vec::new();
        for _ in 0..count {
            self.statement_budget -= 1;
            let statement = loop {
                let generator = if self.statement_budget < 0 {
                    Self::generate_hashed_expression
                } else {
                    self.rng.choose(&self.statement_generators)
                };
                if let Some(statement) = generator(self) {
                    break statement;
                }
            };
            lines.push(statement);
            if self.statement_budget <= 0 {
                break;
            }
        }
        let variables = self.scope.variables[variables..].iter().map(|it| (it.name.clone(), it.ty));
        let elements =
            self.scope.arrays[arrays..].iter().map(|it| (self.generate_element(it, Constraints::VARYING), it.ty));
        lines.extend(
            variables
                .chain(elements)
                .filter(|_| !self.rng.one_in(3))
                .map(|(text, ty)| self.generate_hash_update(&text, ty)),
        );
        lines.iter().map(|line| mark_reducible(&format!("{line}\n"), "")).collect()
    }

    pub fn generate_hash_update(&self, text: &str, ty: Type) -> String {
        let scalar = self.format_bits(&self.generate_conversion(text, ty, ty.scalar()), ty.scalar());
        format!("h = h * 31 + {};", if ty.bits == 64 { format!("fold({scalar})") } else { scalar })
    }

    fn generate_hashed_expression(&mut self) -> Option<String> {
        let ty = self.choose_type();
        Some(self.generate_hash_update(&self.generate_expression(ty, Constraints::VARYING), ty))
    }

    fn declare_variable(&mut self) -> Option<String> {
        let (name, ty, is_uniform) = (self.create_name("v"), self.choose_type(), self.choose_uniformity());
        let volatile = if ty.count == 1 && self.rng.one_in(20) { "volatile " } else { "" };
        let statement =
            format!("{volatile}{ty} {name} = {};", self.generate_expression(ty, Constraints::new(is_uniform)));
        self.scope.variables.push(Variable { name, ty, is_uniform });
        Some(statement)
    }

    fn declare_term(&mut self) -> Option<String> {
        let (name, is_uniform) = (self.create_name("t"), self.choose_uniformity());
        let term = self.generate_term(Constraints::new(is_uniform));
        let statement = format!("const {} {name} = {term};", term.ty);
        self.scope.terms.push(Term { text: name, is_uniform, ..term });
        Some(statement)
    }

    pub fn declare_array(&mut self) -> Option<String> {
        let (name, ty, length) =
            (self.create_name("a"), self.choose_type(), self.rng.choose(&[2, 3, 4, 5, 8, 8, 17, 70]));
        let statement = if length * ty.count < 9 {
            format!("{ty} {name}[{length}] = {};", self.generate_initializer(ty, self.rng.in_range(1, length)))
        } else {
            let first = self.generate_expression(ty, Constraints::VARYING.for_operand());
            let each = format!("{} {} {first}", ty.format_cast("i"), if ty.is_float() { "+" } else { "^" });
            format!("{ty} {name}[{length}];\nfor (int i = 0; i < {length}; i++) {name}[i] = {each};")
        };
        self.scope.arrays.push(Array::new(name, ty, Space::Private, length, Layout::Plain));
        Some(statement)
    }

    fn generate_initializer(&self, ty: Type, count: i128) -> String {
        let values: Vec<_> = (0..count)
            .map(|_| self.generate_expression(ty, Constraints { depth: 0, ..Constraints::VARYING }))
            .collect();
        format!("{{{}}}", values.join(", "))
    }

    fn declare_pointer(&mut self) -> Option<String> {
        let (name, arrays) = (self.create_name("p"), &self.scope.arrays);
        let target = self.rng.choose_from(arrays)?;
        let length = self.rng.choose(&[1, target.length / 2 + 1, target.length]);
        let pointer = Array { name: name.clone(), length, layout: Layout::Pointer, ..target.clone() };
        let (ty, value) =
            (format!("{}{}*", target.space.qualifier(), target.ty), || self.generate_pointer(arrays, &pointer, 1));
        let statement = if self.rng.one_in(4) {
            let table = format!("{ty} {name}s[2] = {{{}, {}}};", value()?, value()?);
            format!("{table}\n{ty} {name} = {name}s[{}];", self.generate_index(2, Constraints::VARYING))
        } else {
            format!("{ty} {name} = {};", value()?)
        };
        self.scope.arrays.push(pointer);
        Some(statement)
    }

    fn move_pointer(&mut self) -> Option<String> {
        let arrays = &self.scope.arrays;
        let (position, pointer) =
            self.rng.choose_from(arrays.iter().enumerate().filter(|(_, it)| it.layout == Layout::Pointer))?;
        // What was declared before the pointer outlives it.
        Some(format!("{} = {};", pointer.name, self.generate_pointer(&arrays[..=position], pointer, 1)?))
    }

    pub fn generate_record(&self) -> String {
        let [a, b, c] = self.members;
        let scalar = |ty| self.generate_expression(ty, Constraints { depth: 0, ..Constraints::VARYING });
        format!("{{{}, {}, {}}}", scalar(a), self.generate_initializer(b, 2), scalar(c))
    }

    pub fn add_record(&mut self, name: &str) {
        let [a, b, c] = self.members;
        let member = |(path, ty)| Variable { name: format!("{name}.{path}"), ty, is_uniform: false };
        self.scope.variables.extend([("a", a), ("c", c)].map(member));
        self.scope.arrays.push(Array::new(format!("{name}.b"), b, Space::Private, 3, Layout::Part("")));
        self.scope.records.push(name.into());
    }

    pub fn add_records(&mut self, name: &str, space: Space, length: i128) {
        let members = [".a", ".b[1]", ".c"].into_iter().zip(self.members);
        self.scope.arrays.extend(members.map(|(path, ty)| Array::new(name, ty, space, length, Layout::Part(path))));
        if space == Space::Private {
            self.scope.records.push(format!(
                "{name}[{}]",
                self.generate_index(length, Constraints { depth: 0, ..Constraints::VARYING })
            ));
        }
    }

    fn declare_record(&mut self) -> Option<String> {
        let (name, value) = (self.create_name("r"), self.generate_record());
        Some(if self.rng.one_in(3) {
            self.add_records(&name, Space::Private, 2);
            format!("Record {name}[2] = {{{value}}};")
        } else {
            self.add_record(&name);
            format!("Record {name} = {value};")
        })
    }

    fn copy_record(&mut self) -> Option<String> {
        let record = || self.rng.choose_from(&self.scope.records);
        Some(format!(
            "{} = {} ? {} : (Record){};",
            record()?,
            self.generate_condition(Constraints::VARYING),
            record()?,
            self.generate_record()
        ))
    }

    fn declare_union(&mut self) -> Option<String> {
        let (name, value) = (self.create_name("u"), self.generate_expression(ULONG, Constraints::VARYING));
        let part = Type::new(self.rng.choose(&[Kind::Signed, Kind::Unsigned]), self.rng.choose(&[8, 16, 32]));
        let length = (64 / part.bits).into();
        self.scope.variables.push(Variable { name: format!("{name}.whole"), ty: ULONG, is_uniform: false });
        self.scope.arrays.push(Array::new(format!("{name}.parts"), part, Space::Private, length, Layout::Part("")));
        Some(format!("union {{ ulong whole; {part} parts[{length}]; }} {name} = {{{value}}};"))
    }

    fn generate_assignment(&mut self) -> Option<String> {
        let variable =
            self.rng.choose_from(self.scope.variables.iter().filter(|it| self.scope.is_uniform || !it.is_uniform))?;
        Some(self.generate_update(&variable.name, variable.ty, Constraints::new(variable.is_uniform)))
    }

    fn generate_store(&mut self) -> Option<String> {
        let array = self.choose_writable_array()?;
        Some(match self.generate_vector_pointer(array).filter(|_| self.rng.one_in(3)) {
            Some((pointer, ty)) => {
                format!("vstore{}({}, 0, {pointer});", ty.count, self.generate_expression(ty, Constraints::VARYING))
            }
            None => self.generate_update(
                &self.generate_element(array, Constraints::VARYING),
                array.ty,
                Constraints::VARYING,
            ),
        })
    }

    fn choose_writable_array(&self) -> Option<&Array> {
        self.rng
            .choose_from(self.scope.arrays.iter().filter(|it| it.space.is_writable() && it.role() != Role::BeingRead))
    }

    fn generate_update(&self, lvalue: &str, ty: Type, constraints: Constraints) -> String {
        let rng = &self.rng;
        if ty.count > 1 && rng.one_in(3) {
            let (swizzle, count) = rng.choose(&[("x", 1), ("y", 1), ("yx", 2)]);
            return format!("{lvalue}.{swizzle} = {};", self.generate_expression(Type { count, ..ty }, constraints));
        }
        let operators: &[_] = match ty.is_float() {
            true => &["=", "+=", "*="],
            false if self.plan.is_portable && ty.kind == Kind::Signed => &["=", "^="],
            false => &["=", "=", "+=", "+=", "-=", "^="],
        };
        format!("{lvalue} {} {};", rng.choose(operators), self.generate_expression(ty, constraints))
    }

    fn generate_atomic(&mut self) -> Option<String> {
        let (rng, ty) = (&self.rng, self.counter_type);
        let (counters, kind) =
            (rng.choose_from(&self.scope.counter_buffers)?, rng.below(ATOMICS.len() as i128) as usize);
        let own = self
            .choose_writable_array()
            .filter(|it| it.space != Space::Private && it.ty.with_kind(Kind::Unsigned) == UINT);
        Some(if let Some(array) = own.filter(|it| !it.ty.is_float()) {
            let (lvalue, value) = (self.generate_element(array, Constraints::VARYING), || {
                self.generate_expression(array.ty, Constraints::VARYING)
            });
            let call = match rng.choose(&[ATOMICS[kind], "xchg", "cmpxchg"]) {
                "cmpxchg" => {
                    format!("atomic_cmpxchg(&{lvalue}, {lvalue} & {}, {})", array.ty.format_literal(-2), value())
                }
                name => format!("atomic_{name}(&{lvalue}, {})", value()),
            };
            format!("h ^= {call};")
        } else if rng.one_in(4) {
            format!("atom_add(&{counters}[{}], atom_inc(&{counters}[{}]));", COUNTER_COUNT - 1, COUNTER_COUNT - 2)
        } else {
            let (cell, value) = (
                self.generate_index(4, Constraints::new(rng.one_in(2))),
                self.generate_expression(ty, Constraints::VARYING),
            );
            format!("atom_{}(&{counters}[{} + {cell}], {value});", ATOMICS[kind], 4 * kind)
        })
    }

    fn generate_call(&mut self) -> Option<String> {
        let arrays = &self.scope.arrays;
        let may_run = |is_uniform| Constraints::new(is_uniform).accepts(self.scope.is_uniform) && self.scope.loops < 2;
        let helper = self.rng.choose_from(self.helpers.iter().filter(|it| may_run(it.is_uniform)))?;
        if arrays.iter().any(|it| it.role() == Role::BeingRead) {
            return None;
        }
        let pointee = Array::new("", helper.pointee, Space::Private, 2, Layout::Pointer);
        let fresh = || format!("({}[2]){}", helper.pointee, self.generate_initializer(helper.pointee, 2));
        let mut arguments = vec![self.generate_pointer(arrays, &pointee, 1).unwrap_or_else(fresh)];
        if helper.takes_record {
            arguments.push(
                self.rng
                    .choose_from(&self.scope.records)
                    .cloned()
                    .unwrap_or(format!("(Record){}", self.generate_record())),
            );
        }
        arguments.push(self.generate_expression(helper.value, Constraints::new(helper.is_uniform)));
        let (ty, call) = (helper.result, format!("{}(ARGUMENTS, {})", helper.name, arguments.join(", ")));
        Some(self.declare_result(&call, ty))
    }

    pub fn declare_result(&mut self, call: &str, ty: Type) -> String {
        let name = self.create_name("v");
        self.scope.variables.push(Variable { name: name.clone(), ty, is_uniform: false });
        format!("{ty} {name} = {call};")
    }
}
