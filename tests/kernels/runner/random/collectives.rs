//! The operations of sub-groups, which any subset of their work-items may reach, and those of work-groups.

use super::scope::{Constraints, Generator};
use super::types::{INT, Kind, Type, UINT};

const FORMS: [&str; 3] = ["reduce", "scan_inclusive", "scan_exclusive"];

impl Generator {
    pub fn generate_sub_group_operation(&mut self) -> Option<String> {
        self.plan.sub_group_size?;
        let (rng, ty) = (&self.rng, self.choose_type().scalar());
        let (value, operator) = (self.generate_expression(ty, Constraints::VARYING), self.choose_operator(ty));
        let (call, result) = match rng.below(8) {
            0 => (format!("sub_group_ballot{}.x", self.generate_test(false)), UINT),
            1 => (format!("sub_group_{}{}", rng.choose(&["any", "all"]), self.generate_test(false)), INT),
            2 => (format!("sub_group_broadcast_first({value})"), ty),
            3 | 4 => {
                let name = rng.choose(&["shuffle", "shuffle_xor", "shuffle_up", "shuffle_down"]);
                let index = self.generate_term(Constraints::new(rng.one_in(2))).cast_to(UINT);
                (format!("sub_group_{name}({value}, {index})"), ty)
            }
            5 => (format!("sub_group_clustered_reduce_{operator}({value}, {})", 1 << rng.below(5)), ty),
            _ => (format!("sub_group_non_uniform_{}_{operator}({value})", rng.choose(&FORMS)), ty),
        };
        Some(self.declare_result(&call, result))
    }

    pub fn generate_work_group_operation(&mut self) -> Option<String> {
        self.plan.sub_group_size.and(self.generate_barrier())?;
        let ty = Some(self.choose_type().scalar()).filter(|ty| ty.bits >= 32 || ty.is_float()).unwrap_or(INT);
        let (form, operator) = (self.rng.choose(&FORMS), self.rng.choose(&["add", "min", "max"]));
        let call = format!("work_group_{form}_{operator}({})", self.generate_expression(ty, Constraints::VARYING));
        Some(self.declare_result(&call, ty))
    }

    fn choose_operator(&self, ty: Type) -> &'static str {
        let operators = ["add", "mul", "min", "max", "and", "or", "xor"];
        self.rng.choose(if ty.kind == Kind::Float { &operators[..4] } else { &operators })
    }
}
