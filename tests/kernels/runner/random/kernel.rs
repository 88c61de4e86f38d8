//! A whole test file except its expectations: the launch, the arguments, the helper functions and the kernel.

use super::access_patterns::Matrix;
use super::memory::{Array, Layout, Order, Role, Slots, Space};
use super::plan::{Bounds, Plan};
use super::reducer::mark_reducible;
use super::rng::Rng;
use super::scope::{Constraints, Generator, Helper, Jump, Scope, Variable};
use super::statement::{COUNTER_COUNT, choose_statement_generators};
use super::term::Term;
use super::types::{INT, LONG, Type, UINT, ULONG};

/// No `Record` is larger.
const RECORD_BYTES: i128 = 320;
const MATRIX_SCALARS: i128 = 6000;
/// PoCL's own `NAN` cannot initialize a constant.
const PORTABLE: &str = "#undef NAN\n#define NAN (0.0f / 0.0f)\n#pragma OPENCL FP_CONTRACT OFF\n\
                        #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n\
                        #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n";

#[derive(Default)]
pub struct Case {
    pub template: String,
    pub buffers: Vec<String>,
    /// The buffers that may be written, and the types of their scalars.
    pub outputs: Vec<(String, Type)>,
    pub may_fault: bool,
    /// Whether a fault may name any of several work-items.
    pub has_many_faulting_work_items: bool,
}

/// The parts of a case while it is generated.
#[derive(Default)]
struct CaseBuilder {
    case: Case,
    directives: String,
    definitions: String,
    /// The declarations of the kernel's parameters.
    parameters: Vec<String>,
    /// The declarations of its local arrays, as parameters of helper functions.
    locals: Vec<String>,
    /// The statements that come first in the kernel.
    prologue: String,
}

impl CaseBuilder {
    fn add_parameter(&mut self, ty: &str, name: &str, argument: &str) {
        self.parameters.push(format!("{ty} {name}"));
        self.directives += &format!("//> {name} = {argument}\n");
    }

    /// Passes a buffer as a second argument too.
    fn add_alias(&mut self, array: &Array) -> Array {
        let alias = Array { name: format!("{}_alias", array.name), ..array.clone() };
        self.add_parameter(&format!("global {}*", alias.ty), &alias.name, &format!("same {}", array.name));
        alias
    }
}

impl Case {
    pub fn generate(rng: Rng, is_portable: bool) -> Self {
        let plan = Plan::new(&rng, is_portable);
        let mut generator = Generator {
            statement_generators: choose_statement_generators(&rng),
            members: [(); 3].map(|()| rng.choose(&plan.types)),
            counter_type: rng.choose(&[INT, UINT, LONG, ULONG]),
            scope: Scope { is_uniform: true, ..Scope::default() },
            helpers: Vec::new(),
            matrix: None,
            statement_budget: 0,
            names: 0,
            rng,
            plan,
        };
        generator.generate_case()
    }
}

impl Generator {
    fn generate_case(&mut self) -> Case {
        let mut parts = CaseBuilder { directives: self.plan.format_directives(), ..CaseBuilder::default() };
        self.add_scalars(&mut parts);
        let ids = self.generate_id_declarations();
        self.add_inputs(&mut parts);
        self.add_outputs(&mut parts);
        if self.plan.bounds == Bounds::ShortMatrix || self.rng.one_in(2) {
            self.add_matrix(&mut parts);
        }
        let helpers: String = (0..self.rng.choose(&[0, 0, 1, 1, 2])).map(|_| self.generate_helper(&ids)).collect();
        let is_uniform = self.plan.has_barriers && (self.plan.is_portable || self.plan.sub_group_size.is_some());
        self.scope.jumps.push(Jump { statement: "out[gid] = h; return;".into(), is_uniform });
        self.statement_budget = self.rng.in_range(4, 16);
        let mut body = self.generate_statements(self.statement_budget);
        if self.scope.counter_buffers.contains(&"counts") {
            body +=
                &mark_reducible(&format!("barrier(CLK_LOCAL_MEM_FENCE);\nh += counts[lid % {COUNTER_COUNT}];\n"), "");
        }

        let CaseBuilder { case, directives, definitions, parameters, locals, prologue } = parts;
        let all: Vec<&str> = parameters.iter().chain(&locals).map(String::as_str).collect();
        let names: Vec<&str> = all.iter().filter_map(|declaration| declaration.rsplit(' ').next()).collect();
        let [a, b, c] = self.members;
        let template = [
            directives.as_str(),
            if self.plan.is_portable { PORTABLE } else { "" },
            &format!("#define PARAMETERS {}\n#define ARGUMENTS {}\n", all.join(", "), names.join(", ")),
            &mark_reducible(&format!("typedef struct {{ {a} a; {b} b[3]; {c} c; }} Record;\n"), ""),
            &mark_reducible("uint fold(ulong x) { return x ^ x >> 32; }\n", ""),
            &definitions,
            &helpers,
            &self
                .plan
                .sub_group_size
                .map_or_default(|size| format!("__attribute__((intel_reqd_sub_group_size({size}))) ")),
            &format!("kernel void test({}) {{\n{ids}{prologue}{body}out[gid] = h;\n}}\n", parameters.join(", ")),
        ];
        let may_fault = !matches!(self.plan.bounds, Bounds::Respected | Bounds::Zero);
        Case {
            template: template.concat(),
            may_fault,
            has_many_faulting_work_items: self.plan.bounds == Bounds::ShortMatrix,
            ..case
        }
    }

