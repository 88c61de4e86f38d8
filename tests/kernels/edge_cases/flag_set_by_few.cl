// Only 16 work-items are in range. One of them sets a flag in the first launch, and none does in the second.
//> launch find 256 local 256
//>   keys = int[16] ramp 0 1
//>   target = int 11
//>   out = int[256] fill 9
//>   expect out = int[256] fill 1
//> launch find 256 local 256
//>   keys = same keys
//>   target = int 16
//>   out = same out
//>   expect out = int[256]
kernel void find(global const int* keys, int target, global int* out) {
    local int found;
    int id = get_local_id(0);
    bool is_active = id < 16;
    if (is_active && keys[id] < 0) return;
    if (id == 0) found = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_active && keys[id] == target) found = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = found;
}
