//! The metadata of a kernel, for the runtime.

use super::Lowering;
use super::object::size_of;
use crate::ast::Parameter;
use crate::source::Result;
use crate::types::{Qualifiers, Scalar, Type};
use clove_ir::{self as ir, FunctionId, Kernel, ParameterKind, Space, Storage};
use rustc_hash::FxHashSet;

impl<'a> Lowering<'a, '_> {
    pub(super) fn describe_kernel(&mut self, id: FunctionId) -> Result<Kernel> {
        let function = self.functions[id].function;
        let attributes = function.kernel.get().unwrap_or_default();
        let parameters = function.body.get().map_or(&[][..], |body| body.parameters);
        Ok(Kernel {
            name: function.name.into(),
            function: id,
            parameters: parameters.iter().map(|parameter| self.describe_parameter(parameter)).collect::<Result<_>>()?,
            required_local_size: attributes.required_local_size,
            required_sub_group_size: attributes.required_sub_group_size,
            attributes: attributes.text.into(),
            local_size: self.sum_local_bytes(id),
        })
    }

    fn describe_parameter(&mut self, &Parameter { variable, type_name }: &Parameter<'a>) -> Result<ir::Parameter> {
        let declared = variable.ty.get();
        let mut object = |element| {
            let object = self.add_object(variable.name, element, Storage::Argument, variable.span)?;
            self.module.objects[object].location = Some(self.intern_location(variable.span));
            Ok(object)
        };
        let size = size_of(declared.ty);
        let kind = match declared.ty {
            Type::Pointer(pointee) => {
                ParameterKind::Pointer { object: object(pointee.ty)?, space: pointee.qualifiers.space() }
            }
            Type::Record(_) => ParameterKind::Struct { object: object(declared.ty)?, size },
            Type::Image(Some(kind), Some(access)) => ParameterKind::Image { object: object(Type::Void)?, kind, access },
            Type::Sampler => ParameterKind::Sampler,
            ty => ParameterKind::Value { ty: ty.scalar().ir_type(), count: ty.width().into(), size },
        };
        let pointee_qualifiers = declared.ty.pointee().map_or(Qualifiers::default(), |pointee| pointee.qualifiers);
        Ok(ir::Parameter {
            name: variable.name.into(),
            type_name: type_name.into(),
            kind,
            is_half: declared.ty.scalar() == Scalar::Half,
            is_const: pointee_qualifiers.is_const || pointee_qualifiers.space() == Space::Constant,
            is_restrict: declared.qualifiers.is_restrict,
            is_volatile: pointee_qualifiers.is_volatile,
        })
    }

    /// Skips the callees without local variables, so that kernels which share a call graph do not each walk it.
    fn sum_local_bytes(&self, kernel: FunctionId) -> u64 {
        let has_local_variables = |id| self.functions[id].summary.is_some_and(|summary| summary.has_local_variables);
        let (mut visited, mut worklist, mut bytes) = (FxHashSet::default(), vec![kernel], 0);
        while let Some(id) = worklist.pop() {
            bytes += self.functions[id].local_bytes;
            let callees = self.functions[id].calls.iter().map(|call| call.0);
            worklist.extend(callees.filter(|&callee| has_local_variables(callee) && visited.insert(callee)));
        }
        bytes
    }
}
