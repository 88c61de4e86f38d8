// The work-groups are wider than the rows, and the guard's operand decreases as the id increases.
//> launch mark 32x2 local 32x1
//>   out = int[12]
//>   last = int 4
//>   expect out = int[] 1 1 1 1 1 0 2 2 2 2 2 0
kernel void mark(global int* out, int last) {
    if (-1 * (int)get_local_id(0) + last >= 0) out[6 * get_group_id(1) + get_local_id(0)] = get_group_id(1) + 1;
}