    fn add_scalars(&mut self, parts: &mut CaseBuilder) {
        let sizes = [self.plan.global[0], self.rng.in_range(1, self.plan.work_item_count()), self.rng.in_range(-2, 5)];
        for (name, value) in ["width", "n", "k"].into_iter().zip(sizes) {
            parts.add_parameter("int", name, &format!("int {value}"));
            self.scope.terms.push(Term::new(name, INT, (value, value), true));
        }
        let ty = self.choose_type();
        let values: Vec<_> = (0..ty.storage_count()).map(|_| self.rng.below(100).to_string()).collect();
        parts.add_parameter(&ty.to_string(), "by_value", &format!("{} {}", ty.scalar(), values.join(" ")));
        self.scope.variables.push(Variable { name: "by_value".into(), ty, is_uniform: true });
    }

    /// Generates the declarations at the start of every function.
    fn generate_id_declarations(&mut self) -> String {
        let (rng, plan, ty) = (&self.rng, &self.plan, self.choose_index_type());
        let (mut text, mut terms) = (String::new(), Vec::new());
        let mut declare = |name: &str, value: String, end: i128, is_uniform| {
            text += &mark_reducible(&format!("const {ty} {name} = {value};\n"), "");
            terms.push(Term::new(name, ty, (0, end - 1), is_uniform));
        };
        let linear = |ids: &[String], sizes: &[i128], is_transposed: bool| {
            let mut dimensions: Vec<_> = ids.iter().zip(sizes).collect();
            if !is_transposed {
                dimensions.reverse();
            }
            dimensions[1..]
                .iter()
                .fold(dimensions[0].0.clone(), |outer, (id, size)| format!("({outer} * {size} + {id})"))
        };
        let dimensions = 0..plan.global.len();
        let query =
            |name| dimensions.clone().map(|dimension| format!("({ty})get_{name}({dimension})")).collect::<Vec<_>>();
        let names = ["x", "y", "z"].map(String::from);
        for dimension in dimensions.clone() {
            let offset = if rng.one_in(2) {
                plan.offset[dimension].to_string()
            } else {
                format!("get_global_offset({dimension})")
            };
            declare(&names[dimension], format!("get_global_id({dimension}) - {offset}"), plan.global[dimension], false);
        }
        let gid = match linear(&names, &plan.global, rng.one_in(3)) {
            _ if plan.global.len() == 2 && rng.one_in(2) => "y * width + x".into(),
            gid => gid,
        };
        declare("gid", gid, plan.work_item_count(), false);
        if let Some(local) = plan.local.as_ref().filter(|_| plan.has_groups) {
            let groups: Vec<_> =
                dimensions.clone().map(|dimension| plan.global[dimension] / local[dimension]).collect();
            let first = format!("{} * {}", linear(&query("group_id"), &groups, false), plan.group_size());
            declare("lid", linear(&query("local_id"), local, rng.one_in(4)), plan.group_size(), false);
            declare("first", first, plan.work_item_count(), true);
            if !plan.has_one_partition() {
                declare(
                    "partition",
                    format!("lid / {}", plan.partition_size),
                    plan.group_size() / plan.partition_size,
                    true,
                );
            }
            for (dimension, &size) in local.iter().enumerate() {
                terms.push(Term::new(format!("get_local_id({dimension})"), ULONG, (0, size - 1), false).cast_to(ty));
            }
            terms.push(Term::new("get_local_size(0)", ULONG, (local[0], local[0]), true).cast_to(ty));
        } else if plan.has_barriers {
            declare("partition", "gid".into(), plan.work_item_count(), true);
        }
        let (offset, size) = (plan.offset[0], plan.global[0]);
        terms.push(
            Term::new("get_global_id(0)", ULONG, (offset, offset + size - 1), false).cast_to(self.choose_index_type()),
        );
        terms.push(Term::new("get_global_size(0)", ULONG, (size, size), true).cast_to(ty));
        // Where barriers may diverge within a work-group, most uniform values should differ between its partitions.
        terms.extend(terms.iter().find(|it| it.text == "partition").cloned().into_iter().flat_map(|it| vec![it; 5]));
        self.scope.terms.extend(terms);
        self.scope.variables.push(Variable { name: "h".into(), ty: UINT, is_uniform: false });
        text + "uint h = gid;\n"
    }

