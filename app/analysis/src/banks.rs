//! How local memory serves one request, pass by pass.

use lanescope_trace::{Access, Address, Op};

use crate::Model;

/// One lane's use of one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touch {
    pub lane: usize,
    pub bank: usize,
    pub address: Address,
    /// The pass that serves it, from 0.
    pub pass: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Schedule {
    pub touches: Vec<Touch>,
    pub passes: u32,
    /// The passes that it would take without conflicts.
    pub ideal: u32,
}

impl Schedule {
    /// `lanes` are the active lanes of one warp, with their addresses.
    pub fn new(model: &Model, access: Access, lanes: &[(usize, i64)]) -> Self {
        let mut schedule = Self::default();
        for (start, length) in access.runs() {
            let mut done = 0;
            while done < length {
                // A piece is as wide as every address's alignment allows.
                let shift = i64::from(start + done);
                let offsets =
                    lanes.iter().fold(16, |bits, (_, address)| bits | address.wrapping_add(shift));
                let width = (1 << offsets.trailing_zeros()).min(1 << (length - done).ilog2());
                schedule.serve(model, access.op, lanes, shift, width);
                done += width;
            }
        }
        schedule
    }

    /// By bank: the passes in which it is busy.
    pub fn busy(&self, model: &Model) -> Vec<u32> {
        let mut uses: Vec<_> = self.touches.iter().map(|touch| (touch.bank, touch.pass)).collect();
        uses.sort_unstable();
        uses.dedup();
        let mut busy = vec![0; model.banks];
        uses.into_iter().for_each(|(bank, _)| busy[bank] += 1);
        busy
    }

    fn serve(&mut self, model: &Model, op: Op, lanes: &[(usize, i64)], shift: i64, width: u32) {
        let groups = model.lane_groups(op == Op::Load, width);
        let shares_with = |distance: &usize| {
            let partner = |lane: usize| {
                lanes.binary_search_by_key(&(lane ^ distance), |&(lane, _)| lane).ok()
            };
            lanes
                .iter()
                .all(|&(lane, address)| partner(lane).is_none_or(|other| lanes[other].1 == address))
        };
        let merged = usize::from(
            op == Op::Load && width > 4 && model.merge_partners.iter().any(shares_with),
        );
        let group_of = |lane: usize| groups[lane] >> merged;

        let first = self.touches.len();
        for &(lane, address) in lanes {
            for word in 0..width.div_ceil(4) {
                let address = Address(address.wrapping_add(shift + 4 * i64::from(word)));
                let bank = (address.offset() >> 2).rem_euclid(model.banks as i64) as usize;
                self.touches.push(Touch { lane, bank, address, pass: 0 });
            }
        }
        let touches = &mut self.touches[first..];
        touches.sort_unstable_by_key(|touch| {
            (group_of(touch.lane), touch.bank, touch.address, touch.lane)
        });

        let mut served = 0;
        for group in touches.chunk_by_mut(|a, b| group_of(a.lane) == group_of(b.lane)) {
            let banks = group.chunk_by_mut(|a, b| a.bank == b.bank);
            self.passes += banks.map(|bank| queue(model, op, bank, self.passes)).max().unwrap_or(0);
            served += 1;
        }
        let all = groups.iter().max().map_or(1, |last| (last >> merged) as u32 + 1);
        let empty = if model.empty_groups_cost { all - served } else { 0 };
        self.passes += empty;
        self.ideal += served + empty;
    }
}

/// The [`Schedule::passes`] of the commonest request, several times as quickly: each lane is within one word, all are
/// served together, and those that share a word share a pass. Its ideal is 1. None for any other request.
pub fn simple_passes(model: &Model, access: Access, lanes: &[(usize, i64)]) -> Option<u32> {
    const MOST_BANKS: usize = 64;
    let shares =
        access.op == Op::Load || access.op == Op::Store && !model.same_address_stores_conflict;
    let is_simple = shares
        && matches!(access.span, 1 | 2 | 4)
        && access.components == 1
        && model.banks <= MOST_BANKS
        && model.banks.is_power_of_two()
        && model.lane_groups(access.op == Op::Load, 4).iter().all(|&group| group == 0)
        && lanes.iter().all(|(_, address)| address & i64::from(access.span - 1) == 0);
    is_simple.then(|| {
        let mut words_in_bank = [0; MOST_BANKS];
        for (index, (_, address)) in lanes.iter().enumerate() {
            let words = &mut words_in_bank[(address >> 2) as usize & (model.banks - 1)];
            let is_same_word = |(_, other): &(usize, i64)| other >> 2 == address >> 2;
            *words += u32::from(*words == 0 || !lanes[..index].iter().rev().any(is_same_word));
        }
        words_in_bank.into_iter().max().unwrap_or(0)
    })
}

/// Gives one bank's touches their passes from `start` on, and says how many they take.
fn queue(model: &Model, op: Op, touches: &mut [Touch], start: u32) -> u32 {
    let mut passes = 0;
    for word in touches.chunk_by_mut(|a, b| a.address.0 >> 2 == b.address.0 >> 2) {
        let together = |a: &Touch, b: &Touch| match op {
            Op::Atomic => true,
            Op::Store => model.same_address_stores_conflict && a.address == b.address,
            Op::Load => false,
        };
        // Touches that are together take turns; the rest of a word's go in one pass.
        let mut turns = 0;
        for in_turn in word.chunk_by_mut(together) {
            (0..).zip(&mut *in_turn).for_each(|(turn, touch)| touch.pass = start + passes + turn);
            turns = turns.max(in_turn.len() as u32);
        }
        passes += turns;
    }
    passes
}

#[cfg(test)]
mod tests {
    use lanescope_trace::{Role, Space};

    use super::*;

    #[test]
    fn simple_requests_cost_what_their_schedules_do() {
        let mut compared = 0;
        for model in Model::built_in() {
            for (op, span, stride) in
                (0..600).map(|n| ([Op::Load, Op::Store][n % 2], 1 << (n % 3), n as i64 / 6))
            {
                let access =
                    Access { space: Space::Local, op, span, components: 1, role: Role::Plain };
                let address = |lane: usize| (lane as i64 * stride % 167) * i64::from(span);
                let lanes = (0..model.warp).filter(|lane| lane % 7 != 3);
                let lanes = Vec::from_iter(lanes.map(|lane| (lane, address(lane))));
                let Some(passes) = simple_passes(model, access, &lanes) else { continue };
                let schedule = Schedule::new(model, access, &lanes);
                assert_eq!(
                    (passes, 1),
                    (schedule.passes, schedule.ideal),
                    "{} {lanes:?}",
                    model.name
                );
                compared += 1;
            }
        }
        assert!(compared > 0);
    }
}
