// Hashes one block for each item, as a password search does.
#define ROTATE(x, n) rotate((uint)(x), (uint)(32 - (n)))
kernel void sha256(global const uint* blocks, constant uint* constants, global uint* digests) {
    uint id = get_global_id(0), w[64], h[8];
    for (int i = 0; i < 16; i++) w[i] = blocks[id * 16 + i];
    for (int i = 16; i < 64; i++) {
        uint s0 = ROTATE(w[i - 15], 7) ^ ROTATE(w[i - 15], 18) ^ (w[i - 15] >> 3);
        uint s1 = ROTATE(w[i - 2], 17) ^ ROTATE(w[i - 2], 19) ^ (w[i - 2] >> 10);
        w[i] = w[i - 16] + s0 + w[i - 7] + s1;
    }
    for (int i = 0; i < 8; i++) h[i] = constants[64 + i];
    for (int i = 0; i < 64; i++) {
        uint t1 = h[7] + (ROTATE(h[4], 6) ^ ROTATE(h[4], 11) ^ ROTATE(h[4], 25)) + bitselect(h[6], h[5], h[4]) + constants[i] + w[i];
        uint t2 = (ROTATE(h[0], 2) ^ ROTATE(h[0], 13) ^ ROTATE(h[0], 22)) + ((h[0] & h[1]) ^ (h[0] & h[2]) ^ (h[1] & h[2]));
        for (int j = 7; j > 0; j--) h[j] = h[j - 1];
        h[4] += t1;
        h[0] = t1 + t2;
    }
    for (int i = 0; i < 8; i++) digests[id * 8 + i] = h[i] + constants[64 + i];
}
