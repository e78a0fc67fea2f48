//! Runs a random program on all of a group's items at once, under a mask.

use std::collections::{BTreeSet, HashMap};

use super::program::{GROUPS, ITEMS, Kind, Program, Statement, Term};

pub const METRICS: [&str; 6] = [
    "global.load.accesses",
    "global.load.requests",
    "global.load.sectors",
    "branch.executions",
    "branch.divergent",
    "barrier.executions",
];

type Mask = u128;
const EVERYONE: Mask = (1 << ITEMS) - 1;

#[derive(Default)]
pub struct Expected {
    pub outputs: Vec<u32>,
    pub counts: HashMap<(usize, &'static str), u64>,
    pub partial_barriers: BTreeSet<usize>,
}

/// The lanes that have jumped, and are waiting.
#[derive(Default)]
struct Jumped {
    broke: Mask,
    continued: Mask,
    to_labels: HashMap<usize, Mask>,
}

struct Group<'a> {
    program: &'a Program,
    first: usize,
    sums: [u32; ITEMS],
    expected: &'a mut Expected,
}

pub fn run(program: &Program) -> Expected {
    let mut expected = Expected::default();
    for index in 0..GROUPS {
        let mut group =
            Group { program, first: index * ITEMS, sums: [0; ITEMS], expected: &mut expected };
        group.block(&program.functions[1], EVERYONE, &mut Jumped::default());
        group.expected.outputs.extend(group.sums);
    }
    expected
}

fn lanes(mask: Mask) -> impl Iterator<Item = usize> {
    (0..ITEMS).filter(move |lane| mask >> lane & 1 == 1)
}

fn warps(mask: Mask) -> impl Iterator<Item = Mask> {
    (0..3).map(move |warp| mask & 0xffff_ffff << (32 * warp)).filter(|&warp| warp != 0)
}

impl Group<'_> {
    fn count(&mut self, line: usize, metric: &'static str, amount: usize) {
        *self.expected.counts.entry((line, metric)).or_default() += amount as u64;
    }

    fn value(&self, term: Term, lane: usize) -> u32 {
        term.value((self.first + lane) as u32, self.sums[lane])
    }

    fn those(&self, mask: Mask, term: Term, test: impl Fn(u32) -> bool) -> Mask {
        lanes(mask).filter(|&lane| test(self.value(term, lane))).map(|lane| 1 << lane).sum()
    }

    /// Counts a branch whose lanes go these ways.
    fn branch(&mut self, line: usize, ways: &[Mask]) {
        for warp in warps(ways.iter().sum()) {
            self.count(line, "branch.executions", 1);
            self.count(
                line,
                "branch.divergent",
                usize::from(ways.iter().filter(|&way| way & warp != 0).count() > 1),
            );
        }
    }

    fn test(&mut self, line: usize, mask: Mask, term: Term, test: impl Fn(u32) -> bool) -> Mask {
        let passing = self.those(mask, term, test);
        self.branch(line, &[passing, mask - passing]);
        passing
    }

    /// The table holds its own indices, eight to a sector.
    fn load(&mut self, line: usize, mask: Mask, index: Term, added: impl Fn(u32) -> u32) {
        for warp in warps(mask) {
            let sectors: BTreeSet<_> =
                lanes(warp).map(|lane| self.value(index, lane) / 8).collect();
            self.count(line, "global.load.accesses", warp.count_ones() as usize);
            self.count(line, "global.load.requests", 1);
            self.count(line, "global.load.sectors", sectors.len());
        }
        lanes(mask).for_each(|lane| self.sums[lane] += added(self.value(index, lane)));
    }

    /// Gives the lanes that reach the end.
    fn block(&mut self, block: &[Statement], mask: Mask, jumped: &mut Jumped) -> Mask {
        block.iter().fold(mask, |mask, statement| self.statement(statement, mask, jumped))
    }

    fn statement(
        &mut self,
        &Statement(line, ref kind): &Statement,
        mask: Mask,
        jumped: &mut Jumped,
    ) -> Mask {
        match *kind {
            Kind::Load(index) => self.load(line, mask, index, |value| value),
            Kind::Select(condition, then, otherwise) => {
                let passing = self.test(line, mask, condition, |value| value != 0);
                self.load(line, passing, then, |value| value);
                self.load(line, mask - passing, otherwise, |value| value);
            }
            Kind::Logical(is_and, condition, index) => {
                let undecided = self.those(mask, condition, |value| (value != 0) == is_and);
                lanes(mask - undecided).for_each(|lane| self.sums[lane] += u32::from(!is_and));
                self.load(line, undecided, index, |value| u32::from(value > 99));
            }
            Kind::Call(function) => {
                lanes(mask).for_each(|lane| self.sums[lane] += 1);
                self.block(&self.program.functions[function], mask, &mut Jumped::default());
            }
            Kind::Barrier => {
                self.count(line, "barrier.executions", warps(mask).count());
                self.expected
                    .partial_barriers
                    .extend((mask != 0 && mask != EVERYONE).then_some(line));
            }
            Kind::If(condition, ref then, ref otherwise) => {
                let passing = self.test(line, mask, condition, |value| value != 0);
                return self.block(then, passing, jumped)
                    | self.block(otherwise, mask - passing, jumped);
            }
            Kind::For(trips, ref body) => return self.repeat(line, trips, body, 0, mask, jumped),
            Kind::Do(trips, ref body, line) => {
                return self.repeat(line, trips, body, 1, mask, jumped);
            }
            Kind::Switch(value, ref arms) => {
                let ways = [0..=0, 1..=2, 3..=3]
                    .map(|range| self.those(mask, value, |value| range.contains(&value)));
                self.branch(line, &ways);
                let outer = std::mem::take(&mut jumped.broke);
                let fell = arms
                    .iter()
                    .zip(ways)
                    .fold(0, |fell, (arm, entering)| self.block(arm, fell | entering, jumped));
                return fell
                    | std::mem::replace(&mut jumped.broke, outer)
                    | ways[arms.len()..].iter().sum::<Mask>();
            }
            Kind::Labelled(ref body) => {
                return self.block(body, mask, jumped)
                    | jumped.to_labels.remove(&line).unwrap_or(0);
            }
            Kind::Goto(label) => *jumped.to_labels.entry(label).or_default() |= mask,
            Kind::Break => jumped.broke |= mask,
            Kind::Continue => jumped.continued |= mask,
            Kind::Return => {}
        }
        if matches!(kind, Kind::Goto(_) | Kind::Break | Kind::Continue | Kind::Return) {
            0
        } else {
            mask
        }
    }

    /// The condition is first tested before trip `first_tested`.
    fn repeat(
        &mut self,
        line: usize,
        trips: Term,
        body: &[Statement],
        first_tested: u32,
        mut mask: Mask,
        jumped: &mut Jumped,
    ) -> Mask {
        let outer = (std::mem::take(&mut jumped.broke), std::mem::take(&mut jumped.continued));
        let mut trip = 0;
        while mask != 0 {
            let staying = if trip < first_tested {
                mask
            } else {
                self.test(line, mask, trips, |trips| trip < trips)
            };
            jumped.broke |= mask - staying;
            mask = self.block(body, staying, jumped) | std::mem::take(&mut jumped.continued);
            trip += 1;
        }
        jumped.continued = outer.1;
        std::mem::replace(&mut jumped.broke, outer.0)
    }
}
