//! Other guesses to try, when a trial run has bugs or does nothing.

use lanescope_trace::Space;

use super::groups;
use super::names::Role;
use super::proposal::{Proposal, SIZE, Value};
use super::signature::RISING;

pub type Repair = Box<dyn Fn(&mut Proposal)>;

const WHY: &str = "other values gave more bugs, or no work";

/// The likeliest first. With `may_avoid_collisions`, indices may be made distinct.
pub fn repairs(proposal: &Proposal, may_avoid_collisions: bool) -> Vec<Repair> {
    let mut all = Vec::<Repair>::new();
    let fills = [RISING, "init = \"random\", max = 15", "init = \"random\", min = 1, max = 2"];
    for init in fills.into_iter().skip(usize::from(!may_avoid_collisions)) {
        all.push(Box::new(move |proposal| {
            for (_, buffer, why) in proposal.buffers() {
                if buffer.has_integers && buffer.space != Space::Local {
                    buffer.init = init.to_owned();
                    *why = "as long as a trial run reached; other numbers gave more bugs";
                }
            }
        }));
    }
    let mut sizes =
        groups::candidates(proposal.outline).into_iter().skip(1).map(|group| -> Repair {
            Box::new(move |proposal| {
                proposal.group = group.clone();
                proposal.size = proposal.trial_size();
            })
        });
    all.extend(sizes.next());
    let set = |value: &'static str, applies: Box<dyn Fn(usize, Role) -> bool>| -> Repair {
        Box::new(move |proposal| {
            for (index, argument) in proposal.arguments.iter_mut().enumerate() {
                if let Value::Integer(role, old) = &mut argument.value
                    && applies(index, *role)
                {
                    *old = value.to_owned();
                    argument.why = WHY;
                }
            }
        })
    };
    for (wanted, value) in [(Role::Unknown, SIZE), (Role::Unknown, "0"), (Role::Start, "1")] {
        all.push(set(value, Box::new(move |_, role| role == wanted)));
    }
    all.extend(sizes);
    // A size may be a round's number, such as `k`, or that of a tile.
    for (place, argument) in proposal.arguments.iter().enumerate().rev() {
        let values: &[_] = match argument.value {
            Value::Integer(Role::Size, _) => &["1", "16"],
            Value::Integer(..) => &[SIZE],
            _ => &[],
        };
        all.extend(values.iter().map(|value| set(value, Box::new(move |index, _| index == place))));
    }
    all
}
