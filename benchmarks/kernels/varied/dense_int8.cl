// A quantized dense layer: both operands are read along their rows.
kernel void dense_int8(global const char* inputs, global const char* weights, global char* outputs, int depth, int units) {
    int unit = get_global_id(0), sample = get_global_id(1), sum = 0;
    for (int k = 0; k < depth; k++) sum += inputs[sample * depth + k] * weights[unit * depth + k];
    outputs[sample * units + unit] = clamp(sum >> 12, 0, 127);
}
