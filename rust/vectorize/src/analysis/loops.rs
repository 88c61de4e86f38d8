//! Structural facts about loops.

use clove_ir::{Block, Function, Stmt, Value};
use rustc_hash::FxHashSet;

pub const ASSUMED_TRIP_COUNT: f32 = 12.0;
const UNLIKELY_PROBABILITY: f32 = 0.02;

/// Visits every statement with its block, and with an estimate of how often it runs.
pub fn visit_with_frequency(function: &Function, visit: &mut impl FnMut(&Block, &Stmt, f32)) {
    visit_block(function, &function.body, 1.0, visit);
}

fn visit_block(function: &Function, block: &Block, frequency: f32, visit: &mut impl FnMut(&Block, &Stmt, f32)) {
    for stmt in &block.stmts {
        visit(block, stmt, frequency);
        let factors = match stmt {
            Stmt::Loop { .. } => [ASSUMED_TRIP_COUNT; 2],
            Stmt::If { condition, .. } if function.is_likely(*condition) => [1.0, UNLIKELY_PROBABILITY],
            _ => [1.0; 2],
        };
        for (inner, factor) in stmt.blocks().into_iter().zip(factors) {
            visit_block(function, inner, (frequency * factor).min(1e20), visit);
        }
    }
}

/// Returns whether `stmt` is a loop that contains neither another loop nor a region.
pub fn is_innermost_loop(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Loop { body, .. } if !body.any(&|inner| matches!(inner, Stmt::Loop { .. } | Stmt::WorkItems { .. })))
}

/// Returns the values that the `Let`s among `stmts` define, at any depth.
pub fn find_operations(stmts: &[Stmt]) -> FxHashSet<Value> {
    let mut values = FxHashSet::default();
    for stmt in stmts {
        stmt.walk(&mut |inner| {
            if let Stmt::Let(value) = inner {
                values.insert(*value);
            }
        });
    }
    values
}
