// The least 64-bit hash of each document's shingles, under several seeds.
kernel void minhash(global const uchar* documents, global ulong* signatures, int length) {
    int seed = get_global_id(0), document = get_global_id(1);
    ulong least = ULONG_MAX;
    for (int i = 0; i + 4 <= length; i++) {
        ulong h = 0xcbf29ce484222325UL + seed;
        for (int k = 0; k < 4; k++) h = (h ^ documents[document * length + i + k]) * 0x100000001b3UL;
        least = min(least, rotate(h, 29UL));
    }
    signatures[document * get_global_size(0) + seed] = least;
}
