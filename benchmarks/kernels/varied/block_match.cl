// Stereo depth: the shift at which a 5x5 window differs least.
kernel void block_match(global const uchar* left, global const uchar* right, global uchar* depth, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1), best = 0;
    if (x < 18 || y < 2 || x >= width - 2 || y >= height - 2) return;
    uint least = UINT_MAX;
    for (int shift = 0; shift < 16; shift++) {
        uint sum = 0;
        for (int j = y - 2; j <= y + 2; j++)
            for (int i = x - 2; i <= x + 2; i++) sum += abs_diff(left[j * width + i], right[j * width + i - shift]);
        if (sum < least) {
            least = sum;
            best = shift;
        }
    }
    depth[y * width + x] = 16 * best;
}
