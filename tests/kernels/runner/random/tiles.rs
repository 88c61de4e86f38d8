//! Kernels over an image of many work-groups, which stage a tile with a halo in local memory as GPU code does. They
//! reach the passes that treat the interior of a launch differently from its border, and that rearrange local arrays.

use super::kernel::Case;
use super::reducer::mark_reducible;
use super::rng::Rng;
use super::types::{Kind, Type};

struct TileGenerator<'a> {
    rng: &'a Rng,
    local: [i128; 2],
    radius: [i128; 2],
    /// Of the tile, as `pitch` is.
    size: [i128; 2],
    pitch: i128,
    is_transposed: bool,
    pixel: Type,
    /// The type of the tile's elements.
    element: Type,
}

pub fn generate_tiled_case(rng: &Rng) -> Case {
    let local = rng.choose(&[[4, 4], [8, 1], [8, 2], [8, 8], [12, 2], [16, 1], [16, 4], [32, 2], [64, 1], [1, 8]]);
    let groups = [rng.in_range(5, 13), if local[1] == 1 && rng.one_in(2) { 1 } else { rng.in_range(7, 10) }];
    let radius = [rng.below(3), rng.below(2) * i128::from(groups[1] > 1)];
    let (size, is_transposed) = ([0, 1].map(|it| local[it] + 2 * radius[it]), rng.one_in(4));
    let (kind, bits) = rng.choose(&[
        (Kind::Unsigned, 8),
        (Kind::Signed, 16),
        (Kind::Unsigned, 32),
        (Kind::Float, 32),
        (Kind::Float, 64),
    ]);
    let pixel = Type { kind, bits, count: rng.choose(&[1, 1, 1, 2, 3, 4]) };
    let element = if rng.one_in(3) { Type { kind: Kind::Float, bits: 32, ..pixel } } else { pixel };
    let pitch = size[usize::from(is_transposed)] + rng.below(2);
    let generator = TileGenerator { rng, local, radius, size, pitch, is_transposed, pixel, element };

    let global = [0, 1].map(|it| local[it] * groups[it]);
    let [width, height] = [0, 1].map(|it| global[it] - rng.choose(&[0, rng.below(local[it])]));
    let (step, offset, is_short) = (width + rng.below(3), rng.choose(&[0, 0, 3, 64]), rng.one_in(10));
    let length = |missing_count| (step * (height - 1) + width - missing_count) * pixel.storage_count();
    let (scalar, sum) = (pixel.scalar(), element.scalar());
    let directives = format!(
        "//> options -w\n//> launch test {}x{} local {}x{} offset {offset}x0\n\
         //> in = {scalar}[{}] random 0 100 seed {}\n//> out = {sum}[{}]\n\
         //> image = int {width} {height} {step}\n//> w = int {width}\n//> h = int {height}\n//> step = int {step}\n",
        global[0],
        global[1],
        local[0],
        local[1],
        length(is_short.into()),
        rng.below(1000),
        length(0),
    );
    let template = format!(
        "{directives}typedef struct {{ int w, h, step; }} Image;\n{}\
         kernel void test(global const {pixel}* in, global {element}* out, Image image, int w, int h, int step) {{\n{}}}\n",
        generator.generate_fetch(),
        generator.generate_body(offset),
    );
    let (buffers, outputs) = (vec!["in".into(), "out".into()], vec![("out".into(), sum)]);
    Case { template, buffers, outputs, may_fault: is_short, has_many_faulting_work_items: true }
}

