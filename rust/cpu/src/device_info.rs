//! The info values of the platform and the CPU device.

use clove_clc::{EXTENSIONS, FEATURES, MAX_STATIC_BYTES};
use clove_ir::SUB_GROUP_SIZES;
use clove_runtime::Info::{self, Size, Sizes, Text, Uint, Ulong, Versions};
use clove_runtime::backend::{Facts, MAX_MEMORY_SIZE, Room};
use clove_runtime::cl::*;

pub const MAX_GROUP_SIZE: usize = clove_jit::MAX_LOCAL_SIZE as usize;
const LOCAL_MEMORY_SIZE: u64 = 4 << 20;

const VERSION: &str = concat!("OpenCL 3.0 Clove ", env!("CARGO_PKG_VERSION"));
const OPENCL_3_0: u32 = make_version(3, 0, 0);

const CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: u32 = 0x4231;
const CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: u32 = 0x4232;
const CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: u32 = 0x4233;
/// Loads and stores, sums, and minima and maxima, in global memory and in local memory.
const FLOAT_ATOMIC_CAPABILITIES: u64 = 0b111 | 0b111 << 16;

pub fn get_platform_info() -> Facts {
    Facts::from([
        (CL_PLATFORM_NAME, "Clove".into()),
        (CL_PLATFORM_VENDOR, "Clove".into()),
        (CL_PLATFORM_VERSION, VERSION.into()),
        (CL_PLATFORM_NUMERIC_VERSION, Uint(OPENCL_3_0)),
        (CL_PLATFORM_PROFILE, "FULL_PROFILE".into()),
        (CL_PLATFORM_EXTENSIONS, Text(list_extensions().join(" "))),
        (CL_PLATFORM_EXTENSIONS_WITH_VERSION, list_extension_versions()),
        (CL_PLATFORM_HOST_TIMER_RESOLUTION, Ulong(0)),
        (CL_PLATFORM_ICD_SUFFIX_KHR, "CLOVE".into()),
    ])
}

