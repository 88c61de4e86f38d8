// Relaxes one color of a checkerboard towards the solution of Poisson's equation.
kernel void red_black(global double* u, global const double* source, int width, int color, double omega) {
    int y = get_global_id(1) + 1, x = 2 * get_global_id(0) + 1 + ((y + color) & 1);
    if (x >= width - 1) return;
    int at = y * width + x;
    u[at] += omega * (0.25 * (u[at - 1] + u[at + 1] + u[at - width] + u[at + width] - source[at]) - u[at]);
}
