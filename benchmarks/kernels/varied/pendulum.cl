// Integrates a driven pendulum for each item, by Runge and Kutta's method in double.
double2 slope(double2 s, double t, double drive) { return (double2)(s.y, drive * cos(0.67 * t) - 0.5 * s.y - sin(s.x)); }

kernel void pendulum(global double2* states, int steps, double h) {
    double2 s = (double2)(0.1, 0);
    double drive = 0.5 * get_global_id(0) / get_global_size(0);
    for (int n = 0; n < steps; n++) {
        double t = n * h;
        double2 a = slope(s, t, drive), b = slope(s + h / 2 * a, t + h / 2, drive);
        double2 c = slope(s + h / 2 * b, t + h / 2, drive), d = slope(s + h * c, t + h, drive);
        s += h / 6 * (a + 2 * (b + c) + d);
    }
    states[get_global_id(0)] = s;
}
