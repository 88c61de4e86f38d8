// One round of Bellman and Ford's shortest paths, an edge for each item.
kernel void relax_edges(global const int* from, global const int* to, global const ushort* length,
                        global const int* distance, global int* shorter) {
    size_t e = get_global_id(0);
    int start = distance[from[e]];
    if (start != INT_MAX && start + length[e] < distance[to[e]]) atomic_min(&shorter[to[e]], start + length[e]);
}
