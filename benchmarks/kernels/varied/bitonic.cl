// Each group sorts its keys in local memory.
kernel void bitonic(global const uint* in, global uint* out, local uint* keys) {
    uint i = get_local_id(0), n = get_local_size(0);
    keys[i] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 2; k <= n; k <<= 1) {
        for (uint j = k >> 1; j > 0; j >>= 1) {
            uint partner = i ^ j;
            if (partner > i) {
                uint a = keys[i], b = keys[partner];
                if ((a > b) == ((i & k) == 0)) {
                    keys[i] = b;
                    keys[partner] = a;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    out[get_global_id(0)] = keys[i];
}
