// A barrier that no work-item reaches must not make the work-items share a trip count.
//> launch add 9 local 9
//>   out = int[9]
//>   slots = local 36
//>   never = int 100
//>   expect out = int[] 1 3 6 10 15 21 28 36 45
kernel void add(global int* out, local int* slots, int never) {
    int id = get_local_id(0);
    slots[id] = 0;
    for (int i = 0; i < 2 + id; i++) {
        slots[id] += i;
        if (id + i > never) barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[id] = slots[id];
}
