//! Tests of macros, conditionals, options and headers.

use crate::assert_rejected;
use clove_clc::{Headers, Options, decode_source, encode_source, preprocess};

/// Returns the preprocessed text without its directives, with one space between lines.
fn expand_with_options(source: &str, options: &str, headers: Headers) -> String {
    let output = preprocess(source, &Options::parse(options).unwrap(), headers);
    let text = output.unwrap_or_else(|error| panic!("{error}")).value;
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.collect::<Vec<_>>().join(" ")
}

fn expand(source: &str) -> String {
    expand_with_options(source, "", &|_| None)
}

#[test]
fn macros_expand() {
    for (source, expected) in [
        ("#define A B\n#define B A 1\nA", "A 1"),
        ("#define F(x) [x]\nF F (1) F((2,3)) F() F(F(4)) F(\n5\n)", "F [1] [(2,3)] [] [[4]] [5]"),
        ("#define F (x)\nF(1)", "(x)(1)"),
        ("#define F(x) x G\n#define G(y) F(y)\nF(1)(2)", "1 2 G"),
        ("#define ID(x) x\n#define SELF ID(SELF)\nID(ID(SELF))", "SELF"),
        ("#define CALL(f) f(1)\n#define G(x) x+x\nCALL(G)", "1 + 1"),
        ("#define MINUS -\n#define E\n-MINUS 1 +E+", "- - 1 + +"),
        (
            "#define S(x) #x\n#define X(x) S(x)\n#define N 3\nS(N) X(N) S( a  +\"\\n\" ) S()",
            r#""N" "3" "a +\"\\n\"" """#,
        ),
        ("#define P(a, b, c) a ## b ## c\n#define x1 9\nP(x, 1,) P(,,) P(,<,=) P(1 2,,3 4)", "9 <= 1 23 4"),
        ("#define V(a, ...) f(a, ## __VA_ARGS__)\nV(1) V(1,2,3)", "f(1) f(1,2,3)"),
        ("#define V(all...) #all all\nV(1, 2)", "\"1, 2\" 1, 2"),
        (
            "#define V(a, ...) f(a __VA_OPT__(,(0),) __VA_ARGS__)\n#define E\nV(1) V(1,E) V(1,2)",
            "f(1) f(1) f(1,(0), 2)",
        ),
        ("#define V(a, ...) a ## __VA_OPT__(1) b\nV(x) V(x, 0)", "x b x1 b"),
        (
            "#ident \"x\"\n#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA _Pragma(\"pop_macro(\\\"A\\\")\") A",
            "A 1",
        ),
        ("#define F(x) x\nF(\n#ifdef F\n1\n#else\n2\n#endif\n)", "1"),
        ("#define A 1\n#undef A\n#undef INT_MAX\nA INT_MAX UCHAR_MAX", "A INT_MAX 255"),
        ("__LINE__\n#line 40 \"x.cl\"\n__LINE__ __FILE__ __COUNTER__ __COUNTER__", "1 40 \"x.cl\" 0 1"),
        ("%:define J(a, b) a %:%: b\n??=define K 2\nJ(K, 1) <: K ??)", "K1 [ 2 ]"),
    ] {
        assert_eq!(expand(source), expected, "{source}");
    }
}

#[test]
fn byte_order_marks_and_line_endings_are_accepted() {
    let source =
        "\u{feff}#define A 1 \\\r\n + 2 // caf\u{e9} \\\r\n hidden\r\nA /* \u{4e16}\r\n */ lo\\ \nng\u{a0}__LINE__\0";
    assert_eq!(expand(source), "1 + 2 long 6");
}

