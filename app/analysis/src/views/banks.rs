//! Which banks local requests use.

use lanescope_trace::{Launch, SiteId};

use crate::banks::Schedule;
use crate::cost::for_each_request;
use crate::{Filter, Model, Witness};

/// A site's requests against the banks.
pub struct SiteBanks {
    pub site: SiteId,
    /// In the order of groups, steps and warps. Each witness's item is the first of its warp.
    pub requests: Vec<Witness>,
    /// By request: its passes.
    pub passes: Vec<u32>,
    /// By request and then bank: the passes in which the bank is busy.
    pub busy: Vec<u32>,
    /// Whether there are more requests than these.
    pub is_truncated: bool,
}

impl SiteBanks {
    const MOST_REQUESTS: usize = 1 << 16;

    /// Only the filter's group and warp apply.
    pub fn new(launch: &Launch, model: &Model, site: SiteId, filter: &Filter) -> Self {
        let mut banks = Self {
            site,
            requests: Vec::new(),
            passes: Vec::new(),
            busy: Vec::new(),
            is_truncated: false,
        };
        let Some(access) = launch.site(site).access() else { return banks };
        for group in filter.groups(launch) {
            for (index, step) in launch.steps.of(group).filter(|(_, step)| step.site == site) {
                if banks.requests.len() >= Self::MOST_REQUESTS {
                    return Self { is_truncated: true, ..banks };
                }
                for_each_request(launch, model, step, |warp, lanes| {
                    if filter.warp.is_none_or(|own| own == warp) {
                        let schedule = Schedule::new(model, access, lanes);
                        banks.requests.push(Witness {
                            group: group.index,
                            step: index,
                            item: warp * model.warp,
                        });
                        banks.passes.push(schedule.passes);
                        banks.busy.extend(schedule.busy(model));
                    }
                });
            }
        }
        banks
    }
}
