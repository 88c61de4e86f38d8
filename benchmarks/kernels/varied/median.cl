// A 3x3 median filter over 16-bit pixels, by insertion sort.
kernel void median(global const ushort* in, global ushort* out, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1), n = 0;
    ushort window[9];
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            window[n++] = in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    for (int i = 1; i < 9; i++) {
        ushort value = window[i];
        int j = i - 1;
        for (; j >= 0 && window[j] > value; j--) window[j + 1] = window[j];
        window[j + 1] = value;
    }
    out[y * width + x] = window[4];
}
