//! Functions: values, labels, and the tree of statements.
//!
//! A value is in scope from its definition to the end of its block, so whatever leaves a construct is an
//! argument of a jump. A jump goes only to a label of a construct around it, or to the function's exit.

use crate::{FunctionId, HostFunction, Instruction, Op, Shape, ShuffleId, SubGroupOp, Type, Variable, VectorAccess};
use borsh::{BorshDeserialize, BorshSerialize};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;
use strum::{Display, EnumString};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(u32);
entity_impl!(Label, "L");

pub type Values = SmallVec<Value, 4>;

#[derive(Clone, Debug, Hash)]
pub struct Function {
    pub name: String,
    /// Whether this is the copy of a kernel's function that a launch calls, whose parameters are the kernel's
    /// arguments.
    pub is_entry: bool,
    pub params: Values,
    /// A jump here returns. Its parameters are the results.
    pub exit: Label,
    pub body: Block,
    pub values: PrimaryMap<Value, (Type, Op)>,
    /// The parameters of each label, which receive a jump's arguments.
    pub labels: PrimaryMap<Label, Values>,
    /// The source line of each value. It is empty unless the program is built to be checked or profiled.
    locations: SecondaryMap<Value, Option<Location>>,
    /// That of the values that are added next.
    next_location: Option<Location>,
    /// This and the following tables are empty in scalar IR.
    shapes: SecondaryMap<Value, Shape>,
    /// The element type and the length of each.
    pub variables: PrimaryMap<Variable, (Type, u32)>,
    /// The lane indices of each shuffle.
    pub shuffles: PrimaryMap<ShuffleId, Vec<u32>>,
}

impl Function {
    /// Returns a function that has neither parameters nor labels yet. Its exit will be the first label.
    pub fn new(name: &str, is_entry: bool) -> Self {
        Self {
            name: name.into(),
            is_entry,
            params: Values::new(),
            exit: Label::from_u32(0),
            body: Block::default(),
            values: PrimaryMap::new(),
            labels: PrimaryMap::new(),
            locations: SecondaryMap::new(),
            next_location: None,
            shapes: SecondaryMap::new(),
            variables: PrimaryMap::new(),
            shuffles: PrimaryMap::new(),
        }
    }

    pub fn clone_without_body(&self) -> Self {
        Self {
            name: self.name.clone(),
            params: self.params.clone(),
            body: Block::default(),
            values: self.values.clone(),
            labels: self.labels.clone(),
            locations: self.locations.clone(),
            shapes: self.shapes.clone(),
            variables: self.variables.clone(),
            shuffles: self.shuffles.clone(),
            ..*self
        }
    }

    /// Adds a value. Analyses rely on its operands being older than it is.
    pub fn add_value(&mut self, ty: Type, op: Op, shape: Shape) -> Value {
        let value = self.values.push((ty, op));
        if shape != Shape::Scalar {
            self.shapes[value] = shape;
        }
        if self.next_location.is_some() {
            self.locations[value] = self.next_location;
        }
        value
    }

    /// Attributes the values that are added next to `location`. `None` keeps the previous one.
    pub fn set_location(&mut self, location: Option<Location>) {
        self.next_location = location.or(self.next_location);
    }

    /// Returns the source line of a statement, if the function has those of its values.
    pub fn get_location(&self, stmt: &Stmt) -> Option<Location> {
        match stmt {
            _ if self.locations.is_empty() => None,
            Stmt::Load { at, .. } | Stmt::Store { at, .. } | Stmt::Atomic { at, .. } => at.location,
            Stmt::Call { location, .. } | Stmt::HostCall { location, .. } => *location,
            Stmt::If { condition, .. } => self.locations[*condition],
            _ if stmt.exit().is_some() => None,
            _ => self.locations[*self.results(stmt).first()?],
        }
    }

    /// Returns an `if` that jumps to `target` or falls through.
    pub fn create_conditional_jump(&mut self, condition: Value, target: Label, args: &[Value]) -> Stmt {
        let exit = self.labels.push(Values::new());
        Stmt::If { condition, then: Block::from_jump(target, args), otherwise: Block::from_jump(exit, &[]), exit }
    }

