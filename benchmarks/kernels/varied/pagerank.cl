// One round of PageRank, pulling along each vertex's edges.
kernel void pagerank(global const int* first, global const int* source, global const float* rank,
                     global const int* degree, global float* next, int vertices) {
    int v = get_global_id(0);
    if (v >= vertices) return;
    float sum = 0;
    for (int edge = first[v]; edge < first[v + 1]; edge++) sum += rank[source[edge]] / degree[source[edge]];
    next[v] = 0.15f / vertices + 0.85f * sum;
}
