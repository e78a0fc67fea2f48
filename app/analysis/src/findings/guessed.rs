//! Which findings a guessed launch may have caused.

use lanescope_trace::{Launch, Op, Space};

use super::kind::Kind;
use crate::Witness;

pub const WHY_NOTE: &str = "The launch was guessed, and a guess may have caused this. Check the sizes and \
    arguments, and then remove `guessed` from the launch file.";

/// A missing barrier, and an update that is not atomic, are wrong with any arguments that make items
/// meet. Any other bug may only show that the arguments are not those that the kernel was written for.
pub fn may_be_from_guess(
    launch: &Launch,
    kind: Kind,
    witness: Witness,
    other: Option<Witness>,
) -> bool {
    let site = witness.site(launch);
    let is_update = || {
        let mut here =
            launch.sites.iter().filter(|own| (own.at, own.length) == (site.at, site.length));
        other.is_some_and(|other| other.site(launch).at == site.at)
            && here.any(|own| own.access().is_some_and(|own| own.op == Op::Load))
    };
    let is_local = site.access().is_some_and(|own| own.space == Space::Local);
    let is_load_and_store = other.is_some_and(|other| other.site(launch).kind != site.kind);
    launch.info.is_guessed
        && match kind {
            Kind::Race => !(is_local && is_load_and_store || is_update()),
            Kind::BarrierDivergence | Kind::WrongOutput => false,
            Kind::NonFinite => true,
            _ => kind.is_bug(),
        }
}
