//! How values, variables and jumps cross the boundary of an outlined function.

use crate::Context;
use crate::builder::{Builder, Cloner, jump};
use clove_ir::{
    Block, Compare, Environment, Function, FunctionId, Instruction, Label, Op, Opcode, Shape, Stmt, Type, Value,
    Values, Variable,
};
use clove_opt::analysis::{find_escaping_jumps, for_each_use};
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

/// The function takes `inputs` and then the `variables`. It returns which of `targets` it jumps to, counting from 1,
/// then `outputs`, then the arguments for each of `targets`, and then the `variables`.
pub struct Interface {
    inputs: Values,
    outputs: Values,
    targets: Vec<Label>,
    /// Those that the rest of the caller uses too.
    variables: Vec<Variable>,
}

pub fn find_variable(stmt: &Stmt) -> Option<Variable> {
    if let Stmt::Instruction(Instruction { opcode: Opcode::Get(it) | Opcode::Set(it), .. }) = stmt {
        Some(*it)
    } else {
        None
    }
}

impl Interface {
    /// Also subtracts the uses in `block` from the counts.
    pub fn compute(
        function: &Function,
        block: &Block,
        use_counts: &mut SecondaryMap<Value, u32>,
        variable_use_counts: &mut SecondaryMap<Variable, u32>,
    ) -> Self {
        let (mut visited, mut variables, mut inputs) = (FxHashSet::<Value>::default(), Vec::new(), Values::new());
        block.walk(&mut |stmt| {
            visited.extend(
                function.results(stmt).iter().chain(stmt.head().iter().flat_map(|&head| &function.labels[head])),
            );
            variables.extend(find_variable(stmt).inspect(|&variable| variable_use_counts[variable] -= 1));
        });
        for stmt in &block.stmts {
            for_each_use(function, stmt, |value| {
                use_counts[value] -= 1;
                let op = function.op(value);
                if visited.insert(value)
                    && (!op.is_leaf() || matches!(op, Op::Environment(Environment::VariableAddress(_))))
                {
                    inputs.push(value);
                }
            });
        }
        let outputs = block
            .stmts
            .iter()
            .flat_map(|stmt| function.results(stmt))
            .copied()
            .filter(|&it| use_counts[it] > 0)
            .collect();
        variables.retain(|&variable| variable_use_counts[variable] > 0);
        variables.sort_by_key(|variable| variable.as_u32());
        variables.dedup();
        Self { inputs, outputs, targets: find_escaping_jumps(&block.stmts), variables }
    }

    /// Returns the caller's values that correspond to the results between the first one and the variables.
    fn list_results(&self, function: &Function) -> Values {
        self.outputs.iter().chain(self.targets.iter().flat_map(|&target| &function.labels[target])).copied().collect()
    }

    pub fn build_callee(&self, source: &Function, context: &Context, block: &Block) -> Function {
        let builder = Builder::new(context, source, Function::new(&source.name, false));
        let mut callee =
            CalleeBuilder { interface: self, cloner: Cloner::new(&builder), variables: FxHashMap::default() };
        let body = builder.build_block(|| {
            let mut params = callee.cloner.redeclare(&self.inputs);
            for &variable in &self.variables {
                let (ty, length) = source.variables[variable];
                builder.set(
                    map_variable(&builder, &mut callee.variables, variable),
                    *params.push_mut(builder.declare(ty, Shape::new(length, None))),
                );
            }
            let mut results = builder.declare_like_source(&self.list_results(source));
            results.insert(0, builder.declare(Type::I32, Shape::Scalar));
            let done = builder.add_label(&results);
            builder.push(Stmt::Scope { body: callee.build_body(block, self.targets.len(), done), exit: done });
            results.extend(self.variables.iter().map(|variable| builder.get(callee.variables[variable])));
            let exit = builder.add_label(&builder.declare_like(&results));
            builder.with_function(|function| (function.params, function.exit) = (params, exit));
            jump(exit, &results)
        });
        builder.finish(body)
    }

