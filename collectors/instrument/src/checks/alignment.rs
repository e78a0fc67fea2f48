//! Whether a program can make a pointer that is less aligned than its type demands.

use crate::front::ast::CastKind;
use crate::front::types::Qualified;
use crate::program::Program;

/// The most that any cast raises a pointer's alignment to, or 1. Without such a cast no access is checked.
pub fn widest_cast(program: &Program) -> usize {
    let mut widest = 1;
    for function in &program.functions {
        let types = program.types_in(function);
        let pointee = |node| types.of(node).ty.pointee().map_or(1, Qualified::alignment);
        let casts = function.body.descendants().filter(|node| {
            matches!(
                node.cast,
                CastKind::BitCast | CastKind::AddressSpaceConversion | CastKind::IntegralToPointer
            )
        });
        for cast in casts.filter(|cast| pointee(cast) > pointee(&cast.inner[0])) {
            widest = widest.max(pointee(cast));
        }
    }
    widest
}
