// Counts the places where a pattern occurs in a text.
kernel void substring(global const uchar* text, global const uchar* pattern, int length, global int* count) {
    int start = get_global_id(0);
    for (int k = 0; k < length; k++)
        if (text[start + k] != pattern[k]) return;
    atomic_inc(count);
}
