//! Finds the tuples of values that can be fused, and those for which that pays off.

use super::lanes::{Lane, Tracer, list_sources};
use crate::analysis::visit_with_frequency;
use clove_ir::{Function, Label, Op, Opcode, Shape, Stmt, Type, Value, Values};
use clove_opt::analysis::{find_sources, for_each_use};
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

const MAX_COMPONENT_COUNT: usize = 16;
/// Fused code must save this fraction of the instructions that it replaces.
const MIN_SAVING: f32 = 0.1;
/// Without mask registers, a shuffle of a mask takes several instructions.
const MASK_SHUFFLE_COST: f32 = 3.0;

/// One value for each component.
pub type Tuple = Values;

pub enum Node {
    /// The same operation on each component. It has a tuple for each operand.
    Operation(Vec<Tuple>),
    /// Parameters of one label.
    Parameters(Label),
}

#[derive(Default)]
pub struct Fusion {
    /// A tuple that is not here is shuffled together wherever it is needed.
    pub nodes: BTreeMap<Tuple, Node>,
    /// The shuffles that interleave a tuple, by their results.
    pub roots: FxHashMap<Value, Tuple>,
}

#[derive(Clone, Copy, Default)]
struct Definition {
    frequency: f32,
    /// The address of its block.
    block: usize,
    /// The label whose parameter it is.
    label: Option<Label>,
}

pub struct Planner<'a> {
    function: &'a Function,
    tracer: &'a Tracer<'a>,
    width: u32,
    definitions: SecondaryMap<Value, Definition>,
    sources: SecondaryMap<Value, Vec<Value>>,
    /// The values that use each, and `None` for each use by a statement with an effect.
    users: SecondaryMap<Value, Vec<Option<Value>>>,
}

impl<'a> Planner<'a> {
    pub fn new(function: &'a Function, tracer: &'a Tracer, width: u32) -> Self {
        let (mut definitions, mut users) = (SecondaryMap::new(), SecondaryMap::<_, Vec<_>>::new());
        visit_with_frequency(function, &mut |block, stmt, frequency| {
            let definition = Definition { frequency, block: std::ptr::from_ref(block).addr(), label: stmt.exit() };
            function.results(stmt).iter().for_each(|&result| definitions[result] = definition);
            match stmt {
                Stmt::Let(value) => {
                    for_each_use(function, stmt, |it| users[tracer.strip_copies(it)].push(Some(*value)))
                }
                Stmt::Loop { head, .. } => function.labels[*head].iter().for_each(|&param| {
                    definitions[param] = Definition { label: Some(*head), ..definition };
                }),
                Stmt::Instruction(copy) if copy.opcode == Opcode::Copy => {
                    let changes_shape = |(result, _): &(&Value, _)| tracer.strip_copies(**result) == **result;
                    let pairs = copy.results.iter().zip(&copy.operands).filter(changes_shape);
                    pairs.for_each(|(_, &operand)| users[tracer.strip_copies(operand)].push(None));
                }
                _ => function.operands(stmt).into_iter().for_each(|it| users[tracer.strip_copies(it)].push(None)),
            }
        });
        let sources = find_sources(function);
        for (param, args) in sources.iter() {
            let user = definitions[param].label.map(|_| param);
            args.iter().for_each(|&arg| users[tracer.strip_copies(arg)].push(user));
        }
        Self { function, tracer, width, definitions, sources, users }
    }

    /// Returns the fusions that pay off. Roots that share a node stand or fall together.
    pub fn plan_fusion(&self) -> Fusion {
        let mut candidates = Vec::<Fusion>::new();
        for (root, tuple) in self.function.values.keys().filter_map(|value| Some((value, self.match_root(value)?))) {
            let mut fusion = Fusion { roots: FxHashMap::from_iter([(root, tuple.clone())]), ..Fusion::default() };
            let mut worklist = vec![tuple];
            while let Some(tuple) = worklist.pop() {
                if let Some(index) = candidates.iter().position(|other| other.nodes.contains_key(&tuple)) {
                    fusion.merge(candidates.swap_remove(index));
                } else if !fusion.nodes.contains_key(&tuple)
                    && let Some(node) = self.match_node(&tuple)
                {
                    worklist.extend(self.list_inputs(&tuple, &node));
                    fusion.nodes.insert(tuple, node);
                }
            }
            candidates.extend((!fusion.nodes.is_empty()).then_some(fusion));
        }
        let mut accepted = Fusion::default();
        candidates.into_iter().filter(|fusion| self.is_profitable(fusion)).for_each(|fusion| accepted.merge(fusion));
        accepted
    }

    fn is_shuffle(&self, value: Value) -> bool {
        matches!(self.function.op(value), Op::Shuffle(..))
    }

    fn match_root(&self, value: Value) -> Option<Tuple> {
        let is_last =
            self.is_shuffle(value) && self.users[value].iter().any(|user| !user.is_some_and(|it| self.is_shuffle(it)));
        let sources = list_sources(&is_last.then(|| self.tracer.trace_all(value))?);
        (2..=MAX_COMPONENT_COUNT).contains(&sources.len()).then(|| sources.into_iter().collect())
    }

