// The gates and the new state of an LSTM cell.
float sigmoid(float x) { return 1 / (1 + exp(-x)); }

kernel void lstm(global const float* gates, global const float* cell, global float2* out, int units) {
    int i = get_global_id(0), unit = i % units;
    global const float* own = gates + i / units * 4 * units + unit;
    float state = sigmoid(own[units]) * cell[i] + sigmoid(own[0]) * tanh(own[2 * units]);
    out[i] = (float2)(state, sigmoid(own[3 * units]) * tanh(state));
}
