//! Writes the text form.

use super::OPCODE_NAMES;
use crate::*;
use cranelift_entity::SecondaryMap;
use std::fmt::{Display, Formatter, Result};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> Result {
        for (id, Object { name, element_size, storage, .. }) in &self.objects {
            let storage = match storage {
                Storage::Private(size) => format!("private {size}"),
                Storage::Local(size) => format!("local {size}"),
                Storage::Constant(bytes) => format!("constant {}", format_bytes(bytes)),
                Storage::Global(bytes) => format!("global {}", format_bytes(bytes)),
                Storage::Argument => "argument".into(),
            };
            writeln!(f, "{id} = {storage} {}, element {element_size}", format_name(name))?;
        }
        for (id, format) in &self.formats {
            writeln!(f, "{id} = {}", format_bytes(&format.text))?;
        }
        if self.zero_out_of_bounds {
            writeln!(f, "zero_out_of_bounds")?;
        }
        for Kernel { name, function, parameters, .. } in &self.kernels {
            writeln!(
                f,
                "kernel {} = {function}({})",
                format_name(name),
                join(parameters.iter().map(format_parameter))
            )?;
        }
        self.functions.iter().try_for_each(|(id, function)| write!(f, "\n{id} = {function}"))
    }
}

fn format_parameter(Parameter { name, kind, .. }: &Parameter) -> String {
    let kind = match *kind {
        ParameterKind::Value { ty, count, .. } => format!("value {ty} {count}"),
        ParameterKind::Struct { object, size } => format!("struct {object} {size}"),
        ParameterKind::Pointer { object, space } => format!("{space} {object}"),
        ParameterKind::Image { object, kind, access } => format!("image {object} {kind} {access}"),
        ParameterKind::Sampler => "sampler".into(),
    };
    format!("{}: {kind}", format_name(name))
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let printer = Printer::new(self);
        let keyword = if self.is_entry { "entry" } else { "function" };
        let (parameters, exit) = (printer.format_declarations(&self.params), printer.format_label(self.exit));
        writeln!(f, "{keyword} {}({parameters}) -> {exit} {{", format_name(&self.name))?;
        for (variable, &(ty, length)) in &self.variables {
            writeln!(f, "  {variable}: {ty}{}", format_shape(Shape::new(length, None)))?;
        }
        printer.write_block(f, &self.body, 1)?;
        writeln!(f, "}}")
    }
}

pub struct Printer<'a> {
    function: &'a Function,
    value_numbers: SecondaryMap<Value, Option<u32>>,
    label_numbers: SecondaryMap<Label, Option<u32>>,
    value_count: u32,
    label_count: u32,
}

impl<'a> Printer<'a> {
    pub fn new(function: &'a Function) -> Self {
        let (value_numbers, label_numbers) = Default::default();
        let mut printer = Self { function, value_numbers, label_numbers, value_count: 0, label_count: 0 };
        printer.number_values(&function.params);
        printer.number_label(function.exit);
        function.body.walk(&mut |stmt| match stmt.exit() {
            Some(exit) => stmt.head().into_iter().chain([exit]).for_each(|label| printer.number_label(label)),
            None => printer.number_values(function.results(stmt)),
        });
        printer
    }

    fn number_values(&mut self, values: &[Value]) {
        for &value in values {
            self.value_numbers[value] = Some(self.value_count);
            self.value_count += 1;
        }
    }

    fn number_label(&mut self, label: Label) {
        self.label_numbers[label] = Some(self.label_count);
        self.label_count += 1;
        self.number_values(&self.function.labels[label]);
    }

    fn write_block(&self, f: &mut Formatter, block: &Block, depth: usize) -> Result {
        let indent = "  ".repeat(depth);
        for stmt in &block.stmts {
            write!(f, "{indent}{}", self.format_statement(stmt))?;
            for (index, inner) in stmt.blocks().into_iter().enumerate() {
                writeln!(f, "{} {{", if index == 0 { "" } else { " else" })?;
                self.write_block(f, inner, depth + 1)?;
                write!(f, "{indent}}}")?;
            }
            writeln!(f)?;
        }
        block.end.iter().try_for_each(|jump| writeln!(f, "{indent}{}", self.format_jump(jump)))
    }

    pub fn format_jump(&self, Jump { target, args }: &Jump) -> String {
        format!("jump {}({})", self.format_label_name(*target), self.format_operands(args))
    }

