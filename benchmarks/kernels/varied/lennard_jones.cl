// Forces between atoms, from a list of neighbors.
kernel void lennard_jones(global const float4* position, global const int* neighbors, global float4* force,
                          int count, float cutoff) {
    int i = get_global_id(0), atoms = get_global_size(0);
    float4 own = position[i], total = 0;
    for (int k = 0; k < count; k++) {
        float4 d = own - position[neighbors[k * atoms + i]];
        float r2 = d.x * d.x + d.y * d.y + d.z * d.z + 0.1f;
        if (r2 < cutoff) {
            float inverse = 1 / r2, sixth = inverse * inverse * inverse;
            total += d * (inverse * sixth * (1.5f * sixth - 2));
        }
    }
    force[i] = total;
}
