// The last steps of this reduction have no barriers. They rely on 32 neighboring work-items running in lockstep.
//> launch reduce 256 local 128
//> input = int[256] ramp 0 1
//> sums = int[2]
//> expect sums = int[] 8128 24512
kernel void reduce(global const int* input, global int* sums) {
    volatile local int partial[128];
    int id = get_local_id(0);
    partial[id] = input[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < 64) partial[id] += partial[id + 64];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < 32) {
        for (int distance = 32; distance > 0; distance /= 2) partial[id] += partial[id + distance];
    }
    if (id == 0) sums[get_group_id(0)] = partial[0];
}

int scan_warp(volatile local int* values, int id) {
    for (int distance = 1; distance < 64; distance *= 2) {
        if (id % 64 >= distance) values[id] += values[id - distance];
    }
    return values[id];
}

// Only the callee's parameter is volatile, and a warp has 64 work-items.
//> launch scan 128 local 128
//> values = local 512
//> out = int[128]
//> expect out = int[128] ramp 1 1
kernel void scan(local int* values, global int* out) {
    int id = get_local_id(0);
    values[id] = id == 64 ? 65 : 1;
    out[id] = scan_warp(values, id);
}
