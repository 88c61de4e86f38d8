//! Loads, stores, copies and initialization.

use super::function::FunctionLowering;
use super::object::size_of;
use crate::ast::{InitializerEntry, Variable};
use crate::source::{Result, Span};
use crate::types::{Scalar, Type};
use clove_ir::{self as ir, Access, Binary, Cast, Compare, Location, Op, Value, Values};

/// An aggregate up to this size is copied member by member, so that the back end can promote it to SSA values.
const MAX_UNROLLED_BYTES: u64 = 512;

/// A memory location at a constant offset from a pointer.
#[derive(Clone, Copy)]
pub struct Address {
    pub pointer: Value,
    pub offset: u64,
    pub volatile: bool,
    pub is_copy: bool,
    pub location: Option<Location>,
}

/// What an object is overwritten with.
#[derive(Clone, Copy)]
enum Contents {
    Zero,
    CopyOf(Address),
    /// The address has the bits of the variable's pointer, which is not a use of the variable's address.
    Uninitialized(Address),
}

impl Contents {
    fn map_address(self, map: impl FnOnce(Address) -> Address) -> Self {
        match self {
            Self::Zero => self,
            Self::CopyOf(address) => Self::CopyOf(map(address)),
            Self::Uninitialized(address) => Self::Uninitialized(map(address)),
        }
    }
}

impl Address {
    pub fn add_offset(self, bytes: u64) -> Self {
        Self { offset: (self.offset as i64).saturating_add(bytes as i64) as u64, ..self }
    }
}

impl<'a> FunctionLowering<'a, '_, '_> {
    pub fn make_address(&mut self, pointer: Value, span: Span) -> Address {
        let location = self.get_location(span);
        Address { pointer, offset: 0, volatile: false, is_copy: location.is_none(), location }
    }

    pub fn get_variable_address(&mut self, variable: &'a Variable<'a>, span: Span) -> Result<Address> {
        self.get_variable_pointer(variable, span).map(|pointer| self.make_address(pointer, span))
    }

    pub fn make_access(&mut self, Address { pointer, offset, volatile, is_copy, location }: Address) -> Access {
        Access { is_copy, ..Access::new(pointer, self.builder.constant(ir::Type::I64, offset), volatile, location) }
    }

    pub fn emit_pointer(&mut self, address: Address) -> Value {
        let offset = self.builder.constant(ir::Type::I64, address.offset);
        if address.offset == 0 { address.pointer } else { self.builder.binary(Binary::Offset, address.pointer, offset) }
    }

    /// Loads `count` scalars. A `bool` is one byte in memory.
    pub fn emit_load(&mut self, address: Address, scalar: Scalar, count: u8) -> Values {
        let at = self.make_access(address);
        if scalar != Scalar::Bool {
            return self.builder.load(at, scalar.ir_type(), count.into());
        }
        let (byte, zero) = (self.builder.load(at, ir::Type::I8, 1)[0], self.builder.constant(ir::Type::I8, 0));
        Values::from(&[self.builder.compare(Compare::Ne, byte, zero)])
    }

    pub fn emit_store(&mut self, address: Address, values: &[Value]) {
        let at = self.make_access(address);
        if self.builder.function().ty(values[0]) == ir::Type::Bool {
            let byte = self.builder.cast(Cast::ZeroExtend, values[0], ir::Type::I8);
            return self.builder.store(at, &[byte]);
        }
        self.builder.store(at, values);
    }

    /// Stores a value, or copies the aggregate that it points to.
    pub fn store_or_copy(&mut self, to: Address, ty: Type, values: &[Value]) {
        if ty.is_aggregate() {
            let from = Address { pointer: values[0], offset: 0, ..to };
            self.overwrite(Address { is_copy: true, ..to }, Contents::CopyOf(from), ty);
        } else {
            self.emit_store(to, values);
        }
    }

    pub fn mark_uninitialized(&mut self, variable: &'a Variable<'a>) -> Result<()> {
        let address = self.get_variable_address(variable, variable.span)?;
        let Op::Address(object) = self.builder.function().op(address.pointer) else {
            unreachable!("a declared variable has an object")
        };
        let pointer = self.builder.constant(ir::Type::I64, ir::pointer::to(object));
        self.overwrite(address, Contents::Uninitialized(Address { pointer, ..address }), variable.ty.get().ty);
        Ok(())
    }

