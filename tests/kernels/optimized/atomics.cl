//> options -cl-std=CL3.0
// Buffers that are only accumulated into, and loops that retry an exchange.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

//> launch accumulators 300
//>   counts = int[] 10 20 30
//>   least = int[] 100 -5 7
//>   bits = uint[] 0xffffffff
//>   totals = long[] 1 4294967295
//>   expect counts = int[] 109 120 130
//>   expect least = int[] 0 -5 2
//>   expect bits = uint[] 0xffffff00
//>   expect totals = long[] 22351 4294989795
kernel void accumulators(global int* counts, global int* least, global uint* bits, global long* totals) {
    int i = get_global_id(0);
    atomic_inc(&counts[i % 3]);
    if (i == 0) atomic_dec(counts);
    atomic_min(&least[i % 3], i);
    atomic_and(bits, ~(1u << i % 8));
    atom_add(&totals[i % 2], (long)i);
}

// Another argument may read the same buffer.
//> launch seen 1
//>   counts = int[] 10
//>   view = same counts
kernel void seen(global int* counts, volatile global int* view) {
    atomic_inc(counts);
    CHECK(*view == 11);
}

//> launch float_sums 200
//>   sums = float[3]
//>   expect sums = float[] 67 67 66
kernel void float_sums(volatile global uint* sums) {
    volatile global uint* sum = sums + get_global_id(0) % 3;
    uint expected, found = *sum;
    do {
        expected = found;
        found = atomic_cmpxchg(sum, expected, as_uint(as_float(expected) + 1));
    } while (found != expected);
}
