//! Runs LLVM's optimizer and code generator.

use crate::abi::ENTRY_NAME;
use crate::lowering::lower_program;
use crate::{Effort, Image, Processor, isa};
use clove_opt::{PassManager, Program};
use clove_target::Target;
use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::llvm_sys::LLVMDiagnosticSeverity;
use inkwell::llvm_sys::core::{
    LLVMContextSetDiagnosticHandler, LLVMDisposeMessage, LLVMGetDiagInfoDescription, LLVMGetDiagInfoSeverity,
};
use inkwell::llvm_sys::prelude::{LLVMDiagnosticInfoRef, LLVMModuleRef};
use inkwell::llvm_sys::support::LLVMParseCommandLineOptions;
use inkwell::llvm_sys::target_machine::LLVMTargetMachineRef;
use inkwell::targets::{self, CodeModel, FileType, RelocMode, TargetMachine, TargetTriple};
use std::cell::RefCell;
use std::error::Error;
use std::ffi::{CStr, c_void};
use std::sync::Once;

unsafe extern "C" {
    /// See `native/optimizer.cpp`.
    fn clove_optimize_module(module: LLVMModuleRef, machine: LLVMTargetMachineRef, effort: Effort);
}

pub struct Compiler<'a> {
    pub program: &'a Program,
    pub target: &'a Target,
    pub effort: Effort,
    /// The names of the files in locations, if the code is to have a line table.
    pub source_files: Option<&'a [String]>,
}

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Diagnostics = RefCell<Vec<(LLVMDiagnosticSeverity, String)>>;

impl Compiler<'_> {
    pub fn compile(&self, manager: &mut PassManager) -> Result<Image> {
        let (object_file, stack_size) = self.generate(FileType::Object, manager)?;
        Image::link(&object_file, ENTRY_NAME, stack_size)
    }

    pub fn generate_assembly(&self, manager: &mut PassManager) -> Result<String> {
        Ok(String::from_utf8(self.generate(FileType::Assembly, manager)?.0)?.trim_end_matches('\0').into())
    }

    /// Returns the output, and the sum of the sizes of the stack frames.
    fn generate(&self, file_type: FileType, manager: &mut PassManager) -> Result<(Vec<u8>, u64)> {
        let processor = Processor::new(self.target);
        let (machine, diagnostics, context) =
            (self.create_machine(&processor)?, Diagnostics::default(), Context::create());
        let handler_argument = std::ptr::from_ref(&diagnostics).cast_mut().cast();
        // SAFETY: `diagnostics` outlives the context, which calls the handler only on this thread.
        unsafe { LLVMContextSetDiagnosticHandler(context.raw(), Some(record_diagnostic), handler_argument) };
        let module = context.create_module(&self.program.entry.name);
        module.set_triple(&machine.get_triple());
        module.set_data_layout(&machine.get_target_data().get_data_layout());
        manager.time("lower to LLVM", || {
            lower_program(self.program, self.target, &processor.tuning, self.source_files, &context, &module)
        });
        // LLVM ends the process on malformed IR.
        manager.time("LLVM verifier", || module.verify())?;
        // SAFETY: the module is valid, and was created for this machine.
        let optimize = || unsafe { clove_optimize_module(module.as_mut_ptr(), machine.as_mut_ptr(), self.effort) };
        manager.time("LLVM optimizer", optimize);
        let output = manager.time("LLVM code generator", || machine.write_to_memory_buffer(&module, file_type))?;
        let mut stack_size = 0;
        for (severity, message) in diagnostics.take() {
            if severity == LLVMDiagnosticSeverity::LLVMDSError {
                return Err(message.into());
            } else if let Some((_, rest)) = message.split_once("stack frame size (") {
                stack_size += rest.split(')').next().unwrap_or_default().parse::<u64>()?;
            }
        }
        Ok((output.as_slice().to_vec(), stack_size))
    }

    fn create_machine(&self, Processor { name, features, .. }: &Processor) -> Result<TargetMachine> {
        static INITIALIZATION: Once = Once::new();
        INITIALIZATION.call_once(initialize_llvm);
        let level = if self.effort == Effort::Minimal { OptimizationLevel::None } else { OptimizationLevel::Default };
        let triple = TargetTriple::create(isa::TRIPLE);
        let machine = targets::Target::from_triple(&triple)?.create_target_machine(
            &triple,
            name,
            features,
            level,
            RelocMode::PIC,
            CodeModel::Small,
        );
        Ok(machine.ok_or_else(|| format!("LLVM has no code generator for {name}"))?)
    }
}

fn initialize_llvm() {
    // SAFETY: this runs once, before any use of the back end.
    isa::BACKEND_INITIALIZERS.iter().for_each(|initialize| unsafe { initialize() });
    // Loop strength reduction takes exponential time on long chains of integer operations, and gains nothing on the
    // benchmarks.
    let arguments =
        [c"clove", c"-disable-lsr"].iter().chain(isa::LLVM_OPTIONS).map(|it| it.as_ptr()).collect::<Vec<_>>();
    // SAFETY: the arguments are C strings. The options belong to this library's private copy of LLVM.
    unsafe { LLVMParseCommandLineOptions(arguments.len() as i32, arguments.as_ptr(), c"".as_ptr()) };
}

extern "C" fn record_diagnostic(info: LLVMDiagnosticInfoRef, diagnostics: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic, and the argument that `generate` registered. The description is a C string
    // that the caller owns.
    unsafe {
        let description = LLVMGetDiagInfoDescription(info);
        let entry = (LLVMGetDiagInfoSeverity(info), CStr::from_ptr(description).to_string_lossy().into_owned());
        LLVMDisposeMessage(description);
        (*diagnostics.cast::<Diagnostics>()).borrow_mut().push(entry);
    }
}
