// Kernels in which several rows of work-items run at once.

//> launch product 64x8
//>   a = int[32] ramp 0 1
//>   b = int[6400] fill 1 2
//>   n = int 100
kernel void product(global const int* a, global const int* b, int n) {
    int x = get_global_id(0), y = get_global_id(1), sum = 0;
    for (int k = 0; k < n; k++) sum += a[y * 4 + k % 4] * b[k * 64 + x];
    CHECK(sum == (400 * y + 150) * (1 + x % 2));
}

// The fault is in a row that is not the first of its vector.
//> launch later_row 64x8
//>   a = int[799]
//>   b = int[6400]
//>   out = int[512]
//>   n = int 100
//>   fault , 7) read index 799 of argument 'a'
kernel void later_row(global const int* a, global const int* b, global int* out, int n) {
    int x = get_global_id(0), y = get_global_id(1), sum = 0;
    for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * 64 + x];
    out[y * 64 + x] = sum;
}

// Each row has its own private array, and its own branches.
//> launch private_arrays 16x8 local 16x4
//>   n = int 40
kernel void private_arrays(int n) {
    local int totals[4][16];
    int x = get_local_id(0), y = get_local_id(1), counts[80];
    for (int k = 0; k < 2 * n; k++) counts[k] = y;
    if (y % 2) counts[x] += 10;
    totals[y][x] = counts[x];
    barrier(CLK_LOCAL_MEM_FENCE);
    CHECK(totals[3 - y][x] == 3 - y + (y % 2 ? 0 : 10));
}

// The columns run in strips, of which the last is narrower. Each work-item must still run once.
//> launch strips 704x6x2 local 16x2x1
//>   b = int[211200] fill 1
//>   out = int[8448]
//>   expect out = int[8448] fill 300
kernel void strips(global const int* b, global int* out) {
    int x = get_global_id(0), sum = 0;
    for (int k = 0; k < 300; k++) sum += b[k * 704 + x];
    out[(get_global_id(2) * 6 + get_global_id(1)) * 704 + x] += sum;
}
