//! Converts a launch to Arrow tables, and back.

use arrow::datatypes::{Int32Type, Int64Type, UInt8Type, UInt16Type, UInt32Type, UInt64Type};

use crate::columns::{Columns, Table, blobs, flags, lists, numbers, optional, texts};
use crate::error::{Damage, ensure};
use crate::steps::Lists;
use crate::{
    Access, BarrierKind, BranchKind, Feed, FileId, Group, Launch, Location, Object, ObjectId, Op,
    Order, Reach, Role, Scalar, Site, SiteId, SiteKind, Snapshot, Space, Steps,
};

pub(crate) fn encode(launch: &Launch) -> [(&'static str, Columns); 7] {
    let steps = &launch.steps;
    let groups = steps.groups.iter();
    let snapshots = steps.snapshots.iter();
    [
        ("sites", encode_sites(&launch.sites)),
        ("feeds", encode_feeds(&launch.sites)),
        ("objects", encode_objects(&launch.objects)),
        (
            "groups",
            vec![
                ("group", numbers::<UInt32Type>(groups.clone().map(|g| g.index).collect())),
                (
                    "steps",
                    numbers::<UInt64Type>(groups.clone().map(|g| g.steps.len() as u64).collect()),
                ),
                ("cut", flags(groups.map(|group| group.cut))),
            ],
        ),
        (
            "steps",
            vec![
                ("site", numbers::<UInt32Type>(steps.site.clone())),
                ("pattern", numbers::<UInt32Type>(steps.pattern.clone())),
                ("base", numbers::<Int64Type>(steps.base.clone())),
                ("phase", numbers::<UInt16Type>(steps.phase.clone())),
            ],
        ),
        (
            "patterns",
            vec![
                ("lanes", lists::<UInt64Type>(&steps.lanes)),
                ("near", lists::<Int32Type>(&steps.near)),
                ("far", lists::<Int64Type>(&steps.far)),
            ],
        ),
        (
            "snapshots",
            vec![
                ("step", numbers::<UInt64Type>(snapshots.clone().map(|s| s.step as u64).collect())),
                ("contents", blobs(snapshots.map(|snapshot| Some(&snapshot.contents)))),
            ],
        ),
    ]
}

/// The text columns that together spell a [`SiteKind`].
const KIND_COLUMNS: [&str; 4] = ["kind", "detail", "space", "op"];

fn spell(kind: SiteKind) -> [Option<&'static str>; 4] {
    let short = |kind, detail| [Some(kind), detail, None, None];
    match kind {
        SiteKind::Access(a) => ["access", a.role.name(), a.space.name(), a.op.name()].map(Some),
        SiteKind::Image(op, scalar) => ["image", scalar.name(), "image", op.name()].map(Some),
        SiteKind::Branch(kind) => short("branch", Some(kind.name())),
        SiteKind::Barrier(kind) => short("barrier", Some(kind.name())),
        SiteKind::Coordinate(scalar) => short("coordinate", Some(scalar.name())),
        SiteKind::Watch(scalar) => short("watch", Some(scalar.name())),
        SiteKind::Snapshot(scalar) => short("snapshot", Some(scalar.name())),
        SiteKind::Inside => short("inside", None),
        SiteKind::Stored => short("stored", None),
        SiteKind::Assert => short("assert", None),
    }
}

fn unspell([kind, detail, space, op]: [&str; 4], span: u32, components: u16) -> Option<SiteKind> {
    Some(match kind {
        "access" => SiteKind::Access(Access {
            space: Space::from_name(space)?,
            op: Op::from_name(op)?,
            role: Role::from_name(detail)?,
            span,
            components,
        }),
        "image" => SiteKind::Image(Op::from_name(op)?, Scalar::from_name(detail)?),
        "branch" => SiteKind::Branch(BranchKind::from_name(detail)?),
        "barrier" => SiteKind::Barrier(BarrierKind::from_name(detail)?),
        "coordinate" => SiteKind::Coordinate(Scalar::from_name(detail)?),
        "watch" => SiteKind::Watch(Scalar::from_name(detail)?),
        "snapshot" => SiteKind::Snapshot(Scalar::from_name(detail)?),
        "inside" => SiteKind::Inside,
        "stored" => SiteKind::Stored,
        "assert" => SiteKind::Assert,
        _ => return None,
    })
}

fn encode_sites(sites: &[Site]) -> Columns {
    let number = |of: fn(&Site) -> u32| numbers::<UInt32Type>(sites.iter().map(of).collect());
    let components = sites.iter().map(|site| site.access().map_or(0, |access| access.components));
    let kind = (KIND_COLUMNS.into_iter().enumerate())
        .map(|(part, name)| (name, texts(sites.iter().map(|site| spell(site.kind)[part]))));
    kind.chain([
        ("span", number(|site| site.access().map_or(0, |access| access.span))),
        ("components", numbers::<UInt16Type>(components.collect())),
        ("file", number(|site| site.at.file.0)),
        ("line", number(|site| site.at.line)),
        ("column", number(|site| site.at.column)),
        ("length", number(|site| site.length)),
        ("text", texts(sites.iter().map(|site| Some(&site.text)))),
        ("allowed", texts(sites.iter().map(|site| Some(site.allowed.join(" "))))),
        ("fed", flags(sites.iter().map(|site| site.feeds.is_some()))),
        ("order", texts(sites.iter().map(|site| Some(site.order.to_words())))),
        ("image", optional::<UInt8Type>(sites.iter().map(|site| Some(site.image?.0)))),
    ])
    .collect()
}

fn encode_feeds(sites: &[Site]) -> Columns {
    let rows = || {
        let numbered = (0..).zip(sites);
        numbered.flat_map(|(id, site)| site.feeds.iter().flatten().map(move |feed| (id, feed)))
    };
    let trip =
        |(store, feed): (u32, &Feed)| Some(sites[store as usize].same_trip.get(&feed.from)?.0);
    vec![
        ("store", numbers::<UInt32Type>(rows().map(|(store, _)| store).collect())),
        ("load", numbers::<UInt32Type>(rows().map(|(_, feed)| feed.from.0).collect())),
        ("steers", flags(rows().map(|(_, feed)| feed.steers))),
        ("reach", texts(rows().map(|(_, feed)| Some(feed.reach.name())))),
        ("trip", optional::<UInt32Type>(rows().map(trip))),
    ]
}

fn decode_feeds(table: &Table, sites: &mut [Site]) -> Result<(), Damage> {
    let store = table.numbers::<UInt32Type>("store")?;
    let load = table.numbers::<UInt32Type>("load")?;
    let steers = table.flags("steers")?;
    let reach = table.texts("reach")?;
    let trip = table.or_default("trip", Table::optional::<UInt32Type>)?;
    (0..table.rows()).try_for_each(|row| {
        let feeds = sites.get_mut(store[row] as usize).and_then(|site| site.feeds.as_mut());
        let (feeds, reach) = feeds
            .zip(Reach::from_name(reach[row]))
            .ok_or_else(|| Damage(format!("feed {row} has no store or no known reach")))?;
        feeds.push(Feed { from: SiteId(load[row]), steers: steers[row], reach });
        let same_trip = trip[row].map(|test| (SiteId(load[row]), SiteId(test)));
        sites[store[row] as usize].same_trip.extend(same_trip);
        Ok(())
    })
}

pub(crate) fn decode_sites(table: &Table, feeds: &Table) -> Result<Vec<Site>, Damage> {
    let kind = KIND_COLUMNS.iter().map(|name| table.texts(name)).collect::<Result<Vec<_>, _>>()?;
    let number = |name| table.numbers::<UInt32Type>(name);
    let file = number("file")?;
    let line = number("line")?;
    let column = number("column")?;
    let span = number("span")?;
    let length = number("length")?;
    let components = table.numbers::<UInt16Type>("components")?;
    let text = table.texts("text")?;
    let allowed = table.texts("allowed")?;
    let fed = table.flags("fed")?;
    let order = table.or_default("order", Table::texts)?;
    let image = table.or_default("image", Table::optional::<UInt8Type>)?;
    let site = |row: usize| {
        Ok(Site {
            kind: unspell([0, 1, 2, 3].map(|part| kind[part][row]), span[row], components[row])
                .ok_or_else(|| Damage(format!("site {row} is of no known kind")))?,
            at: Location { file: FileId(file[row]), line: line[row], column: column[row] },
            length: length[row],
            text: text[row].to_owned(),
            allowed: allowed[row].split_whitespace().map(str::to_owned).collect(),
            feeds: fed[row].then(Vec::new),
            same_trip: Default::default(),
            order: Order::from_words(order[row]),
            image: image[row].map(ObjectId),
        })
    };
    let mut sites = (0..table.rows()).map(site).collect::<Result<Vec<_>, Damage>>()?;
    decode_feeds(feeds, &mut sites)?;
    Ok(sites)
}

fn encode_objects(objects: &[Object]) -> Columns {
    let each = || objects.iter();
    let shapes = Lists::of(each().map(|object| object.shape.iter().copied()));
    vec![
        ("name", texts(each().map(|object| Some(&object.name)))),
        ("space", texts(each().map(|object| Some(object.space.name())))),
        ("bytes", numbers::<UInt64Type>(each().map(|object| object.bytes).collect())),
        ("element", texts(each().map(|object| Some(&object.element)))),
        ("element_bytes", numbers::<UInt32Type>(each().map(|o| o.element_bytes).collect())),
        ("scalar", texts(each().map(|object| object.scalar.map(Scalar::name)))),
        ("shape", lists::<UInt64Type>(&shapes)),
        ("crc32", optional::<UInt32Type>(each().map(|object| object.crc32))),
        ("changed", flags(each().map(|object| object.changed))),
        ("contents", blobs(each().map(|object| object.contents.as_ref()))),
        ("initial", blobs(each().map(|object| object.initial.as_ref()))),
    ]
}

pub(crate) fn decode_objects(table: &Table) -> Result<Vec<Object>, Damage> {
    let name = table.texts("name")?;
    let space = table.texts("space")?;
    let element = table.texts("element")?;
    let scalar = table.texts("scalar")?;
    let bytes = table.numbers::<UInt64Type>("bytes")?;
    let element_bytes = table.numbers::<UInt32Type>("element_bytes")?;
    let shape = table.lists::<UInt64Type>("shape")?;
    let crc32 = table.optional::<UInt32Type>("crc32")?;
    let changed = table.flags("changed")?;
    let contents = table.blobs("contents")?;
    let initial = table.or_default("initial", Table::blobs)?;
    let object = |row: usize| {
        ensure(element_bytes[row] > 0, "an object's elements have no size")?;
        Ok(Object {
            name: name[row].to_owned(),
            space: Space::from_name(space[row])
                .ok_or_else(|| Damage(format!("object {row} is in no known address space")))?,
            bytes: bytes[row],
            element: element[row].to_owned(),
            element_bytes: element_bytes[row],
            scalar: Scalar::from_name(scalar[row]),
            shape: shape.get(row).to_vec(),
            crc32: crc32[row],
            changed: changed[row],
            contents: contents[row].clone(),
            initial: initial[row].clone(),
        })
    };
    (0..table.rows()).map(object).collect()
}

pub(crate) fn decode_steps(
    mut table: impl FnMut(&str) -> Result<Table, Damage>,
) -> Result<Steps, Damage> {
    let groups = table("groups")?;
    let steps = table("steps")?;
    let patterns = table("patterns")?;
    let snapshots = table("snapshots")?;
    let index = groups.numbers::<UInt32Type>("group")?;
    let cut = groups.flags("cut")?;
    let mut end = 0usize;
    let group = |(row, &count): (usize, &u64)| {
        let start = end;
        end = end.saturating_add(count as usize);
        Group { index: index[row], steps: start..end, cut: cut[row] }
    };
    let snapshot = |(&step, contents): (&u64, Option<_>)| Snapshot {
        step: step as usize,
        contents: contents.unwrap_or_default(),
    };
    Ok(Steps {
        groups: groups.numbers::<UInt64Type>("steps")?.iter().enumerate().map(group).collect(),
        snapshots: (snapshots.numbers::<UInt64Type>("step")?.iter())
            .zip(snapshots.blobs("contents")?)
            .map(snapshot)
            .collect(),
        site: steps.numbers::<UInt32Type>("site")?,
        pattern: steps.numbers::<UInt32Type>("pattern")?,
        base: steps.numbers::<Int64Type>("base")?,
        phase: steps.numbers::<UInt16Type>("phase")?,
        lanes: patterns.lists::<UInt64Type>("lanes")?,
        near: patterns.lists::<Int32Type>("near")?,
        far: patterns.lists::<Int64Type>("far")?,
    })
}
