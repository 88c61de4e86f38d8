//! The predefined macros. Each is parsed only if a program uses it.

use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::sync::LazyLock;

/// The language extensions in `CL_DEVICE_EXTENSIONS`.
pub const EXTENSIONS: &[&str] = &[
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_fp64",
    "cl_khr_fp16",
    "cl_khr_extended_bit_ops",
    "cl_khr_integer_dot_product",
    "cl_ext_float_atomics",
    "cl_khr_subgroups",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_rotate",
    "cl_intel_subgroups",
    "cl_intel_required_subgroup_size",
    "cl_khr_3d_image_writes",
];

/// The value of `CL_DEVICE_OPENCL_C_FEATURES`.
pub const FEATURES: &[&str] = &[
    "__opencl_c_int64",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
    "__opencl_c_generic_address_space",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_fp64",
    "__opencl_c_images",
    "__opencl_c_3d_image_writes",
    "__opencl_c_read_write_images",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_integer_dot_product_input_4x8bit",
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__opencl_c_ext_fp32_global_atomic_add",
    "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_add",
    "__opencl_c_ext_fp32_local_atomic_min_max",
    "__opencl_c_ext_fp64_global_atomic_add",
    "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_add",
    "__opencl_c_ext_fp64_local_atomic_min_max",
];

static DEFINITIONS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let lines = include_str!("predefined.h").lines();
    let named = lines.filter_map(|line| Some((line.strip_prefix("#define ")?.split([' ', '(']).next()?, line)));
    named.chain(EXTENSIONS.iter().chain(FEATURES).map(|&name| (name, "#define supported 1"))).collect()
});

pub fn list_predefined_names() -> impl Iterator<Item = &'static str> {
    DEFINITIONS.keys().copied()
}

/// Returns the `#define` line of the predefined macro `name`.
pub fn get_definition(name: &str) -> Option<Cow<'static, str>> {
    match DEFINITIONS.get(name) {
        Some(&line) => Some(line.into()),
        None => Some(format!("#define {name} {}", get_integer_type_macro(name)?).into()),
    }
}

/// Returns the value of a macro from which `<stdint.h>` and `<inttypes.h>` are written, such as `__INT32_TYPE__`,
/// `__UINT_LEAST8_MAX__` or `__SIZE_FMTu__`.
fn get_integer_type_macro(name: &str) -> Option<String> {
    let name = name.strip_prefix("__")?.strip_suffix("__")?.replace("_C_SUFFIX", "_SUFFIX");
    let (type_name, property) = name.rsplit_once('_')?;
    let (is_signed, bits) = match type_name {
        "INTPTR" | "INTMAX" | "PTRDIFF" => (true, "64"),
        "UINTPTR" | "UINTMAX" | "SIZE" => (false, "64"),
        _ => {
            let name = type_name.strip_prefix('U').unwrap_or(type_name);
            let bits = ["INT_LEAST", "INT_FAST", "INT"].iter().find_map(|prefix| name.strip_prefix(prefix))?;
            (name == type_name, bits)
        }
    };
    let (keyword, length_modifier, suffixes, unsigned_max) = match bits {
        "8" => ("char", "hh", ["", ""], u8::MAX.into()),
        "16" => ("short", "h", ["", ""], u16::MAX.into()),
        "32" => ("int", "", ["U", ""], u32::MAX.into()),
        "64" => ("long", "l", ["UL", "L"], u64::MAX),
        _ => return None,
    };
    let suffix = suffixes[usize::from(is_signed)];
    Some(match (property, is_signed) {
        ("TYPE", true) => format!("signed {keyword}"),
        ("TYPE", false) => format!("unsigned {keyword}"),
        ("MAX", _) => format!("{}{suffix}", unsigned_max >> u32::from(is_signed)),
        ("WIDTH", _) => bits.into(),
        ("SUFFIX", _) => suffix.into(),
        ("FMTd" | "FMTi", true) | ("FMTo" | "FMTu" | "FMTx" | "FMTX", false) => {
            format!("\"{length_modifier}{}\"", &property[3..])
        }
        _ => return None,
    })
}
