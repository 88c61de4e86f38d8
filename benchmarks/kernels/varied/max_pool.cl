// 2x2 max pooling over signed bytes, with the output indexed flat.
kernel void max_pool(global const char* in, global char* out, int width, int height) {
    int i = get_global_id(0);
    int x = i % (width / 2), y = i / (width / 2) % (height / 2), plane = i / (width / 2) / (height / 2);
    char most = CHAR_MIN;
    for (int dy = 0; dy < 2; dy++)
        for (int dx = 0; dx < 2; dx++) most = max(most, in[(plane * height + 2 * y + dy) * width + 2 * x + dx]);
    out[i] = most;
}
