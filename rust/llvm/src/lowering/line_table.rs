//! The debug information that maps machine code to source lines, for a profiler.

use crate::emitter::Emitter;
use clove_ir::{Function, Location};
use inkwell::attributes::AttributeLoc;
use inkwell::debug_info::{
    AsDIScope, DIFile, DIFlags, DIFlagsConstants, DIScope, DWARFEmissionKind, DWARFSourceLanguage, DebugInfoBuilder,
    debug_metadata_version,
};
use inkwell::module::{FlagBehavior, Module};
use rustc_hash::FxHashMap;

/// Dropping it completes the module's debug information.
pub struct LineTable<'ctx> {
    builder: DebugInfoBuilder<'ctx>,
    unit_file: DIFile<'ctx>,
    files: Vec<DIFile<'ctx>>,
}

impl<'ctx> LineTable<'ctx> {
    pub fn new(module: &Module<'ctx>, file_names: &[String]) -> Self {
        let version = module.get_context().i32_type().const_int(debug_metadata_version().into(), false);
        module.add_basic_value_flag("Debug Info Version", FlagBehavior::Warning, version);
        let (language, kind) = (DWARFSourceLanguage::OpenCL, DWARFEmissionKind::Full);
        let (builder, unit) = module.create_debug_info_builder(
            true, language, "<source>", "", "Clove", true, "", 0, "", kind, 0, false, false, "", "",
        );
        // A line table ends each name with a zero, and a profiler reads one line for each.
        let files =
            file_names.iter().map(|name| builder.create_file(&name.replace(char::is_control, "?"), "")).collect();
        Self { builder, unit_file: unit.get_file(), files }
    }

    pub fn begin_function<'a>(&'a self, function: &Function, emitter: &Emitter<'_, 'ctx>) -> LineScopes<'a, 'ctx> {
        let (file, flags) = (self.unit_file, DIFlags::ZERO);
        let ty = self.builder.create_subroutine_type(file, None, &[], flags);
        let subprogram = self.builder.create_function(
            file.as_debug_info_scope(),
            &function.name,
            None,
            file,
            0,
            ty,
            true,
            true,
            0,
            flags,
            true,
        );
        emitter.function.set_subprogram(subprogram);
        emitter
            .function
            .add_attribute(AttributeLoc::Function, emitter.context.create_string_attribute("frame-pointer", "all"));
        let scope = subprogram.as_debug_info_scope();
        emitter.builder.set_current_debug_location(self.builder.create_debug_location(
            emitter.context,
            0,
            0,
            scope,
            None,
        ));
        LineScopes { table: self, function_scope: scope, file_scopes: FxHashMap::default() }
    }
}

/// One function's part of a [`LineTable`].
pub struct LineScopes<'a, 'ctx> {
    table: &'a LineTable<'ctx>,
    function_scope: DIScope<'ctx>,
    file_scopes: FxHashMap<u32, DIScope<'ctx>>,
}

impl<'ctx> LineScopes<'_, 'ctx> {
    pub fn set_location(&mut self, emitter: &Emitter<'_, 'ctx>, Location { file, line }: Location) {
        let LineTable { builder, files, .. } = self.table;
        let create_scope =
            || builder.create_lexical_block(self.function_scope, files[file as usize], 0, 0).as_debug_info_scope();
        let scope = *self.file_scopes.entry(file).or_insert_with(create_scope);
        emitter.builder.set_current_debug_location(builder.create_debug_location(
            emitter.context,
            line,
            0,
            scope,
            None,
        ));
    }
}