    fn match_node(&self, tuple: &[Value]) -> Option<Node> {
        let get_key = |&value: &Value| {
            let (Definition { block, label, .. }, (ty, op)) = (self.definitions[value], self.function.values[value]);
            let operand_types = self.function.types(&op.operands());
            (block, label, ty, self.function.shape(value), op.map_operands(|_| tuple[0]), operand_types)
        };
        let key @ (_, label, ty, shape, op, _) = get_key(&tuple[0]);
        let is_isomorphic = tuple[1..].iter().all(|value| get_key(value) == key && *value != tuple[0]);
        if !is_isomorphic || shape != Shape::Vector(self.width) || ty == Type::Ptr {
            return None;
        }
        let get_operands = |index: usize| {
            tuple.iter().map(|&value| self.tracer.strip_copies(self.function.op(value).operands()[index])).collect()
        };
        match label {
            Some(label) => Some(Node::Parameters(label)),
            None => op.is_elementwise().then(|| Node::Operation((0..op.operands().len()).map(get_operands).collect())),
        }
    }

    fn list_inputs(&self, tuple: &[Value], node: &Node) -> Vec<Tuple> {
        let get_arguments =
            |edge: usize| tuple.iter().map(|&it| self.tracer.strip_copies(self.sources[it][edge])).collect();
        match node {
            Node::Operation(operands) => operands.clone(),
            Node::Parameters(_) => (0..self.sources[tuple[0]].len()).map(get_arguments).collect(),
        }
    }

    fn is_profitable(&self, fusion: &Fusion) -> bool {
        let (function, tracer) = (self.function, self.tracer);
        let get_cost = |value: Value| match function.op(value) {
            Op::Bound => 0.0,
            _ => self.definitions[value].frequency * tracer.get_cost(value),
        };
        let mut new_cost = 0.0;
        // The values that the fused code still needs.
        let mut needed = FxHashSet::default();
        for (tuple, node) in &fusion.nodes {
            new_cost += tuple.iter().map(|&value| get_cost(value)).sum::<f32>();
            for input in self.list_inputs(tuple, node).into_iter().filter(|input| !fusion.nodes.contains_key(input)) {
                let lanes = interleave_lanes(tracer, &input, self.width);
                let frequency = input.iter().map(|&it| self.definitions[it].frequency).fold(0.0, f32::max);
                let factor = if function.ty(input[0]) == Type::Bool { MASK_SHUFFLE_COST } else { 1.0 };
                if input.iter().any(|&value| function.shape(value) != Shape::Scalar) {
                    new_cost += frequency * factor * tracer.get_shuffle_cost(function.ty(input[0]).bytes(), &lanes);
                }
                needed.extend(list_sources(&lanes));
            }
        }
        for (&root, tuple) in &fusion.roots {
            let lanes: Vec<Lane> = locate_root(tracer, root, tuple).map(|index| (root, index)).collect();
            new_cost += self.definitions[root].frequency * tracer.get_shuffle_cost(function.ty(root).bytes(), &lanes);
        }
        let old_cost: f32 = self.find_replaced_values(fusion, &needed).into_iter().map(get_cost).sum();
        new_cost < (1.0 - MIN_SAVING) * old_cost
    }

    /// Returns the roots, and the values that nothing uses once those are replaced.
    fn find_replaced_values(&self, fusion: &Fusion, needed: &FxHashSet<Value>) -> FxHashSet<Value> {
        let members: FxHashSet<Value> = fusion.nodes.keys().flatten().copied().collect();
        let list_operands = |value: Value| {
            let operands = self.function.op(value).operands().into_iter().chain(self.sources[value].iter().copied());
            operands.map(|operand| self.tracer.strip_copies(operand))
        };
        let (mut replaced, mut worklist) = (FxHashSet::default(), Vec::from_iter(fusion.roots.keys().copied()));
        while let Some(value) = worklist.pop() {
            if (members.contains(&value) || self.is_shuffle(value)) && replaced.insert(value) {
                worklist.extend(list_operands(value));
            }
        }
        worklist.extend(&replaced);
        while let Some(value) = worklist.pop() {
            let has_other_user = self.users[value].iter().any(|user| !user.is_some_and(|it| replaced.contains(&it)));
            if (has_other_user || needed.contains(&value))
                && !fusion.roots.contains_key(&value)
                && replaced.remove(&value)
            {
                worklist.extend(list_operands(value));
            }
        }
        replaced
    }
}

impl Fusion {
    fn merge(&mut self, mut other: Self) {
        if other.nodes.len() > self.nodes.len() {
            std::mem::swap(self, &mut other);
        }
        self.nodes.extend(other.nodes);
        self.roots.extend(other.roots);
    }
}

/// Returns the lanes of a fused tuple: all the components of one work-item, then those of the next.
pub fn interleave_lanes(tracer: &Tracer, tuple: &[Value], width: u32) -> Vec<Lane> {
    (0..width).flat_map(|lane| tuple.iter().map(move |&value| tracer.trace(value, lane))).collect()
}

/// Returns where each lane of `root` is in its fused tuple.
pub fn locate_root(tracer: &Tracer, root: Value, tuple: &[Value]) -> impl Iterator<Item = u32> {
    let locate = move |(value, lane): Lane| {
        lane * tuple.len() as u32 + tuple.iter().take_while(|&&it| it != value).count() as u32
    };
    tracer.trace_all(root).into_iter().map(locate)
}