    /// Returns a statement that can end a block without a jump. It stands for unreachable code.
    pub fn create_infinite_loop(&mut self) -> Stmt {
        let [head, exit] = [(); 2].map(|()| self.labels.push(Values::new()));
        Stmt::Loop { head, args: Values::new(), body: Block::from_jump(head, &[]), exit }
    }

    pub fn has_sub_group_operation(&self) -> bool {
        self.body.any(&|stmt| matches!(stmt, Stmt::SubGroup { .. }))
    }

    pub fn shape(&self, value: Value) -> Shape {
        self.shapes[value]
    }

    pub fn ty(&self, value: Value) -> Type {
        self.values[value].0
    }

    pub fn op(&self, value: Value) -> Op {
        self.values[value].1
    }

    pub fn constant(&self, value: Value) -> Option<u64> {
        if let Op::Const(bits) = self.op(value) { Some(bits) } else { None }
    }

    pub fn signed_constant(&self, value: Value) -> Option<i64> {
        self.constant(value).map(|bits| self.ty(value).sign_extend(bits))
    }

    pub fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.ty(value)).collect()
    }

    /// Returns the values that a statement reads, without those that its blocks read. A pointer comes first.
    pub fn operands(&self, stmt: &Stmt) -> Values {
        match stmt {
            Stmt::Let(value) => self.op(*value).operands(),
            Stmt::Load { at, .. } => at.operands().collect(),
            Stmt::Instruction(Instruction { operands, mask, .. }) => operands.iter().chain(mask).copied().collect(),
            Stmt::WorkItems { ends, .. } => SmallVec::from(*ends),
            Stmt::Store { at, values } | Stmt::Atomic { at, values, .. } => {
                at.operands().chain(values.iter().copied()).collect()
            }
            Stmt::Call { args, .. }
            | Stmt::HostCall { args, .. }
            | Stmt::SubGroup { args, .. }
            | Stmt::Loop { args, .. } => args.clone(),
            Stmt::If { condition, .. } => SmallVec::from([*condition]),
            Stmt::Barrier | Stmt::Fence | Stmt::Scope { .. } => SmallVec::new(),
        }
    }

    /// Returns the values that a statement defines for those after it.
    pub fn results<'a>(&'a self, stmt: &'a Stmt) -> &'a [Value] {
        match stmt {
            Stmt::Let(result) | Stmt::Atomic { result, .. } => std::slice::from_ref(result),
            Stmt::Load { results, .. }
            | Stmt::Call { results, .. }
            | Stmt::HostCall { results, .. }
            | Stmt::SubGroup { results, .. } => results,
            Stmt::Instruction(instruction) => &instruction.results,
            Stmt::If { exit, .. } | Stmt::Loop { exit, .. } | Stmt::Scope { exit, .. } => &self.labels[*exit],
            Stmt::WorkItems { .. } | Stmt::Store { .. } | Stmt::Barrier | Stmt::Fence => &[],
        }
    }
}

#[derive(Clone, Debug, Default, Hash)]
pub struct Block {
    pub stmts: Vec<Stmt>,
    /// `None` only if the last statement is a construct to whose exit nothing jumps.
    pub end: Option<Jump>,
}

impl Block {
    fn from_jump(target: Label, args: &[Value]) -> Self {
        Self { stmts: Vec::new(), end: Some(Jump { target, args: args.into() }) }
    }

    /// Visits every statement in source order, a construct before its contents.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        for stmt in &self.stmts {
            stmt.walk(visit);
        }
    }

    /// Returns whether any statement, at any depth, satisfies `predicate`.
    pub fn any(&self, predicate: &impl Fn(&Stmt) -> bool) -> bool {
        self.stmts.iter().any(|stmt| stmt.any(predicate))
    }

    /// Returns the number of statements at any depth.
    pub fn size(&self) -> usize {
        self.stmts.iter().map(|stmt| 1 + stmt.blocks().into_iter().map(Block::size).sum::<usize>()).sum()
    }

    /// Returns how deeply constructs nest.
    pub fn depth(&self) -> usize {
        self.stmts.iter().flat_map(Stmt::blocks).map(|block| 1 + block.depth()).max().unwrap_or(0)
    }

    pub fn walk_jumps<'a>(&'a self, visit: &mut impl FnMut(&'a Jump)) {
        self.stmts.iter().flat_map(Stmt::blocks).for_each(|block| block.walk_jumps(visit));
        self.end.iter().for_each(visit);
    }
}

