/* Private memory. A span is the variable that a pointer leads into; one of size 0 is not known.

   A variable that may be unset has a shadow. Its first word says that the variable's address has escaped, so that
   writes may go unseen. The further words have a bit for each byte that is unset, and one to spare. A value on its
   way from one variable to another has such bits for its first 64 bytes. */

/* Further bits of a hook's mode: the read is an operand of arithmetic; unset bytes are followed. */
#define __ls_OPERAND 8
#define __ls_FOLLOWS 16

typedef struct {
    size_t base;
    __private ulong *shadow;
    uint size, variable;
} __ls_span;

/* Oclgrind cannot run an inlined function that returns a struct. */
#define __ls_span_of(base, size, variable, shadow) \
    ((__ls_span){(size_t)(__private const volatile void *)(base), shadow, size, variable})
#define __ls_NO_SPAN __ls_span_of(0, 0, 0, 0)

__ls_INLINE void __ls_declare(__ls_self self, __private ulong *shadow, uint words, ulong unset) {
    if (__ls_PREDICATED && self->wait) return;
    shadow[0] = 0;
    for (uint word = 1; word < words; word++) shadow[word] = unset;
}

__ls_INLINE void __ls_point(__ls_self self, __private __ls_span *pointer, __ls_span span) {
    if (!(__ls_PREDICATED && self->wait)) *pointer = span;
}

__ls_INLINE void __ls_escape(__ls_span span) {
    if (span.shadow) span.shadow[0] = 1;
}

__ls_INLINE ulong __ls_unset_at(__private ulong *shadow, uint offset) {
    __private ulong *word = shadow + 1 + offset / 64;
    return shadow[0] ? 0 : word[0] >> offset % 64 | word[1] << 1 << (63 - offset % 64);
}

__ls_INLINE void __ls_mark(__private ulong *shadow, uint offset, ulong bytes, int is_unset) {
    __private ulong *word = shadow + 1 + offset / 64;
    ulong low = bytes << offset % 64, high = bytes >> 1 >> (63 - offset % 64);
    word[0] = is_unset ? word[0] | low : word[0] & ~low;
    word[1] = is_unset ? word[1] | high : word[1] & ~high;
}

__ls_INLINE ulong __ls_first_bytes(uint bytes) {
    return bytes < 64 ? (1UL << bytes) - 1 : ULONG_MAX;
}

/* The end of an assignment that copies unset bytes. `offset` is what the write's hook left. */
__ls_INLINE void __ls_copied(__ls_self self, __ls_span span, ulong offset, ulong unset) {
    if (span.shadow && offset < span.size && !(__ls_PREDICATED && self->wait)) __ls_mark(span.shadow, offset, unset, 1);
}

/* Says whether the access may go ahead. */
__ls_HOOK int __ls_is_within(__ls_self self, uint check, uint misaligned, uint alignment, uint size, uint variable,
                             size_t offset, uint bytes) {
    int is_inside = offset < size && size - offset >= bytes;
    if (is_inside && !(offset & (alignment - 1))) return 1;
    uint reach = 1 << (__ls_PRIVATE_OFFSET_BITS - 1);
    uint biased = clamp((long)(ptrdiff_t)offset + reach, 0L, 2L * reach - 1);
    __ls_fail(self, is_inside ? misaligned : check,
              is_inside ? offset & (alignment - 1) : variable << __ls_PRIVATE_OFFSET_BITS | biased);
    self->overruns += self->overruns < __ls_PATIENCE && !(__ls_PREDICATED && self->wait);
    return 0;
}

/* For a write, `parts` are the bytes that it sets. For a read they are the first byte of each number that it uses, and
   the unset bytes go `into` the bits of whatever the value is copied to. Without that, it fails if any part is unset.
   As an operand it fails if all are. It then counts as set, so that one mistake is reported once. */
__ls_HOOK void __ls_follow(__ls_self self, uint check, uint mode, __private ulong *shadow, uint variable, uint offset,
                           uint bytes, ulong parts, __private ulong *into) {
    if (__ls_PREDICATED && self->wait) return;
    if (!(mode & __ls_READ)) {
        __ls_mark(shadow, offset, parts, 0);
        for (uint done = 64; done < bytes; done += 64) __ls_mark(shadow, offset + done, __ls_first_bytes(bytes - done), 0);
        if (into) *into = offset;
        return;
    }
    ulong unset = __ls_unset_at(shadow, offset) & __ls_first_bytes(bytes);
    if (into ? mode & __ls_OPERAND && parts && (unset & parts) == parts : (unset & parts) != 0) {
        __ls_fail(self, check, variable);
        __ls_mark(shadow, offset, unset, 0);
        self->read_unset = 1;
    } else if (into) {
        *into |= unset;
    }
}

__ls_RARE __private char *__ls_cleared(__private char *spare, uint bytes) {
    for (uint byte = 0; byte < bytes; byte++) spare[byte] = 0;
    return spare;
}

/* The checks are for bounds, alignment and unset bytes. An access that may not go ahead goes to `spare`.
   `pointer` names no space, as a driver may make generic what clang read as private. */
#define __ls_PRIVATE_IN(name, space) \
    __ls_INLINE space char *__ls_##name##_variable(__ls_self self, __ls_span span, uint outside, uint misaligned, \
                                                   uint alignment, uint unset, uint mode, uint bytes, ulong parts, \
                                                   __private ulong *into, __private char *spare, \
                                                   const volatile void *pointer) { \
        if (!span.size) return (space char *)pointer; \
        size_t offset = (size_t)(__private const volatile void *)pointer - span.base; \
        if (outside != __ls_NO_CHECK && \
            !__ls_is_within(self, outside, misaligned, alignment, span.size, span.variable, offset, bytes)) \
            return mode & __ls_READ ? __ls_cleared(spare, bytes) : spare; \
        if (mode & __ls_FOLLOWS && span.shadow) \
            __ls_follow(self, unset, mode, span.shadow, span.variable, offset, bytes, parts, into); \
        return (space char *)pointer; \
    }
__ls_PRIVATE_IN(private, __private)
#if __ls_GENERIC
__ls_PRIVATE_IN(generic, __generic)
#endif
