// An installable driver with one GPU, which only describes itself and adds up the arguments of one command.
// WITHOUT_ICD makes it like Apple's framework, which exports its functions and has handles that are no addresses.
#include <stdint.h>
#include <string.h>

enum { DEVICE_TYPE_GPU = 4, DEVICE_NOT_FOUND = -1 };

#ifdef WITHOUT_ICD
#define HANDLE ((void *)0x7fff0000)
#else
#define HANDLE (&object)
static void *dispatch_table[256];
static void **object = dispatch_table;
#endif

static int list_platforms(unsigned, void **out, unsigned *count) {
    if (out) *out = HANDLE;
    if (count) *count = 1;
    return 0;
}

static int get_platform_info(void *, unsigned, size_t, char *out, size_t *size) {
    if (out) strcpy(out, "Mock");
    if (size) *size = sizeof "Mock";
    return 0;
}

static int list_devices(void *, uint64_t type, unsigned capacity, void **out, unsigned *count) {
    return type & DEVICE_TYPE_GPU ? list_platforms(capacity, out, count) : DEVICE_NOT_FOUND;
}

// clEnqueueReadBufferRect has the most parameters. Each has its own weight, so that their order shows.
static int read_buffer_rect(void *, size_t a, unsigned b, size_t c, size_t d, size_t e, size_t f, size_t g, size_t h,
                            size_t i, size_t j, unsigned k, size_t l, size_t m) {
    size_t arguments[] = {a, b, c, d, e, f, g, h, i, j, k, l, m}, sum = 0;
    for (size_t index = 0; index < 13; index++) sum += (index + 1) * arguments[index];
    return (int)sum;
}

#ifdef WITHOUT_ICD
[[gnu::alias("list_platforms")]] typeof(list_platforms) clGetPlatformIDs;
[[gnu::alias("get_platform_info")]] typeof(get_platform_info) clGetPlatformInfo;
[[gnu::alias("list_devices")]] typeof(list_devices) clGetDeviceIDs;
[[gnu::alias("read_buffer_rect")]] typeof(read_buffer_rect) clEnqueueReadBufferRect;
#else
// It has a function for every name, which shows the names that a loader asks it for.
static void *find_function(const char *) {
    return list_platforms;
}

void *clGetExtensionFunctionAddress(const char *name) {
    dispatch_table[1] = get_platform_info;
    dispatch_table[2] = list_devices;
    dispatch_table[65] = find_function;
    dispatch_table[86] = read_buffer_rect;
    return find_function(name);
}
#endif
