// Each edge pixel votes for the lines through it.
kernel void hough(global const uchar* edges, constant float2* normals, global int* votes, int angles, int distances) {
    int x = get_global_id(0), y = get_global_id(1);
    if (edges[y * get_global_size(0) + x] < 240) return;
    for (int a = 0; a < angles; a++) {
        int r = (int)(x * normals[a].x + y * normals[a].y) / 8 + distances / 2;
        atomic_inc(&votes[a * distances + r]);
    }
}
