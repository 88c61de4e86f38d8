// One level of a breadth-first search.
kernel void bfs(global const uint2* nodes, global const uint* edges, global const char* frontier,
                global const char* visited, global char* next) {
    uint v = get_global_id(0);
    if (!frontier[v]) return;
    uint2 node = nodes[v];
    for (uint e = node.x; e < node.x + node.y; e++) {
        uint to = edges[e];
        if (!visited[to]) next[to] = 1;
    }
}
