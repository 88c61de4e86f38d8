// Finds each query's place in a sorted array.
kernel void binary_search(global const long* sorted, int count, global const long* queries, global int* places) {
    long query = queries[get_global_id(0)];
    int low = 0, high = count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < query) low = middle + 1;
        else high = middle;
    }
    places[get_global_id(0)] = low;
}
