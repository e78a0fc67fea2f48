// Two launches of one kernel, of which only the second writes past its buffer.
#include "../../hosts/host.h"

int main(void) {
    open_device();
    cl_kernel kernel = build("__kernel void put(__global int *a, int n) { a[get_global_id(0) + n] = 1; }", NULL, "put");
    // The driver's own run must stay within memory, so the buffer is the start of a larger one.
    cl_buffer_region region = {0, BYTES};
    cl_mem a = MADE(clCreateSubBuffer(counting(0, 2 * N), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
    for (int n = 0; n < 2; n++) launch(queue, adding(kernel, a, n), NULL, NULL);
    show(queue, a);
}
