// Planar video with half-size color becomes RGBA.
kernel void yuv(global const uchar* planes, global uchar4* out, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1), area = width * height, shared = y / 2 * (width / 2) + x / 2;
    int light = 298 * (planes[y * width + x] - 16) + 128;
    int u = planes[area + shared] - 128, v = planes[area + area / 4 + shared] - 128;
    out[y * width + x] = convert_uchar4_sat((int4)(light + 409 * v, light - 100 * u - 208 * v, light + 516 * u, 65280) >> 8);
}
