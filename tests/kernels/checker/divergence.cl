// Barriers and collectives that only some work-items reach.

#define ID get_global_id(0)

//> launch skip_barrier 64 local 16
//>   count = int 48
//> launch skip_barrier 64 local 16
//>   count = int 50
//>   fault at line 12 of <source>: work-item (48) reached a barrier or collective that work-item (50) of its work-group
//>   fault -clove-check-exempt=skip_barrier:divergence
kernel void skip_barrier(int count) {
    if (ID < count) barrier(CLK_LOCAL_MEM_FENCE);
}

//> launch return_early 16 local 16
//>   out = int[16]
//>   fault work-item (0) reached a barrier or collective that work-item (9) of
kernel void return_early(global int* out) {
    if (ID == 9) return;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = 1;
}

void synchronize() { barrier(CLK_LOCAL_MEM_FENCE); }

//> launch use_two_barriers 16 local 16
//>   fault reached a barrier
kernel void use_two_barriers() {
    if (ID % 2) synchronize();
    else synchronize();
}

//> launch loop_over_barrier 16 local 16
//>   counts = int[16] fill 3
//> launch loop_over_barrier 16 local 16
//>   counts = int[15] fill 3 + int[] 4
//>   fault work-item (15) reached a barrier or collective that work-item (0) of
kernel void loop_over_barrier(global int* counts) {
    for (int i = 0; i < counts[ID]; i++) synchronize();
}

//> launch skip_collective 32 local 32
//>   out = int[32]
//>   fault work-item (16) of its work-group
kernel void skip_collective(global int* out) {
    if (ID < 16) out[ID] = work_group_reduce_add(1);
}

//> launch skip_in_sub_group 20 local 20
//>   out = int[20]
//>   count = int 16
//> launch skip_in_sub_group 20 local 20
//>   out = int[20]
//>   count = int 20
//> launch skip_in_sub_group 20 local 20
//>   out = int[20]
//>   count = int 19
//>   fault work-item (19) of its sub-group
kernel void skip_in_sub_group(global int* out, int count) {
    if (ID % 2) out[ID] = sub_group_non_uniform_reduce_add(1);
    if (ID < count) out[ID] = sub_group_reduce_add(1);
}
