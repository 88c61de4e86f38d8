//> options -cl-std=CL3.0

//> launch sum 40 local 8
//>   total = double[1]
//>   count = ulong[1]
//>   expect total = double[] 390
//>   expect count = ulong[] 40
kernel void sum(global atomic_double* total, global atomic_ulong* count) {
    double seen = atomic_load_explicit(total, memory_order_relaxed, memory_scope_device);
    while (!atomic_compare_exchange_weak(total, &seen, seen + 0.5 * get_global_id(0))) {}
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}

kernel void old_values() {
    local atomic_int number;
    atomic_init(&number, 6);
    CHECK(atomic_fetch_sub(&number, 1) == 6 && atomic_fetch_or(&number, 2) == 5 && atomic_fetch_and(&number, 12) == 7);
    CHECK(atomic_fetch_xor(&number, 5) == 4 && atomic_fetch_min(&number, -3) == 1);
    CHECK(atomic_fetch_max(&number, 2) == -3 && atomic_exchange(&number, 8) == 2);
    int expected = 7;
    CHECK(!atomic_compare_exchange_strong(&number, &expected, 9) && expected == 8);
    CHECK(atomic_compare_exchange_strong_explicit(&number, &expected, 9, memory_order_acq_rel, memory_order_relaxed));
    CHECK(atomic_load(&number) == 9);

    local atomic_float real;
    atomic_store_explicit(&real, 1.5f, memory_order_release, memory_scope_work_group);
    atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_acquire, memory_scope_work_group);
    CHECK(atomic_load(&real) == 1.5f);

    local atomic_flag flag;
    atomic_flag_clear(&flag);
    CHECK(!atomic_flag_test_and_set(&flag) && atomic_flag_test_and_set(&flag));
}
