// Barriers that only some items reach, by way of operators and jumps.
int first(int t) { barrier(CLK_LOCAL_MEM_FENCE); return t + 1; }  //= finding=barrier-divergence
int second(void) { barrier(CLK_LOCAL_MEM_FENCE); return 1; }  //= finding=barrier-divergence barrier.executions=2
__kernel void k(__global const int *in, __global int *out) {
    int t = get_local_id(0), trips = 0, sum = t > 3 ? first(t) : -in[t];  //= global.load.accesses=4
    sum += (t > 9 && second()) + 2 * (t > 9 || second());
top:;
    int before = trips;
    barrier(CLK_LOCAL_MEM_FENCE);  //= finding=barrier-divergence barrier.executions=2
    if (++trips < t % 3) goto top;
    sum += 10 * trips + 1000 * before;
    trips = 0;
    if (t % 2) goto inside;
    for (; trips < 1; trips++) {
        sum += 100;
        barrier(CLK_LOCAL_MEM_FENCE);  //= finding=barrier-divergence
    inside:
        sum += 100;
    }
    out[t] = sum;
}
//== crc32.out=854713922