    fn add_buffer(&self, parts: &mut CaseBuilder, array: &Array, size: i128) {
        let (rng, ty, name) = (&self.rng, array.ty.scalar(), &array.name);
        let (low, high) = if ty.is_float() || rng.one_in(2) { (-40, 90) } else { ty.limits() };
        let contents = match rng.below(4) {
            0 if ty.is_float() => "fill 0 1.5 nan -0 inf 3e9 -2.5 1e-40 -inf 255.5 -1e19".into(),
            _ => format!("random {low} {high} seed {}", rng.below(1000)),
        };
        let argument = format!("{ty}[{}] {contents}", size * array.ty.storage_count());
        parts.add_parameter(&format!("{}{}*", array.space.qualifier(), array.ty), name, &argument);
        parts.case.buffers.push(name.clone());
        if array.space.is_writable() {
            parts.case.outputs.push((name.clone(), ty));
        }
    }

    fn add_inputs(&mut self, parts: &mut CaseBuilder) {
        for _ in 0..self.rng.in_range(1, 3) {
            let (name, work_item_count) = (self.create_name("in"), self.plan.work_item_count());
            let length = self.rng.choose(&[
                1,
                3,
                40,
                work_item_count,
                work_item_count,
                work_item_count + 9,
                2 * work_item_count,
                5 * work_item_count + 300,
            ]);
            let input = Array::new(name, self.choose_type(), Space::Input, length, Layout::Plain);
            self.add_buffer(parts, &input, length);
            self.scope.arrays.push(input);
        }
        if self.rng.one_in(3) {
            let length = self.rng.choose(&[self.rng.in_range(1, 9), 4, 8, 16, 17, 32, 64, 256]);
            let table = Array::new("table", self.plan.types[0], Space::Constant, length, Layout::Plain);
            let values: Vec<_> = (0..table.length).map(|_| self.generate_constant(table.ty)).collect();
            parts.definitions +=
                &mark_reducible(&format!("constant {} table[] = {{{}}};\n", table.ty, values.join(", ")), "");
            self.scope.arrays.push(table);
        }
        if self.rng.one_in(6) {
            let (length, seed) = (self.plan.work_item_count(), self.rng.below(1000));
            let argument = format!("uchar[{}] random 0 100 seed {seed}", length * RECORD_BYTES);
            parts.add_parameter("global const Record*", "records", &argument);
            parts.case.buffers.push("records".into());
            self.add_records("records", Space::Input, length);
        }
    }

    fn add_outputs(&mut self, parts: &mut CaseBuilder) {
        self.add_buffer(parts, &Array::new("out", UINT, Space::Global, 1, Layout::Plain), self.plan.work_item_count());
        self.add_buffer(
            parts,
            &Array::new("counters", self.counter_type, Space::Global, 1, Layout::Plain),
            COUNTER_COUNT as i128,
        );
        self.scope.counter_buffers.push("counters");
        for index in 0..self.rng.in_range(1, 2) {
            let exchanges = index > 0 && self.plan.has_groups;
            let mut array =
                self.generate_slot_array(Space::Global, if exchanges { Role::Exchanged } else { Role::Exclusive });
            let mut missing_count = match self.plan.bounds {
                Bounds::Zero => self.rng.below(20),
                Bounds::ShortBuffer if index == 0 => 1,
                _ => 0,
            };
            missing_count = missing_count.min(array.size() - 1);
            if let Layout::Slots(slots) = &mut array.layout
                && self.rng.one_in(3)
            {
                slots.bias -= std::mem::take(&mut missing_count);
            }
            self.add_buffer(parts, &array, array.size() - missing_count);
            if !exchanges && self.rng.one_in(2) {
                self.scope.arrays.push(parts.add_alias(&array));
            }
            self.scope.arrays.push(array);
        }
        for index in 0..if self.plan.has_groups { self.rng.in_range(1, 2) } else { 0 } {
            let array =
                self.generate_slot_array(Space::Local, if index == 0 { Role::Exchanged } else { Role::Exclusive });
            self.add_local_array(parts, &array);
            let (name, first) = (&array.name, array.ty.format_cast("gid % 9 + i"));
            let fill = format!(
                "for (int i = 0; i < {}; i++) {name}[{}] = {first};\n",
                array.length,
                array.format_index("lid", "i")
            );
            parts.prologue += &fill;
            self.scope.arrays.push(array);
        }
        if self.plan.has_one_partition() && self.plan.has_barriers && self.rng.one_in(2) {
            self.add_local_array(
                parts,
                &Array::new("counts", self.counter_type, Space::Local, COUNTER_COUNT as i128, Layout::Plain),
            );
            let clear =
                format!("for (int i = lid; i < {COUNTER_COUNT}; i += {}) counts[i] = 77;", self.plan.group_size());
            parts.prologue += &format!("{clear}\nbarrier(CLK_LOCAL_MEM_FENCE);\n");
            self.scope.counter_buffers.push("counts");
        }
    }

