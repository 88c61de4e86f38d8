// Each item finds its key's place within its block by counting, through tiles in local memory.
kernel void rank_sort(global const long* in, global long* out, int block) {
    local long tile[128];
    int i = get_global_id(0), lid = get_local_id(0), first = i / block * block, rank = 0;
    long key = in[i];
    for (int start = first; start < first + block; start += 128) {
        tile[lid] = in[start + lid];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < 128; j++) rank += tile[j] < key || (tile[j] == key && start + j < i);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[first + rank] = key;
}
