// One step of the wave equation, fourth order in space, through a tile with a halo.
#define TILE 16
kernel void wave(global const double* now, global double* before, global const double* speed, int width) {
    local double tile[TILE + 4][TILE + 4];
    int x = get_local_id(0) + 2, y = get_local_id(1) + 2, at = (get_global_id(1) + 2) * width + get_global_id(0) + 2;
    tile[y][x] = now[at];
    if (x < 4) {
        tile[y][x - 2] = now[at - 2];
        tile[y][x + TILE] = now[at + TILE];
    }
    if (y < 4) {
        tile[y - 2][x] = now[at - 2 * width];
        tile[y + TILE][x] = now[at + TILE * width];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    double near = tile[y][x - 1] + tile[y][x + 1] + tile[y - 1][x] + tile[y + 1][x];
    double far = tile[y][x - 2] + tile[y][x + 2] + tile[y - 2][x] + tile[y + 2][x];
    before[at] = 2 * tile[y][x] - before[at] + speed[at] * (-5 * tile[y][x] + near * 4 / 3 - far / 12);
}
