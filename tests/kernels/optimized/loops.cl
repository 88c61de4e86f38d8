// Hoisting of loop-invariant loads, and loop versioning.

// A loop that never runs must not execute its load.
//> launch no_iterations 70
//>   in = int[1]
//>   trips = int[70] fill 0
//>   out = int[70] fill 9
//>   expect out = int[70]
kernel void no_iterations(global const int* in, global const int* trips, global int* out) {
    int i = get_global_id(0), sum = 0;
    for (int k = 0; k < trips[i]; k++) sum += in[i + 5];
    out[i] = sum;
}

// Nor must one that exits before the load.
//> launch early_exit 70
//>   in = int[1]
//>   n = int 9
kernel void early_exit(global int* in, int n) {
    int sum = 0;
    for (int k = 0; k < n; k++) {
        if (in[0] + k == 0) break;
        sum += in[get_global_id(0) + 5];
    }
    CHECK(sum == 0);
}

//> launch changed 70
//>   a = int[70] fill 1
//>   b = same a
//>   n = int 100
//>   expect a = int[70] fill 101
kernel void changed(global const int* a, global int* b, int n) {
    for (int k = 0; k < n; k++) b[get_global_id(0)] = a[get_global_id(0)] + 1;
}

// More iterations than one range check covers, upwards and downwards.
//> launch long_sums 3
//>   in = int[40003] fill 1 2
//>   n = int 40000
kernel void long_sums(global const int* in, int n) {
    int i = get_global_id(0), up = 0, down = 0;
    for (int k = 0; k < n; k++) up += in[i + k];
    for (int k = n - 1; k >= 0; k -= 2) down += in[i + k];
    CHECK(up == 60000 && down == (i % 2 ? 20000 : 40000));
}

//> launch one_too_many 64
//>   in = int[263]
//>   n = int 200
//>   fault work-item (63) read index 263 of argument 'in'
kernel void one_too_many(global int* in, int n) {
    int sum = 0;
    for (int k = 0; k <= n; k++) sum += in[get_global_id(0) + k];
    CHECK(sum == 0);
}

// The first and the last index are inside, but not those between.
//> launch narrow_index 1
//>   in = int[100]
//>   n = int 300
//>   fault read index 100 of argument 'in'
kernel void narrow_index(global int* in, int n) {
    int sum = 0;
    for (int k = 0; k < n; k++) sum += in[(uchar)k];
    CHECK(sum == 0);
}

// The counter steps over its bound by wrapping, and the loop goes on.
//> launch wrapping_counter 1
//>   in = int[100]
//>   n = uint 4294967295
//>   fault read index 100 of argument 'in'
kernel void wrapping_counter(global int* in, uint n) {
    int sum = 0, at = 0;
    for (uint k = n - 9; k < n; k += 2) sum += in[at++];
    CHECK(sum == 0);
}

// Loops from one side of an id to the other, whose length every work-item shares unless the bound wraps.
//> launch around 70
kernel void around() {
    int x = get_global_id(0), sum = 0, trips = 0;
    for (int i = x - 2; i <= x + 2; i++) sum += i;
    for (uint i = x - 2; i < x + 2u; i++) trips++;
    CHECK(sum == 5 * x && trips == (x < 2 ? 0 : 4));
}

// The second operand of && and || is loaded only if the first has not decided.
//> launch chains 70
//>   text = char[] 32 32 49 50 51
kernel void chains(global const char* text) {
    int at = get_global_id(0), number = 0;
    while (at < 5 && text[at] == ' ') at++;
    for (; at < 5 && text[at] >= '0' && text[at] <= '9'; at++) number = 10 * number + text[at] - '0';
    if (get_global_id(0) >= 5 || text[get_global_id(0)] == '3') number += 1000;
    CHECK(number == (get_global_id(0) < 3 ? 123 : get_global_id(0) == 3 ? 23 : get_global_id(0) == 4 ? 1003 : 1000));
}

//> launch several_exits 1
//>   a = int[40] ramp 0 1
//>   count = uint 30
//>   limit = int 25
kernel void several_exits(global int* a, uint count, int limit) {
    int sum = 0, i = 0;
    for (uint remaining = count; remaining--; i++) {
        sum += a[i];
        if (i >= limit) break;
    }
    CHECK(sum == 325 && i == 25);
    for (global int* p = a + 39; p != a + 9; p -= 3) sum += *p;
    CHECK(sum == 325 + 255);
}
