//! Which banks local requests use.

use lanescope_trace::{Launch, SiteId, Space};

use crate::banks::Schedule;
use crate::cost::{for_each_request, request};
use crate::{Filter, Model, Witness};

/// One request: its lanes against the banks.
pub struct RequestBanks {
    pub site: SiteId,
    pub schedule: Schedule,
    /// By bank: the passes in which it is busy.
    pub busy: Vec<u32>,
}

impl RequestBanks {
    /// None unless the warp takes part in this step, and that is a local access.
    pub fn new(launch: &Launch, model: &Model, step: usize, warp: usize) -> Option<Self> {
        let step = launch.steps.get(step);
        let access =
            launch.site(step.site).access().filter(|access| access.space == Space::Local)?;
        let lanes = Some(request(launch, model, step, warp)).filter(|lanes| !lanes.is_empty())?;
        let schedule = Schedule::new(model, access, &lanes);
        Some(Self { site: step.site, busy: busy(model, &schedule), schedule })
    }
}

fn busy(model: &Model, schedule: &Schedule) -> Vec<u32> {
    let mut uses: Vec<_> = schedule.touches.iter().map(|touch| (touch.bank, touch.pass)).collect();
    uses.sort_unstable();
    uses.dedup();
    let mut busy = vec![0; model.banks];
    uses.into_iter().for_each(|(bank, _)| busy[bank] += 1);
    busy
}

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
                        banks.busy.extend(busy(model, &schedule));
                    }
                });
            }
        }
        banks
    }
}
