// Solves one tridiagonal system for each item, by Thomas's method. The systems are interleaved.
#define N 96
kernel void tridiagonal(global const float4* rows, global float* x) {
    int id = get_global_id(0), systems = get_global_size(0);
    float upper[N], right[N];
    for (int i = 0; i < N; i++) {
        float4 row = rows[i * systems + id];
        float pivot = row.y + 3 - (i ? row.x * upper[i - 1] : 0);
        upper[i] = row.z / pivot;
        right[i] = (row.w - (i ? row.x * right[i - 1] : 0)) / pivot;
    }
    x[(N - 1) * systems + id] = right[N - 1];
    for (int i = N - 2; i >= 0; i--) x[i * systems + id] = right[i] - upper[i] * x[(i + 1) * systems + id];
}