#[test]
fn conditions_evaluate_to_true() {
    for condition in [
        "1 + 2 * 3 == 7 && -1 < 0 && -1 > 0u && 0xffffffff + 1 == 0x100000000 && -7 / 2 == -3 && -8 >> 1u == -4",
        "defined A && defined(A) && !defined B && !B && HAS_A && true && !false",
        "(1 || 1 / 0) && !(0 && 1 % 0) && (0 ? 1 / 0 : 'a') == 97 && ~0 == -1 && (1 ? -1 : 0u) > 0",
        "__OPENCL_C_VERSION__ == CL_VERSION_1_2 && cl_khr_fp64 && !defined __opencl_c_generic_address_space && __opencl_c_images",
        "defined __has_include && !__has_include(<absent.h>) && !__has_builtin(absent)",
    ] {
        let source = format!("#define A 0\n#define HAS_A defined(A)\n#if {condition}\nyes\n#endif");
        assert_eq!(expand(&source), "yes", "{condition}");
    }
    let nested = "#if 0\n#if 1\ndon't\n#else\n#bad\n#endif\n#elif 0\na\n#elif 1\nb\n#elif 1 / 0\nc\n#else\nd\n#endif";
    assert_eq!(expand(nested), "b");
}

#[test]
fn options_define_macros() {
    let options = r#"-DA -D B=2 -D'C(x)=x + 1' -DD="a b" -DE=\"s\" -DF -UF -cl-std=CL3.0 -cl-fast-relaxed-math"#;
    let source = "A B C(5) D E F __OPENCL_C_VERSION__ __FAST_RELAXED_MATH__";
    assert_eq!(expand_with_options(source, options, &|_| None), "1 2 5 + 1 a b \"s\" F 300 1");
}