impl TileGenerator<'_> {
    /// Generates the function that reads a pixel, with one of the common boundary conditions.
    fn generate_fetch(&self) -> String {
        let Self { rng, pixel, element, .. } = self;
        let boundary = rng.choose(&[
            "x = clamp(x, 0, w - 1), y = clamp(y, 0, h - 1);",
            "x = min((uint)max(x, 0), w - 1u), y = y < 0 ? 0 : y >= h ? h - 1 : y;",
            "x = clamp(min(2 * w - 2 - x, max(x, -x)), 0, w - 1), y = min((int)abs(y), h - 1);",
            "if (x < 0 || y < 0 || x >= w || y >= h) return 7;",
            "if ((uint)x >= w | (uint)y >= h) x = y = 0;",
            "while (x < 0) x += w;\nwhile (x >= w) x -= w;\ny = (y + h) % h;",
        ]);
        format!(
            "{element} fetch(global const {pixel}* in, int x, int y, int w, int h, int step) {{\n{boundary}\n\
             return convert_{element}(in[y * step + x]);\n}}\n"
        )
    }

    fn format_tile(&self, x: &str, y: &str) -> String {
        let (row, column) = if self.is_transposed { (x, y) } else { (y, x) };
        format!("tile[({row}) * {} + {column}]", self.pitch)
    }

    fn format_fetch(&self, x: &str, y: &str) -> String {
        let ([left, top], sizes) =
            (self.radius, self.rng.choose(&["w, h, step", "w, h, step", "image.w, image.h, image.step"]));
        format!("fetch(in, x - lx - {left} + {x}, y - ly - {top} + {y}, {sizes})")
    }

    fn generate_body(&self, offset: i128) -> String {
        let Self { rng, local: [width, height], element, .. } = *self;
        let format_id = |dimension, size, offset| match rng.one_in(2) {
            true => format!("get_global_id({dimension}) - {offset}"),
            false => format!("get_group_id({dimension}) * {size} + get_local_id({dimension})"),
        };
        let mut body =
            format!("int x = {}, y = {};\n{element} sum = 0;\n", format_id(0, width, offset), format_id(1, height, 0));
        if rng.one_in(6) {
            body += "const int lx = 0, ly = 0;\n";
            body += &self.generate_reads(|x, y| self.format_fetch(x, y));
        } else {
            let length = self.pitch * self.size[usize::from(!self.is_transposed)];
            body += &format!("int lx = get_local_id(0), ly = get_local_id(1);\nlocal {element} tile[{length}];\n");
            body += &self.generate_phases();
        }
        body + "if (x < w && y < h) out[y * step + x] = sum;\n"
    }

    fn generate_phases(&self) -> String {
        const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE);\n";
        let (staging, reads) = (self.generate_staging(), self.generate_reads(|x, y| self.format_tile(x, y)));
        let own = self.format_tile("lx", "ly");
        match self.rng.below(8) {
            0 => format!("for (int pass = 0; pass < 2; pass++) {{\n{staging}{BARRIER}{reads}{BARRIER}}}\n"),
            1 => format!("{staging}{BARRIER}{reads}{BARRIER}{own} = sum;\n{BARRIER}{reads}"),
            2 => format!("{staging}if (x >= w || y >= h) return;\n{BARRIER}{reads}"),
            _ => format!("{staging}{BARRIER}{reads}"),
        }
    }

    fn generate_staging(&self) -> String {
        let Self { rng, local: [width, height], size: [columns, rows], .. } = *self;
        let copy = |x: &str, y: &str| format!("{} = {};\n", self.format_tile(x, y), self.format_fetch(x, y));
        let id = if rng.one_in(4) { format!("lx * {height} + ly") } else { format!("ly * {width} + lx") };
        let (x, y, group_size) = (format!("i % {columns}"), format!("i / {columns}"), width * height);
        let by_rows = |body: String| format!("for (int j = ly; j < {rows}; j += {height}) {{\n{body}}}\n");
        match rng.below(4) {
            0 => format!("for (int i = {id}; i < {}; i += {group_size}) {}", columns * rows, copy(&x, &y)),
            1 => format!(
                "for (int k = 0; k <= {} / {group_size}; k++) {{\nint i = k * {group_size} + {id};\nif (i < {0}) {}}}\n",
                columns * rows,
                copy(&x, &y)
            ),
            2 if columns <= 2 * width => by_rows(format!(
                "{}if (lx < {}) {}",
                copy("lx", "j"),
                columns - width,
                copy(&format!("lx + {width}"), "j")
            )),
            _ => by_rows(format!("for (int i = lx; i < {columns}; i += {width}) {}", copy("i", "j"))),
        }
    }

    /// Generates statements that add elements of the tile to the sum. `read` takes an element's column and row.
    fn generate_reads(&self, read: impl Fn(&str, &str) -> String) -> String {
        let Self { rng, local: [width, _], radius: [left, top], size: [columns, _], .. } = *self;
        let generate_read = |_| {
            let (dx, dy) = (rng.in_range(0, 2 * left), rng.in_range(0, 2 * top));
            let add = |x: &str, y: &str| format!("sum += sum + {};\n", read(x, y));
            let statement = match rng.below(10) {
                0..3 => format!(
                    "for (int j = 0; j <= 2 * {top}; j++) for (int i = -{left}; i <= {left}; i++) {}",
                    add(&format!("lx + {left} + i"), "ly + j")
                ),
                3 => format!("for (int i = 0; i < {columns}; i++) {}", add("i", &format!("ly + {dy}"))),
                4 => add(&format!("{} - lx", width - 1), "ly"),
                5 => format!("if (lx < {}) {}", width / 2, add("2 * lx + 1", "ly")),
                _ => add(&format!("lx + {dx}"), &format!("ly + {dy}")),
            };
            mark_reducible(&statement, "")
        };
        (0..rng.in_range(1, 3)).map(generate_read).collect()
    }
}
