// Written for a processor: a few items, each with a long stretch of the data.
kernel void chunks(global const short* a, global const short* b, global int* mixed, global int* peaks, int length) {
    int first = get_global_id(0) * length, peak = 0;
    for (int i = first; i < first + length; i++) {
        mixed[i] = 3 * a[i] - b[i];
        peak = max(peak, a[i] * b[i]);
    }
    peaks[get_global_id(0)] = peak;
}
