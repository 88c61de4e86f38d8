//! The memory access patterns of real kernels, written simply enough for the vectorizer's special cases to apply.
//!
//! They share three buffers. `matrix` is only read, and has a row of `cols` elements for each work-item. `rows` has the
//! same shape, and a work-item writes its own row. `cells` has `total` elements, which are assigned to the work-items
//! round-robin. The last two are also passed as `rows_alias` and `cells_alias`.

use super::plan::Bounds;
use super::reducer::mark_reducible;
use super::scope::{Constraints, Generator};
use super::types::{Kind, Type};

#[derive(Clone, Copy)]
pub struct Matrix {
    pub ty: Type,
    pub cols: i128,
}

impl Generator {
    /// Returns `None` if the enclosing loops would make another loop too slow.
    fn get_matrix_and_row_length(&self) -> Option<(Matrix, String)> {
        let matrix = self.matrix.filter(|_| self.scope.loops < 2)?;
        Some((matrix, if self.rng.one_in(2) { "cols".into() } else { matrix.cols.to_string() }))
    }

    fn choose_alias(&self, buffer: &str) -> String {
        format!("{buffer}{}", self.rng.choose(&["", "", "_alias"]))
    }

    /// Generates an operation on `a` and `b`.
    fn generate_combination(&self, ty: Type, a: &str, b: &str) -> String {
        match self.rng.choose(&["+", "+", "-", "*"]) {
            operator if ty.is_float() => format!("({a} {operator} {b})"),
            "*" => format!("max({a}, {b})"),
            operator => self.format_wrapping_operation(ty, a, operator, b),
        }
    }

    /// Generates statements that accumulate `value` over the iterations, and add the result to the hash.
    fn generate_accumulation(&mut self, ty: Type, opening: &str, value: &str) -> String {
        let sum = self.create_name("sum");
        let step = format!("{sum} = {};", self.generate_combination(ty, &sum, value));
        let more =
            if self.rng.one_in(4) { self.generate_loop_body(false, |_| {}).unwrap_or_default() } else { String::new() };
        let (more, ends) = (mark_reducible(&more, ""), "}\n".repeat(opening.matches("{\n").count()));
        format!(
            "{ty} {sum} = {};\n{opening}{step}\n{more}\n{ends}{}",
            ty.format_literal(1),
            self.generate_hash_update(&sum, ty)
        )
    }

    /// Generates the header of a loop in whose body `j` is below `end`. Some ensure that by a test in the body.
    fn generate_loop_header(&self, end: &str) -> String {
        let (rng, ty) = (&self.rng, self.choose_index_type());
        match rng.below(12) {
            0 => format!("for (int j = {end} - 1; j >= 0; j--) {{\n"),
            1 => format!("for ({ty} j = {}; j <= {end} - 1; j += {}) {{\n", rng.below(2), rng.in_range(1, 3)),
            2 => format!("for ({ty} j = 0; j < {end} + 9; j++) {{\nif (j >= {end}) break;\n"),
            3 => format!("for (int j = -2; j < {end} + 2; j++) {{\nif (j < 0 || j >= {end}) continue;\n"),
            4 => format!("for ({ty} j = 0; j < gid % ({end} + 1); j++) {{\n"),
            5 => format!("for ({ty} j = gid % 3; j < {end}; j++) {{\n"),
            6 => format!("for ({ty} j = 0; j < {end}; j++) {{\nif {} continue;\n", self.generate_test(false)),
            _ => format!("for ({ty} j = 0; j < {end}; j++) {{\n"),
        }
    }

