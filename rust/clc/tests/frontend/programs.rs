//! Tests of linking and of kernel metadata.

use crate::{build_module, build_with_options, run_kernel, wrap_in_kernel};
use clove_clc::{Options, Unit, check_unit, link, preprocess};
use clove_ir::{Module, ParameterKind, Space, Stmt, Type};

fn link_all(sources: &[&str]) -> Result<Module, String> {
    let options = &Options::default();
    let texts: Vec<_> = sources.iter().map(|source| preprocess(source, options, &|_| None).unwrap().value).collect();
    let units: Vec<_> = texts.iter().map(|text| Unit { text, options }).collect();
    units.iter().for_each(|&unit| drop(check_unit(unit).unwrap()));
    link(&units, clove_clc::Annotations::None).map(|output| output.value).map_err(|error| error.log)
}

#[test]
fn units_share_external_symbols() {
    let header =
        "typedef struct { int a; } S; extern constant int table[]; S other(S); inline int both() { return 1; }";
    let body = wrap_in_kernel("*out = other((S){own()}).a + table[1] + both();");
    let first = format!("{header} static int own() {{ return 10; }} {body}");
    let second = format!(
        "{header} constant int table[] = {{0, 4000}}; static int own() {{ return 200; }}
         S other(S s) {{ s.a += own() + both(); return s; }}"
    );
    assert_eq!(run_kernel(&link_all(&[&first, &second]).unwrap()), 4212);
}

#[test]
fn conflicting_units_are_rejected() {
    let caller = "int f(int); kernel void k() { f(1); }";
    for (sources, message) in [
        (["void f() {}", "void f() {}"], "'f' is defined more than once"),
        (["constant int a = 1;", "constant int a = 1;"], "'a' is defined more than once"),
        ([caller, "static int f(int x) { return x; }"], "'f' is declared but never defined"),
        ([caller, "int f(float x) { return x; }"], "'f' is defined as 'int (float)'"),
    ] {
        let log = link_all(&sources).unwrap_err();
        assert!(log.contains(message), "{log}");
    }
}

#[test]
fn kernels_have_metadata() {
    let module = build_module(
        "typedef float real; struct S { long a, b; };
         void unused() {}
         kernel __attribute__((reqd_work_group_size(2 * 4, 1, 1), vec_type_hint(float4)))
         void k(global const real* restrict a, volatile local unsigned* b, constant int* constant* c,
                float3 d, struct S e) {
             local short tile[10];
             tile[0] = 1;
         }",
    );
    let [kernel] = &module.kernels[..] else { panic!("there is one kernel") };
    assert_eq!((module.functions.len(), kernel.local_size, kernel.required_local_size), (1, 20, Some([8, 1, 1])));
    assert_eq!(kernel.attributes, "reqd_work_group_size(8,1,1) vec_type_hint(float4)");
    let described = kernel.parameters.iter().map(|it| (&*it.type_name, it.is_const, it.is_restrict, it.is_volatile));
    let plain = |name| (name, false, false, false);
    let expected = [("real*", true, true, false), ("uint*", false, false, true), ("int**", true, false, false)];
    assert_eq!(described.collect::<Vec<_>>(), [&expected[..], &[plain("float3"), plain("struct S")]].concat());
    assert!(matches!(kernel.parameters[1].kind, ParameterKind::Pointer { space: Space::Local, .. }));
    assert_eq!(kernel.parameters[3].kind, ParameterKind::Value { ty: Type::F32, count: 3, size: 16 });
    assert!(matches!(kernel.parameters[4].kind, ParameterKind::Struct { size: 16, .. }));
}

#[test]
fn local_size_counts_each_called_kernel_once() {
    let module = build_module(
        "kernel void inner() { local int a[4]; a[0] = 1; }
         void middle() { inner(); get_local_id(0); }
         kernel void outer() { local char b[3]; b[0] = 1; middle(); inner(); }",
    );
    assert_eq!(module.kernels.iter().map(|kernel| kernel.local_size).collect::<Vec<_>>(), [16, 19]);
}

#[test]
fn accesses_keep_their_source_locations() {
    let module =
        build_module("#define STORE *out = \\\n 1\n#line 100 \"x.cl\"\nkernel void k(global int* out) {\n\nSTORE;\n}");
    let location = module.functions.values().flat_map(|it| &it.body.stmts).find_map(Stmt::access).unwrap().location;
    assert_eq!(location.map(|it| (&*module.files[it.file as usize], it.line)), Some(("x.cl", 102)));
}

#[test]
fn constants_can_be_single_precision() {
    let source = wrap_in_kernel("*out = sizeof 1.0;");
    assert_eq!(run_kernel(&build_with_options(&source, "-cl-single-precision-constant").unwrap().value), 4);
}

#[test]
fn opaque_types_have_a_size() {
    for (expression, expected) in [
        ("sizeof(image2d_t)", 8),
        ("sizeof(write_only image3d_t)", 8),
        ("_Alignof(image1d_t)", 8),
        ("sizeof(sampler_t)", 4),
    ] {
        assert_eq!(run_kernel(&build_module(&wrap_in_kernel(&format!("*out = {expression};")))), expected);
    }
    build_module("kernel void k(global int* out, read_only image2d_t image) { *out = sizeof image; }");
}

#[test]
fn the_benchmarks_build_without_warnings() {
    let paths: Vec<_> = glob::glob("../../benchmarks/kernels/main/*.cl").unwrap().collect();
    assert!(!paths.is_empty());
    for path in paths {
        let source = std::fs::read_to_string(path.unwrap()).unwrap();
        assert_eq!(build_with_options(&source, "-Werror").unwrap().value.kernels.len(), 1);
    }
}
