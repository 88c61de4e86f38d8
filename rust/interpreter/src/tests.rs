//! The interpreter on IR that no front end made. The kernel tests cover the rest.

use crate::*;
use clove_ir::*;

/// Runs a kernel in one work-group. `write` is given the work-item's `I64` in a buffer of four.
fn run(items: u64, write: impl FnOnce(&mut Builder, Access)) -> Result<Vec<u8>, Fault> {
    let mut builder = Builder::new("test", &[Type::I64], &[]);
    let (id, size) = (builder.op(Type::I64, Op::Query(Query::GlobalId, 0)), builder.constant(Type::I64, 8));
    let (pointer, offset) = (builder.function().params[0], builder.binary(Binary::Mul, id, size));
    write(&mut builder, Access::new(pointer, offset, false, None));

    let mut module = Module::default();
    let object =
        module.objects.push(Object { name: "out".into(), element_size: 8, storage: Storage::Argument, location: None });
    let parameter = Parameter {
        name: "out".into(),
        type_name: "long*".into(),
        kind: ParameterKind::Pointer { object, space: Space::Global },
        is_half: false,
        is_const: false,
        is_restrict: false,
        is_volatile: false,
    };
    module.kernels.push(Kernel {
        name: "test".into(),
        function: module.functions.push(builder.finish()),
        parameters: vec![parameter],
        required_local_size: None,
        required_sub_group_size: None,
        attributes: String::new(),
        local_size: 0,
    });
    assert_eq!(module.verify(), Ok(()));

    let range = Range { dimensions: 1, offset: [0; 3], global: [items, 1, 1], local: Some([items, 1, 1]) };
    let mut memories = [vec![0; 32]];
    Launch { module: &module, kernel: 0, range, arguments: &[Argument::Buffer(0)], steps: 1000 }
        .run(&mut memories, &mut Vec::new())?;
    Ok(memories[0].iter().copied().step_by(8).collect())
}

#[test]
fn a_barrier_waits_for_later_items() {
    let stored = run(4, |b, mine| {
        b.store(mine, &[mine.offset]);
        b.push(Stmt::Barrier);
        let offset = b.constant(Type::I64, 24);
        let last = b.load(Access { offset, ..mine }, Type::I64, 1);
        b.store(mine, &last);
    });
    assert_eq!(stored, Ok(vec![24; 4]));
}

#[test]
fn a_store_past_the_end_is_a_fault() {
    let fault = run(5, |b, mine| b.store(mine, &[mine.offset])).unwrap_err().to_string();
    assert!(fault.contains("work-item (4) wrote index 4 of argument 'out'"), "{fault}");
}

#[test]
fn an_endless_loop_runs_out_of_steps() {
    let outcome = run(1, |b, _| {
        let (head, exit) = (b.create_label(&[]), b.create_label(&[]));
        b.begin_loop(head, &[], exit);
        b.end();
    });
    assert_eq!(outcome, Err(Fault::Cancelled));
}
