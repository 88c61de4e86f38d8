//! Invalid programs and their diagnostics.

use crate::{assert_rejected, build_with_options, wrap_in_kernel};
use clove_clc::{Options, build};

#[test]
fn the_log_shows_the_line_and_a_caret() {
    let headers = |_: &str| Some("// Nothing here.\n\nint f() {\n    return 1 + missing;\n}".into());
    let log = build("#warning look out\n#include <a.h>", &Options::default(), &headers).unwrap_err().log;
    let expected = "\
warning: #warning look out
 --> <source>:1:2
  |
1 | #warning look out
  |  ^^^^^^^
error: 'missing' is not declared
 --> a.h:4:16
  |
4 |     return 1 + missing;
  |                ^^^^^^^
";
    assert_eq!(log, expected);
}

#[test]
fn options_suppress_warnings_or_make_them_errors() {
    for source in ["#warning text", "void f(int* p) { float* q = p; }"] {
        assert!(build_with_options(source, "").unwrap().log.starts_with("warning"));
        assert!(build_with_options(source, "-Werror").unwrap_err().log.starts_with("error"));
        assert_eq!(build_with_options(source, "-w -Werror").unwrap().log, "");
    }
}

#[test]
fn invalid_statements_are_diagnosed() {
    for (body, message) in [
        ("int a = 1 int b;", "expected ';'"),
        ("flaot x;", "unknown type 'flaot'"),
        ("int a; float a;", "'a' is already declared"),
        ("*out = 1f;", "'1f' is not a valid number"),
        ("*out = 99999999999999999999;", "too large"),
        ("undeclared(1);", "the function 'undeclared' is not declared"),
        ("count_work_items();", "the function 'count_work_items' is not declared"),
        ("__barrier();", "the function '__barrier' is not declared"),
        ("sub_group_commit_read_pipe(0);", "no optional built-in of that name is supported"),
        ("sin(1.0f, 2);", "no overload of 'sin' matches the argument types (float, int)"),
        ("max((int2)1, (int4)1);", "no overload of 'max' matches the argument types (int2, int4)"),
        ("as_long(1);", "no overload of 'as_long' matches the argument types (int)"),
        ("convert_int2((int4)1);", "no overload of 'convert_int2' matches the argument types (int4)"),
        ("(int2)1 + (float2)1;", "'+' cannot be applied to 'int2' and 'float2'"),
        ("(int2)1 * 0.5f;", "'*' cannot be applied to 'int2' and 'float'"),
        ("1.0f % 2;", "'%' cannot be applied"),
        ("float2 v = (int2)1;", "use convert_float2 or as_float2"),
        ("(int4)(1, 2);", "'int4' has 4 components, but 2 are given"),
        ("int2 v; v.z;", "'int2' has no member 'z'"),
        ("int2 v; v.xx = 1;", "the same component twice"),
        ("int2 v; &v.x;", "cannot take the address"),
        ("if ((int2)1);", "a condition must be a scalar"),
        ("const int a = 1; a++;", "read-only"),
        ("\"text\"[0] = 1;", "read-only"),
        ("*out + 1 = 2;", "cannot be assigned to"),
        ("uint* p = out;", "the address spaces differ"),
        ("(local uint*)out;", "the address spaces differ"),
        ("int a[*out];", "variable-length arrays"),
        ("int a[2] = {[2] = 1};", "has no element 2"),
        ("union { int a[], b; } list[] = {1};", "starts with an array without a length"),
        ("struct { int a[], b; } list[1 << 28] = {\"text\"};", "starts with an array without a length"),
        ("struct S s;", "'struct S' is an incomplete type"),
        ("struct { int a, a; } s;", "two members named 'a'"),
        ("local int a = 1;", "cannot have an initializer"),
        ("constant int a = *out;", "must be a constant"),
        ("static int a;", "must be 'constant'"),
        ("int a[] = {[3 ... 2] = 1};", "the range from 3 to 2 is empty"),
        ("int a[] = {[0 ... 1 << 28] = 1};", "the ranges of the initializer have more than the limit"),
        ("printf((global char*)out);", "the format of printf must be a string in constant memory"),
        ("generic int* p;", "the generic address space requires -cl-std=CL3.0"),
        ("long double d;", "the type 'long double' is not supported"),
        ("asm(\"nop\");", "inline assembly is not supported"),
        ("^{ };", "blocks are not supported"),
        ("break;", "not in a loop"),
        ("goto nowhere;", "use of an undefined label"),
        ("a: a: ;", "the label 'a' is already defined"),
        ("goto a; ({ a: ; });", "cannot jump into a statement expression"),
        ("switch (1) { case 1: case 2 - 1: ; }", "duplicate case"),
        ("switch (1) { default: default: ; }", "duplicate case"),
        ("printf(\"%v2d\", 1);", "does not match the format"),
        ("printf(\"%s\", out);", "%s requires a string in constant memory"),
    ] {
        assert_rejected(&wrap_in_kernel(body), message);
    }
}

#[test]
fn invalid_declarations_are_diagnosed() {
    for (source, message) in [
        (
            "int f(int); int g(int x) { return f(x); } int f(int x) { return g(x); } kernel void k() { f(1); }",
            "'f' is called recursively",
        ),
        ("int f(int); kernel void k() { f(1); }", "the function 'f' is declared but never defined"),
        (
            "extern constant int a; kernel void k(global int* p) { *p = a; }",
            "the variable 'a' is declared but never defined",
        ),
        ("void f() {} void f() {}", "'f' is already defined"),
        ("void f(int); void f(float);", "'f' was previously declared as 'void (int)'"),
        ("void f(int a) {} void g() { f(); }", "'f' takes 1, not 0"),
        ("#define O __attribute__((overloadable))\nO void f(long); O void f(char); void g() { f(1); }", "is ambiguous"),
        ("int (*f)(void);", "no function pointers"),
        ("void f() { f; }", "no function pointers"),
        ("void f(int, ...);", "no variadic functions"),
        ("struct S { int a : 1; };", "no bit-fields"),
        ("global int counter;", "mutable program-scope and static variables require -cl-std=CL3.0"),
        ("__attribute__((intel_reqd_sub_group_size(3))) kernel void k() {}", "one of [4, 8, 16, 32, 64], not 3"),
        ("constant int a;", "requires an initializer"),
        ("void f() { local int a; }", "cannot be 'local'"),
        ("kernel int k() {}", "a kernel must return 'void'"),
        ("kernel void k(int* p) {}", "must point to global, constant or local memory"),
        ("kernel void k(bool b) {}", "cannot have a parameter of type 'bool'"),
        ("kernel void k(read_only pipe int p) {}", "pipes are not supported"),
        (
            "kernel void k(write_only image2d_t i) { read_imagef(i, (int2)0); }",
            "argument types (write_only image2d_t, int2)",
        ),
        ("_Static_assert(0, \"why\");", "static assertion failed: why"),
        ("void f() {", "expected '}', but reached the end of the source"),
    ] {
        assert_rejected(source, message);
    }
}
