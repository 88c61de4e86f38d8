// Looks each key up in a table with open addressing.
kernel void hash_join(global const ulong* keys, global const ulong2* table, global long* values, uint mask) {
    ulong key = keys[get_global_id(0)];
    long value = -1;
    for (uint slot = key * 0x9E3779B97F4A7C15UL >> 48 & mask; table[slot].x != 0; slot = (slot + 1) & mask)
        if (table[slot].x == key) {
            value = table[slot].y;
            break;
        }
    values[get_global_id(0)] = value;
}
