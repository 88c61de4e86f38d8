// Ten rounds of a byte-wise block cipher.
uchar twice(uchar x) { return x << 1 ^ (x & 128 ? 0x1b : 0); }

kernel void aes(global const uchar16* in, global uchar16* out, constant uchar* box, constant uchar* keys) {
    uchar state[16], moved[16];
    vstore16(in[get_global_id(0)], 0, state);
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 16; i++) moved[i] = box[state[i * 5 % 16] ^ keys[16 * round + i]];
        for (int c = 0; c < 16; c += 4) {
            uchar all = moved[c] ^ moved[c + 1] ^ moved[c + 2] ^ moved[c + 3];
            for (int r = 0; r < 4; r++) state[c + r] = moved[c + r] ^ all ^ twice(moved[c + r] ^ moved[c + (r + 1) % 4]);
        }
    }
    out[get_global_id(0)] = vload16(0, state);
}
