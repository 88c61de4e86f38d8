// One pivot of Floyd and Warshall's shortest paths.
kernel void floyd(global uint* distance, global uint* via, uint nodes, uint k) {
    int x = get_global_id(0), y = get_global_id(1);
    uint direct = distance[y * nodes + x], indirect = distance[y * nodes + k] + distance[k * nodes + x];
    if (indirect < direct) {
        distance[y * nodes + x] = indirect;
        via[y * nodes + x] = k;
    }
}