    /// Returns a statement without its blocks.
    pub fn format_statement(&self, stmt: &Stmt) -> String {
        let action = match stmt {
            Stmt::Let(value) => self.format_operation(*value),
            Stmt::Load { at, .. } => format!("load {}", self.format_access(at)),
            Stmt::Store { at, values } => {
                format!("store ({}) {}", self.format_operands(values), self.format_access(at))
            }
            Stmt::Atomic { op, at, values, .. } => {
                format!("atomic {op} ({}) {}", self.format_operands(values), self.format_access(at))
            }
            Stmt::Call { function, args, location, .. } => {
                let location = location.map(|location| format!(" {}", format_location(location)));
                format!("call {function}({}){}", self.format_operands(args), location.unwrap_or_default())
            }
            Stmt::SubGroup { op, args, .. } => format!("sub_group {op}({})", self.format_operands(args)),
            Stmt::HostCall { function, args, .. } => {
                format!("{}({})", format_host_function(*function), self.format_operands(args))
            }
            Stmt::Barrier => "barrier".into(),
            Stmt::Fence => "fence".into(),
            Stmt::Instruction(instruction) => self.format_instruction(instruction),
            Stmt::If { condition, .. } => format!("if {}", self.format_operand(*condition)),
            Stmt::Loop { head, args, .. } => {
                format!("loop {} from ({})", self.format_label(*head), self.format_operands(args))
            }
            Stmt::Scope { .. } => "scope".into(),
            Stmt::WorkItems { ends, .. } => format!("work_items ({})", self.format_operands(ends)),
        };
        match (stmt.exit(), self.function.results(stmt)) {
            (Some(exit), _) => format!("{action} -> {}", self.format_label(exit)),
            (None, []) => action,
            (None, results) => format!("{} = {action}", self.format_declarations(results)),
        }
    }

    fn format_instruction(&self, Instruction { opcode, operands, mask, .. }: &Instruction) -> String {
        let name = match opcode {
            Opcode::Get(variable) => format!("get {variable}"),
            Opcode::Set(variable) => format!("set {variable}"),
            Opcode::AtomicUpdate(op) => format!("atomic_update {op}"),
            Opcode::CheckBounds(site) => format!("check_bounds {site}"),
            Opcode::MaskedLibcall(libcall) => format!("masked_libcall {}", libcall.name()),
            Opcode::SubGroup(op) => format!("masked_sub_group {op}"),
            Opcode::MaskedHostCall(function) => format!("masked_{}", format_host_function(*function)),
            _ => OPCODE_NAMES.iter().find(|(other, _)| other == opcode).expect("every opcode has a name").1.into(),
        };
        let mask = mask.map(|mask| format!(" mask {}", self.format_operand(mask)));
        format!("{name}({}){}", self.format_operands(operands), mask.unwrap_or_default())
    }

    fn format_operation(&self, value: Value) -> String {
        let op = self.function.op(value);
        let mnemonic = match op {
            Op::Bound | Op::Const(_) | Op::Address(_) | Op::Query(..) | Op::Environment(_) => "invalid".into(),
            Op::Unary(op, _) => op.to_string(),
            Op::Binary(op, ..) => op.to_string(),
            Op::Compare(op, ..) => op.to_string(),
            Op::Cast(op, _) => op.to_string(),
            Op::CrossLane(op, _) => op.to_string(),
            Op::Select(..) => "select".into(),
            Op::Fma(..) => "fma".into(),
            Op::MulAdd(..) => "muladd".into(),
            Op::Extract(..) => "extract".into(),
            Op::Displace(..) => "displace".into(),
            Op::Insert(.., lane) => format!("insert {lane}"),
            Op::Assume(_, low, high) => format!("assume {low} {high}"),
            Op::Libcall(libcall, ..) => format!("libcall {}", libcall.name()),
            Op::Shuffle(.., id) => format!("shuffle ({})", join(self.function.shuffles[id].iter().map(u32::to_string))),
        };
        format!("{mnemonic} {}", self.format_operands(&op.operands()))
    }

