/* Checks that emit no events. Each has four words in the control buffer, which abi.rs describes. */

#define __ls_NO_CHECK UINT_MAX

__ls_RARE void __ls_keep_failure(__global uint *words, uint key, uint value) {
    atomic_inc(words + 1);
    /* Lanes that run together may all lower the key, so each looks again. */
    if (atomic_min(words, key) > key && atomic_min(words, key) == key)
        *(__global ulong *)(words + 2) = (ulong)value << 32 | key;
}

__ls_INLINE void __ls_fail(__ls_self self, uint check, uint value) {
    if (!(__ls_PREDICATED && self->wait) && !(__ls_LOOP_STEPS && self->is_stopped))
        __ls_keep_failure(self->control + __ls_CHECKS + 4 * check, __ls_ON_CPU ? self->key : __ls_key(), value);
}

/* A value that may come from a suppressed access or an unset variable is not the kernel's own. */
__ls_INLINE void __ls_expect(__ls_self self, uint check, int holds, uint value) {
    if (!holds && !(self->overruns | self->read_unset)) __ls_fail(self, check, value);
}

__ls_HOOK long __ls_member_index(__ls_self self, uint check, uint elements, long index) {
    if ((ulong)index >= elements) __ls_fail(self, check, clamp(index, (long)INT_MIN, (long)INT_MAX));
    return index;
}

/* Arithmetic on an index is too common to branch on. An item reports its first overflow when it ends. */
__ls_INLINE int __ls_note_overflow(__ls_self self, uint check, int overflows, long result) {
    overflows &= !(__ls_PREDICATED && self->wait);
    self->overflow = overflows & !self->overflow ? check + 1 : self->overflow;
    return result;
}

__ls_INLINE int __ls_int_sum(__ls_self self, uint check, long a, long b) {
    /* Compilers turn a comparison into an instruction that Oclgrind lacks. */
    long sum = a + b;
    return __ls_note_overflow(self, check, (sum >> 31 ^ sum >> 32) & 1, sum);
}

__ls_INLINE int __ls_int_product(__ls_self self, uint check, int a, int b) {
    long product = (long)a * b;
    return __ls_note_overflow(self, check, product != (int)product, product);
}

/* An unsigned operand may stand for a negative step, as in `dy * width`. */
__ls_INLINE uint __ls_uint_product(__ls_self self, uint check, uint a, uint b) {
    long product = (long)(int)a * (int)b;
    return __ls_note_overflow(self, check, (ulong)(product + UINT_MAX) > 2UL * UINT_MAX, product);
}

/* These are defined for each type that needs one: `count` numbers of type `S` make a `T`. */
#define __ls_EACH(S, count, x) \
    for (__private S *each = (__private S *)&x, *end = each + count; each != end; each++)

/* A division by zero stops some CPUs, so it goes ahead by 1. */
#define __ls_DIVISOR(T, S, count) \
    __ls_HOOK T __ls_DIVISOR_##T(__ls_self self, uint check, T x) { \
        int has_zero = 0; \
        __ls_EACH(S, count, x) has_zero |= !*each, *each += !*each; \
        __ls_expect(self, check, !has_zero, 0); \
        return x; \
    }

#define __ls_FACTOR(T, S, count) \
    __ls_HOOK T __ls_FACTOR_##T(__ls_self self, uint check, uint least, T x) { \
        uint wide = 0; \
        __ls_EACH(S, count, x) wide = (*each - least) >> 24 ? *each : wide; \
        __ls_expect(self, check, !wide, wide); \
        return x; \
    }

/* A float that becomes an integer from `least` up to, but not including, `limit`. */
#define __ls_CONVERTED(T, S, count) \
    __ls_HOOK T __ls_CONVERTED_##T(__ls_self self, uint check, float least, float limit, T x) { \
        float wide = 0; \
        int fits = 1; \
        __ls_EACH(S, count, x) \
            if (!((*each > (S)least - 1 || *each >= least) && *each < limit)) fits = 0, wide = *each; \
        __ls_expect(self, check, fits, as_uint(wide)); \
        return x; \
    }

/* The kinds of channel that each image function may be used with. */
#define __ls_SIGNED_CHANNEL(type) (type == CLK_SIGNED_INT8 || type == CLK_SIGNED_INT16 || type == CLK_SIGNED_INT32)
#define __ls_UNSIGNED_CHANNEL(type) \
    (type == CLK_UNSIGNED_INT8 || type == CLK_UNSIGNED_INT16 || type == CLK_UNSIGNED_INT32)
#define __ls_FLOAT_CHANNEL(type) !(__ls_SIGNED_CHANNEL(type) || __ls_UNSIGNED_CHANNEL(type))
