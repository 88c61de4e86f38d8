// Sets the bits of a Bloom filter for 64-bit keys.
ulong mix_bits(ulong h) {
    h = (h ^ h >> 33) * 0xff51afd7ed558ccdUL;
    h = (h ^ h >> 33) * 0xc4ceb9fe1a85ec53UL;
    return h ^ h >> 33;
}

kernel void bloom(global const ulong* keys, global uint* filter, ulong bits, int hashes) {
    ulong a = mix_bits(keys[get_global_id(0)]), b = mix_bits(a);
    for (int k = 0; k < hashes; k++) {
        ulong bit = (a + k * b) % bits;
        atomic_or(filter + bit / 32, 1u << bit % 32);
    }
}
