// Runs a state machine over each line of a text.
kernel void automaton(global const uchar* text, global const int* starts, global const ushort* next, global int* matches) {
    int line = get_global_id(0), state = 0, found = 0;
    for (global const uchar* p = text + starts[line]; *p != '\n'; p++) {
        state = next[state * 128 + *p];
        if (state == 1) found++;
    }
    matches[line] = found;
}
