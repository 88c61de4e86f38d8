//! Random programs of loops, switches and gotos follow the same path as a simulation with unstructured jumps.

use crate::{build_module, run_kernel, wrap_in_kernel};
use fastrand::Rng;

const LABELS: usize = 4;
/// After this many tests every test fails. Every backward jump is guarded by one, so the program terminates.
const FUEL: u32 = 60;

#[derive(Clone, Copy)]
enum Instruction {
    Mark(u32),
    Jump(usize),
    JumpUnlessTest(usize),
    /// Jumps to the case for the trace modulo 4, or to the default, or else continues.
    Switch(usize),
}

/// The same program as source and as instructions.
struct Generator {
    rng: Rng,
    source: String,
    code: Vec<Instruction>,
    /// The instruction at each target. The first targets are the named labels.
    targets: Vec<Option<usize>>,
    /// The targets of each switch's cases 0 to 3 and of its default.
    switches: Vec<[Option<usize>; 5]>,
}

#[derive(Clone, Copy, Default)]
struct Context {
    depth: u32,
    break_to: Option<usize>,
    continue_to: Option<usize>,
    switch: Option<usize>,
}

impl Generator {
    fn create_target(&mut self) -> usize {
        self.targets.push(None);
        self.targets.len() - 1
    }

    fn bind_target(&mut self, target: usize) {
        self.targets[target] = Some(self.code.len());
    }

    fn emit(&mut self, text: &str, code: &[Instruction]) {
        self.source += text;
        self.code.extend(code);
    }

    fn generate_block(&mut self, context: Context) {
        self.source += "{ ";
        for _ in 0..self.rng.usize(1..7) {
            self.generate_statement(Context { depth: context.depth + 1, ..context });
        }
        self.source += "}\n";
    }

    fn generate_statement(&mut self, context: Context) {
        use Instruction::*;
        let (a, b, c) = (self.create_target(), self.create_target(), self.create_target());
        let (label, case) = (self.rng.usize(..LABELS), self.rng.usize(..5));
        let in_loop = Context { break_to: Some(c), continue_to: Some(b), ..context };
        match (self.rng.u32(..if context.depth < 4 { 14 } else { 9 }), context) {
            (0, _) if self.targets[label].is_none() => {
                self.source += &format!("l{label}: ");
                self.bind_target(label);
            }
            (1, _) => self.emit(&format!("if (TEST) goto l{label}; "), &[JumpUnlessTest(c), Jump(label)]),
            (2, _) if self.targets[label].is_none() => self.emit(&format!("goto l{label}; "), &[Jump(label)]),
            (3, Context { break_to: Some(to), .. }) => self.emit("break; ", &[Jump(to)]),
            (4, Context { continue_to: Some(to), .. }) => {
                self.emit("if (TEST) continue; ", &[JumpUnlessTest(c), Jump(to)])
            }
            (5..=7, Context { switch: Some(switch), .. }) if self.switches[switch][case].is_none() => {
                self.source += &if case == 4 { "default: ".into() } else { format!("case {case}: ") };
                self.switches[switch][case] = Some(c);
            }
            (9, _) => {
                self.emit("if (TEST) ", &[JumpUnlessTest(a)]);
                self.generate_block(context);
                self.code.push(Jump(c));
                self.bind_target(a);
                self.emit("else if (TEST) ", &[JumpUnlessTest(b)]);
                self.generate_block(context);
                self.emit("else ", &[Jump(c)]);
                self.bind_target(b);
                self.generate_block(context);
            }
            (10, _) => {
                self.bind_target(a);
                self.emit("for (; TEST; MARK(1)) ", &[JumpUnlessTest(c)]);
                self.generate_block(in_loop);
                self.bind_target(b);
                self.code.extend([Mark(1), Jump(a)]);
            }
            (11, _) => {
                self.bind_target(a);
                self.source += "do ";
                self.generate_block(in_loop);
                self.bind_target(b);
                self.emit("while (TEST); ", &[JumpUnlessTest(c), Jump(a)]);
            }
            (12, _) => {
                let switch = self.switches.len();
                self.switches.push([None; 5]);
                self.emit("switch (trace % 4) ", &[Switch(switch), Jump(c)]);
                self.generate_block(Context { break_to: Some(c), switch: Some(switch), ..context });
            }
            (13, _) => self.generate_block(context),
            _ => self.emit(&format!("MARK({a}); "), &[Mark(a as u32)]),
        }
        self.bind_target(c);
    }

    fn simulate(&self) -> u32 {
        let mark = |trace: u32, number: u32| (trace ^ number).wrapping_mul(2654435761).rotate_left(13);
        let (mut next, mut trace, mut tests) = (0, 1, 0);
        while let Some(&instruction) = self.code.get(next) {
            let target = match instruction {
                Instruction::Mark(number) => {
                    trace = mark(trace, number);
                    None
                }
                Instruction::Jump(target) => Some(target),
                Instruction::JumpUnlessTest(target) => {
                    (trace, tests) = (mark(trace, 7), tests + 1);
                    (trace % 2 == 0 || tests > FUEL).then_some(target)
                }
                Instruction::Switch(switch) => self.switches[switch][trace as usize % 4].or(self.switches[switch][4]),
            };
            next = target.map_or(next + 1, |target| self.targets[target].unwrap());
        }
        trace
    }
}

#[test]
fn random_jumps_match_the_simulation() {
    for seed in 0..3000 {
        let (rng, targets) = (Rng::with_seed(seed), vec![None; LABELS]);
        let mut generator = Generator { rng, source: String::new(), code: Vec::new(), targets, switches: Vec::new() };
        // A greater initial depth generates flatter programs, whose jumps need no label dispatch.
        (0..8).for_each(|_| generator.generate_statement(Context { depth: seed as u32 % 5, ..Context::default() }));
        for label in 0..LABELS {
            if generator.targets[label].is_none() {
                generator.source += &format!("l{label}: ");
                generator.bind_target(label);
            }
        }
        let source = format!(
            "#define MARK(number) (trace = rotate((trace ^ number) * 2654435761u, 13u))
             #define TEST (MARK(7) % 2 & ++tests <= {FUEL})\n{}",
            wrap_in_kernel(&format!("uint trace = 1, tests = 0; {} *out = trace;", generator.source))
        );
        assert_eq!(run_kernel(&build_module(&source)), generator.simulate(), "seed {seed}:\n{source}");
    }
}

#[test]
fn structured_jumps_need_no_dispatch_variable() {
    let body = "again: for (;;) { if (++*out < 3) goto again; if (*out < 5) continue; goto done; } *out = 0; done:";
    let module = build_module(&wrap_in_kernel(body));
    assert_eq!((run_kernel(&module), module.objects.len()), (5, 1));
}
