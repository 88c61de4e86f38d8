// A Metropolis sweep over spins of one byte, with a counter-based generator.
uint scramble(uint counter, uint key) {
    uint other = key;
    for (int round = 0; round < 7; round++, key += 0x9E3779B9) {
        uint low = counter * 0xD256D193;
        counter = mul_hi(counter, 0xD256D193u) ^ key ^ other;
        other = low;
    }
    return counter;
}

kernel void ising(global const char* spins, global char* next, int size, float coupling, uint seed) {
    int x = get_global_id(0), y = get_global_id(1), at = y * size + x;
    int around = spins[x ? at - 1 : at + size - 1] + spins[x + 1 < size ? at + 1 : at - x] +
                 spins[y ? at - size : (size - 1) * size + x] + spins[y + 1 < size ? at + size : x];
    float chance = exp(-2 * coupling * spins[at] * around);
    next[at] = scramble(at, seed) * 0x1p-32f < chance ? -spins[at] : spins[at];
}