    /// Each work-item reads a row or a column, optionally multiplied by a row that all of them read.
    pub fn generate_dot_product(&mut self) -> Option<String> {
        let (Matrix { ty, cols }, length) = self.get_matrix_and_row_length()?;
        let (rng, work_item_count) = (&self.rng, self.plan.work_item_count());
        let opening = match self.plan.bounds {
            Bounds::FaultingWorkItem(gid) if rng.one_in(2) => {
                format!("for (int j = 0; j < {length} + (gid == {gid}) * {}; j++) {{\n", work_item_count * cols)
            }
            _ => self.generate_loop_header(&length),
        };
        let own = match rng.below(6) {
            0 => format!("matrix[j * {work_item_count} + gid]"),
            1 => format!("(matrix + gid * {length})[j]"),
            2 => format!("matrix[({} - gid) * {length} + j]", work_item_count - 1),
            _ => format!("matrix[gid * {length} + j]"),
        };
        let value = match rng.one_in(2) {
            true if ty.is_float() => format!("{own} * matrix[j]"),
            true => self.format_wrapping_operation(ty, &own, "*", "matrix[j]"),
            false => own,
        };
        Some(self.generate_accumulation(ty, &opening, &value))
    }

    pub fn generate_row_write(&mut self) -> Option<String> {
        let (Matrix { ty, cols }, length) = self.get_matrix_and_row_length()?;
        let subscript = format!("[gid * {length} + j]");
        let rows = self.choose_alias("rows");
        let old = match self.rng.below(4) {
            0 => format!("{rows}[gid * {length} + (j > 0 ? j - 1 : 0)]"),
            1 => format!("{rows}{subscript}"),
            2 => format!("{rows}[gid * {length} + {}]", self.rng.below(cols)),
            _ => self.generate_expression(ty, Constraints::VARYING.for_operand()),
        };
        Some(format!(
            "{}rows{subscript} = {};\n}}",
            self.generate_loop_header(&length),
            self.generate_combination(ty, &old, &format!("matrix{subscript}"))
        ))
    }

    /// Generates consecutive accesses to the elements of a row, as for the channels of a pixel.
    pub fn generate_interleaved_accesses(&mut self) -> Option<String> {
        let (Matrix { ty, cols }, length) = self.get_matrix_and_row_length()?;
        let rng = &self.rng;
        let format_element = |name, column| {
            let name = if name == "rows" { self.choose_alias(name) } else { "matrix".into() };
            format!("{name}[gid * {length} + {column}]")
        };
        let store = |column| {
            let read =
                || format_element(rng.choose(&["matrix", "matrix", "rows"]), rng.choose(&[column, rng.below(cols)]));
            let guard = if rng.one_in(8) { format!("if {} ", self.generate_test(false)) } else { String::new() };
            mark_reducible(
                &format!(
                    "{guard}{} = {};\n",
                    format_element("rows", column),
                    self.generate_combination(ty, &read(), &read())
                ),
                "",
            )
        };
        Some((0..cols.min(8)).filter(|_| !rng.one_in(8)).map(store).collect())
    }

    pub fn generate_grid_stride_loop(&mut self) -> Option<String> {
        let (Matrix { ty, .. }, _) = self.get_matrix_and_row_length()?;
        let (rng, counter) = (&self.rng, self.choose_index_type());
        let step = match self.plan.global.len() {
            1 if !rng.one_in(4) => "get_global_size(0)".into(),
            _ => self.plan.work_item_count().to_string(),
        };
        let opening = match rng.below(4) {
            0 => {
                format!("for ({counter} r = 0; r < cols; r++) {{\nint i = r * {step} + gid;\nif (i >= total) break;\n")
            }
            _ => format!("for ({counter} i = gid; i < total; i += {step}) {{\n"),
        };
        Some(match rng.below(4) {
            0 => self.generate_accumulation(
                ty,
                &opening,
                rng.choose(&["matrix[i]", "cells[i]", "matrix[total - 1 - i]"]),
            ),
            // The first four counters are those for addition.
            1 => {
                let bin = self.generate_conversion("matrix[i]", ty, Type::new(Kind::Unsigned, 8));
                format!("{opening}atom_inc(&{}[{bin} & 3]);\n}}", rng.choose_from(&self.scope.counter_buffers)?)
            }
            _ => {
                let cell = || self.choose_alias("cells") + "[i]";
                let step = |_| format!("{} = {};\n", cell(), self.generate_combination(ty, &cell(), "matrix[i]"));
                format!("{opening}{}}}", (0..rng.in_range(1, 3)).map(step).collect::<String>())
            }
        })
    }