pub fn get_device_info(compute_unit_count: u32) -> Facts {
    [
        get_identity_info(clove_sys::get_cpu_name()),
        get_execution_info(compute_unit_count, clove_sys::get_cpu_megahertz()),
        get_arithmetic_info(),
        get_memory_info(),
        get_unsupported_feature_info(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn get_identity_info(processor: Option<String>) -> Vec<(u32, Info)> {
    let languages =
        [(1, 0), (1, 1), (1, 2), (3, 0)].map(|(major, minor)| ("OpenCL C".into(), make_version(major, minor, 0)));
    vec![
        (CL_DEVICE_TYPE, Ulong(CL_DEVICE_TYPE_CPU)),
        (CL_DEVICE_NAME, Text(processor.map_or("Clove CPU".into(), |name| format!("Clove CPU {name}")))),
        (CL_DEVICE_VENDOR, "Clove".into()),
        (CL_DEVICE_VENDOR_ID, Uint(0)),
        (CL_DEVICE_VERSION, VERSION.into()),
        (CL_DEVICE_NUMERIC_VERSION, Uint(OPENCL_3_0)),
        (CL_DRIVER_VERSION, env!("CARGO_PKG_VERSION").into()),
        (CL_DEVICE_PROFILE, "FULL_PROFILE".into()),
        // The vendor's part is empty, because ClearCL parses all that follows "OpenCL C" as a number.
        (CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 ".into()),
        (CL_DEVICE_OPENCL_C_ALL_VERSIONS, Versions(languages.into())),
        (CL_DEVICE_OPENCL_C_FEATURES, attach_version(FEATURES, OPENCL_3_0)),
        (CL_DEVICE_EXTENSIONS, Text(list_extensions().join(" "))),
        (CL_DEVICE_EXTENSIONS_WITH_VERSION, list_extension_versions()),
        // The value that OpenCL specifies for a device that has passed no conformance test.
        (CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, "v0000-01-01-00".into()),
        (CL_DEVICE_AVAILABLE, true.into()),
        (CL_DEVICE_COMPILER_AVAILABLE, true.into()),
        (CL_DEVICE_LINKER_AVAILABLE, true.into()),
    ]
}

fn get_execution_info(compute_unit_count: u32, megahertz: Option<u32>) -> Vec<(u32, Info)> {
    let atomics = CL_DEVICE_ATOMIC_ORDER_RELAXED
        | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
        | CL_DEVICE_ATOMIC_ORDER_SEQ_CST
        | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
        | CL_DEVICE_ATOMIC_SCOPE_DEVICE
        | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
    let partitions = vec![CL_DEVICE_PARTITION_EQUALLY as usize, CL_DEVICE_PARTITION_BY_COUNTS as usize];
    vec![
        (CL_DEVICE_MAX_COMPUTE_UNITS, Uint(compute_unit_count)),
        // Programs rank devices by their product with this, so it is never 0.
        (CL_DEVICE_MAX_CLOCK_FREQUENCY, Uint(megahertz.unwrap_or(0).max(1))),
        (CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, Uint(3)),
        (CL_DEVICE_MAX_WORK_ITEM_SIZES, Sizes(vec![MAX_GROUP_SIZE; 3])),
        (CL_DEVICE_MAX_WORK_GROUP_SIZE, Size(MAX_GROUP_SIZE)),
        (CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, Size(get_preferred_multiple())),
        (CL_DEVICE_MAX_NUM_SUB_GROUPS, Uint(MAX_GROUP_SIZE as u32 / SUB_GROUP_SIZES[0])),
        (CL_DEVICE_SUB_GROUP_SIZES_INTEL, Sizes(SUB_GROUP_SIZES.map(|size| size as usize).into())),
        (CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, true.into()),
        (CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, true.into()),
        (CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, true.into()),
        (CL_DEVICE_MAX_PARAMETER_SIZE, Size(4096)),
        (CL_DEVICE_PRINTF_BUFFER_SIZE, Size(1 << 20)),
        (CL_DEVICE_EXECUTION_CAPABILITIES, Ulong(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL)),
        (CL_DEVICE_QUEUE_PROPERTIES, Ulong(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)),
        (CL_DEVICE_PROFILING_TIMER_RESOLUTION, Size(1)),
        (CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, true.into()),
        (CL_DEVICE_PARTITION_MAX_SUB_DEVICES, Uint(compute_unit_count)),
        (CL_DEVICE_PARTITION_PROPERTIES, Sizes(partitions)),
        (CL_DEVICE_PARTITION_AFFINITY_DOMAIN, Ulong(0)),
        (CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, Ulong(atomics)),
        (CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, Ulong(atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM)),
    ]
}

fn get_arithmetic_info() -> Vec<(u32, Info)> {
    let ieee =
        CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
    // A struct of six `cl_bool`s, one for each kind of product: whether the processor has an instruction for it.
    let dot_products = Sizes(vec![usize::from(clove_target::Target::detect_host().has_dot_product) * (1 << 32 | 1); 3]);
    let mut values = vec![
        (CL_DEVICE_SINGLE_FP_CONFIG, Ulong(ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)),
        (CL_DEVICE_DOUBLE_FP_CONFIG, Ulong(ieee)),
        (CL_DEVICE_HALF_FP_CONFIG, Ulong(ieee)),
        (CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, Ulong(FLOAT_ATOMIC_CAPABILITIES)),
        (CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, Ulong(FLOAT_ATOMIC_CAPABILITIES)),
        (CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, Ulong(0)),
        (
            CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES,
            Ulong(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED),
        ),
        (CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT, dot_products.clone()),
        (CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED, dot_products),
    ];
    let widths = [
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR,
        CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,
        CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT,
        CL_DEVICE_NATIVE_VECTOR_WIDTH_INT,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG,
        CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,
        CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE,
        CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF,
        CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF,
    ];
    // Lanes are work-items, so each work-item computes with scalars, as on most GPUs.
    values.extend(widths.map(|key| (key, Uint(1))));
    values
}

fn get_memory_info() -> Vec<(u32, Info)> {
    let capacity = Room::capacity() as u64;
    let max_allocation_size = (capacity / 2).min(MAX_MEMORY_SIZE as u64);
    vec![
        (CL_DEVICE_ADDRESS_BITS, Uint(usize::BITS)),
        (CL_DEVICE_ENDIAN_LITTLE, cfg!(target_endian = "little").into()),
        (CL_DEVICE_HOST_UNIFIED_MEMORY, true.into()),
        (CL_DEVICE_GLOBAL_MEM_SIZE, Ulong(capacity)),
        (CL_DEVICE_MAX_MEM_ALLOC_SIZE, Ulong(max_allocation_size)),
        (CL_DEVICE_MEM_BASE_ADDR_ALIGN, Uint(1024)),
        (CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, Uint(128)),
        (CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, Uint(CL_READ_WRITE_CACHE)),
        (CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, Uint(64)),
        (CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, Ulong(clove_sys::get_cache_size() as u64)),
        (CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, Ulong(max_allocation_size.min(LOCAL_MEMORY_SIZE))),
        (CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, true.into()),
        (CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, Size(MAX_STATIC_BYTES as usize)),
        (CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, Size(MAX_STATIC_BYTES as usize)),
        (CL_DEVICE_MAX_CONSTANT_ARGS, Uint(128)),
        (CL_DEVICE_LOCAL_MEM_TYPE, Uint(CL_GLOBAL)),
        (CL_DEVICE_LOCAL_MEM_SIZE, Ulong(LOCAL_MEMORY_SIZE)),
        (CL_DEVICE_IMAGE_SUPPORT, true.into()),
        (CL_DEVICE_MAX_READ_IMAGE_ARGS, Uint(128)),
        (CL_DEVICE_MAX_WRITE_IMAGE_ARGS, Uint(128)),
        (CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, Uint(128)),
        (CL_DEVICE_MAX_SAMPLERS, Uint(128)),
        (CL_DEVICE_IMAGE2D_MAX_WIDTH, Size(1 << 16)),
        (CL_DEVICE_IMAGE2D_MAX_HEIGHT, Size(1 << 16)),
        (CL_DEVICE_IMAGE3D_MAX_WIDTH, Size(4096)),
        (CL_DEVICE_IMAGE3D_MAX_HEIGHT, Size(4096)),
        (CL_DEVICE_IMAGE3D_MAX_DEPTH, Size(4096)),
        (CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, Size(4096)),
        (CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, Size((max_allocation_size as usize / 16).min(1 << 27))),
    ]
}

fn get_unsupported_feature_info() -> Vec<(u32, Info)> {
    let counts = [
        CL_DEVICE_ERROR_CORRECTION_SUPPORT,
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT,
        CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT,
        CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE,
        CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE,
        CL_DEVICE_MAX_ON_DEVICE_QUEUES,
        CL_DEVICE_MAX_ON_DEVICE_EVENTS,
        CL_DEVICE_PIPE_SUPPORT,
        CL_DEVICE_MAX_PIPE_ARGS,
        CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS,
        CL_DEVICE_PIPE_MAX_PACKET_SIZE,
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT,
        CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT,
        CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT,
    ];
    let bits =
        [CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, CL_DEVICE_SVM_CAPABILITIES];
    let groups: [(&[u32], Info); 4] = [
        (&counts, Uint(0)),
        (&bits, Ulong(0)),
        (&[CL_DEVICE_BUILT_IN_KERNELS, CL_DEVICE_IL_VERSION], "".into()),
        (&[CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, CL_DEVICE_ILS_WITH_VERSION], Versions(Vec::new())),
    ];
    groups.iter().flat_map(|(keys, value)| keys.iter().map(|&key| (key, value.clone()))).collect()
}

/// The language's, and the one that is the API's alone.
fn list_extensions() -> Vec<&'static str> {
    [EXTENSIONS, &["cl_khr_icd"]].concat()
}

fn list_extension_versions() -> Info {
    let get_major = |name| if name == "cl_khr_integer_dot_product" { 2 } else { 1 };
    Versions(list_extensions().into_iter().map(|name| (name.into(), make_version(get_major(name), 0, 0))).collect())
}

fn attach_version(names: &[&str], version: u32) -> Info {
    Versions(names.iter().map(|&name| (name.into(), version)).collect())
}

/// Four registers of `float`, the widest that kernels are compiled for.
pub fn get_preferred_multiple() -> usize {
    get_register_size()
}

fn get_register_size() -> usize {
    clove_target::Target::detect_host().register_size as usize
}
