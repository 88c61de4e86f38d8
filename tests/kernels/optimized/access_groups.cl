// Adjacent accesses that are merged. Volatile accesses are never merged, so they are the reference.

#define ROWS(type)                                                                                     \
    kernel void rows_##type(global const type* in, global type* out, int n) {                                   \
        int row = get_global_id(0) * n;                                                                         \
        if (get_global_id(0) % 11 == 7) return;                                                                 \
        for (int k = 0; k < n; k++) out[row + k] = in[row + k] + k;                                             \
        for (int k = 0; k < n; k++) CHECK(((volatile global type*)out)[row + k] == (type)(((volatile global type*)in)[row + k] + k)); \
    }

//> launch rows_uchar 130
//>   in = uchar[4810] random 0 255 seed 1
//>   out = uchar[4810]
//>   n = int 37
ROWS(uchar)
//> launch rows_short 128
//>   in = short[2432] random -999 999 seed 2
//>   out = short[2432]
//>   n = int 19
ROWS(short)
//> launch rows_float 130
//>   in = float[1300] random -9 9 seed 3
//>   out = float[1300]
//>   n = int 10
ROWS(float)
//> launch rows_double 64
//>   in = double[576] random -9 9 seed 4
//>   out = double[576]
//>   n = int 9
ROWS(double)

typedef struct { float x, y, z; int tag; short low, high; uchar r, g, b, a; long key; } Record;

//> launch fields 100
//>   all = int[800] random 0 1000000 seed 5
//>   order = int[100] random 0 100 seed 6
kernel void fields(global const Record* all, global const int* order) {
    int at = order[get_global_id(0)];
    volatile global const Record* slow = all + at;
    float z = all[at].z, x = all[at].x;
    int tag = all[at].tag, high = all[at].high, low = all[at].low, r = all[at].r, b = all[at].b;
    CHECK(as_int(z) == as_int(slow->z) && as_int(x) == as_int(slow->x) && tag == slow->tag);
    CHECK(low == slow->low && high == slow->high && r == slow->r && b == slow->b);
}

// Twelve bytes that end where the buffer does, from the last lane to the first.
//> launch triples 64
//>   in = int[318] ramp 0 1
//>   out = int[64]
//>   expect out = int[64] ramp 948 -15
kernel void triples(global const int* in, global int* out) {
    int at = 315 - 5 * get_global_id(0);
    out[get_global_id(0)] = in[at] + in[at + 1] + in[at + 2];
}

// A store between two loads changes what the second gives, if the arguments are one buffer.
//> launch between 64
//>   a = int[512] fill 1
//>   b = same a
//>   expect a = int[512] fill 1 7 8 1 1 1 1 1
kernel void between(global int* a, global int* b) {
    size_t at = 8 * get_global_id(0);
    int first = a[at];
    b[at + 1] = 7;
    a[at + 2] = first + a[at + 1];
}

// The fault is that of the access which is outside, not of the first.
//> launch last_field 64
//>   in = int[510]
//>   out = int[64]
//>   fault at line 77 of <source>: work-item (63) read index 510 of argument 'in'
kernel void last_field(global const int* in, global int* out) {
    int at = 8 * get_global_id(0) + 4;
    int sum = in[at];
    sum += in[at + 1];
    sum += in[at + 2];
    out[get_global_id(0)] = sum;
}

// An unsigned index that wraps below zero is far from the adjacent one.
//> launch wrapping 1
//>   in = int[16]
//>   starts = uint[1]
//>   fault read index 4294967299 of argument 'in'
kernel void wrapping(global int* in, global const uint* starts) {
    uint at = starts[get_global_id(0)];
    in[0] = (in + 4)[at] + (in + 4)[at - 1];
}