#[derive(Clone, Debug, Hash)]
pub struct Jump {
    pub target: Label,
    pub args: Values,
}

#[derive(Clone, Debug, Hash)]
pub enum Stmt {
    /// Computes the value's [`Op`].
    Let(Value),
    /// Reads consecutive values of one type: all of them, or none and a fault.
    Load {
        results: Values,
        at: Access,
    },
    /// Writes consecutive values of one type: all of them, or none and a fault.
    Store {
        at: Access,
        values: Values,
    },
    /// Sequentially consistent, on an `I32` or `I64`, returning the old value. Faults if it is not aligned.
    Atomic {
        result: Value,
        op: AtomicOp,
        at: Access,
        values: Values,
    },
    /// Functions never recurse. The location stands in for those that the callee's accesses lack.
    Call {
        results: Values,
        function: FunctionId,
        args: Values,
        location: Option<Location>,
    },
    /// Has at most one result, an `I64`.
    HostCall {
        results: Values,
        function: HostFunction,
        args: Values,
        location: Option<Location>,
    },
    /// In scalar IR only.
    SubGroup {
        results: Values,
        op: SubGroupOp,
        args: Values,
    },
    /// Waits for the work-group's other work-items to reach a barrier or to finish.
    Barrier,
    /// Orders this work-item's accesses as other work-groups see them.
    Fence,
    /// Like the other constructs, it is followed by the next statement when something jumps to `exit`.
    If {
        condition: Value,
        then: Block,
        otherwise: Block,
        exit: Label,
    },
    /// Starts as if by a jump to `head` with `args`. Each later jump there runs the body again.
    Loop {
        head: Label,
        args: Values,
        body: Block,
        exit: Label,
    },
    Scope {
        body: Block,
        exit: Label,
    },
    /// Replaces barriers: runs `body` for each work-item of the work-group whose local ids are below `ends`, which are
    /// unsigned `I64`s. The code around it runs once for the work-group. No jump leaves it but to `exit`.
    WorkItems {
        ends: [Value; 3],
        body: Block,
        exit: Label,
    },
    /// In vector IR only.
    Instruction(Instruction),
}

