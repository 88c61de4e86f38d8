//! Finds the address space of a generic pointer at run time, in a constant table of the objects' spaces.

use super::Lowering;
use super::function::FunctionLowering;
use crate::ast::Node;
use crate::source::Result;
use crate::types::{Scalar, Type};
use clove_ir::{self as ir, Binary, Compare, Op, ParameterKind, Space, Storage, Value, pointer};

/// The table starts with the `ulong` number after that of the last object. A byte for each number up to that follows.
const HEADER_SIZE: u64 = 8;

impl<'a> FunctionLowering<'a, '_, '_> {
    pub fn lower_space_test(&mut self, pointer: Node<'a>, space: Space) -> Result<Value> {
        let table = match self.shared.space_table {
            Some(table) => table,
            None => self.shared.add_object("(spaces)", Type::Void, Storage::Constant(Vec::new()), pointer.span)?,
        };
        self.shared.space_table = Some(table);
        let (bits, start) = (self.lower_scalar(pointer)?, self.builder.op(ir::Type::I64, Op::Address(table)));
        let header = self.make_address(start, pointer.span);
        let end = self.emit_load(header, Scalar::ULong, 1)[0];
        let [bias, shift] = [pointer::OFFSET_LIMIT as u64, pointer::OFFSET_BITS.into()]
            .map(|it| self.builder.constant(ir::Type::I64, it));
        let biased = self.builder.binary(Binary::Add, bits, bias);
        let number = self.builder.binary(Binary::LShr, biased, shift);
        let index = self.builder.binary(Binary::UMin, number, end);
        let entry = self.builder.binary(Binary::Offset, start, index);
        let entry = self.make_address(entry, pointer.span).add_offset(HEADER_SIZE);
        let (actual, expected) =
            (self.emit_load(entry, Scalar::UChar, 1)[0], self.builder.constant(ir::Type::I8, space as u64));
        Ok(self.builder.compare(Compare::Eq, actual, expected))
    }
}

impl Lowering<'_, '_> {
    pub(super) fn write_space_table(&mut self) {
        let (Some(table), ir::Module { objects, kernels, .. }) = (self.space_table, &mut self.module) else { return };
        let get_space = |object: &ir::Object| match object.storage {
            Storage::Local(_) => Space::Local,
            Storage::Global(_) => Space::Global,
            // A private table that is never modified is stored as a constant, and a struct argument is private.
            Storage::Private(_) | Storage::Constant(_) | Storage::Argument => Space::Private,
        };
        // Null comes before the objects, and every buffer after them.
        let mut spaces: Vec<_> =
            [Space::Generic].into_iter().chain(objects.values().map(get_space)).chain([Space::Global]).collect();
        for parameter in kernels.iter().flat_map(|kernel| &kernel.parameters) {
            if let ParameterKind::Pointer { object, space } = parameter.kind {
                spaces[object.as_u32() as usize + 1] = space;
            }
        }
        let header = (spaces.len() as u64 - 1).to_le_bytes();
        objects[table].storage =
            Storage::Constant(header.into_iter().chain(spaces.into_iter().map(|space| space as u8)).collect());
    }
}
