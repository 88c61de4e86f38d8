//! Proves that a kernel never stores through a parameter, so that the argument stays current on other devices.
//!
//! A driver reports only `const`, which a cast removes. So Clove's front end compiles the source too. Its result holds
//! for the driver only if both compilers see the same code.

use crate::headers::{HeaderSet, parse_directive};
use std::collections::{BTreeMap, BTreeSet};

/// For each kernel's name, whether each parameter is never stored through. A kernel with no proof is left out.
pub type ReadOnlyParameters = BTreeMap<String, Vec<bool>>;

/// `headers` must hold everything that `source` includes.
pub fn find_read_only_parameters(source: &str, options: &str, headers: &HeaderSet) -> Option<ReadOnlyParameters> {
    let texts = headers.list().into_iter().map(|(_, text)| text).chain([source.to_owned()]);
    if depends_on_predefined_macros(&texts.collect::<Vec<_>>().join("\n"), options) {
        return None;
    }
    let options = clove_clc::Options::parse(options).ok()?;
    let module = clove_clc::build(source, &options, &|name| headers.load(name)).ok()?.value;
    let written = clove_ir::find_written_objects(&module);
    let is_read_only =
        |parameter: &clove_ir::Parameter| parameter.kind.object().is_none_or(|it| !written.contains(&it));
    let kernels = module.kernels.iter();
    Some(kernels.map(|kernel| (kernel.name.clone(), kernel.parameters.iter().map(is_read_only).collect())).collect())
}

/// Whether a conditional directive names, directly or through other macros, a macro that the program does not define.
fn depends_on_predefined_macros(text: &str, options: &str) -> bool {
    let text = text.replace("\\\r\n", "").replace("\\\n", "");
    let defined_by_options = options.split("-D").skip(1).filter_map(|rest| rest.split_whitespace().next());
    let mut definitions: Vec<_> = defined_by_options.collect();
    let mut worklist = Vec::new();
    for directive in text.lines().filter_map(parse_directive).filter_map(|line| line.split("//").next()) {
        if let Some(definition) = directive.strip_prefix("define") {
            definitions.push(definition);
        } else if directive.starts_with("if") || directive.starts_with("elif") {
            worklist.extend(list_identifiers(directive).skip(1));
        }
    }
    let mut bodies = BTreeMap::<_, Vec<_>>::from([("defined", Vec::new())]);
    for mut identifiers in definitions.into_iter().map(list_identifiers) {
        if let Some(name) = identifiers.next() {
            bodies.entry(name).or_default().extend(identifiers);
        }
    }
    let mut visited = BTreeSet::new();
    while let Some(name) = worklist.pop() {
        let Some(body) = bodies.get(name) else { return true };
        if visited.insert(name) {
            worklist.extend(body);
        }
    }
    false
}

fn list_identifiers(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
    words.filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_input_read_only(declarations: &str, body: &str) -> bool {
        let source = format!(
            "{declarations}\nkernel void k(global const int* in, global int* out, write_only image2d_t image) {{ {body} }}"
        );
        let headers = HeaderSet::new(None);
        clove_clc::build(&source, &clove_clc::Options::parse("-D SIZE=4").unwrap(), &|_| None).unwrap();
        find_read_only_parameters(&source, "-D SIZE=4", &headers).is_some_and(|kernels| kernels["k"][0])
    }

    #[test]
    fn inputs_of_ordinary_kernels_are_read_only() {
        for (declarations, body) in [
            ("", "out[get_global_id(0)] = in[in[0]];"),
            ("", "vstore4(vload4(1, in) + vload4(0, out), 0, out); atomic_add(out, *in);"),
            ("", "for (global int* end = out + 4; out < end;) *out++ = *in++;"),
            ("", "local int tile[4]; async_work_group_copy(tile, in, 4, 0); async_work_group_copy(out, tile, 4, 0);"),
            ("", "float whole; write_imagef(image, (int2)(0), fract(as_float(*in), &whole));"),
            ("", "struct { int count; global int* data; } view = {*in, out}; *view.data = view.count;"),
            ("int sum(global const int* values) { return values[0] + values[1]; }", "*out = sum(in) + sum(out);"),
            ("#ifndef GUARD\n#define GUARD SIZE\n#endif\n#if GUARD > 2u && defined(SIZE)\n#endif", "*out = *in;"),
            ("kernel void other(ulong address) { *(global int*)address = 1; }", "*out = *in;"),
        ] {
            assert!(is_input_read_only(declarations, body), "{declarations} {body}");
        }
    }

    #[test]
    fn every_way_to_remove_const_is_a_write() {
        for (declarations, body) in [
            ("", "((global int*)in)[0]++;"),
            ("", "atomic_inc((global int*)in);"),
            ("", "vstore2((int2)(1), 0, (global int*)in);"),
            ("", "*(global int*)((ulong)in + 4) = 1;"),
            ("", "*(*out ? out : (global int*)in) = 1;"),
            ("", "global int* p = out; for (int i = 0; i < 2; i++) { *p = 1; p = (global int*)in; }"),
            ("", "union { global const int* from; global int* to; } cast = {in}; *cast.to = 1;"),
            ("", "global int* list[2] = {out, out}; list[*out] = (global int*)in; *list[0] = 1;"),
            ("", "*(global ulong*)out = (ulong)in; **(global int* global*)out = 1;"),
            ("global int* cast(global const int* p) { return (global int*)p; }", "*cast(in) = 1;"),
            ("void set(global int** p, global const int* q) { *p = (global int*)q; }", "set(&out, in); *out = 1;"),
            ("void store(ulong address) { *(global int*)(address ^ 4) = 1; }", "store((ulong)in);"),
            ("#define VENDOR __NV_CL_C_VERSION\n#if VENDOR\n#define out ((global int*)in)\n#endif", "*out = 1;"),
        ] {
            assert!(!is_input_read_only(declarations, body), "{declarations} {body}");
        }
    }
}
