//! The `#for` and `#lift` lines above a function.

use crate::ast::Parameter;
use crate::sema::overload::Lift;
use crate::types::{Scalar, Type};
use bumpalo::Bump;

/// The type argument for each variable of a generic function. A width is represented by a vector type of that width.
#[derive(Clone, Copy, Default)]
pub struct Bindings<'a>(&'a [(&'a str, Type<'a>)]);

impl<'a> Bindings<'a> {
    fn get(self, variable: &str) -> Option<Type<'a>> {
        self.0.iter().find(|binding| binding.0 == variable).map(|binding| binding.1)
    }

    pub fn lookup_type(self, name: &str) -> Option<Type<'a>> {
        if let Some(element) = name.strip_suffix(['N', 'M']) {
            let scalar = Scalar::from_name(element).or_else(|| Some(self.lookup_type(element)?.scalar()))?;
            return Some(Type::Number(scalar, self.get(&name[element.len()..])?.width()));
        }
        let Some((variable, relation)) = name.split_once('_') else { return self.get(name) };
        let scalar = self.get(variable).map(Type::scalar);
        match relation {
            "image" if variable == "any" => Some(Type::Image(None, None)),
            "signed" => Some(scalar?.to_signed().into()),
            "unsigned" => Some(scalar?.to_unsigned().into()),
            "computed" => Some(if scalar? == Scalar::Half { Scalar::Float } else { scalar? }.into()),
            "wide" if scalar?.is_float() => Some(Scalar::Double.into()),
            "wide" => Some(Scalar::from_size(2 * scalar?.size(), scalar?.is_signed()).into()),
            _ => None,
        }
    }

    pub fn lookup_constant(self, name: &str) -> Option<(Type<'a>, u64)> {
        let Some((variable, property)) = name.split_once('_') else {
            return Some((Type::INT, self.get(name)?.width().into()));
        };
        let scalar = self.get(variable)?.scalar();
        Some(match property {
            "BITS" => (Type::INT, scalar.size() * 8),
            "IS_SIGNED" => (Type::INT, scalar.is_signed().into()),
            "IS_FLOAT" => (Type::INT, scalar.is_float().into()),
            "MIN" => (scalar.into(), scalar.range().0 as u64),
            "MAX" => (scalar.into(), scalar.range().1 as u64),
            _ => return None,
        })
    }
}

/// Returns every combination of the values of the `#for` lines.
pub fn instantiate<'a>(header: &'a str, arena: &'a Bump) -> Vec<Bindings<'a>> {
    let mut combinations = vec![Bindings::default()];
    for line in header.lines().filter_map(|line| line.strip_prefix("#for ")) {
        let (variable, words) = line.split_once(" in ").expect("a #for line has 'in'");
        let values: Vec<Type> =
            words.split(' ').flat_map(|word| expand_list(word).split(' ')).map(parse_value).collect();
        let extend = |Bindings(before), ty| Bindings(arena.alloc_slice_copy(&[before, &[(variable, ty)]].concat()));
        combinations =
            combinations.iter().flat_map(|&before| values.iter().map(move |&ty| extend(before, ty))).collect();
    }
    combinations
}

fn expand_list(word: &str) -> &str {
    match word {
        "signed" => "int long short char",
        "unsigned" => "uint ulong ushort uchar",
        "integer" => "int uint long ulong short ushort char uchar",
        "floating" => "float double",
        "number" => "int uint long ulong short ushort char uchar float double half",
        "image" => "image1d_t image1d_buffer_t image1d_array_t image2d_t image2d_array_t image3d_t",
        "vectors" => "2 3 4 8 16",
        "widths" => "1 2 3 4 8 16",
        single => single,
    }
}

fn parse_value<'a>(word: &str) -> Type<'a> {
    let width = word.parse().ok().map(|width| Type::Number(Scalar::Int, width));
    width.or_else(|| Type::from_name(word)).expect("a #for line lists types or widths")
}

pub fn parse_lifts(header: &str, parameters: &[Parameter]) -> Vec<Lift> {
    let lift = |line: &str| {
        let has = |word| line.split(' ').any(|other| other == word);
        let scalars =
            parameters.iter().enumerate().map(|(index, parameter)| u32::from(has(parameter.variable.name)) << index);
        Lift { scalars: scalars.sum(), is_mask: line.starts_with(" mask") }
    };
    header.lines().filter_map(|line| line.strip_prefix("#lift")).map(lift).collect()
}
