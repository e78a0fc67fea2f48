// CUDA's keywords, types, indices, barriers and atomics.
//
// A built-in has no body. Its assembler name says what it is in OpenCL C: a number that makes the name
// unique, a word for its effect, and code. `flat/builtins.rs` lists the words and the placeholders.
#define __CU_QUOTED(text) #text
#define __CU_TEXT(macro) __CU_QUOTED(macro)
#define __CU_IS(effect, code) __asm__(__CU_TEXT(__COUNTER__) " " #effect " " code)

// A kernel is compiled as a device function, which makes clang emit it without a launch.
#define __global__ __attribute__((device))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __forceinline__ inline
#define __noinline__
#define __grid_constant__
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __CU_INLINE __device__ inline

typedef unsigned long size_t, uintptr_t, uint64_t, ulong;
typedef long ptrdiff_t, intptr_t, ssize_t, clock_t, int64_t;
typedef unsigned uint32_t, uint;
typedef int int32_t;
typedef unsigned short uint16_t, ushort;
typedef short int16_t;
typedef unsigned char uint8_t;
typedef signed char int8_t;

#define __CU_VECTORS(name, T) \
    struct name##1 { T x; }; \
    struct __align__(2 * sizeof(T)) name##2 { T x, y; }; \
    struct name##3 { T x, y, z; }; \
    struct __align__(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 { T x, y, z, w; }; \
    constexpr name##1 make_##name##1(T x) { return {x}; } \
    constexpr name##2 make_##name##2(T x, T y) { return {x, y}; } \
    constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; } \
    __CU_OPERATORS(name, T)

