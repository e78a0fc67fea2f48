// An unset member that reaches its use through a call.
__global__ void k(const int *in, int *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float2 range;
  range.x = 0;
  switch (in[i] % 3) {
    case 0: range.y = 1; break;
    case 2 - BUG * 4: range.y = 3; break;
    case 1: range.y = 2;
  }
  out[i] = fmaxf(range.y, range.x);  //= @bug finding=uninitialized-read
}