    /// Reads the neighbors of a work-item's pixel, with one of the common boundary conditions.
    pub fn generate_stencil(&mut self) -> Option<String> {
        let (Matrix { ty, cols }, length) = self.get_matrix_and_row_length()?;
        let (rng, sizes) = (&self.rng, &self.plan.global);
        let mut dimensions = vec![("x", "width".to_owned())];
        dimensions.extend(sizes.get(1).map(|height| ("y", height.to_string())));
        let (mut opening, edge) = (String::new(), rng.below(7));
        for (dimension, size) in dimensions.iter().rev() {
            let (radius, neighbor) =
                (rng.choose(&[1, 1, 2, if dimensions.len() == 1 { 17 } else { 0 }]), format!("n{dimension}"));
            opening +=
                &format!("for (int d = -{radius}; d <= {radius}; d++) {{\nint {neighbor} = (int){dimension} + d;\n");
            opening += &match edge {
                0 => format!("if ({neighbor} < 0 || {neighbor} >= {size}) continue;\n"),
                1 => format!("{neighbor} = ({neighbor} + 17 * {size}) % {size};\n"),
                2 => format!("{neighbor} = min(max({neighbor}, 0), {size} - 1);\n"),
                3 => format!("{neighbor} = {neighbor} < 0 ? 0 : {neighbor} >= {size} ? {size} - 1 : {neighbor};\n"),
                4 if self.plan.bounds == Bounds::Zero => String::new(),
                _ => format!("{neighbor} = clamp({neighbor}, 0, {size} - 1);\n"),
            };
        }
        let pixel = if dimensions.len() == 1 { "nx" } else { "ny * width + nx" };
        let value = match rng.one_in(2) {
            true => format!("matrix[({pixel}) * {length} + {}]", rng.choose(&[0, cols - 1])),
            false => format!("matrix[{pixel} + {}]", rng.choose(&[0, self.plan.work_item_count() * (cols - 1)])),
        };
        Some(self.generate_accumulation(ty, &opening, &value))
    }

    /// Adds to a counter with a compare-and-swap loop.
    pub fn generate_compare_exchange_loop(&mut self) -> Option<String> {
        let (rng, ty) = (&self.rng, self.counter_type);
        let (counters, cell) =
            (rng.choose_from(&self.scope.counter_buffers)?, self.generate_index(4, Constraints::new(rng.one_in(2))));
        let swap = format!(
            "atom_cmpxchg(&{counters}[cell], old, {})",
            self.format_wrapping_operation(ty, "old", "+", "amount")
        );
        let retry = match rng.below(3) {
            0 => format!("do {{\nold = {counters}[cell];\n}} while ({swap} != old);"),
            1 => format!("for ({ty} seen; (seen = {swap}) != old;) old = seen;"),
            _ => format!("while (true) {{\n{ty} seen = {swap};\nif (seen == old) break;\nold = seen;\n}}"),
        };
        let amount = self.generate_expression(ty, Constraints::VARYING);
        Some(format!("{{\nint cell = {cell};\n{ty} amount = {amount}, old = {counters}[cell];\n{retry}\n}}"))
    }

    /// Indexes a small table with a work-item's own element.
    pub fn generate_table_lookup(&mut self) -> Option<String> {
        let (matrix, table) = (self.matrix?, self.scope.arrays.iter().find(|it| it.name == "table")?);
        let key =
            self.generate_conversion("matrix[gid]", matrix.ty, Type::new(Kind::Unsigned, self.rng.choose(&[8, 32])));
        let index = match self.plan.bounds {
            Bounds::Zero => key,
            Bounds::FaultingWorkItem(gid) => format!("{key} % {} + (gid == {gid})", table.length),
            _ if self.rng.one_in(2) => format!("{key} & {}", (1 << table.length.ilog2()) - 1),
            _ => format!("min((uint){key}, {}u)", table.length - 1),
        };
        Some(self.generate_hash_update(&format!("table[{index}]"), table.ty))
    }
}
