// Counts the words of eight letters in a genome, each with its reverse complement.
kernel void kmers(global const char* genome, global uint* counts) {
    size_t start = get_global_id(0);
    uint forward = 0, backward = 0;
    for (int k = 0; k < 8; k++) {
        uint code;
        switch (genome[start + k]) {
            case 'A': code = 0; break;
            case 'C': code = 1; break;
            case 'G': code = 2; break;
            case 'T': code = 3; break;
            default: return;
        }
        forward = forward << 2 | code;
        backward |= (3 - code) << 2 * k;
    }
    atomic_inc(counts + min(forward, backward));
}
