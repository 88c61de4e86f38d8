// Part of the last work-group has returned, and the rest still wait for each other.
//> launch reverse 16 local 8
//>   data = int[13] ramp 0 1
//>   n = int 13
//>   expect data = int[] 7 6 5 4 3 2 1 0 12 11 10 9 8
kernel void reverse(global int* data, int n) {
    local int staged[8];
    int id = get_global_id(0), mine = get_local_id(0);
    if (id >= n) return;
    staged[mine] = data[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[id] = staged[min(8, n - (id - mine)) - 1 - mine];
}
