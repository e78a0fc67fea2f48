use crate::ObjectId;

/// An object and a signed byte offset into it, packed into one number. Neighbouring bytes have
/// neighbouring addresses, and every object is aligned to any power of two that matters to
/// hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address(pub i64);

impl Address {
    pub const OFFSET_BITS: u32 = 40;
    pub(crate) const REACH: i64 = 1 << (Self::OFFSET_BITS - 1);

    /// Offsets beyond 512 GiB either way saturate.
    pub fn new(object: ObjectId, offset: i64) -> Self {
        let offset = offset.clamp(-Self::REACH, Self::REACH - 1);
        Self((i64::from(object.0) << Self::OFFSET_BITS) + Self::REACH + offset)
    }

    #[inline]
    pub fn object(self) -> ObjectId {
        ObjectId((self.0 >> Self::OFFSET_BITS) as u8)
    }

    #[inline]
    pub fn offset(self) -> i64 {
        (self.0 & ((1 << Self::OFFSET_BITS) - 1)) - Self::REACH
    }
}
