//! Error recovery, suggestions, optional warnings and wrong encodings.

use crate::{assert_rejected, build_with_options, wrap_in_kernel};
use clove_clc::{Options, build, decode_source};

/// Returns the line number and the message of each diagnostic.
fn list_diagnostics(source: &str, options: &str) -> Vec<String> {
    let log = build_with_options(source, options).map_or_else(|error| error.log, |output| output.log);
    let lines: Vec<&str> = log.lines().collect();
    let describe = |[message, location]: &[&str; 2]| {
        let line = location.trim().strip_prefix("--> <source>:")?.split(':').next()?;
        Some(format!("{line}: {}", message.split_once(": ")?.1))
    };
    lines.array_windows().filter_map(describe).collect()
}

#[test]
fn independent_errors_are_all_reported() {
    let source = "
        typedef struct { flaot weight; } Item;
        int twice(int value) { return 2 * vaule; }
        kernel void k(global int* out, global float* in) {
            int count = 1
            doubel total = 0;
            total += in[0];
            Item item;
            item.weight = total;
            if (cuont > 0) out[0] = twice(); else out[1] = in[0];
            for (int i = 0; i < limit; i++) {
                out[i] = get_globl_id(0) + i;
                barrier(CLK_LOCAL_MEM_FENSE);
            }
            switch (missing) { case 1: out.x = 1; }
            out[0] = limit + count;
        }
        void last() { break; }";
    let expected = [
        "2: unknown type 'flaot'; did you mean 'float'?",
        "3: 'vaule' is not declared; did you mean 'value'?",
        "5: expected ';'",
        "6: unknown type 'doubel'; did you mean 'double'?",
        "10: 'cuont' is not declared; did you mean 'count'?",
        "10: wrong number of arguments: 'twice' takes 1, not 0",
        "11: 'limit' is not declared",
        "12: the function 'get_globl_id' is not declared; did you mean 'get_global_id'?",
        "13: 'CLK_LOCAL_MEM_FENSE' is not declared; did you mean 'CLK_LOCAL_MEM_FENCE'?",
        "15: 'missing' is not declared",
        "15: 'global int*' has no member 'x'",
        "18: 'break' is not in a loop",
    ];
    assert_eq!(list_diagnostics(source, ""), expected);
}

#[test]
fn members_get_suggestions() {
    assert_rejected(&wrap_in_kernel("struct { int width; } s; s.widht = 1;"), "did you mean 'width'?");
    assert_rejected(&wrap_in_kernel("struct { int width; } s = {.Width = 1};"), "did you mean 'width'?");
}

#[test]
fn errors_have_a_limit() {
    let diagnostics = list_diagnostics(&wrap_in_kernel(&"*out = 1.0f % 2;\n".repeat(1000)), "");
    assert_eq!(diagnostics.len(), 21);
    assert_eq!(diagnostics[20], "22: too many errors; the rest of the program is not checked");
    assert_eq!(list_diagnostics(&wrap_in_kernel(&"*out = missing;\n".repeat(100)), "").len(), 1);
}

#[test]
fn wall_warns_of_likely_mistakes() {
    for (body, expected) in [
        ("int x; return x;", "'x' is uninitialized here [-Wuninitialized]"),
        ("int x; if (n) x = 1; return x;", "'x' may be uninitialized here"),
        ("float sum; for (int i = 0; i < n; i++) sum += i; return sum;", "'sum' is uninitialized"),
        ("int a[4]; if (n) return a[n]; return 0;", "'a' is uninitialized"),
        ("int i; while (i < n) i++; return 0;", "'i' is uninitialized"),
        ("if (n = 1) return 1; return 0;", "the condition is an assignment"),
        ("for (; n = 0;); return 0;", "[-Wparentheses]"),
        (
            "if (n) return 1; else if (n < 0) return 2;",
            "'f' can reach its end without returning a 'int' [-Wreturn-type]",
        ),
        ("while (1) if (n) break;", "can reach its end"),
        ("switch (n) { case 1: return 1; }", "can reach its end"),
    ] {
        let source = format!("int f(int n) {{ {body} }}");
        let warnings = list_diagnostics(&source, "-Wall");
        assert!(matches!(&warnings[..], [only] if only.contains(expected)), "{body}: {warnings:?}");
        assert!(build_with_options(&source, "-Wall -Werror").is_err());
        for options in ["", "-Wall -Wno-uninitialized -Wno-parentheses -Wno-return-type"] {
            assert_eq!(list_diagnostics(&source, options), [""; 0]);
        }
    }
}

#[test]
fn wall_accepts_correct_code() {
    for body in [
        "int x; if (n) x = 1; else x = 2; return x;",
        "int x; if (n) x = 1; else return 0; return x;",
        "int x; if (n) x = 1; return n ? x : 0;",
        "int x; if (1) x = 1; return x;",
        "int x; frexp(1.0f, &x); return x;",
        "int x; return sizeof(x);",
        "int x; if (n && (x = n) > 1) return x; return 0;",
        "int a[4]; for (int i = 0; i < 4; i++) a[i] = i; return a[n];",
        "int a[4]; vstore4((int4)n, 0, a); return a[0];",
        "int4 v; v.x = n; return v.x;",
        "int last, sum = 0; for (int i = 0; i < n; i++) { if (i) sum += last; last = i; } return sum;",
        "int x; for (int i = 0; i < n; i++) if (i == 0) x = 1; return x;",
        "int x; switch (n) { case 0: x = 1; break; default: x = 2; } return x;",
        "int x; goto set; use: return x; set: x = 1; goto use;",
        "if ((n = 1)) return 1; else return 0;",
        "for (;;) if (n) return 1;",
        "do { return 1; } while (n);",
        "switch (n) { case 1: return 1; default: return 2; }",
    ] {
        assert_eq!(list_diagnostics(&format!("int f(int n) {{ {body} }}"), "-Wall"), [""; 0], "{body}");
    }
}

#[test]
fn utf16_is_named() {
    let encoders = [("UTF-16LE", u16::to_le_bytes as fn(u16) -> [u8; 2]), ("UTF-16BE", u16::to_be_bytes)];
    for ((name, encode), mark) in encoders.into_iter().flat_map(|encoder| [(encoder, "\u{feff}"), (encoder, "")]) {
        let bytes: Vec<u8> = format!("{mark}kernel void k() {{}}").encode_utf16().flat_map(encode).collect();
        // Java replaces the bytes of the mark.
        for text in [decode_source(&bytes), String::from_utf8_lossy(&bytes).into()] {
            assert_rejected(&text, &format!("the source is encoded in {name}; save it as UTF-8"));
            let log = build("#include \"a.h\"", &Options::default(), &|_| Some(text.clone())).unwrap_err().log;
            assert!(log.contains(&format!("the header 'a.h' is encoded in {name}")), "{log}");
        }
    }
}
