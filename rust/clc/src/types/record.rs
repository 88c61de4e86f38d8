//! Structs and unions, and their layout.

use super::{Qualified, Type};
use std::cell::Cell;

/// A struct or union. Each declaration is a distinct type.
pub struct Record<'a> {
    pub is_union: bool,
    /// Its tag, or else the first name that a typedef gave it.
    pub name: Cell<&'a str>,
    /// `None` until it is defined.
    pub layout: Cell<Option<Layout<'a>>>,
}

#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub fields: &'a [Field<'a>],
    /// Indices into the fields in the order of their names, so the anonymous ones come first.
    by_name: &'a [usize],
    pub size: u64,
    pub alignment: u64,
    /// The nesting depth of its member types.
    pub depth: u32,
}

#[derive(Clone, Copy)]
pub struct Field<'a> {
    /// Empty for an anonymous struct or union.
    pub name: &'a str,
    pub ty: Qualified<'a>,
    pub offset: u64,
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl<'a> Record<'a> {
    /// Lays out `members`, each with its alignment. Returns a duplicate member name, if there is one.
    pub fn define_layout(
        &self,
        arena: &'a bumpalo::Bump,
        members: &[(Field<'a>, u64)],
        alignment: u64,
    ) -> Option<&'a str> {
        let mut size = 0u64;
        let fields = &*arena.alloc_slice_fill_iter(members.iter().map(|&(field, alignment)| {
            let offset = if self.is_union { 0 } else { size.next_multiple_of(alignment) };
            size = size.max(offset + field.ty.ty.size().unwrap_or(0));
            Field { offset, ..field }
        }));
        let by_name = arena.alloc_slice_fill_iter(0..fields.len());
        by_name.sort_by_key(|&index| fields[index].name);
        let alignment = members.iter().map(|member| member.1).fold(alignment, u64::max);
        let depth = 1 + fields.iter().map(|field| field.ty.ty.nesting_depth()).max().unwrap_or(0);
        self.layout.set(Some(Layout { fields, by_name, size: size.next_multiple_of(alignment), alignment, depth }));
        let adjacent_names = by_name.windows(2).map(|pair| (fields[pair[0]].name, fields[pair[1]].name));
        adjacent_names.filter(|(a, b)| a == b).map(|pair| pair.0).find(|name| !name.is_empty())
    }

    /// Returns the end of an error message about a field that it does not have.
    pub fn suggest_field(&self, name: &str) -> String {
        crate::source::suggest_name(name, self.fields().iter().map(|field| field.name))
    }

    pub fn fields(&self) -> &'a [Field<'a>] {
        self.layout.get().map_or(&[], |layout| layout.fields)
    }

    /// Returns the path to the field `name` through anonymous members, outermost last.
    pub fn find_field(&self, name: &str) -> Option<Vec<(usize, Field<'a>)>> {
        let Layout { fields, by_name, .. } = self.layout.get()?;
        if let Ok(position) = by_name.binary_search_by_key(&name, |&index| fields[index].name) {
            return Some(vec![(by_name[position], fields[by_name[position]])]);
        }
        by_name.iter().take_while(|&&index| fields[index].name.is_empty()).find_map(|&index| {
            let Type::Record(inner) = fields[index].ty.ty else { return None };
            let mut path = inner.find_field(name)?;
            path.push((index, fields[index]));
            Some(path)
        })
    }
}
