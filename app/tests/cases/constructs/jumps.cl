int twice(__global const int *p) { return p[0] + p[0]; }  //= global.load.requests=4
int nothing(void);
int nothing() { return 0; }
__kernel __attribute__((reqd_work_group_size(32, 1, 1))) void inner(__global int *out) {
    out[get_global_id(0) + 32] = 1;  //= global.store.requests=1
}
__kernel void k(__global const int *in, __global int *out) {
    int t = get_local_id(0), left = t % 3, __ls = 0, __ls_t1 = nothing();
    const int size = 2 > 1 ? 2 : 1;
    int own[size] = {0};
again:
    __ls += in[t];  //= global.load.accesses=63 global.load.requests=3
    if (left-- > 0) goto again;  //= branch.executions=3 branch.divergent=2
    __ls += in[t];  //= global.load.requests=1
    int trips = 2;
    switch (t % 2) {  //= branch.divergent=1
    case 0: do { __ls += in[0];  //= global.load.accesses=48 global.load.requests=2
    case 1:      __ls += in[1];  //= global.load.accesses=64 global.load.requests=2
            } while (--trips);
    }
    switch (t) { case 0 ... 30: case 31: __ls++; }  //= branch.executions=1 branch.divergent=0
    __ls += t % 2 ?: in[t];  //= branch.divergent=1 global.load.accesses=16
    __ls += ({ int x = in[t]; x < 4 ? x : 0; });  //= global.load.requests=1 branch.divergent=1
    __ls += twice(in + t) + twice(in + in[t]) + sizeof(twice(in));  //= global.load.requests=1
    for (;;) if (++own[0] > t % 2) break;  //= branch.executions=2 branch.divergent=1
    inner(out);
    if (t > 40) printf("%d\n", in[t]);
    out[t] = __ls + __ls_t1 + own[0];
}
