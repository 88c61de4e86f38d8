// Fills in the two colors that each pixel of a Bayer sensor lacks.
kernel void demosaic(global const ushort* raw, global ushort4* out, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    int left = max(x - 1, 0), right = min(x + 1, width - 1), up = max(y - 1, 0) * width, down = min(y + 1, height - 1) * width;
    int own = raw[y * width + x], beside = (raw[y * width + left] + raw[y * width + right]) / 2;
    int above = (raw[up + x] + raw[down + x]) / 2;
    int corners = (raw[up + left] + raw[up + right] + raw[down + left] + raw[down + right]) / 4;
    int3 color;
    if (y % 2 == 0) color = x % 2 == 0 ? (int3)(own, (beside + above) / 2, corners) : (int3)(beside, own, above);
    else color = x % 2 == 0 ? (int3)(above, own, beside) : (int3)(corners, (beside + above) / 2, own);
    out[y * width + x] = convert_ushort4((int4)(color, 65535));
}