    fn add_matrix(&mut self, parts: &mut CaseBuilder) {
        let (rng, work_item_count, ty) = (&self.rng, self.plan.work_item_count(), self.choose_stored_type());
        let cols = rng
            .choose(&[1, 2, 2, 3, 3, 4, 4, 5, 8, 16, 19, 33, 64])
            .min(MATRIX_SCALARS / work_item_count / ty.storage_count())
            .max(1);
        let total = rng.choose(&[work_item_count * cols, rng.in_range(1, work_item_count * cols)]);
        parts.add_parameter("int", "cols", &format!("int {cols}"));
        parts.add_parameter("int", "total", &format!("int {total}"));
        let short = rng.choose(&["matrix", "matrix", "rows", "cells"]);
        for (name, space, size) in [
            ("matrix", Space::Input, work_item_count * cols),
            ("rows", Space::Global, work_item_count * cols),
            ("cells", Space::Global, total),
        ] {
            let missing_count = match self.plan.bounds {
                Bounds::Zero => rng.below(20),
                Bounds::ShortMatrix if name == short => 1,
                _ => 0,
            };
            let array = Array::new(name, ty, space, size, Layout::Plain);
            self.add_buffer(parts, &array, (size - missing_count).max(1));
            if space.is_writable() {
                parts.add_alias(&array);
            }
        }
        self.matrix = Some(Matrix { ty, cols });
    }

    /// Chooses an element type. Other implementations may write the padding of a three-component vector.
    fn choose_stored_type(&self) -> Type {
        Some(self.choose_type()).filter(|ty| ty.count != 3 || !self.plan.is_portable).unwrap_or(UINT)
    }

    fn generate_slot_array(&mut self, space: Space, role: Role) -> Array {
        let (name, rng) = (self.create_name(if space == Space::Local { "l" } else { "g" }), &self.rng);
        let owners = if space == Space::Local { self.plan.group_size() } else { self.plan.work_item_count() };
        let order = rng.choose(&[Order::Forward, Order::Forward, Order::Reversed, Order::Rotated(rng.below(owners))]);
        let length = rng.choose(&[1, 1, 1, 2, 3, 4, 8]);
        let pitch = rng.choose(&[None, Some(length), Some(length), Some(length + 1)]);
        let slots = Slots { owners, order, pitch, bias: rng.choose(&[0, 0, 0, 3]), role };
        Array::new(name, self.choose_stored_type(), space, length, Layout::Slots(slots))
    }

    /// Declares a local array as a variable or a parameter.
    fn add_local_array(&self, parts: &mut CaseBuilder, array @ Array { name, ty, .. }: &Array) {
        if self.rng.one_in(2) {
            parts.locals.push(format!("local {ty}* {name}"));
            parts.prologue += &format!("local {ty} {name}[{}];\n", array.size());
        } else {
            let bytes = array.size() * ty.storage_count() * i128::from(ty.bits / 8);
            parts.add_parameter(&format!("local {ty}*"), name, &format!("local {bytes}"));
        }
    }

    fn generate_helper(&mut self, ids: &str) -> String {
        let (name, result, pointee, value) =
            (self.create_name("helper"), self.choose_type(), self.choose_type(), self.choose_type());
        let (takes_record, is_uniform) = (self.rng.one_in(4), self.plan.has_barriers && self.rng.one_in(2));
        let body = self.with_scope(is_uniform, |this| {
            this.scope.loops = 1;
            this.scope.arrays.push(Array::new("p", pointee, Space::Private, 2, Layout::Pointer));
            this.scope.variables.push(Variable { name: "value".into(), ty: value, is_uniform });
            if takes_record {
                this.add_record("record");
            }
            let generate_return = |this: &Self| {
                let operator = if result.is_float() { "+" } else { "^" };
                format!(
                    "return {} {operator} {};",
                    result.format_cast("h % 1000"),
                    this.generate_expression(result, Constraints::VARYING)
                )
            };
            this.scope.jumps.push(Jump { statement: generate_return(this), is_uniform });
            this.statement_budget = this.rng.in_range(1, 5);
            format!("{}{}\n", this.generate_statements(this.statement_budget), generate_return(this))
        });
        let record = if takes_record { "Record record, " } else { "" };
        let head = format!("{result} {name}(PARAMETERS, {pointee}* p, {record}{value} value)");
        self.helpers.push(Helper { name, result, pointee, takes_record, value, is_uniform });
        mark_reducible(&format!("{head} {{\n{ids}{body}}}\n"), "")
    }
}
