// Each group sorts its keys by their low four bits, one bit at a time, with a tree scan.
#define SIZE 128
kernel void radix_split(global const ushort* in, global ushort* out) {
    local ushort keys[SIZE];
    local int sums[SIZE];
    int i = get_local_id(0);
    ushort key = in[get_global_id(0)];
    for (int bit = 0; bit < 4; bit++) {
        int is_zero = !(key >> bit & 1);
        sums[i] = is_zero;
        for (int step = 1; step < SIZE; step *= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            int at = (i + 1) * 2 * step - 1;
            if (at < SIZE) sums[at] += sums[at - step];
        }
        for (int step = SIZE / 4; step > 0; step /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            int at = (i + 1) * 2 * step - 1;
            if (at + step < SIZE) sums[at + step] += sums[at];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        keys[is_zero ? sums[i] - 1 : sums[SIZE - 1] + i - sums[i]] = key;
        barrier(CLK_LOCAL_MEM_FENCE);
        key = keys[i];
    }
    out[get_global_id(0)] = key;
}
