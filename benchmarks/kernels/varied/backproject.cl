// Tomography: each pixel sums its place in every projection.
kernel void backproject(global const float* projections, global float* out, int angles, int detectors) {
    int size = get_global_size(0);
    float x = (int)get_global_id(0) - size / 2, y = (int)get_global_id(1) - size / 2, sum = 0;
    for (int a = 0; a < angles; a++) {
        float place = x * cospi((float)a / angles) + y * sinpi((float)a / angles) + detectors / 2;
        int low = floor(place);
        if (low >= 0 && low + 1 < detectors)
            sum += mix(projections[a * detectors + low], projections[a * detectors + low + 1], place - low);
    }
    out[get_global_id(1) * size + get_global_id(0)] = sum;
}
