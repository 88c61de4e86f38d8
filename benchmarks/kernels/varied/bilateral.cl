// An edge-preserving blur of packed RGB bytes.
kernel void bilateral(global const uchar* in, global uchar* out, int width, int height, int radius) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float3 center = convert_float3(vload3(y * width + x, in)), sum = 0;
    float total = 0;
    for (int j = max(y - radius, 0); j <= min(y + radius, height - 1); j++)
        for (int i = max(x - radius, 0); i <= min(x + radius, width - 1); i++) {
            float3 color = convert_float3(vload3(j * width + i, in)), d = color - center;
            float weight = native_exp(-dot(d, d) / 5000 - ((i - x) * (i - x) + (j - y) * (j - y)) / 8.0f);
            sum += weight * color;
            total += weight;
        }
    vstore3(convert_uchar3_sat_rte(sum / total), y * width + x, out);
}
