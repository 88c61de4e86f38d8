//! Generated programs that are very long or very deep, whose expected results are computed in Rust.

use crate::backend::Backend;
use crate::directives::Directives;
use crate::file;
use anyhow::Result;
use clove_clc::Options;
use libtest_mimic::Trial;

const WORK_ITEM_COUNT: u32 = 24;

/// Definitions, and statements that change `uint x`, which starts as the global id.
type Program = (String, String);

pub fn create_trials() -> Vec<Trial> {
    let tests: [(_, crate::Test); 8] = [
        ("straight_line", check_straight_line),
        ("exponential_inlining", check_exponential_inlining),
        ("nested_branches", || {
            check_deepest(|depth| nest_blocks("if (x++ % 7 < 7 + x % 2 * n) {", depth), |id, depth| id + depth)
        }),
        ("nested_loops", || {
            check_deepest(
                |depth| nest_blocks("for (uint end = ++x; x <= end; x += n) {", depth),
                |id, depth| id + 2 * depth,
            )
        }),
        ("nested_barriers", || {
            check_deepest(|depth| nest_blocks("if (x++ < 9999 * n) { barrier(0);", depth), |id, depth| id + depth)
        }),
        ("nested_expressions", || check_deepest(nest_expressions, |id, depth| id + depth)),
        ("nested_calls", || check_deepest(nest_calls, |id, depth| id + depth)),
        ("long_switch", check_long_switch),
    ];
    tests.map(|(name, test)| crate::create_trial(format!("large/{name}"), test)).into()
}

fn create_source((definitions, statements): &Program) -> String {
    let kernel = "kernel void large(global uint* out, uint n)";
    format!("{definitions}{kernel} {{\nuint x = get_global_id(0);\n{statements}\nout[get_global_id(0)] = x;\n}}")
}

/// The parameter `n` is 1.
fn check_program(program: &Program, result: impl Fn(u32) -> u32) -> Result<()> {
    let results: Vec<_> = (0..WORK_ITEM_COUNT).map(|id| result(id).to_string()).collect();
    let arguments =
        format!("//> out = uint[{WORK_ITEM_COUNT}]\n//> n = uint 1\n//> expect out = uint[] {}", results.join(" "));
    let mut directives =
        Directives::parse(&format!("//> launch large {WORK_ITEM_COUNT} local {WORK_ITEM_COUNT}\n{arguments}"))?;
    let module = clove_clc::build(&create_source(program), &Options::default(), &|_| None)?.value;
    file::check_launch(Backend::DEFAULT, &module, &directives.launches[0], &mut directives.memories)
}

/// Checks the deepest program of its kind that the front end accepts.
fn check_deepest(program: fn(u32) -> Program, result: fn(u32, u32) -> u32) -> Result<()> {
    let builds =
        |&depth: &u32| clove_clc::build(&create_source(&program(depth)), &Options::default(), &|_| None).is_ok();
    let depth = Vec::from_iter(1..2000).partition_point(builds) as u32;
    anyhow::ensure!((200..1999).contains(&depth), "the limit of nesting is {depth}");
    check_program(&program(depth), |id| result(id, depth))
}

fn nest_blocks(opening: &str, depth: u32) -> Program {
    (String::new(), format!("{opening}\n").repeat(depth as usize) + &"}".repeat(depth as usize))
}

fn nest_expressions(depth: u32) -> Program {
    let depth = depth as usize;
    (String::new(), format!("x = {}x{};", "(x < 99 && n ? 1 + ".repeat(depth), " : out[x])".repeat(depth)))
}

fn nest_calls(depth: u32) -> Program {
    let function = |level| format!("uint f{level}(uint x) {{ return x < 9999 ? f{}(x + 1) : 0; }}\n", level - 1);
    let functions: String = (1..=depth).map(function).collect();
    (format!("uint f0(uint x) {{ return x; }}\n{functions}"), format!("x = f{depth}(x);"))
}

fn check_straight_line() -> Result<()> {
    let steps = 0..20_000;
    let statements = steps.clone().map(|step| format!("x = x * 5 + (x >> {}) + {step};\n", step % 31 + 1)).collect();
    let next = |x: u32, step: u32| x.wrapping_mul(5).wrapping_add(x >> (step % 31 + 1)).wrapping_add(step);
    check_program(&(String::new(), statements), |id| steps.clone().fold(id, next))
}

/// Each of 60 functions calls the one below at two call sites, of which a work-item reaches one.
fn check_exponential_inlining() -> Result<()> {
    let function =
        |level| format!("uint f{level}(uint x) {{ return x & 4 ? f{0}(x * 3 + 1) : f{0}(x + {level}); }}\n", level - 1);
    let functions: String = (1..=60).map(function).collect();
    let next = |x: u32, level| if x & 4 != 0 { x.wrapping_mul(3).wrapping_add(1) } else { x.wrapping_add(level) };
    let program = (format!("uint f0(uint x) {{ return x; }}\n{functions}"), format!("x = f{}(x);", 60));
    check_program(&program, |id| (1..=60).rev().fold(id, next))
}

fn check_long_switch() -> Result<()> {
    let cases: String = (0..1000).map(|case| format!("case {case}: x = x * {case} + n; break;\n")).collect();
    check_program(&(String::new(), format!("switch (x * 5) {{\n{cases}}}")), |id| id * id * 5 + 1)
}
