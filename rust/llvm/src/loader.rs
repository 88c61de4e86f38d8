//! Loads and runs compiled code.

use crate::abi::Entry;
use crate::imports::resolve_symbol;
use crate::symbol_file::{CODE_OFFSET, write_symbol_file};
use crate::{Image, Status, Task, isa};
use clove_ir::Module;
use clove_sys::ExecutableMemory;
use std::sync::Arc;

pub struct Code {
    memory: ExecutableMemory,
    entry_offset: usize,
    /// The code refers to its constants.
    _module: Arc<Module>,
}

impl Code {
    /// With a `symbol_name`, the code is mapped from a file in which a profiler finds that name and its line table.
    pub fn load(image: &Image, module: Arc<Module>, symbol_name: Option<&str>) -> Result<Self, String> {
        let hint = if symbol_name.is_some() { " from the temporary directory, for CLOVE_PERF" } else { "" };
        let describe = |error| format!("cannot map {} bytes of machine code{hint}: {error}", image.bytes.len());
        let mut code = image.bytes.clone();
        for (name, slot_offset) in &image.imports {
            let address = resolve_symbol(name, &module).ok_or_else(|| format!("undefined symbol {name}"))?;
            let bytes = address.expose_provenance().to_ne_bytes();
            code[*slot_offset..][..bytes.len()].copy_from_slice(&bytes);
        }
        let memory = match symbol_name {
            Some(name) => write_symbol_file(image, name).and_then(|file| {
                // SAFETY: the file is new, and only this user can open it.
                unsafe { ExecutableMemory::with_file(&code, &file, CODE_OFFSET as u64) }
            }),
            None => ExecutableMemory::new(&code),
        };
        Ok(Self { memory: memory.map_err(describe)?, entry_offset: image.entry_offset, _module: module })
    }

    /// Runs the work-groups of `task`.
    ///
    /// # Safety
    /// The image was compiled from the module that it was loaded with, for a target that this processor supports.
    /// `frame` describes a launch that matches its specialization, and whose memories are valid. `scratch` is as large
    /// as its layout requires, and the stack has room for [`Image::stack_size`].
    pub unsafe fn run(&self, frame: &[u64], scratch: *mut u8, task: &mut Task) -> Status {
        isa::synchronize_instructions();
        // SAFETY: the entry function was generated with this signature.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(self.memory.as_ptr().add(self.entry_offset)) };
        // SAFETY: the code accesses only the frame, the task, the scratch memory and, within their sizes, the memories.
        let status = unsafe { entry(frame.as_ptr(), scratch, task) };
        task.finish_call();
        status
    }
}
