//! The IR objects of variables, and the contents of the constant ones.

use super::Lowering;
use crate::ast::{InitializerEntry, Storage, Variable};
use crate::limits;
use crate::source::{Result, Span, fail};
use crate::types::Type;
use clove_ir::{self as ir, Object, ObjectId, pointer};
use std::sync::Arc;

pub fn size_of(ty: Type) -> u64 {
    ty.size().unwrap_or(0)
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn add_object(&mut self, name: &str, ty: Type, storage: ir::Storage, span: Span) -> Result<ObjectId> {
        if self.module.objects.len() == pointer::MAX_OBJECTS {
            fail!(span, "the program has more than the limit of {} variables", pointer::MAX_OBJECTS);
        }
        Ok(self.module.objects.push(Object {
            name: name.into(),
            element_size: size_of(ty.base_element()).max(1),
            storage,
            location: None,
        }))
    }

    /// Returns the object of a variable, and whether this is its first use.
    pub(super) fn get_object(&mut self, declared: &'a Variable<'a>, used_at: Span) -> Result<(ObjectId, bool)> {
        let variable = self.externals.resolve_variable(declared, used_at)?;
        if let Some(&known) = self.objects.get(&std::ptr::from_ref(variable)) {
            return Ok((known, false));
        }
        let (name, ty, span) = (variable.name, variable.ty.get().ty, variable.span);
        let object = match variable.storage.get() {
            Storage::Private | Storage::External => self.add_object(name, ty, ir::Storage::Private(size_of(ty)), span),
            Storage::Local => self.add_object(name, ty, ir::Storage::Local(size_of(ty)), span),
            Storage::Constant(entries) => self.add_constant(name, ty, &[], entries, span),
            Storage::Global(entries) => self.add_static_object(name, ty, ir::Storage::Global, &[], entries, span),
            Storage::Text(bytes) => self.add_constant(name, ty, bytes, &[], span),
        }?;
        self.objects.insert(variable, object);
        Ok((object, true))
    }

    pub(super) fn add_constant(
        &mut self,
        name: &str,
        ty: Type,
        start: &[u8],
        entries: &'a [InitializerEntry<'a>],
        span: Span,
    ) -> Result<ObjectId> {
        self.add_static_object(name, ty, ir::Storage::Constant, start, entries, span)
    }

    fn add_static_object(
        &mut self,
        name: &str,
        ty: Type,
        create_storage: fn(Vec<u8>) -> ir::Storage,
        start: &[u8],
        entries: &'a [InitializerEntry<'a>],
        span: Span,
    ) -> Result<ObjectId> {
        self.constant_bytes += size_of(ty);
        if self.constant_bytes > limits::MAX_STATIC_BYTES {
            fail!(
                span,
                "the program's constants and global variables are larger than the limit of {} MiB",
                limits::MAX_STATIC_BYTES >> 20
            );
        }
        let mut bytes = start.to_vec();
        bytes.resize(size_of(ty) as usize, 0);
        let object = self.add_object(name, ty, create_storage(bytes), span)?;
        self.pending_constants.push((object, entries));
        self.string_objects
            .extend((ty.base_element().is_integer() && ty.base_element().size() == Some(1)).then_some(object));
        Ok(object)
    }

    /// Writes the initializers of constants, which may refer to further constants, and passes the strings to `printf`.
    pub(super) fn write_constants(&mut self) -> Result<()> {
        while let Some((object, entries)) = self.pending_constants.pop() {
            for &InitializerEntry { offset, value } in entries {
                let address = match value.as_static_address() {
                    Some((variable, offset)) => {
                        pointer::offset(pointer::to(self.get_object(variable, value.span)?.0), offset as i64)
                    }
                    None => 0,
                };
                let size = value.ty.scalar().size() as usize;
                if let ir::Storage::Constant(bytes) | ir::Storage::Global(bytes) =
                    &mut self.module.objects[object].storage
                {
                    for (destination, bits) in
                        bytes[offset as usize..].chunks_mut(size).zip(value.as_constant().unwrap_or(&[address]))
                    {
                        destination.copy_from_slice(&bits.to_le_bytes()[..size]);
                    }
                }
            }
        }
        let ir::Module { objects, formats, .. } = &mut self.module;
        if formats.values().any(ir::Format::needs_strings) {
            let string_objects = self.string_objects.iter().filter_map(|&object| match &objects[object].storage {
                ir::Storage::Constant(bytes) => Some((object, bytes.clone())),
                _ => None,
            });
            let strings: ir::Strings = Arc::new(string_objects.collect());
            formats.values_mut().for_each(|format| format.strings = strings.clone());
        }
        Ok(())
    }
}