#[test]
fn character_constants_in_options_keep_their_quotes() {
    for (options, expected) in [
        ("-D C='1'", "'1'"),
        ("-w  -DA='a'\t-DC=' '", "' '"),
        (r#"-DC={'\n','\'','\\','"','\101','\x41',L'a'}"#, r#"{'\n','\'','\\','"','\101','\x41',L'a'}"#),
        (r#"-DC="'ab'""#, "'ab'"),
        (r"-DC=\'1\'", "'1'"),
        ("-DC='16'", "16"),
        ("-DC='a + b'", "a + b"),
        ("-D 'C'=1", "1"),
        (r"-D 'C='\''1'\'", "'1'"),
    ] {
        assert_eq!(expand_with_options("C", options, &|_| None), expected, "{options}");
    }
    assert_eq!(Options::parse("-I 'a' -I b='c'"), Options::parse("-I a -I b=c"));
}

#[test]
fn include_paths_keep_backslashes_only_on_windows() {
    let (text, expected) = match cfg!(windows) {
        true => (r#"-I C:\a\ -Ib\c -I "d\e f\" -Dg=\h"#, "-I C:/a/ -Ib/c -I 'd/e f/' -Dg=h"),
        false => (r"-I a\ b -Ic\d", "-I 'a b' -Icd"),
    };
    assert_eq!(Options::parse(text).unwrap(), Options::parse(expected).unwrap());
}

#[test]
fn options_stored_in_shell_syntax_keep_their_meaning() {
    assert_eq!(Options::from_shell_syntax("-D C='1' -I 'a b'"), "-D C=1 -I \"a b\"");
    assert_eq!(Options::from_shell_syntax("-D C='16'  -w"), "-D C='16'  -w");
    let pieces = [" -D", " -DA=", "=", "'", "'", "'1'", "\"", "\\", " ", "\n", "x", "#", "$", "\u{e9}"];
    let (mut rng, mut converted_count) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let stored: String = (0..rng.usize(..8)).map(|_| rng.choice(pieces).unwrap()).collect();
        let stored = format!("-DA={stored}");
        if let Ok(expected) = Options::parse_shell_syntax(&stored) {
            let converted = Options::from_shell_syntax(&stored);
            assert_eq!(Options::parse(&converted), Ok(expected), "{stored}");
            converted_count += usize::from(converted != stored);
        }
    }
    assert!(converted_count > 100);
}

#[test]
fn decoding_source_is_lossless() {
    let pieces: [&[u8]; 7] = [b"a", b"\xe9", b"\xc3", b"\xa9", b"\xff", b"\xf4\x8f\xbf", "\u{10ffe9}".as_bytes()];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2_000 {
        let bytes: Vec<u8> = (0..rng.usize(..8)).flat_map(|_| rng.choice(pieces).unwrap()).copied().collect();
        assert_eq!(encode_source(&decode_source(&bytes)), bytes);
    }
}

#[test]
fn literals_keep_bytes_that_are_not_utf8() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("a.h"), b"\"\xe91\"").unwrap();
    let source = b"#define S(x) #x\n#if '\xe9' == -23 // \xe9\n#include <a.h>\n'\\\xe9' S(\"\xe9\" \xe9)\n#endif";
    let options = format!("-I {}", directory.path().display());
    assert_eq!(expand_with_options(&decode_source(source), &options, &|_| None), r#""\3511" '\351' "\"\351\" \351""#);
    assert_rejected(&decode_source(b"int caf\xe9;"), "unexpected byte 0xe9");
}

#[test]
fn tuning_options_of_other_vendors_are_ignored_with_a_warning() {
    let text = "-cl-no-signed-zero -cl-nv-verbose -cl-nv-maxrregcount=32 -cl-nv-opt-level=3\n";
    let log = crate::build_with_options("", &format!("-Werror -cl-intel-256-GRF-per-thread {text}")).unwrap().log;
    assert_eq!(log.lines().count(), 4, "{log}");
    assert!(log.contains("warning: the option '-cl-nv-verbose' is another vendor's, and is ignored"), "{log}");
    assert_eq!(crate::build_with_options("", &format!("-w {text}")).unwrap().log, "");
}

#[test]
fn invalid_options_are_diagnosed() {
    for (options, message) in [
        ("-w -fast", "unknown option '-fast'"),
        ("-cl-std=CL9.9", "unknown option '-cl-std=CL9.9'"),
        ("-clove-bounds=off", "unknown option '-clove-bounds=off'"),
        ("-I", "the option '-I' requires a value"),
        ("-I 'a b", "the options have an unterminated quote"),
    ] {
        assert_eq!(Options::parse(options).unwrap_err().to_string(), message);
    }
}

#[test]
fn headers_come_from_the_caller() {
    let headers = |name: &str| match name {
        "lib/a.h" => Some("#pragma once\n#include \"b.h\"\n#include \"../c.h\"\n__FILE__".into()),
        "lib/b.h" | "b.h" | "c.h" => Some("__FILE__".into()),
        _ => None,
    };
    let source = "#define NAME <lib/a.h>\n#include NAME\n#include \"lib/a.h\"\n__LINE__";
    assert_eq!(expand_with_options(source, "", &headers), r#""lib/b.h" "c.h" "lib/a.h" 4"#);
}

#[test]
fn headers_come_from_files() {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(root.path().join("my headers/inner")).unwrap();
    std::fs::write(root.path().join("my headers/inner/a.h"), b"// caf\xe9\n#include \"b.h\"\na").unwrap();
    std::fs::write(root.path().join("my headers/inner/b.h"), "#pragma once\nb").unwrap();
    let options = format!("-I \"{}/my headers\"", root.path().display());
    assert_eq!(expand_with_options("#include <inner/a.h>\n#include <inner/../inner/b.h>", &options, &|_| None), "b a");
}

#[test]
fn invalid_directives_are_diagnosed() {
    for (source, message) in [
        ("#include \"absent.h\"", "header 'absent.h' not found"),
        ("#error it won't do", "#error it won't do"),
        ("#if 1", "missing #endif"),
        ("#else", "#else without #if"),
        ("#if 1\n#else\n#elif 1\n#endif", "#elif after #else"),
        ("#if 1 2\n#endif", "unexpected '2'"),
        ("#if 1 / 0\n#endif", "division by zero"),
        ("#import x", "unknown directive '#import'"),
        ("#define F(a, a)", "invalid parameter"),
        ("#define F(a) #b", "'#' is not followed by a parameter"),
        ("#define F(a) a\nF(1, 2)", "takes 1, not 2"),
        ("#define F(a) a\nF(1", "missing ')'"),
        ("#define F(a) a ## /\nF(/)", "pasting '/' and '/'"),
        ("#define F(...) __VA_OPT__((1)", "__VA_OPT__ requires parenthesized tokens"),
        ("/* open", "unterminated comment"),
        ("\"open", "missing closing \""),
        ("int \u{201c}x;", "unexpected character"),
    ] {
        assert_rejected(source, message);
    }
}
