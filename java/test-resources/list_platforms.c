// Prints each platform's name, whether it has a GPU, and what it returns for the longest call and for a missing one.
// Then it prints the default platform, and which kinds of name are extension functions.
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { PLATFORM_NAME = 0x0902, DEVICE_TYPE_GPU = 4 };

int clGetPlatformIDs(unsigned, void **, unsigned *);
int clGetPlatformInfo(void *, unsigned, size_t, void *, size_t *);
int clGetDeviceIDs(void *, uint64_t, unsigned, void **, unsigned *);
int clEnqueueReadBufferRect(void *, size_t, unsigned, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t,
                            unsigned, size_t, size_t);
int clFinish(void *);
void *clGetExtensionFunctionAddress(const char *);

int main() {
    void *platforms[4];
    unsigned count = 0, gpu_count;
    char name[64];
    clGetPlatformIDs(4, platforms, &count);
    for (unsigned index = 0; index < count; index++) {
        void *platform = platforms[index];
        clGetPlatformInfo(platform, PLATFORM_NAME, sizeof name, name, nullptr);
        bool has_gpu = clGetDeviceIDs(platform, DEVICE_TYPE_GPU, 0, nullptr, &gpu_count) == 0;
        int status = clEnqueueReadBufferRect(platform, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13);
        printf("%s gpu=%d rect=%d finish=%d\n", name, has_gpu, status, clFinish(platform));
    }
    clGetPlatformInfo(nullptr, PLATFORM_NAME, sizeof name, name, nullptr);
    printf("default %s, null %d\n", name, clFinish(nullptr));
    printf("vendor=%d core=%d shared=%d\n", clGetExtensionFunctionAddress("clCallMock") != nullptr,
           clGetExtensionFunctionAddress("clFinish") != nullptr,
           clGetExtensionFunctionAddress("clGetGLContextInfoKHR") != nullptr);
}