// HIP's vectors have arithmetic. As templates, these give way to a user's own.
#ifdef __CU_HIP
#define __CU_OPERATOR(V, T, op, each) \
    template <int = 0> __CU_INLINE V &operator op##=(V &a, const V &b) { each(op##=, b.x, b.y, b.z, b.w); return a; } \
    template <int = 0> __CU_INLINE V &operator op##=(V &a, T b) { each(op##=, b, b, b, b); return a; } \
    template <int = 0> __CU_INLINE V operator op(V a, V b) { return a op##= b; } \
    template <int = 0> __CU_INLINE V operator op(V a, T b) { return a op##= b; } \
    template <int = 0> __CU_INLINE V operator op(T b, V c) { V a; each(=, b, b, b, b); return a op##= c; }
#define __CU_EACH2(op, X, Y, Z, W) a.x op X, a.y op Y
#define __CU_EACH3(op, X, Y, Z, W) __CU_EACH2(op, X, Y, Z, W), a.z op Z
#define __CU_EACH4(op, X, Y, Z, W) __CU_EACH3(op, X, Y, Z, W), a.w op W
#define __CU_ARITHMETIC(V, T, each) \
    __CU_OPERATOR(V, T, +, each) __CU_OPERATOR(V, T, -, each) __CU_OPERATOR(V, T, *, each) __CU_OPERATOR(V, T, /, each)
#define __CU_OPERATORS(name, T) \
    __CU_ARITHMETIC(name##2, T, __CU_EACH2) __CU_ARITHMETIC(name##3, T, __CU_EACH3) __CU_ARITHMETIC(name##4, T, __CU_EACH4)
#else
#define __CU_OPERATORS(name, T)
#endif

__CU_VECTORS(char, signed char)
__CU_VECTORS(uchar, unsigned char)
__CU_VECTORS(short, short)
__CU_VECTORS(ushort, unsigned short)
__CU_VECTORS(int, int)
__CU_VECTORS(uint, unsigned)
__CU_VECTORS(long, long)
__CU_VECTORS(ulong, unsigned long)
__CU_VECTORS(longlong, long long)
__CU_VECTORS(ulonglong, unsigned long long)
__CU_VECTORS(float, float)
__CU_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

struct cudaExtent { size_t width, height, depth; };

#define __CU_AXIS(name, function, axis) \
    __declspec(property(get = get_##name)) unsigned name; \
    static __device__ unsigned get_##name() __CU_IS(pure, "(int)" #function "(" #axis ")");
#define __CU_INDEX(name, function) \
    struct __cu_##name { \
        __CU_AXIS(x, function, 0) __CU_AXIS(y, function, 1) __CU_AXIS(z, function, 2) \
        __device__ operator uint3() const { return {x, y, z}; } \
        __device__ operator dim3() const { return {x, y, z}; } \
    }; \
    static constexpr __cu_##name name{};
__CU_INDEX(threadIdx, get_local_id)
__CU_INDEX(blockIdx, get_group_id)
__CU_INDEX(blockDim, get_local_size)
__CU_INDEX(gridDim, get_num_groups)
static constexpr int warpSize = __CU_WARP;

__CU_INLINE unsigned __cu_thread() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

template <class To, class From> __CU_INLINE To __cu_bits(From from) {
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

// Clang has a built-in of this name.
#define __syncthreads __cu_sync_threads
__device__ void __syncthreads() __CU_IS(meeting, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)");
__device__ int __syncthreads_count(int) __CU_IS(meeting, "__cu_count_barrier($0)");
__CU_INLINE int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
__CU_INLINE int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }
#define __CU_FENCE(name, cast) __device__ void name() __CU_IS(effect, "mem_fence(" cast "(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE))");
__CU_FENCE(__threadfence, "") __CU_FENCE(__threadfence_block, "(__cu_block_fence)") __CU_FENCE(__threadfence_system, "")
__CU_INLINE void __nanosleep(unsigned) {}

#define __CU_LOAD(name) template <class T> __CU_INLINE T name(const T *from) { return *from; }
__CU_LOAD(__ldg) __CU_LOAD(__ldca) __CU_LOAD(__ldcg) __CU_LOAD(__ldcs) __CU_LOAD(__ldlu) __CU_LOAD(__ldcv)
#define __CU_STORE(name) template <class T, class V> __CU_INLINE void name(T *to, V value) { *to = value; }
__CU_STORE(__stwb) __CU_STORE(__stcg) __CU_STORE(__stcs) __CU_STORE(__stwt)

#define __CU_ATOMIC(name, T, code) \
    __device__ T name(T *, T) __CU_IS(effect, code); \
    __device__ T name##_block(T *, T) __CU_IS(effect, code); \
    __device__ T name##_system(T *, T) __CU_IS(effect, code);
#define __CU_ATOMIC_AS(name, T, function, type) __CU_ATOMIC(name, T, #function "((volatile __@ " #type " *)$0, (" #type ")$1)")
#define __CU_ATOMICS(name, operation) \
    __CU_ATOMIC_AS(name, int, atomic_##operation, int) \
    __CU_ATOMIC_AS(name, unsigned, atomic_##operation, uint) \
    __CU_ATOMIC_AS(name, long long, atom_##operation, long) \
    __CU_ATOMIC_AS(name, unsigned long long, atom_##operation, ulong)
__CU_ATOMICS(atomicAdd, add) __CU_ATOMICS(atomicSub, sub) __CU_ATOMICS(atomicExch, xchg) __CU_ATOMICS(atomicMin, min)
__CU_ATOMICS(atomicMax, max) __CU_ATOMICS(atomicAnd, and) __CU_ATOMICS(atomicOr, or) __CU_ATOMICS(atomicXor, xor)
__CU_ATOMIC_AS(atomicExch, float, atomic_xchg, float)
__CU_ATOMIC_AS(atomicAdd, float, atomic_add_float_@, float)
__CU_ATOMIC_AS(atomicAdd, double, atomic_add_double_@, double)
__CU_ATOMIC_AS(atomicInc, unsigned, atomic_count_up_@, uint)
__CU_ATOMIC_AS(atomicDec, unsigned, atomic_count_down_@, uint)
#ifdef __CU_HIP
__CU_ATOMIC_AS(atomicMin, float, atomic_min_float_@, float)
__CU_ATOMIC_AS(atomicMax, float, atomic_max_float_@, float)
__CU_ATOMIC_AS(unsafeAtomicAdd, float, atomic_add_float_@, float)
__CU_ATOMIC_AS(unsafeAtomicAdd, double, atomic_add_double_@, double)
#endif
#define __CU_SWAP(T, function, type) \
    __device__ T atomicCAS(T *, T, T) __CU_IS(effect, #function "((volatile __@ " #type " *)$0, $1, $2)"); \
    __CU_INLINE T atomicCAS_block(T *at, T expected, T value) { return atomicCAS(at, expected, value); } \
    __CU_INLINE T atomicCAS_system(T *at, T expected, T value) { return atomicCAS(at, expected, value); }
__CU_SWAP(int, atomic_cmpxchg, int) __CU_SWAP(unsigned, atomic_cmpxchg, int) __CU_SWAP(unsigned long long, atom_cmpxchg, long)

__CU_INLINE void *__cu_copy(void *to, const void *from, size_t bytes) {
    for (size_t at = 0; at < bytes; at++) ((char *)to)[at] = ((const char *)from)[at];
    return to;
}
__CU_INLINE void *__cu_fill(void *to, int value, size_t bytes) {
    for (size_t at = 0; at < bytes; at++) ((char *)to)[at] = value;
    return to;
}
#define memcpy(to, from, bytes) (__builtin_constant_p(bytes) ? __builtin_memcpy(to, from, bytes) : __cu_copy(to, from, bytes))
#define memset(to, value, bytes) \
    (__builtin_constant_p(bytes) && __builtin_constant_p(value) ? __builtin_memset(to, value, bytes) : __cu_fill(to, value, bytes))
__CU_INLINE void *operator new(size_t, void *place) noexcept { return place; }

extern "C" __device__ int printf(const char *, ...);
__device__ void __cu_assert(bool) __CU_IS(pragma, "assert($0)");
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) __cu_assert(static_cast<bool>(__VA_ARGS__))
#endif
#define __trap() __builtin_trap()

// What stands in for a function that does not compile, and for annotations.
__device__ void __cu_broken(int) __CU_IS(broken, "");
__device__ void __cu_open() __CU_IS(open, "");
__device__ void __cu_when(bool) __CU_IS(when, "$0");
__device__ void __cu_enter(const char *) __CU_IS(enter, "");
__device__ void __cu_leave() __CU_IS(leave, "");
__device__ void __cu_shape(const volatile void *, unsigned, unsigned) __CU_IS(pragma, "shape(#0, $1, $2)");
#define __CU_OBSERVED(T, type) \
    __device__ void __cu_watch(T) __CU_IS(pragma, "watch((" #type ")$0)"); \
    __device__ void __cu_snapshot(const volatile T *, size_t) __CU_IS(pragma, "snapshot((__@ " #type " *)$0, $1)");
__CU_OBSERVED(bool, uchar) __CU_OBSERVED(char, char) __CU_OBSERVED(signed char, char) __CU_OBSERVED(unsigned char, uchar)
__CU_OBSERVED(short, short) __CU_OBSERVED(unsigned short, ushort) __CU_OBSERVED(int, int) __CU_OBSERVED(unsigned, uint)
__CU_OBSERVED(long, long) __CU_OBSERVED(unsigned long, ulong) __CU_OBSERVED(long long, long)
__CU_OBSERVED(unsigned long long, ulong) __CU_OBSERVED(float, float) __CU_OBSERVED(double, double)
#define __CU_WATCHED(name, T) \
    __device__ void __cu_watch_parts(T, T) __CU_IS(pragma, "watch((" #name "2)($0, $1))"); \
    __device__ void __cu_watch_parts(T, T, T) __CU_IS(pragma, "watch((" #name "3)($0, $1, $2))"); \
    __device__ void __cu_watch_parts(T, T, T, T) __CU_IS(pragma, "watch((" #name "4)($0, $1, $2, $3))"); \
    __CU_INLINE void __cu_watch(name##2 v) { __cu_watch_parts(v.x, v.y); } \
    __CU_INLINE void __cu_watch(name##3 v) { __cu_watch_parts(v.x, v.y, v.z); } \
    __CU_INLINE void __cu_watch(name##4 v) { __cu_watch_parts(v.x, v.y, v.z, v.w); }
__CU_WATCHED(int, int) __CU_WATCHED(uint, unsigned) __CU_WATCHED(float, float) __CU_WATCHED(double, double)
template <class T, size_t N> __CU_INLINE void __cu_snapshot(T (*rows)[N], size_t count) { __cu_snapshot(&rows[0][0], count * N); }
template <class T, size_t N> __CU_INLINE void __cu_snapshot(T (&array)[N]) { __cu_snapshot(&array[0], N); }