    fn overwrite(&mut self, to: Address, from: Contents, ty: Type) {
        let size = size_of(ty);
        if size <= MAX_UNROLLED_BYTES {
            return visit_leaf_types(ty, 0, &mut |offset, part| {
                self.overwrite_element(to.add_offset(offset), from.map_address(|from| from.add_offset(offset)), part)
            });
        }
        let unit = get_copy_unit(ty);
        let (head, exit, test) = (
            self.builder.create_label(&[ir::Type::I64]),
            self.builder.create_label(&[]),
            self.builder.create_label(&[]),
        );
        let [start, step, end] = [0, size_of(unit), size].map(|bytes| self.builder.constant(ir::Type::I64, bytes));
        self.builder.begin_loop(head, &[start], exit);
        let offset = self.builder.function().labels[head][0];
        let is_complete = self.builder.compare(Compare::SLe, end, offset);
        self.builder.begin_if(is_complete, test);
        self.builder.jump(exit, &[]);
        self.builder.end();
        let mut advance = |address: Address| Address {
            pointer: self.builder.binary(Binary::Offset, address.pointer, offset),
            ..address
        };
        let (to, from) = (advance(to), from.map_address(advance));
        self.overwrite_element(to, from, unit);
        let next = self.builder.binary(Binary::Add, offset, step);
        self.builder.jump(head, &[next]);
        self.builder.end();
    }

    fn overwrite_element(&mut self, to: Address, from: Contents, ty: Type) {
        let scalar = if ty == Type::BOOL { Scalar::UChar } else { ty.scalar() };
        let values = match from {
            Contents::CopyOf(from) => self.emit_load(from, scalar, ty.width()),
            Contents::Uninitialized(variable) => {
                let pointer = self.emit_pointer(variable);
                let value = self.builder.cast(Cast::Uninitialized, pointer, scalar.ir_type());
                smallvec::from_elem(value, ty.width().into())
            }
            Contents::Zero => smallvec::from_elem(self.builder.constant(scalar.ir_type(), 0), ty.width().into()),
        };
        self.emit_store(to, &values);
    }

    pub fn lower_initializer(
        &mut self,
        variable: &'a Variable<'a>,
        entries: &'a [InitializerEntry<'a>],
        span: Span,
    ) -> Result<()> {
        let (address, ty) = (self.get_variable_address(variable, span)?, variable.ty.get().ty);
        if size_of(ty) > MAX_UNROLLED_BYTES && entries.len() > 32 && entries.iter().all(|entry| entry.value.is_static())
        {
            let template = self.shared.add_constant(variable.name, ty, &[], entries, span)?;
            let template = self.builder.op(ir::Type::I64, Op::Address(template));
            self.store_or_copy(address, ty, &[template]);
            return Ok(());
        }
        if !are_entries_contiguous(entries, ty) {
            self.overwrite(address, Contents::Zero, ty);
        }
        entries.iter().try_for_each(|entry| {
            let values = self.lower_expression(entry.value)?;
            let location = self.get_location(entry.value.span);
            self.store_or_copy(Address { location, ..address.add_offset(entry.offset) }, entry.value.ty, &values);
            Ok(())
        })
    }
}

/// Returns whether `entries` initialize every byte of `ty`, in order.
fn are_entries_contiguous(entries: &[InitializerEntry], ty: Type) -> bool {
    let mut end = 0;
    let are_adjacent = entries.iter().all(|entry| {
        let start = std::mem::replace(&mut end, entry.offset + size_of(entry.value.ty));
        start == entry.offset
    });
    are_adjacent && end == size_of(ty)
}

/// Visits the scalars and vectors that make up `ty`, with their offsets.
fn visit_leaf_types<'a>(ty: Type<'a>, offset: u64, visit: &mut impl FnMut(u64, Type<'a>)) {
    let element = match ty {
        _ if size_of(ty) == 0 => return,
        Type::Array(&element, _) => element,
        Type::Record(record) if record.is_union => get_copy_unit(ty),
        Type::Record(record) => {
            return record
                .fields()
                .iter()
                .for_each(|field| visit_leaf_types(field.ty.ty, offset + field.offset, visit));
        }
        _ => return visit(offset, ty),
    };
    (0..size_of(ty))
        .step_by(size_of(element) as usize)
        .for_each(|start| visit_leaf_types(element, offset + start, visit));
}

/// Returns a scalar type in whose units every byte of an aggregate can be copied: that of its first scalar, if
/// possible.
fn get_copy_unit(ty: Type<'_>) -> Type<'_> {
    let mut first = ty.base_element();
    while let Type::Record(record) = first {
        first = record.fields().first().map_or(Type::INT, |field| field.ty.ty.base_element());
    }
    let min_size = ty.alignment().min(4);
    let is_usable = first.scalar().size() >= min_size && size_of(ty).is_multiple_of(first.scalar().size());
    if is_usable { first.scalar() } else { Scalar::from_size(min_size, false) }.into()
}
