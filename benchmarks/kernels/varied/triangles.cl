// Counts the neighbors that the two ends of each edge share.
kernel void triangles(global const int2* edges, global const int* first, global const int* neighbors, global int* counts) {
    int2 edge = edges[get_global_id(0)];
    int a = first[edge.x], b = first[edge.y], count = 0;
    while (a < first[edge.x + 1] && b < first[edge.y + 1]) {
        int difference = neighbors[a] - neighbors[b];
        if (difference <= 0) a++;
        if (difference >= 0) b++;
        if (difference == 0) count++;
    }
    counts[get_global_id(0)] = count;
}
