// The greatest value within a disc, in a one-channel float image with a border of zeros.
kernel void dilate(read_only image2d_t in, write_only image2d_t out, int radius) {
    const sampler_t bordered = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    int x = get_global_id(0), y = get_global_id(1);
    float most = 0;
    for (int j = -radius; j <= radius; j++)
        for (int i = -radius; i <= radius; i++)
            if (i * i + j * j <= radius * radius) most = max(most, read_imagef(in, bordered, (int2)(x + i, y + j)).x);
    write_imagef(out, (int2)(x, y), most);
}
