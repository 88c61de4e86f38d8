//! Linearizes divergent control flow. Where the lanes agree, jumps stay jumps; where they may not, a jump records its
//! lanes and arguments in variables, and those lanes wait until the code reaches the label.

use super::Widener;
use crate::builder::jump;
use clove_ir::{Binary, Block, CrossLane, Function, Jump, Label, Shape, Stmt, Type, Value, Values, Variable};
use clove_opt::analysis::{get_operation_cost, is_retry_loop};

/// An arm that costs no more than this runs without a test of whether any lane takes it.
const SPECULATION_BUDGET: u32 = 8;

/// What a source label becomes. It has a mask unless the lanes that arrive are those that entered the construct.
#[derive(Clone)]
pub enum JoinPoint {
    /// The mask is the last parameter.
    Uniform {
        label: Label,
        has_mask: bool,
    },
    Divergent {
        variables: Vec<Variable>,
        mask: Option<Variable>,
        loop_depth: u32,
        has_arrivals: bool,
    },
}

impl Widener<'_> {
    pub(super) fn widen_scope(&mut self, body: &Block, source_exit: Label) {
        self.widen_construct(source_exit, false, |this, exit| Stmt::Scope { body: this.widen_block(body), exit });
    }

    pub(super) fn widen_if(&mut self, source_condition: Value, arms: [&Block; 2], source_exit: Label) {
        let (builder, condition, mask) = (self.builder, self.get_value(source_condition), self.mask);
        let is_divergent = builder.length(condition) > 1;
        self.widen_construct(source_exit, is_divergent, |this, exit| {
            if !is_divergent {
                let [then, otherwise] = arms.map(|arm| {
                    this.mask = mask;
                    this.widen_block(arm)
                });
                return Stmt::If { condition, then, otherwise, exit };
            }
            let body = builder.build_block(|| {
                let (masks, second) = (this.split_mask(condition), builder.add_label(&[]));
                let body = builder.build_block(|| this.widen_arm(arms[0], masks[0], second));
                builder.push(Stmt::Scope { body, exit: second });
                this.widen_arm(arms[1], masks[1], exit)
            });
            Stmt::Scope { body, exit }
        });
    }

    fn widen_arm(&mut self, arm: &Block, mask: Value, next: Label) -> Option<Jump> {
        let builder = self.builder;
        let get_cost = |stmt: &Stmt| {
            if let Stmt::Let(value) = stmt { Some(get_operation_cost(builder.source, *value)) } else { None }
        };
        let argument_costs = arm.end.iter().flat_map(|jump| &jump.args).map(|_| Some(1));
        let cost: Option<u32> = arm.stmts.iter().map(get_cost).chain(argument_costs).sum();
        if cost.is_none_or(|cost| cost > SPECULATION_BUDGET) {
            builder.jump_if(builder.not(builder.any(mask)), next, &[]);
        }
        self.mask = Some(mask);
        self.resume = Some(next);
        self.widen_contents(arm)
    }

    pub(super) fn widen_loop(&mut self, stmt: &Stmt) {
        let (builder, &Stmt::Loop { head, exit: source_exit, .. }) = (self.builder, stmt) else { return };
        if !(self.uniformity.is_divergent(source_exit) && is_retry_loop(builder.source, stmt)) {
            let waits_inside = self.uniformity.is_divergent(head);
            return self.widen_construct(source_exit, waits_inside, |this, exit| this.build_loop(stmt, exit));
        }
        // Lanes that retry a compare-and-exchange together make one another fail, so each runs the loop alone.
        self.widen_construct(source_exit, true, |this, exit| {
            let body = builder.build_block(|| {
                builder.for_each_active_lane(this.mask, |lane| {
                    let (bit, next) = (builder.binary(Binary::Shl, builder.i64(1), lane), builder.add_label(&[]));
                    this.mask = Some(builder.cross_lane(CrossLane::BitsToMask, bit, Type::Bool, builder.width()));
                    this.resume = Some(next);
                    builder.push(this.build_loop(stmt, next));
                });
                jump(exit, &[])
            });
            Stmt::Scope { body, exit }
        });
    }

    fn build_loop(&mut self, stmt: &Stmt, exit: Label) -> Stmt {
        let Stmt::Loop { head: source_head, args, body, exit: source_exit } = stmt else { unreachable!("not a loop") };
        let (builder, is_divergent) = (self.builder, self.uniformity.is_divergent(*source_head));
        let loses_lanes =
            is_divergent || self.uniformity.is_divergent(*source_exit) || self.uniformity.is_leaky(*source_exit);
        self.loop_depth += 1;
        let head = self.open_label(*source_head, is_divergent, loses_lanes);
        let args = self.pass_arguments(*source_head, args, None);
        let body = builder.build_block(|| {
            self.mask = self.enter_label(*source_head).or(self.mask);
            let JoinPoint::Divergent { mask: Some(waiting), .. } = self.join_points[source_head] else {
                return self.widen_contents(body);
            };
            builder.set(waiting, builder.constant(self.get_stored_mask_type(), 0));
            let latch = *self.resume.insert(builder.add_label(&[]));
            builder.push(Stmt::Scope { body: self.widen_block(body), exit: latch });
            builder.jump_if(builder.any(self.decode_mask(builder.get(waiting))), head, &[]);
            jump(exit, &[])
        });
        self.loop_depth -= 1;
        Stmt::Loop { head, args, body, exit }
    }

    /// Adds the construct that `build` returns for the given exit, and continues after it.
    fn widen_construct(
        &mut self,
        source_exit: Label,
        waits_inside: bool,
        build: impl FnOnce(&mut Self, Label) -> Stmt,
    ) {
        let (builder, outer_mask, outer_resume) = (self.builder, self.mask, self.resume);
        let is_divergent = waits_inside || self.uniformity.is_divergent(source_exit);
        let exit = self.open_label(source_exit, is_divergent, self.uniformity.is_leaky(source_exit));
        if is_divergent {
            self.resume = Some(exit);
        }
        builder.push(build(self, exit));
        self.resume = outer_resume;
        let arrived = self.enter_label(source_exit);
        self.mask = arrived.or(outer_mask);
        if is_divergent && let Some(arrived) = arrived {
            let resume = outer_resume.expect("lanes that leave a construct early wait at an outer label");
            builder.jump_if(builder.not(builder.any(arrived)), resume, &[]);
        }
    }

    fn widen_block(&mut self, block: &Block) -> Block {
        self.builder.build_block(|| self.widen_contents(block))
    }

    fn widen_contents(&mut self, block: &Block) -> Option<Jump> {
        block.stmts.iter().for_each(|stmt| self.widen_statement(stmt));
        let Some(Jump { target, args }) = &block.end else { return self.end_unreachable_block() };
        match self.join_points.get_mut(target).expect("the label encloses the jump") {
            &mut JoinPoint::Uniform { label, .. } => jump(label, &self.pass_arguments(*target, args, None)),
            JoinPoint::Divergent { loop_depth, has_arrivals, .. } => {
                let others_may_wait = std::mem::replace(has_arrivals, true) || self.loop_depth > *loop_depth;
                self.pass_arguments(*target, args, self.mask.filter(|_| others_may_wait));
                jump(self.resume.expect("a divergent label can be resumed at"), &[])
            }
        }
    }

    /// Ends a block whose end no lane reaches, although the linearized code may appear to.
    fn end_unreachable_block(&self) -> Option<Jump> {
        if let Some(resume) = self.resume {
            return jump(resume, &[]);
        }
        self.builder.push(self.builder.with_function(Function::create_infinite_loop));
        None
    }

    fn open_label(&mut self, source_label: Label, is_divergent: bool, has_mask: bool) -> Label {
        let (builder, mask_type) = (self.builder, self.get_stored_mask_type());
        let (source_params, has_mask) = (&builder.source.labels[source_label], has_mask && builder.width() > 1);
        if !is_divergent {
            let mut params = self.declare_values(source_params);
            params.extend(has_mask.then(|| builder.declare(mask_type, Shape::Vector(builder.width()))));
            let label = builder.add_label(&params);
            self.join_points.insert(source_label, JoinPoint::Uniform { label, has_mask });
            return label;
        }
        let add_variable = |ty, length| {
            let variable = builder.add_variable(ty, length);
            builder.set(variable, builder.constant(ty, 0));
            variable
        };
        let variables =
            source_params.iter().map(|&it| add_variable(builder.source.ty(it), self.get_shape(it).length())).collect();
        let mask = has_mask.then(|| add_variable(mask_type, builder.width()));
        let join_point = JoinPoint::Divergent { variables, mask, loop_depth: self.loop_depth, has_arrivals: false };
        self.join_points.insert(source_label, join_point);
        builder.add_label(&[])
    }

    /// Defines the parameters of a label, and returns the lanes that arrived if it has a mask.
    fn enter_label(&mut self, source_label: Label) -> Option<Value> {
        let builder = self.builder;
        let stored_mask = match &self.join_points[&source_label] {
            JoinPoint::Uniform { label, has_mask } => {
                builder.with_function(|function| function.labels[*label].last().copied()).filter(|_| *has_mask)
            }
            JoinPoint::Divergent { variables, mask, .. } => {
                for (&param, &variable) in builder.source.labels[source_label].iter().zip(variables) {
                    self.values[param] = Some(builder.get(variable));
                }
                mask.map(|mask| builder.get(mask))
            }
        };
        stored_mask.map(|stored| self.decode_mask(stored))
    }

    /// Returns the arguments for a uniform label, or sets the variables of a divergent one. If `merge_mask` is given,
    /// the other lanes keep what they have passed.
    fn pass_arguments(&self, source_label: Label, args: &[Value], merge_mask: Option<Value>) -> Values {
        let (builder, mut args) = (self.builder, self.get_values(args));
        match &self.join_points[&source_label] {
            JoinPoint::Uniform { has_mask, .. } => {
                args.extend(has_mask.then(|| self.encode_mask(self.mask)));
                args
            }
            JoinPoint::Divergent { variables, mask, .. } => {
                for (&variable, arg) in variables.iter().zip(args) {
                    builder
                        .set(variable, merge_mask.map_or(arg, |mask| builder.select(mask, arg, builder.get(variable))));
                }
                if let &Some(variable) = mask {
                    let arriving = self.encode_mask(self.mask);
                    builder.set(
                        variable,
                        merge_mask.map_or(arriving, |_| builder.binary(Binary::Or, builder.get(variable), arriving)),
                    );
                }
                Values::new()
            }
        }
    }
}
