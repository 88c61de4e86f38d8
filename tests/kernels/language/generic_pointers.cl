// Generic pointers, and variables at program scope.
//> options -cl-std=CL3.0

int total, *last = &total;
global int squares[4] = {0, 1, 4, 9};

int count_calls() {
    static int count = 10;
    return count++;
}

kernel void variables() {
    CHECK(total == 0 && count_calls() == 10 && count_calls() == 11);
    *last += squares[3];
    last = squares + 1;
    ++*last;
    CHECK(total == 9 && squares[1] == 2 && to_global(last) == squares + 1);
}

//> launch overrun 5
//> fault wrote index 4 of variable 'squares'
kernel void overrun() { squares[get_global_id(0)] = 0; }

int classify(const int* p) { return !!to_global(p) + 2 * !!to_local(p) + 4 * !!to_private(p); }

//> launch spaces 24 local 12
//> data = int[24] ramp 0 1
//> scratch = local 48
kernel void spaces(global int* data, local int* scratch) {
    local int shared[12];
    int id = get_global_id(0), lid = get_local_id(0), own = id;
    shared[lid] = scratch[lid] = id;
    generic int* pointers[] = {data + id, shared + lid, scratch + lid, &own, NULL};
    int* p = pointers[id % 5];
    CHECK(classify(p) == (int[]){1, 2, 2, 4, 0}[id % 5]);
    if (p) CHECK((*p)++ == id && (get_fence(p) == CLK_LOCAL_MEM_FENCE) == (classify(p) == 2));
    CHECK(data[id] + shared[lid] + scratch[lid] + own == 4 * id + (p != NULL));
}

// The stored pointer is to a buffer, whichever parameter that is passed for.
//> launch link
//> other = int[1]
//> nodes = long[] 0 11
kernel void link(global int* other, global long* nodes) { nodes[0] = (long)(nodes + 1); }

//> launch follow
//> nodes = same nodes
//> links = long[1]
//> expect nodes = long[] _ 12
kernel void follow(global long* nodes, global long* links) {
    ++*(global long*)nodes[0];
    *links = *nodes;
}

//> launch follow_without_buffer
//> links = same links
//> fault buffer that is not an argument
kernel void follow_without_buffer(global long* links) { *(global long*)*links = 0; }
