// One level of an integer wavelet along the rows, with the ends mirrored.
int detail(global const short* row, int i, int length) {
    return row[2 * i + 1] - (row[2 * i] + row[min(2 * i + 2, length - 2)]) / 2;
}

kernel void wavelet(global const short* in, global short* out, int length) {
    int i = get_global_id(0), start = get_global_id(1) * length;
    int high = detail(in + start, i, length), before = detail(in + start, max(i - 1, 0), length);
    out[start + i] = in[start + 2 * i] + (before + high + 2) / 4;
    out[start + length / 2 + i] = high;
}
