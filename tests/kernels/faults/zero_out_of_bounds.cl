//> options -clove-bounds=zero
//> launch blur 8
//>   in = int[] 1 2 3 4 5
//>   out = int[6] fill 9
//>   expect out = int[] 3 6 9 12 9 5
kernel void blur(global const int* in, global int* out) {
    int i = get_global_id(0);
    out[i] = in[i - 1] + in[i] + in[i + 1];
}
