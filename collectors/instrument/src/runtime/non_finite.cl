/* Finds where a stored NaN or infinity was made. Each operation on floats is given the classes of its operands. */

#define __ls_NAN 1
#define __ls_INFINITIES 6

/* By their bits, as relaxed maths may assume that there are none. */
__ls_INLINE uint __ls_class_of_float(uint bits) {
    return bits << 1 < 0xff000000u ? 0 : bits << 9 ? __ls_NAN : 2 << (bits >> 31);
}

__ls_INLINE uint __ls_class_of_double(ulong bits) {
    return bits << 1 < 0xffe0000000000000UL ? 0 : bits << 12 ? __ls_NAN : 2 << (bits >> 63);
}

typedef uint __attribute__((may_alias)) __ls_float_bits;
typedef ulong __attribute__((may_alias)) __ls_double_bits;

__ls_INLINE uint __ls_classes(__private const void *numbers, uint count, uint bytes) {
    uint classes = 0;
    for (uint each = 0; each < count; each++)
        classes |= bytes == 8 ? __ls_class_of_double(((__private const __ls_double_bits *)numbers)[each])
                              : __ls_class_of_float(((__private const __ls_float_bits *)numbers)[each]);
    return classes;
}

/* An item keeps its first origin of a NaN and of an infinity: twice the check plus 1, plus 1 if it made a NaN. */
__ls_RARE void __ls_note_result(__ls_self self, uint check, uint operands, uint classes) {
    if (__ls_PREDICATED && self->wait) return;
    if (check == __ls_NO_CHECK) {
        self->given |= classes;
        return;
    }
    if (classes & __ls_NAN && !(operands & __ls_NAN) && !self->made_nan)
        self->made_nan = operands ? self->made_infinity : 2 * check + 2;
    if (classes & __ls_INFINITIES & ~self->given && !operands && !self->made_infinity) self->made_infinity = 2 * check + 1;
    if (!self->made_nan) self->given |= classes & __ls_NAN;
    if (!self->made_infinity) self->given |= classes & __ls_INFINITIES;
}

/* What the item was also given, from memory or as a literal, may not be of its own making. */
__ls_RARE void __ls_note_store(__ls_self self, uint store, uint classes) {
    classes &= ~self->given;
    uint origin = classes & __ls_NAN ? self->made_nan : classes ? self->made_infinity : 0;
    if (origin) __ls_expect(self, (origin - 1) / 2, 0, store << 2 | (classes & __ls_NAN) << 1 | (origin - 1) % 2);
}

/* A variable is no origin. What it holds was given, unless the item made such a value. */
#define __ls_VARIABLE (__ls_NO_CHECK - 1)

#define __ls_NUMBER(T, S, count) \
    __ls_RARE T __ls_NUMBER_##T(__ls_self self, uint check, __private uint *operands, __private uint *user, T x) { \
        uint classes = __ls_classes(&x, count, sizeof(S)); \
        if (classes) __ls_note_result(self, check, check == __ls_VARIABLE ? 7 : operands ? *operands : 0, classes); \
        if (operands) *operands = 0; \
        if (user) *user |= classes; \
        return x; \
    }

#define __ls_STORED(T, S, count) \
    __ls_RARE T __ls_STORED_##T(__ls_self self, uint store, T x) { \
        __ls_note_store(self, store, __ls_classes(&x, count, sizeof(S))); \
        return x; \
    }