impl Stmt {
    pub fn blocks(&self) -> SmallVec<&Block, 2> {
        match self {
            Stmt::If { then, otherwise, .. } => SmallVec::from([then, otherwise]),
            Stmt::Loop { body, .. } | Stmt::Scope { body, .. } | Stmt::WorkItems { body, .. } => SmallVec::from([body]),
            _ => SmallVec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> SmallVec<&mut Block, 2> {
        match self {
            Stmt::If { then, otherwise, .. } => SmallVec::from([then, otherwise]),
            Stmt::Loop { body, .. } | Stmt::Scope { body, .. } | Stmt::WorkItems { body, .. } => SmallVec::from([body]),
            _ => SmallVec::new(),
        }
    }

    /// Returns a clone whose blocks are the results of `map`.
    pub fn map_blocks(&self, mut map: impl FnMut(&Block) -> Block) -> Self {
        match *self {
            Stmt::If { condition, ref then, ref otherwise, exit } => {
                Stmt::If { condition, then: map(then), otherwise: map(otherwise), exit }
            }
            Stmt::Loop { head, ref args, ref body, exit } => {
                Stmt::Loop { head, args: args.clone(), body: map(body), exit }
            }
            Stmt::Scope { ref body, exit } => Stmt::Scope { body: map(body), exit },
            Stmt::WorkItems { ends, ref body, exit } => Stmt::WorkItems { ends, body: map(body), exit },
            _ => self.clone(),
        }
    }

    /// Returns the exit of a construct, followed by the head of a loop.
    pub fn labels_mut(&mut self) -> SmallVec<&mut Label, 2> {
        match self {
            Stmt::Loop { head, exit, .. } => SmallVec::from([exit, head]),
            Stmt::If { exit, .. } | Stmt::Scope { exit, .. } | Stmt::WorkItems { exit, .. } => SmallVec::from([exit]),
            _ => SmallVec::new(),
        }
    }

    /// Returns the results of a statement that is not a construct.
    pub fn results_mut(&mut self) -> &mut [Value] {
        match self {
            Stmt::Let(result) | Stmt::Atomic { result, .. } => std::slice::from_mut(result),
            Stmt::Load { results, .. }
            | Stmt::Call { results, .. }
            | Stmt::HostCall { results, .. }
            | Stmt::SubGroup { results, .. }
            | Stmt::Instruction(Instruction { results, .. }) => results,
            _ => &mut [],
        }
    }

    pub fn with_access(mut self, new: Access) -> Self {
        self.access_mut().into_iter().for_each(|at| *at = new);
        self
    }

    /// Returns the exit of a construct.
    pub fn exit(&self) -> Option<Label> {
        match self {
            Stmt::If { exit, .. }
            | Stmt::Loop { exit, .. }
            | Stmt::Scope { exit, .. }
            | Stmt::WorkItems { exit, .. } => Some(*exit),
            _ => None,
        }
    }

    /// Returns the head of a loop.
    pub fn head(&self) -> Option<Label> {
        if let Stmt::Loop { head, .. } = self { Some(*head) } else { None }
    }

    pub fn access_mut(&mut self) -> Option<&mut Access> {
        match self {
            Stmt::Load { at, .. } | Stmt::Store { at, .. } | Stmt::Atomic { at, .. } => Some(at),
            _ => None,
        }
    }

    /// Visits the operands of a statement that is not a `Let`, without those of its blocks.
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        if let Some(Access { pointer, offset, vector, .. }) = self.access_mut() {
            let optional = vector.mask.iter_mut().chain(vector.resolved.iter_mut().flatten());
            [pointer, offset].into_iter().chain(optional).for_each(&mut visit);
        }
        match self {
            Stmt::Store { values, .. } | Stmt::Atomic { values, .. } => values.iter_mut().for_each(visit),
            Stmt::Call { args, .. }
            | Stmt::HostCall { args, .. }
            | Stmt::SubGroup { args, .. }
            | Stmt::Loop { args, .. } => args.iter_mut().for_each(visit),
            Stmt::If { condition, .. } => visit(condition),
            Stmt::WorkItems { ends, .. } => ends.iter_mut().for_each(visit),
            Stmt::Instruction(Instruction { operands, mask, .. }) => operands.iter_mut().chain(mask).for_each(visit),
            Stmt::Let(_) | Stmt::Load { .. } | Stmt::Barrier | Stmt::Fence | Stmt::Scope { .. } => {}
        }
    }

    /// Returns whether this statement or one inside it satisfies `predicate`.
    pub fn any(&self, predicate: &impl Fn(&Stmt) -> bool) -> bool {
        predicate(self) || self.blocks().into_iter().any(|block| block.any(predicate))
    }

    pub fn access(&self) -> Option<&Access> {
        match self {
            Stmt::Load { at, .. } | Stmt::Store { at, .. } | Stmt::Atomic { at, .. } => Some(at),
            _ => None,
        }
    }

    /// Visits this statement and every one inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        visit(self);
        self.blocks().into_iter().for_each(|block| block.walk(visit));
    }
}

/// The address `offset` (an `I64`) bytes from `pointer`. It need not be aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub pointer: Value,
    pub offset: Value,
    pub volatile: bool,
    /// Whether it is part of a copy of an aggregate or by a built-in function, which may move uninitialized bytes.
    pub is_copy: bool,
    /// `None` in the built-in library, whose faults are reported at the call.
    pub location: Option<Location>,
    /// In code that runs several rows of work-items at once, the row for which a fault is reported.
    pub row: u8,
    pub vector: VectorAccess,
}

impl Access {
    pub fn new(pointer: Value, offset: Value, volatile: bool, location: Option<Location>) -> Self {
        Self { pointer, offset, volatile, is_copy: false, location, row: 0, vector: VectorAccess::default() }
    }

    fn operands(&self) -> impl Iterator<Item = Value> {
        [self.pointer, self.offset]
            .into_iter()
            .chain(self.vector.mask)
            .chain(self.vector.resolved.into_iter().flatten())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, BorshSerialize, BorshDeserialize)]
pub struct Location {
    /// An index into [`crate::Module::files`].
    pub file: u32,
    pub line: u32,
}

/// Each takes one value, but `CompareExchange` takes the expected value and then the new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum AtomicOp {
    Add,
    Sub,
    And,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    Exchange,
    CompareExchange,
}
