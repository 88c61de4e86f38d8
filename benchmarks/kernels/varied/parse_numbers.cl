// Reads a signed decimal number from each field of twelve characters.
kernel void parse_numbers(global const char* fields, global long* numbers) {
    global const char* field = fields + 12 * get_global_id(0);
    int at = 0;
    while (at < 12 && field[at] == ' ') at++;
    bool is_negative = at < 12 && field[at] == '-';
    long number = 0;
    for (at += is_negative; at < 12 && field[at] >= '0' && field[at] <= '9'; at++) number = 10 * number + field[at] - '0';
    numbers[get_global_id(0)] = is_negative ? -number : number;
}
