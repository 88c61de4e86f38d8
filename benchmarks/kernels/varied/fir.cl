// A fixed-point filter over 16-bit samples.
kernel void fir(global const short* samples, constant short* taps, global short* out, int count) {
    int i = get_global_id(0), sum = 0;
    for (int k = 0; k < count; k++) sum += samples[i + k] * taps[k];
    out[i] = convert_short_sat(sum >> 15);
}
