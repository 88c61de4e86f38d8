//! A kernel and its callees laid out as flat lists of steps, so that a work-item can stop anywhere.
//!
//! Functions never recurse, so every value of every function has one register of its own.

use clove_ir::{Block, Function, FunctionId, Label, Module, ObjectId, Op, Query, Stmt, Storage, Value, pointer};
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

pub struct Code<'a> {
    pub entry: FunctionId,
    pub functions: FxHashMap<FunctionId, FlatFunction<'a>>,
    /// The registers of a new work-item, with constants and addresses in place.
    pub registers: Vec<u64>,
    /// The registers that depend on the work-item's position, with their dimension.
    pub queries: Vec<(usize, Query, usize)>,
    /// The objects whose address is taken, and all constant and global ones, as one may point to another.
    pub variables: Vec<ObjectId>,
    pub has_sub_groups: bool,
}

pub struct FlatFunction<'a> {
    pub function: &'a Function,
    pub steps: Vec<Step<'a>>,
    /// The step that follows each label.
    pub targets: SecondaryMap<Label, usize>,
    /// For the head of each loop, the step after the loop.
    pub loop_ends: SecondaryMap<Label, usize>,
    first_register: usize,
}

#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// Any statement but a construct.
    Statement(&'a Stmt),
    Jump(Label, &'a [Value]),
    /// Goes to the given step if the condition is false.
    BranchIfFalse(Value, usize),
    Return,
}

impl<'a> Code<'a> {
    pub fn new(module: &'a Module, entry: FunctionId) -> Self {
        let mut code = Self {
            entry,
            functions: FxHashMap::default(),
            registers: vec![],
            queries: vec![],
            variables: vec![],
            has_sub_groups: false,
        };
        let mut worklist = vec![entry];
        while let Some(id) = worklist.pop() {
            if !code.functions.contains_key(&id) {
                let function = &module.functions[id];
                code.functions.insert(id, FlatFunction::new(function, code.registers.len()));
                code.add_registers(function);
                code.has_sub_groups |= function.has_sub_group_operation();
                function.body.walk(&mut |stmt| {
                    if let Stmt::Call { function, .. } = stmt {
                        worklist.push(*function);
                    }
                });
            }
        }
        let constants = module
            .objects
            .iter()
            .filter(|(_, object)| matches!(object.storage, Storage::Constant(_) | Storage::Global(_)));
        code.variables.extend(constants.map(|(id, _)| id));
        code.variables.sort();
        code.variables.dedup();
        code
    }

    fn add_registers(&mut self, function: &Function) {
        for &(_, op) in function.values.values() {
            let mut bits = 0;
            match op {
                Op::Const(constant) => bits = constant,
                Op::Address(object) => {
                    self.variables.push(object);
                    bits = pointer::to(object);
                }
                Op::Query(query, dimension) => self.queries.push((self.registers.len(), query, dimension.into())),
                _ => {}
            }
            self.registers.push(bits);
        }
    }
}

impl<'a> FlatFunction<'a> {
    fn new(function: &'a Function, first_register: usize) -> Self {
        let mut flat_function = Self {
            function,
            steps: Vec::new(),
            targets: SecondaryMap::new(),
            loop_ends: SecondaryMap::new(),
            first_register,
        };
        flat_function.add_block(&function.body);
        flat_function.targets[function.exit] = flat_function.steps.len();
        flat_function.steps.push(Step::Return);
        flat_function
    }

    pub fn get_register(&self, value: Value) -> usize {
        self.first_register + value.index()
    }

    fn add_block(&mut self, block: &'a Block) {
        for stmt in &block.stmts {
            match stmt {
                Stmt::If { condition, then, otherwise, .. } => {
                    let test = self.steps.len();
                    self.steps.push(Step::Return);
                    self.add_block(then);
                    self.steps[test] = Step::BranchIfFalse(*condition, self.steps.len());
                    self.add_block(otherwise);
                }
                Stmt::Loop { head, args, body, .. } => {
                    self.steps.push(Step::Jump(*head, args));
                    self.targets[*head] = self.steps.len();
                    self.add_block(body);
                    self.loop_ends[*head] = self.steps.len();
                }
                Stmt::Scope { body, .. } => self.add_block(body),
                _ => self.steps.push(Step::Statement(stmt)),
            }
            if let Some(exit) = stmt.exit() {
                self.targets[exit] = self.steps.len();
            }
        }
        self.steps.extend(block.end.iter().map(|jump| Step::Jump(jump.target, &jump.args)));
    }
}
