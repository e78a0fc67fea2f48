//! Keeps track of what the host has mapped, and finds the commands that use it meanwhile.

use std::ops::Range;

use foldhash::HashMap;
use lanescope_trace::timeline::{Command, CommandKind, MemoryId};

use super::misuse::How;
use crate::schedule::{Effect, Evidence, overlap};

/// By outermost memory: each mapped range, and whether it is mapped for writing.
#[derive(Default)]
pub struct Mappings(HashMap<MemoryId, Vec<(Range<u64>, bool)>>);

impl Mappings {
    /// Takes each effect of each command, in the order of the calls.
    pub fn follow(&mut self, command: &Command, effect: &Effect) -> Option<How> {
        match command.kind {
            CommandKind::Map => {
                self.0.entry(effect.root).or_default().push((effect.range(), command.is_writable))
            }
            CommandKind::Unmap => {
                let open = self.0.get_mut(&effect.root)?;
                let position = open.iter().rposition(|(range, _)| *range == effect.range());
                open.remove(position.or(open.len().checked_sub(1))?);
            }
            CommandKind::Migrate | CommandKind::Pause | CommandKind::Other => {}
            _ => {
                return self.0.get(&effect.root)?.iter().find_map(
                    |&(ref range, is_mapped_for_writing)| {
                        let writes = overlap(range, &effect.writes);
                        let is_sure = effect.evidence != Evidence::Signature;
                        (writes || is_mapped_for_writing && overlap(range, &effect.reads))
                            .then_some(How::WhileMapped { writes, is_mapped_for_writing, is_sure })
                    },
                );
            }
        }
        None
    }
}
