// The faults that compute-sanitizer finds, and some that it does not.
__global__ void k(const int *in, int *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, x = in[i];
  out[i] = 7 / (x + !BUG);  //= @bug finding=undefined-behavior
  int2 pair = reinterpret_cast<const int2 *>(in + 2 - BUG)[i];  //= @bug finding=misaligned
  out[i + 128] = pair.x + pair.y;
  int own[4];
  for (int j = 0; j < 4; j++) own[j] = j * x;
  out[i + 256] = own[x % (4 + BUG)];  //= @bug finding=out-of-bounds
  int bins[4];
  for (int j = BUG; j < 4; j++) bins[j] = j;
  out[i + 384] = bins[x & 3] + 1;  //= @bug finding=uninitialized-read
  out[i + 512] = (int)(x * 1e30f);
}
