//! Numbers, items and addresses as people read them.

use lanescope_trace::{
    Address, BarrierKind, BranchKind, Geometry, IndexSpace, Launch, Location, SiteKind, Timing,
};

/// `65,536`.
pub fn count(value: u64) -> String {
    let digits = value.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 pass`, `32 passes`.
pub fn counted(value: u64, noun: &str) -> String {
    let ending = match value {
        1 => "",
        _ if noun.ends_with('s') || noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", count(value))
}

/// `65.5k`, for tight places.
pub fn brief(value: f64) -> String {
    match [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|&(size, _)| value >= size && value >= 1e4)
    {
        Some((size, suffix)) => {
            format!("{:.*}{suffix}", usize::from(value < 100.0 * size), value / size)
        }
        None if value.fract() == 0.0 => count(value as u64),
        None => format!("{value:.*}", if value < 10.0 { 2 } else { 1 }),
    }
}

pub fn bytes(value: u64) -> String {
    match value {
        0..10_240 => counted(value, "byte"),
        10_240..0x10_0000 => format!("{:.1} KiB", value as f64 / 1024.0),
        0x10_0000..0x2_8000_0000 => format!("{:.1} MiB", value as f64 / 1_048_576.0),
        _ => format!("{:.1} GiB", value as f64 / 1_073_741_824.0),
    }
}

pub fn duration(nanoseconds: u64) -> String {
    let (size, unit) = [(1e9, "s"), (1e6, "ms")]
        .into_iter()
        .find(|&(size, _)| nanoseconds as f64 >= size * 0.9995)
        .unwrap_or((1e3, "µs"));
    let value = nanoseconds as f64 / size;
    format!("{value:.*} {unit}", usize::from(value < 100.0) + usize::from(value < 10.0))
}

/// An estimated time, with the two digits that it deserves: `410 µs`, `1.2 ms`.
pub fn about(nanoseconds: u64) -> String {
    let step = 10u64.pow(nanoseconds.max(1).ilog10().saturating_sub(1));
    let rounded = (nanoseconds as f64 / step as f64).round() * step as f64;
    let units = [(1e9, "s"), (1e6, "ms")];
    let (size, unit) = units.into_iter().find(|&(size, _)| rounded >= size).unwrap_or((1e3, "µs"));
    let value = rounded / size;
    format!("{value:.*} {unit}", usize::from(value < 10.0) + usize::from(value < 1.0))
}

/// A share from 0 to 1. Anything short of all stays under 100%.
pub fn percent(share: f64) -> String {
    format!("{:.0}%", if share < 1.0 { (100.0 * share).min(99.0) } else { 100.0 })
}

/// `91.0 µs (88.2 µs to 120 µs over 15 runs)`.
pub fn timing(timing: &Timing) -> String {
    let median = duration(timing.median_ns());
    let min = duration(timing.min_ns());
    let max = duration(timing.max_ns());
    format!("{median} ({min} to {max} over {})", counted(timing.runs_ns().len() as u64, "run"))
}

/// `5`, or `(5, 2)`: as many coordinates as the launch has dimensions.
pub fn id<T: ToString>(geometry: &Geometry, id: [T; 3]) -> String {
    coordinates(&id[..usize::from(geometry.dimensions).min(3)])
}

pub(crate) fn coordinates<T: ToString>(id: &[T]) -> String {
    let parts: Vec<_> = id.iter().map(T::to_string).collect();
    if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(", ")) }
}

/// `256 × 64`.
pub fn extents<T: Into<u64> + Copy>(geometry: &Geometry, extents: [T; 3]) -> String {
    let parts: Vec<_> = extents
        .iter()
        .take(geometry.dimensions.into())
        .map(|&extent| count(extent.into()))
        .collect();
    parts.join(" × ")
}

#[deprecated(note = "it is wrong for a smaller last group; use `item_of`")]
pub fn item(geometry: &Geometry, group: u32, item: usize) -> String {
    item_of(IndexSpace::from(*geometry), group, item)
}

/// `item (5, 2) of group (0, 1)`, by local id.
pub fn item_of(space: IndexSpace, group: u32, item: usize) -> String {
    let geometry = &space.geometry;
    format!(
        "item {} of group {}",
        id(geometry, space.local_id(group, item)),
        id(geometry, geometry.group_id(group))
    )
}

/// `tile[3][0]`, or `items[2] + 4 bytes` within an element.
pub fn element(launch: &Launch, address: Address) -> String {
    let Some(object) = launch.object(address.object()) else {
        return "an unknown buffer".to_owned();
    };
    let mut index = object.index(address.offset());
    let within = address.offset().rem_euclid(object.element_bytes.into());
    let mut subscripts = String::new();
    for &extent in object.shape.iter().skip(1).rev().filter(|&&extent| extent as i64 > 0) {
        subscripts = format!("[{}]{subscripts}", index.rem_euclid(extent as i64));
        index = index.div_euclid(extent as i64);
    }
    let is_scalar =
        object.shape.is_empty() && object.elements() == 1 && index == 0 && object.crc32.is_none();
    let first = if is_scalar { String::new() } else { format!("[{index}]") };
    let rest =
        if within == 0 { String::new() } else { format!(" + {}", counted(within as u64, "byte")) };
    format!("{}{first}{subscripts}{rest}", object.name)
}

/// `all 64 groups`, or `a sample of 12 of 4,096 groups`.
pub fn coverage(launch: &Launch) -> String {
    let recorded = launch.steps.groups().len() as u64;
    let total = launch.info.geometry.group_count();
    match total {
        1 => "the only group".to_owned(),
        _ if launch.is_sampled() => {
            format!("a sample of {} of {} groups", count(recorded), count(total))
        }
        _ => format!("all {} groups", count(total)),
    }
}

/// A count that may have been scaled.
pub fn amount(value: f64) -> String {
    if value.fract() == 0.0 || value >= 100.0 {
        count(value.round() as u64)
    } else {
        format!("{value:.3}")
    }
}

/// Any number, for tight places.
pub fn number(value: f64) -> String {
    let size = value.abs();
    let sign = if value < 0.0 { "-" } else { "" };
    match size {
        _ if value.is_nan() => "NaN".to_owned(),
        f64::INFINITY => format!("{sign}inf"),
        0.0 | 0.01..1e15 => format!("{sign}{}", brief(size)),
        _ => format!("{value:.1e}"),
    }
}

/// A lane's value at a site: an element, an outcome or a number.
pub fn value(launch: &Launch, kind: SiteKind, value: i64) -> String {
    match kind {
        SiteKind::Access(_) => element(launch, Address(value)),
        SiteKind::Branch(BranchKind::Switch) => format!("arm {value}"),
        SiteKind::Branch(_) | SiteKind::Assert | SiteKind::Inside => (value != 0).to_string(),
        SiteKind::Watch(scalar) | SiteKind::Image(_, scalar) | SiteKind::Coordinate(scalar) => {
            scalar.format(value)
        }
        SiteKind::Barrier(_) | SiteKind::Snapshot(_) => "reaches it".to_owned(),
        SiteKind::Stored => format!("{:04x}", value as u16),
    }
}

/// `local load`.
pub fn kind(kind: SiteKind) -> String {
    match kind {
        SiteKind::Access(access) => format!("{} {}", access.space, access.op),
        SiteKind::Image(op, _) => format!("image {op}"),
        SiteKind::Branch(_) => "branch".to_owned(),
        SiteKind::Barrier(BarrierKind::Fence) => "fence".to_owned(),
        SiteKind::Barrier(_) => "barrier".to_owned(),
        SiteKind::Coordinate(_) => "image coordinate".to_owned(),
        SiteKind::Inside => "image bounds check".to_owned(),
        SiteKind::Watch(_) => "watched value".to_owned(),
        SiteKind::Stored => "hash of the stored value".to_owned(),
        SiteKind::Assert => "assertion".to_owned(),
        SiteKind::Snapshot(_) => "snapshot".to_owned(),
    }
}

/// `line 7`, or with its file if that is not the one of `here`.
pub(crate) fn place_from(launch: &Launch, here: Location, there: Location) -> String {
    if there.file == here.file { format!("line {}", there.line) } else { place(launch, there) }
}

/// "a, b and c", or "a, b, c, d and 9 more".
pub(crate) fn listed(items: impl IntoIterator<Item = String>) -> String {
    const MOST_NAMED: usize = 4;
    let mut items: Vec<_> = items.into_iter().collect();
    if items.len() > MOST_NAMED + 1 {
        let more = items.drain(MOST_NAMED..).count();
        items.push(format!("{} more", count(more as u64)));
    }
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// "once", or "12 times".
pub(crate) fn times(value: u64) -> String {
    if value == 1 { "once".to_owned() } else { format!("{} times", count(value)) }
}

/// As [`listed`], with each name in backticks.
pub(crate) fn listed_names(names: &[String]) -> String {
    listed(names.iter().map(|name| format!("`{name}`")))
}

/// `kernel.cl:12`.
pub(crate) fn place(launch: &Launch, at: Location) -> String {
    format!("{}:{}", launch.source(at).name, at.line)
}
