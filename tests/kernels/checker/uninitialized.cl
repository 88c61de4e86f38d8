// Uses of uninitialized values, and copies of them, which are allowed.

#define ID get_global_id(0)

//> launch count_in_local 8 local 8
//>   fault at line 10 of <source>: work-item (0) used the uninitialized index 0 of variable 'counter',
//>   fault declared at line 9 of <source>, in an atomic operation
kernel void count_in_local() {
    local int counter;
    atomic_inc(&counter);
}

//> launch accumulate 4
//>   out = float[4]
//>   count = int 3
//>   fault variable 'sum'
//>   fault in a value that it stored to global memory
kernel void accumulate(global float* out, int count) {
    float sum;
    for (int i = 0; i < count; i++) sum += i;
    out[ID] = sum;
}

//> launch set_sometimes 8
//>   out = int[8]
//>   count = int 8
//> launch set_sometimes 8
//>   out = int[8]
//>   count = int 7
//>   fault work-item (7) used the uninitialized index 0 of variable 'x'
kernel void set_sometimes(global int* out, int count) {
    int x;
    if (ID < count) x = 1;
    out[ID] = x;
}

// A variable is uninitialized again in each iteration.
//> launch redeclare 1
//>   out = int[2]
//>   count = int 2
//>   fault variable 'values'
//>   fault in a condition
kernel void redeclare(global int* out, int count) {
    for (int i = 0; i < count; i++) {
        int values[300];
        if (i == 0) values[count] = 1;
        if (values[count]) out[i] = 1;
    }
}

// What an earlier work-group left in local memory does not count.
//> launch read_stale_tile 8 local 4
//>   out = int[8]
//>   tile = local 16
//>   fault work-item (6) used the uninitialized index 2 of argument 'tile'
//>   fault in an address
kernel void read_stale_tile(global int* out, local int* tile) {
    if (ID != 6) tile[get_local_id(0)] = ID;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[tile[get_local_id(0)]] = 1;
}

int triple(int x) {
    int sum = 0;
    for (int i = 0; i < 20; i++) sum = sum * sum % 7 + x;
    return sum;
}

// The origin survives memory, calls and a sub-group.
//> launch print_derived 4 local 4
//>   index = int 1
//>   fault index 1 of variable 'source'
//>   fault in a call of printf
kernel void print_derived(int index) {
    local int tile[4];
    int source[4], copy[4];
    source[0] = 1;
    copy[index] = source[ID == 2 ? index : 0];
    tile[ID] = triple(copy[index]) + triple(index);
    barrier(CLK_LOCAL_MEM_FENCE);
    printf("%d\n", sub_group_reduce_add(tile[3 - ID]));
}

typedef struct {
    char tag;
    int value, unused;
    float extra[200];
} Record;

typedef struct {
    int value, unused;
} Pair;

//> launch copy_partly_set 4 local 4
//>   out = int[4]
//>   records = int[812]
//>   pairs = int[8]
//>   vectors = float[16]
//>   expect out = int[] 3 2 1 0
kernel void copy_partly_set(global int* out, global Record* records, global Pair* pairs, global float4* vectors) {
    local Pair tile[4];
    Record record;
    Pair pair;
    float4 vector;
    record.value = pair.value = ID;
    vector.xyz = 1;
    tile[ID] = pair;
    barrier(CLK_LOCAL_MEM_FENCE);
    pairs[ID] = tile[3 - ID];
    records[ID] = record;
    vectors[ID] = vector;
    out[ID] = tile[3 - ID].value;
}

//> launch scale_partly_set 1
//>   out = float[4]
//>   fault variable 'vector'
kernel void scale_partly_set(global float4* out) {
    float4 vector;
    vector.xyz = 1;
    *out = vector * 2;
}

//> launch discard_results 8 local 8
//>   out = int[8]
//>   count = int 5
//>   expect out = int[] 1 4 7 10 13 0 0 0
kernel void discard_results(global int* out, int count) {
    local int tile[8];
    if (ID < count) tile[ID] = ID;
    barrier(CLK_LOCAL_MEM_FENCE);
    int result = tile[ID] * 3 + 1;
    if (ID < count && result > 0) out[ID] = ID >= count ? 0 : result;
}

//> launch store_atomically 8 local 8
//>   out = int[8]
//>   expect out = int[8] fill 8
kernel void store_atomically(global int* out) {
    local int counter;
    atomic_xchg(&counter, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&counter);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = counter;
}
