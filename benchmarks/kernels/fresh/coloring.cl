// Each vertex takes the least color that its neighbors of lower number do not have.
kernel void coloring(global const int* neighbors, global const uchar* colors, global uchar* next, int degree) {
    int v = get_global_id(0), vertices = get_global_size(0);
    ulong taken = 0;
    for (int k = 0; k < degree; k++) {
        int other = neighbors[k * vertices + v];
        if (other < 0) break;
        if (other < v) taken |= 1UL << colors[other];
    }
    next[v] = popcount((~taken & (taken + 1)) - 1);
}
