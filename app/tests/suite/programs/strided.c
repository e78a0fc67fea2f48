// Sends 256 bytes twice, and then runs a naive transpose: four times whole, and once on half of the rows.
#include "../../hosts/host.h"

int main(void) {
    open_device();
    cl_kernel kernel = build(
        "__kernel void transpose(__global const int *in, __global int *out) {\n"
        "    int x = get_global_id(0), y = get_global_id(1);\n"
        "    out[x * 1024 + y] = in[y * 1024 + x];\n"
        "}\n", NULL, "transpose");
    cl_mem in = counting(0, 1024 * 1024), out = counting(0, 1024 * 1024), small = counting(0, N);
    static int zeros[N];
    for (int n = 0; n < 2; n++) CHECK(clEnqueueWriteBuffer(queue, small, CL_TRUE, 0, BYTES, zeros, 0, NULL, NULL));
    SET(kernel, 0, in);
    SET(kernel, 1, out);
    for (int n = 0; n < 5; n++) {
        size_t global[] = {1024, n < 4 ? 1024 : 512}, local[] = {256, 1};
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL));
    }
    CHECK(clFinish(queue));
}
