// A work-item whose guard is false touches no memory, whatever its index.
//> launch lookup 35
//>   table = int[] 10 20 30
//>   n = int 3
//>   indices = int[35] fill 0 -1 2 2147483647 3 -2147483648 1
//>   expect indices = int[35] fill 10 0 30 0 0 0 20
kernel void lookup(global const int* table, int n, global int* indices) {
    int i = indices[get_global_id(0)];
    indices[get_global_id(0)] = i >= 0 && i < n ? table[i] : 0;
}
