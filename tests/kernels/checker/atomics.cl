// What atomic operations and fences order, by their memory orders and scopes.

//> options -cl-std=CL3.0

#define ID get_global_id(0)

//> launch count 64 local 16
//>   out = int[64]
//>   counter = int[1]
//>   reads = int 0
//>   expect counter = int[] 64
//> launch count 64 local 16
//>   out = int[64]
//>   counter = int[1]
//>   reads = int 1
//>   fault atomically wrote
kernel void count(global int* out, global int* counter, int reads) {
    atomic_inc(counter);
    if (reads) out[ID] = *counter;
}

//> launch count_in_scope 16 local 16
//>   counter = int[1]
//> launch count_in_scope 32 local 16
//>   counter = int[1]
//>   fault the memory scopes do not include both work-items
kernel void count_in_scope(global atomic_int* counter) {
    atomic_fetch_add_explicit(counter, 1, memory_order_relaxed, memory_scope_work_group);
}

// The orders are relaxed 0, acquire 2 and release 3. The scopes are work-group 1 and device 2.
//> launch pass_message 2 local 1
//>   data = int[2]
//>   flag = int[1]
//>   orders = int 3 2
//>   expect data = int[] 7 7
//> launch pass_message 2 local 1
//>   data = int[2]
//>   flag = int[1]
//>   orders = int 0 2
//>   fault index 0 of argument 'data'
//> launch pass_message 2 local 1
//>   data = int[2]
//>   flag = int[1]
//>   orders = int 3 0
//>   fault index 0 of argument 'data'
kernel void pass_message(global int* data, global atomic_int* flag, int2 orders) {
    if (ID == 0) {
        data[0] = 7;
        atomic_store_explicit(flag, 1, orders.x);
    } else {
        while (!atomic_load_explicit(flag, orders.y));
        data[1] = data[0];
    }
}

//> launch pass_with_fences 2 local 1
//>   data = int[2]
//>   flag = int[1]
//>   flags = uint 2
//>   scope = int 2
//>   expect data = int[] 7 7
//> launch pass_with_fences 2 local 2
//>   data = int[2]
//>   flag = int[1]
//>   flags = uint 2
//>   scope = int 1
//> launch pass_with_fences 2 local 1
//>   data = int[2]
//>   flag = int[1]
//>   flags = uint 2
//>   scope = int 1
//>   fault index 0 of argument 'data'
//> launch pass_with_fences 2 local 1
//>   data = int[2]
//>   flag = int[1]
//>   flags = uint 1
//>   scope = int 2
//>   fault index 0 of argument 'data'
kernel void pass_with_fences(global int* data, global atomic_int* flag, uint flags, int scope) {
    if (ID == 0) {
        data[0] = 7;
        atomic_work_item_fence(flags, memory_order_release, scope);
        atomic_store_explicit(flag, 1, memory_order_relaxed);
    } else {
        while (!atomic_load_explicit(flag, memory_order_relaxed));
        atomic_work_item_fence(flags, memory_order_acquire, scope);
        data[1] = data[0];
    }
}

//> launch write_after_release 2 local 1
//>   data = int[2]
//>   flag = int[1]
//>   fault index 0 of argument 'data'
kernel void write_after_release(global int* data, global atomic_int* flag) {
    if (ID == 0) {
        atomic_store(flag, 1);
        data[0] = 7;
    } else if (atomic_load(flag)) {
        data[1] = data[0];
    }
}

// Each work-item acquires only from the one before it.
//> launch pass_along_chain 12 local 3
//>   data = int[13]
//>   flags = int[12]
//>   expect data = int[13] fill 7
kernel void pass_along_chain(global int* data, global atomic_int* flags) {
    if (ID == 0) data[12] = 7;
    else while (!atomic_load(&flags[ID - 1]));
    data[ID] = data[12];
    atomic_store(&flags[ID], 1);
}

//> launch add_under_lock 64 local 16
//>   sum = int[1]
//>   locks = int[2]
//>   lock_count = int 1
//>   has_fence = int 1
//>   expect sum = int[] 384
//> launch add_under_lock 64 local 16
//>   sum = int[1]
//>   locks = int[2]
//>   lock_count = int 1
//>   has_fence = int 0
//>   fault of argument 'sum'
//> launch add_under_lock 64 local 16
//>   sum = int[1]
//>   locks = int[2]
//>   lock_count = int 2
//>   has_fence = int 1
//>   fault of argument 'sum'
kernel void add_under_lock(global int* sum, global int* locks, int lock_count, int has_fence) {
    global int* lock = &locks[ID % lock_count];
    for (int round = 0; round < 6; round++) {
        while (atomic_cmpxchg(lock, 0, 1));
        *sum += 1;
        if (has_fence) mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(lock, 0);
    }
}

// The last work-group to finish sums the results of all, and resets the counter.
//> launch sum_in_last_group 64 local 8
//>   sums = int[8]
//>   parts = int[8]
//>   counter = int[1]
//>   has_fence = int 1
//>   expect sums = int[8] fill 28
//> launch sum_in_last_group 64 local 8
//>   sums = int[8]
//>   parts = int[8]
//>   counter = int[1]
//>   has_fence = int 0
//>   fault of argument 'parts'
kernel void sum_in_last_group(global int* sums, global int* parts, global int* counter, int has_fence) {
    local int is_last;
    if (get_local_id(0) == 0) {
        parts[get_group_id(0)] = get_group_id(0);
        if (has_fence) mem_fence(CLK_GLOBAL_MEM_FENCE);
        is_last = atomic_inc(counter) == get_num_groups(0) - 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!is_last) return;
    int sum = 0;
    for (int group = 0; group < get_num_groups(0); group++) sum += parts[group];
    sums[get_local_id(0)] = sum;
    if (get_local_id(0) == 0) *counter = 0;
}

// A plain read that only seeds a compare-and-exchange is no race.
//> launch add_floats 64 local 16
//>   sums = float[2]
//>   expect sums = float[] 64 64
kernel void add_floats(global float* sums) {
    union { uint bits; float value; } expected, desired;
    do {
        expected.value = sums[0];
        desired.value = expected.value + 1;
    } while (atomic_cmpxchg((global uint*)sums, expected.bits, desired.bits) != expected.bits);
    atomic_fetch_add((global atomic_float*)&sums[1], 1.0f);
}

global int total;

// The last work-group is smaller than the others.
//> launch write_variable 5x3 local 2x2
//>   writer = int 4 2
//>   fault work-item (4, 2) wrote index 0 of variable 'total', which work-item (0, 0) wrote
kernel void write_variable(int2 writer) {
    if (get_global_linear_id() == 0) total = 1;
    if (ID == writer.x && get_global_id(1) == writer.y) total = 2;
}
