// Variables that are used before they are set, and some that are only passed around.
struct Padded { char flag; float value; };
__device__ int halve(int x) { return x / 2; }

__global__ void k(const int *in, int *out, Padded *pairs) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, x = in[i];
  float sum;
  if (!BUG) sum = 0;
  for (int j = 0; j <= x % 3; j++)
    sum += in[j];  //= @bug finding=uninitialized-read
  out[i] = __shfl_xor_sync(0xffffffff, sum, 1);

  float first;
  if (threadIdx.x % 32 == 0) first = x;
  out[i + 128] = __shfl_sync(0xffffffff, first, 0);

  int odd;
  if (x & 1) odd = x;
  int copy = odd;
  if (x & 1) out[i + 256] = halve(copy);

  Padded pair;
  pair.flag = 1;
  pair.value = x;
  pairs[i] = pair;
}
