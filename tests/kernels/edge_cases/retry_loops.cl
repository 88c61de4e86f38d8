// Compare-and-swap loops between barriers.
//> launch count 10 local 10
//>   out = int[10]
//>   expect out = int[10] fill 10
#define UPDATE(value) do old = shared; while (atomic_cmpxchg(&shared, old, value) != old)

kernel void count(global int* out) {
    volatile local int shared;
    int old;
    UPDATE(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    UPDATE(old + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    UPDATE(old);
    out[get_global_id(0)] = old;
}
