// Edge strength in an RGBA image.
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void sobel(read_only image2d_t in, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 p[3][3];
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 3; x++) p[y][x] = read_imagef(in, nearest, at + (int2)(x - 1, y - 1));
    float4 across = p[0][2] + 2 * p[1][2] + p[2][2] - p[0][0] - 2 * p[1][0] - p[2][0];
    float4 down = p[2][0] + 2 * p[2][1] + p[2][2] - p[0][0] - 2 * p[0][1] - p[0][2];
    write_imagef(out, at, (float4)(sqrt(across * across + down * down).xyz, 1));
}
