use crate::Module;

fn verify_body(body: &str) -> Result<(), String> {
    let text =
        format!("f0 = function test(n: i32, flag: bool, lanes: i32x8, ids: i32x8+1, p: ptr) -> L0() {{ {body} }}");
    text.parse::<Module>().expect("the syntax is valid").verify()
}

#[test]
fn accepts_valid_scalar_and_vector_code() {
    let body = "if flag -> L1(merged: i32x8) { sum: i32x8+2 = add ids, ids  jump L1(sum) } else { jump L1(n) }
                mask: boolx8 = slt merged, n
                write(p, lanes) mask mask
                jump L0()";
    assert_eq!(verify_body(body), Ok(()));
}

#[test]
fn names_each_broken_rule() {
    for (body, expected) in [
        ("a: i32 = fadd n, n  jump L0()", "wrong types"),
        ("a: i64 = truncate n  jump L0()", "wrong types"),
        ("jump L0(n)", "do not match the label's parameters"),
        ("scope -> L1() { a: i32 = countones n  jump L1() }  b: i32 = countones a  jump L0()", "v5 is not in scope"),
        ("scope -> L1() { jump L1() }  jump L1()", "does not enclose the jump"),
        ("scope -> L1() { jump L1() }", "has no jump"),
        ("a: i32 = call f0(n)  jump L0()", "does not match its callee"),
        ("a: i32 = add lanes, n  jump L0()", "wrong types, shapes"),
        ("a: i32x8+3 = add ids, ids  jump L0()", "wrong types, shapes"),
        ("a: i32x4 = shuffle (0, 1, 2, 16) lanes, lanes  jump L0()", "wrong types, shapes"),
        ("a: boolx8 = slt lanes, n  if a -> L1() { jump L1() } else { jump L1() }  jump L0()", "wrong types, shapes"),
        ("a: boolx8 = slt lanes, n  b: i32x4 = read(p) mask a  jump L0()", "wrong types, shapes"),
        ("scope -> L1(a: i32x8+1) { jump L1(lanes) }  jump L0()", "do not match the label's parameters"),
    ] {
        let error = verify_body(body).expect_err(body);
        assert!(error.contains(expected), "{body}: {error}");
    }
}
