// Newton's method on the Black-Scholes formula, in double.
kernel void implied_volatility(global const double* strike, global const double* price, global double* volatility) {
    int i = get_global_id(0);
    double sigma = 0.4, moneyness = log(100 / strike[i]);
    for (int step = 0; step < 30; step++) {
        double d = moneyness / sigma + sigma / 2;
        double error = 50 * erfc(-d * M_SQRT1_2) - strike[i] / 2 * erfc((sigma - d) * M_SQRT1_2) - price[i];
        if (fabs(error) < 1e-9) break;
        sigma -= error / (39.894228 * exp(-d * d / 2));
    }
    volatility[i] = sigma;
}
