//> launch reverse 6x2 local 3x2
//>   data = int[20] ramp 0 1
//>   expect data = int[] 9 8 7 6 5 4 3 2 1 0 19 18 17 16 15 14 13 12 11 10
kernel void reverse(global int* data) {
    local int in[10], out[10];
    global int* mine = data + 10 * get_group_id(0);
    prefetch(mine, 10);
    event_t event = async_work_group_copy(in, mine, 10, 0);
    wait_group_events(1, &event);
    for (int i = get_local_id(0) + 3 * get_local_id(1); i < 10; i += 6) out[i] = in[9 - i];
    barrier(CLK_LOCAL_MEM_FENCE);
    event = async_work_group_copy(mine, out, 10, 0);
    wait_group_events(1, &event);
}

// Three components are copied as four.
//> launch strided 4 local 4
//>   in = short[16] ramp 1 1
//>   out = short[16]
//>   expect out = short[] 1 2 3 4 0 0 0 0 9 10 11 12 0 0 0 0
kernel void strided(global const short3* in, global short3* out) {
    local short3 staged[2];
    event_t event = async_work_group_strided_copy(staged, in, 2, 2, 0);
    wait_group_events(1, &event);
    event = async_work_group_strided_copy(out, staged, 2, 2, 0);
    wait_group_events(1, &event);
}
