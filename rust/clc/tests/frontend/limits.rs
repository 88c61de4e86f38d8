//! Large programs build within `STACK_SIZE`, and those above a limit are rejected.

use crate::{assert_rejected, build_module, build_with_options, run_kernel, run_with_large_stack, wrap_in_kernel};
use clove_clc::Options;

fn repeat_lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn long_programs_lower_to_shallow_ir() {
    const COUNT: usize = 20_000;
    let end = "x = 7;";
    for (body, expected) in [
        (repeat_lines(COUNT, |n| format!("uint v{n} = x; x = max(v{n}, 0u) + 1;\n")), COUNT + 1),
        (format!("x = 0{};", " + x".repeat(COUNT)), COUNT),
        (format!("float f = x; x = 0{};", " + f * f".repeat(COUNT)), COUNT),
        (format!("x = x{};", " && x".repeat(COUNT)), 1),
        (format!("x++{};", ", x++".repeat(COUNT)), COUNT + 2),
        (repeat_lines(COUNT, |n| format!("if (x == {n} + 2) x = 0; else ")) + end, 7),
        (format!("switch (x) {{ {} }}", repeat_lines(COUNT, |n| format!("case {n}: x += {n}; break;"))), 2),
        (format!("switch (x) {{ {} }}", repeat_lines(COUNT, |n| format!("case {n}: x++;"))), COUNT),
        (repeat_lines(COUNT, |n| format!("if (x > 2) goto l{n}; x++; l{n}: ")) + ";", 3),
        (
            repeat_lines(COUNT, |n| format!("if (x == {n}) goto l{n};"))
                + &repeat_lines(COUNT, |n| format!("l{n}: x++;")),
            COUNT,
        ),
        (format!("uint a[] = {{ {} }}; x = a[x + 9];", repeat_lines(COUNT, |n| format!("{n},"))), 10),
    ] {
        run_with_large_stack(|| {
            let module = build_module(&wrap_in_kernel(&format!("uint x = *out + 1; {body} *out = x;")));
            assert!(module.functions.values().all(|function| function.body.depth() < 12), "{}", &body[..60]);
            assert_eq!(run_kernel(&module) as usize, expected, "{}", &body[..60]);
        });
    }
}

#[test]
fn nesting_builds_or_is_rejected_at_any_depth() {
    for (before, open, middle, close, after) in [
        ("*out = ", "(", "1", ")", ";"),
        ("*out = ", "- ", "*out", "", ";"),
        ("*out = ", "(uint)(float)", "*out", "", ";"),
        ("*out = ", "1 + 2 * (", "*out", ")", ";"),
        ("*out = ", "out[", "0", "]", ";"),
        ("*out = ", "*out ? 1 : ", "2", "", ";"),
        ("*out = ", "({", "1", ";})", ";"),
        ("*out = ", "sizeof ", "1", "", ";"),
        ("uint2 v = ", "abs(", "(uint2)*out", ")", ";"),
        ("uint2 v = ", "as_uint2(as_ulong(", "(uint2)*out", "))", ";"),
        ("uint2 v; v", ".xy", "", "", ";"),
        ("", "*out += ", "1", "", ";"),
        ("", "{", "", "}", ""),
        ("", "if (*out) ", ";", "", ""),
        ("", "while (*out) ", ";", "", ""),
        ("", "switch (*out) case 1: ", ";", "", ""),
        ("int a = ", "{", "1", "}", ";"),
        ("int ", "(", "a", ")", ";"),
        ("int ", "*", "a", "", ";"),
        ("int a", "[1]", " = {1}", "", ";"),
        ("", "struct {", "int a;", "} a;", ""),
        ("", "typeof(", "int", ")", " a;"),
        ("#define F(x) x\n", "F(", "1", ")", ";"),
        ("#if ", "(", "1", ")", "\n#endif"),
    ] {
        let source =
            |depth| wrap_in_kernel(&[before, &open.repeat(depth), middle, &close.repeat(depth), after].concat());
        run_with_large_stack(|| {
            build_module(&source(256));
            for depth in [340, 510, 1020] {
                assert!(
                    build_with_options(&source(depth), "")
                        .err()
                        .is_none_or(|error| error.log.contains("nesting is deeper"))
                );
            }
            assert_rejected(&source(2000), "nesting is deeper than the limit");
        });
    }
}

#[test]
fn programs_above_a_limit_are_rejected() {
    let chain = |first: &str, line: fn(usize, usize) -> String, count| {
        first.to_string() + &repeat_lines(count, |n| line(n, n + 1))
    };
    for (source, message) in [
        (" ".repeat((64 << 20) + 1), "larger than the limit of 64 MiB"),
        (chain("#define M0\n", |a, b| format!("#define M{b} M{a} M{a}\n"), 40) + "M40", "macros expand to more"),
        (
            format!("#define D(x) P(x, x)\n#define P(a, b) a ## b\n{}a{}", "D(".repeat(40), ")".repeat(40)),
            "macros expand to more",
        ),
        (chain("typedef int T0;", |a, b| format!("typedef struct {{ T{a} a; }} T{b};"), 2000), "nesting is deeper"),
        (wrap_in_kernel(&format!("out{};", " - out + out".repeat(20_000))), "nesting is deeper"),
        (
            chain("void f0() {}", |a, b| format!("void f{b}() {{ f{a}(); }}"), 300) + &wrap_in_kernel("f300();"),
            "calls are nested deeper",
        ),
        (wrap_in_kernel("long a[1 << 20][1 << 20];"), "larger than the limit of 4 GiB"),
        (wrap_in_kernel("constant int a[1 << 28] = {1}; *out = a[*out];"), "variables are larger than the limit"),
    ] {
        run_with_large_stack(|| assert_rejected(&source, message));
    }
}

#[test]
fn unbounded_inclusion_is_rejected() {
    let log =
        |headers: clove_clc::Headers| clove_clc::build("#include <x>", &Options::default(), headers).unwrap_err().log;
    assert!(log(&|_| Some("#include <x>".into())).contains("headers are nested deeper than the limit of 200"));
    let doubling = |name: &str| Some(format!("#include <x{name}>\n").repeat(if name.len() < 40 { 2 } else { 0 }));
    assert!(log(&doubling).contains("larger than the limit of 64 MiB"));
}

#[test]
fn calls_are_not_inlined() {
    let doubling = repeat_lines(100, |n| format!("int f{}(int x) {{ return f{n}(x) + f{n}(x + 1); }}", n + 1));
    let module =
        build_module(&format!("int f0(int x) {{ return x; }} {doubling} {}", wrap_in_kernel("*out = f100(1);")));
    assert_eq!(module.functions.len(), 102);
}
