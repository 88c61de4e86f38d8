// Collides and streams nine populations, in double.
constant int across[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, down[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant double weight[9] = {4 / 9., 1 / 9., 1 / 9., 1 / 9., 1 / 9., 1 / 36., 1 / 36., 1 / 36., 1 / 36.};

kernel void lattice_boltzmann(global const double* in, global double* out, global const uchar* solid, int width,
                              int height, double omega) {
    int x = get_global_id(0), y = get_global_id(1), cells = width * height;
    double f[9], density = 0, u = 0, v = 0;
    for (int k = 0; k < 9; k++) {
        f[k] = in[k * cells + y * width + x];
        density += f[k];
        u += across[k] * f[k];
        v += down[k] * f[k];
    }
    u /= density;
    v /= density;
    for (int k = 0; k < 9; k++) {
        double along = across[k] * u + down[k] * v;
        double rest = weight[k] * density * (1 + 3 * along + 4.5 * along * along - 1.5 * (u * u + v * v));
        int to = (y + down[k] + height) % height * width + (x + across[k] + width) % width;
        out[k * cells + to] = solid[y * width + x] ? f[k] : f[k] + omega * (rest - f[k]);
    }
}
