// The checksum of each packet, by table.
kernel void crc32(global const uchar* packets, constant uint* table, global uint* sums, int length) {
    global const uchar* packet = packets + get_global_id(0) * length;
    uint crc = ~0u;
    for (int k = 0; k < length; k++) crc = table[(crc ^ packet[k]) & 255] ^ (crc >> 8);
    sums[get_global_id(0)] = ~crc;
}
