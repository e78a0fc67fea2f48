// Usage: plain CASE FILE.cl. Runs a case once as its launch file does.
#include "../tests/hosts/host.h"

static cl_mem filled(size_t count, const void *word) {
    cl_uint *words = malloc(4 * count);
    for (cl_uint i = 0; i < count; i++) memcpy(words + i, word ? word : &i, 4);
    return upload(0, 4 * count, words);
}

int main(int count, char **arguments) {
    static char source[1 << 16];
    FILE *file = fopen(arguments[2], "r");
    if (!file || !fread(source, 1, sizeof source - 1, file)) return 1;
    open_device();
    cl_kernel kernel = build(source, NULL, "k");
    cl_mem buffers[3] = {0};
    size_t global[] = {1, 1}, local[] = {1, 1};
    cl_uint n = 0, given = 0;
    if (!strcmp(arguments[1], "matmul") || !strcmp(arguments[1], "convolution")) {
        global[0] = global[1] = n = 256, local[0] = local[1] = 16;
        for (int i = 0; i < 3; i++) buffers[i] = filled(n * n, &(float){(i + 1) % 3});
    } else if (!strcmp(arguments[1], "reduction")) {
        global[0] = 1 << 20, local[0] = 256;
        buffers[0] = filled(1 << 20, &(int){1}), buffers[1] = filled(1 << 12, &(int){0});
    } else {
        global[0] = n = 1 << 19, local[0] = 128;
        buffers[0] = filled(n, NULL), buffers[1] = filled(n, &(int){0});
    }
    for (; given < 3 && buffers[given]; given++) SET(kernel, given, buffers[given]);
    if (n) SET(kernel, given, n);
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL));
    CHECK(clFinish(queue));
}