    pub fn build_call(&self, function: &mut Function, callee: FunctionId) -> Vec<Stmt> {
        let create_instruction = |opcode, operands: &[Value], results: &[Value]| {
            Stmt::Instruction(Instruction { opcode, operands: operands.into(), results: results.into(), mask: None })
        };
        let mut declare_variables = || -> Values {
            let declare = |&variable: &Variable| {
                let (ty, length) = function.variables[variable];
                function.add_value(ty, Op::Bound, Shape::new(length, None))
            };
            self.variables.iter().map(declare).collect()
        };
        let (old_values, new_values) = (declare_variables(), declare_variables());
        let selector = function.add_value(Type::I32, Op::Bound, Shape::Scalar);
        self.outputs.iter().for_each(|&output| function.values[output].1 = Op::Bound);
        let (mut results, mut jumps) = ([&[selector], &self.outputs[..]].concat(), Vec::new());
        for (number, &target) in (1..).zip(&self.targets) {
            let params = function.labels[target].clone();
            let args: Values =
                params.iter().map(|&it| function.add_value(function.ty(it), Op::Bound, function.shape(it))).collect();
            let number = function.add_value(Type::I32, Op::Const(number), Shape::Scalar);
            let condition = function.add_value(Type::Bool, Op::Compare(Compare::Eq, selector, number), Shape::Scalar);
            jumps.extend([Stmt::Let(condition), function.create_conditional_jump(condition, target, &args)]);
            results.extend(args);
        }
        let gets = self
            .variables
            .iter()
            .zip(&old_values)
            .map(|(&it, &value)| create_instruction(Opcode::Get(it), &[], &[value]));
        let sets = self
            .variables
            .iter()
            .zip(&new_values)
            .map(|(&it, &value)| create_instruction(Opcode::Set(it), &[value], &[]));
        let (args, results) = (
            self.inputs.iter().chain(&old_values).copied().collect(),
            results.iter().chain(&new_values).copied().collect(),
        );
        gets.chain([Stmt::Call { results, function: callee, args, location: None }]).chain(sets).chain(jumps).collect()
    }
}

struct CalleeBuilder<'a> {
    interface: &'a Interface,
    cloner: Cloner<'a>,
    /// The callee's variable for each of the caller's.
    variables: FxHashMap<Variable, Variable>,
}

fn map_variable(builder: &Builder, variables: &mut FxHashMap<Variable, Variable>, source: Variable) -> Variable {
    let (ty, length) = builder.source.variables[source];
    *variables.entry(source).or_insert_with(|| builder.add_variable(ty, length))
}

impl CalleeBuilder<'_> {
    /// Returns `block` inside a scope for each of the first `target_count` targets. Every path jumps to `done`.
    fn build_body(&mut self, block: &Block, target_count: usize, done: Label) -> Block {
        let builder = self.cloner.builder;
        builder.build_block(|| {
            let defined: FxHashMap<Value, Value> = match self.interface.targets[..target_count].last() {
                Some(&target) => {
                    // The parameters of a loop head may be inputs too, so they keep their mapping.
                    let source_params = &builder.source.labels[target];
                    let params = builder.declare_like_source(source_params);
                    let exit = builder.add_label(&params);
                    self.cloner.map_label(target, exit);
                    builder.push(Stmt::Scope { body: self.build_body(block, target_count - 1, done), exit });
                    source_params.iter().copied().zip(params).collect()
                }
                None => {
                    self.clone_statements(block);
                    self.interface.outputs.iter().map(|&output| (output, self.cloner.get_value(output))).collect()
                }
            };
            let get_result = |value| match builder.source.shape(value).stride() {
                _ if let Some(&result) = defined.get(&value) => result,
                stride => builder.step(builder.constant(builder.source.ty(value), 0), stride.unwrap_or(0)),
            };
            let selector = builder.constant(Type::I32, target_count as i64);
            jump(
                done,
                &[selector]
                    .into_iter()
                    .chain(self.interface.list_results(builder.source).into_iter().map(get_result))
                    .collect::<Values>(),
            )
        })
    }

    fn clone_statements(&mut self, block: &Block) {
        let (builder, variables) = (self.cloner.builder, &mut self.variables);
        let mut replace = |cloner: &mut Cloner, stmt: &Stmt| {
            let Some(source) = find_variable(stmt) else { return false };
            let mut clone = cloner.remap(stmt.clone());
            if let Stmt::Instruction(Instruction { opcode: Opcode::Get(it) | Opcode::Set(it), .. }) = &mut clone {
                *it = map_variable(builder, variables, source);
            }
            builder.push(clone);
            true
        };
        block.stmts.iter().for_each(|stmt| self.cloner.clone_statement(stmt, &mut replace));
    }
}
