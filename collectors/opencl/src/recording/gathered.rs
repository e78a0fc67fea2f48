//! The steps of a pass so far. Joining a batch's parts takes one thread, so that is done beside the
//! regrouping of the next batch.

use lanescope_regroup::Regrouped;
use lanescope_trace::Journal;

use crate::Error;

#[derive(Default)]
pub struct Gathered {
    joined: Regrouped<Journal>,
    latest: Vec<Regrouped>,
}

impl Gathered {
    /// `regroup` gives the parts of the next batch, in order.
    pub fn add(
        &mut self,
        regroup: impl FnOnce() -> Result<Vec<Regrouped>, Error> + Send,
    ) -> Result<(), Error> {
        let (joined, parts) = rayon::join(|| self.join(), regroup);
        self.latest = parts?;
        joined
    }

    pub fn finish(mut self) -> Result<Regrouped<Journal>, Error> {
        self.join().map(|()| self.joined)
    }

    fn join(&mut self) -> Result<(), Error> {
        self.latest
            .drain(..)
            .try_for_each(|part| self.joined.append(part))
            .map_err(Error::cannot_spill)
    }
}
