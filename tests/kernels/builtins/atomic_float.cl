// Atomic operations on floats and doubles.

//> launch combine 200 local 100
//> floats = float[] 0 0 inf -inf
//> sum = double[] 0.25
//> expect floats = float[] 19900 -200 -3 196
//> expect sum = double[] 19900.25
kernel void combine(global atomic_float* floats, global atomic_double* sum) {
    local atomic_double group_sum;
    float id = get_global_id(0);
    if (get_local_id(0) == 0) atomic_init(&group_sum, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add(floats, id);
    atomic_fetch_sub_explicit(floats + 1, 1, memory_order_relaxed);
    atomic_fetch_min(floats + 2, id - 3);
    atomic_fetch_max_explicit(floats + 3, id - 3, memory_order_relaxed, memory_scope_device);
    atomic_fetch_add(&group_sum, id);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) atomic_fetch_add(sum, atomic_load(&group_sum));
}
