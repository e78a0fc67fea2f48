//! Selections and requests in words.

use lanescope_analysis::words::{self, count, counted};
use lanescope_analysis::{Analysis, Cost, Filter, Line};
use lanescope_trace::{Launch, SiteKind, Space};

pub fn line(launch: &Launch, line: Line) -> String {
    match line.file.0 {
        0 => format!("line {}", line.number),
        file => format!("line {} of {}", line.number, launch.sources[file as usize].name),
    }
}

pub fn group(launch: &Launch, group: u32) -> String {
    format!("group {}", words::id(&launch.info.geometry, launch.info.geometry.group_id(group)))
}

/// `warp 2 of group (0, 1), bank 3`, or how much of the launch was recorded.
pub fn part(launch: &Launch, filter: &Filter) -> String {
    let place = match (filter.group, filter.warp, filter.item) {
        (Some(index), _, Some(item)) => words::item(&launch.info.geometry, index, item),
        (Some(index), Some(warp), _) => format!("warp {warp} of {}", group(launch, index)),
        (Some(index), ..) => group(launch, index),
        _ => words::coverage(launch),
    };
    filter.bank.map_or(place.clone(), |bank| format!("{place}, bank {bank}"))
}

/// `local load`.
pub fn kind(kind: SiteKind) -> String {
    match kind {
        SiteKind::Access(access) => format!("{} {}", access.space, access.op),
        SiteKind::Image(op, _) => format!("image {op}"),
        SiteKind::Branch(_) => "branch".to_owned(),
        SiteKind::Barrier(_) => "barrier".to_owned(),
        SiteKind::Coordinate(_) => "image coordinate".to_owned(),
        SiteKind::Inside => "image bounds check".to_owned(),
        SiteKind::Watch(_) => "watched value".to_owned(),
        SiteKind::Stored => "hash of the stored value".to_owned(),
        SiteKind::Assert => "assertion".to_owned(),
        SiteKind::Snapshot(_) => "snapshot".to_owned(),
    }
}

/// `32 of 32 lanes, 32 passes where 1 would do`.
pub fn request(analysis: &Analysis, kind: SiteKind, cost: Cost) -> String {
    let against_ideal = |unit| match cost.excess {
        0 => format!(", {}", counted(cost.work, unit)),
        _ => format!(", {} where {} would do", counted(cost.work, unit), count(cost.ideal())),
    };
    let work = match kind {
        SiteKind::Access(access) if access.space == Space::Global => against_ideal("sector"),
        SiteKind::Access(_) => against_ideal("pass"),
        SiteKind::Branch(_) if cost.work > 0 => ", which go different ways".to_owned(),
        SiteKind::Branch(_) => ", which all go one way".to_owned(),
        _ => String::new(),
    };
    format!("{} of {} lanes{work}", cost.lanes, analysis.model.warp)
}
