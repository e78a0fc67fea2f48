// The block that finishes last adds up the parts. A fence for the block alone does not publish them.
__global__ void k(volatile int *parts, unsigned *done, int *out) {
  if (threadIdx.x != 0) return;
  parts[blockIdx.x] = blockIdx.x + 1;
  if (BUG) __threadfence_block(); else __threadfence();
  if (atomicInc(done, gridDim.x) != gridDim.x - 1) return;
  int sum = 0;
  for (int b = 0; b < gridDim.x; b++) sum += parts[b];  //= @bug finding=race
  *out = sum;
}