    pub fn format_operand(&self, value: Value) -> String {
        match self.function.values[value] {
            (Type::Bool, Op::Const(bits)) => (bits != 0).to_string(),
            (Type::F32, Op::Const(bits)) if !f32::from_bits(bits as u32).is_nan() => {
                format!("{:?}:f32", f32::from_bits(bits as u32))
            }
            (Type::F64, Op::Const(bits)) if !f64::from_bits(bits).is_nan() => format!("{:?}:f64", f64::from_bits(bits)),
            (ty, Op::Const(bits)) if ty.is_float() => format!("#{bits:x}:{ty}"),
            (ty, Op::Const(bits)) => format!("{}:{ty}", ty.sign_extend(bits)),
            (_, Op::Address(object)) => object.to_string(),
            (_, Op::Query(query, dimension)) => match self.function.shape(value) {
                Shape::Scalar => format!("{query}.{dimension}"),
                shape => format!("{query}.{dimension}:{}", format_shape(shape)),
            },
            (_, Op::Environment(Environment::FrameWord(index))) => format!("frame.{index}"),
            (_, Op::Environment(Environment::FirstGroup(dimension))) => format!("first_group.{dimension}"),
            (_, Op::Environment(Environment::EndGroup)) => "end_group".into(),
            (_, Op::Environment(Environment::PrivateOffset)) => "private_offset".into(),
            (_, Op::Environment(Environment::Scratch)) => "scratch".into(),
            (_, Op::Environment(Environment::ConstantAddress(object))) => format!("constant.{}", object.as_u32()),
            (_, Op::Environment(Environment::VariableAddress(variable))) => format!("variable.{}", variable.as_u32()),
            _ => self.value_numbers[value].map_or_else(|| "undefined".into(), |number| format!("v{number}")),
        }
    }

    fn format_access(&self, Access { pointer, offset, volatile, is_copy, location, row, vector }: &Access) -> String {
        let flag = |is_set: bool, name: &str| is_set.then(|| name.to_owned());
        let attributes = [
            vector.mask.map(|mask| format!("mask {}", self.format_operand(mask))),
            (vector.scale != 1).then(|| format!("scale {}", vector.scale)),
            (vector.bias != 0).then(|| format!("bias {}", vector.bias)),
            flag(vector.is_unsigned, "unsigned"),
            vector.resolved.map(|values| format!("resolved ({})", self.format_operands(&values))),
            vector.group.map(|group| format!("group {group}")),
            (vector.strategy != AccessStrategy::default()).then(|| format!("strategy {}", vector.strategy)),
            (vector.in_bounds != InBounds::default()).then(|| format!("in_bounds {}", vector.in_bounds)),
            flag(vector.is_streaming, "streaming"),
            flag(vector.is_privatized, "privatized"),
            (vector.table_size != 0).then(|| format!("table_size {}", vector.table_size)),
            (*row != 0).then(|| format!("row {row}")),
            flag(*volatile, "volatile"),
            flag(*is_copy, "copy"),
            location.map(format_location),
        ];
        let address = format!("[{} + {}]", self.format_operand(*pointer), self.format_operand(*offset));
        let attributes = join(attributes.into_iter().flatten());
        if attributes.is_empty() { address } else { format!("{address} {{{attributes}}}") }
    }

    fn format_label_name(&self, label: Label) -> String {
        self.label_numbers[label].map_or_else(|| "undefined".into(), |number| format!("L{number}"))
    }

    fn format_label(&self, label: Label) -> String {
        format!("{}({})", self.format_label_name(label), self.format_declarations(&self.function.labels[label]))
    }

    fn format_operands(&self, values: &[Value]) -> String {
        join(values.iter().map(|&value| self.format_operand(value)))
    }

    fn format_declarations(&self, values: &[Value]) -> String {
        join(values.iter().map(|&value| {
            let shape = format_shape(self.function.shape(value));
            format!("{}: {}{shape}", self.format_operand(value), self.function.ty(value))
        }))
    }
}

fn join(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn format_shape(shape: Shape) -> String {
    match shape {
        Shape::Scalar => String::new(),
        Shape::Linear { length, stride } => format!("x{length}{stride:+}"),
        Shape::Vector(length) => format!("x{length}"),
    }
}

fn format_host_function(function: HostFunction) -> String {
    match function {
        HostFunction::Print(format) => format!("print {format}"),
        HostFunction::Probe(probe) => format!("probe {probe}"),
    }
}

fn format_location(Location { file, line }: Location) -> String {
    format!("at {file}.{line}")
}

fn format_bytes(bytes: &[u8]) -> String {
    std::iter::once("#".into()).chain(bytes.iter().map(|byte| format!("{byte:02x}"))).collect::<Vec<String>>().concat()
}

/// Returns `name` as one token.
fn format_name(name: &str) -> String {
    let name = name.replace(|character: char| !character.is_alphanumeric(), "_");
    if name.is_empty() { "_".into() } else { name }
}
