//! Other ways to see a launch, in which two accesses to one place have one address: with the buffers that share
//! memory as one, and with images as buffers of pixels.

use lanescope_trace::{
    Access, Address, Journal, Lanes, Launch, Object, ObjectId, Op, Recorder, Role, Site, SiteKind,
    Space, Step,
};

use crate::Witness;

/// A pixel takes this many bytes of its buffer, whatever its format.
const PIXEL_BYTES: u32 = 16;

/// It has the same sites as its launch, and some of the steps.
pub struct Projection {
    pub launch: Launch,
    /// By step: its index in the launch.
    origins: Vec<usize>,
}

impl Projection {
    pub fn all(launch: &Launch) -> impl Iterator<Item = Self> {
        Self::of_aliases(launch).into_iter().chain(Self::of_images(launch))
    }

    pub fn restore(&self, witness: Witness) -> Witness {
        Witness { step: self.origins[witness.step], ..witness }
    }

    fn of_aliases(launch: &Launch) -> Option<Self> {
        let aliases = Some(&launch.info.aliases).filter(|aliases| !aliases.is_empty())?;
        let mut objects = launch.objects.clone();
        for alias in aliases {
            let whole = &mut objects[usize::from(alias.memory.0)].bytes;
            *whole = (*whole).max(alias.offset + launch.objects[usize::from(alias.object.0)].bytes);
        }
        let mut sites = launch.sites.clone();
        for site in &mut sites {
            if let SiteKind::Access(access @ Access { space: Space::Constant, .. }) = &mut site.kind
            {
                access.space = Space::Global;
            }
        }
        Self::new(launch, sites, objects, |_, step| {
            let values = launch.steps.values(step);
            let Some(access) = launch.site(step.site).access() else { return values.collect() };
            let moved = |(item, value)| {
                let address = Address(value);
                let alias = aliases.iter().find(|alias| alias.object == address.object());
                let alias = alias.filter(|own| {
                    launch.objects[usize::from(own.object.0)].holds(address.offset(), access.span)
                });
                let moved = alias
                    .map(|own| Address::new(own.memory, address.offset() + own.offset as i64).0);
                // Atomics elsewhere may order these accesses.
                Some((item, moved.or((access.op == Op::Atomic).then_some(value))?))
            };
            values.filter_map(moved).collect()
        })
    }

    fn of_images(launch: &Launch) -> Option<Self> {
        let written =
            launch.sites.iter().filter(|site| matches!(site.kind, SiteKind::Image(Op::Store, _)));
        let written = Some(Vec::from_iter(written.filter_map(|site| site.image)))
            .filter(|own| !own.is_empty())?;
        let mut objects = launch.objects.clone();
        for image in written.iter().map(|id| usize::from(id.0)) {
            let pixels =
                objects[image].shape.iter().fold(1, |all: u64, &extent| all.saturating_mul(extent));
            objects[image].bytes = pixels.min(1 << 32) * u64::from(PIXEL_BYTES);
        }
        let mut sites = launch.sites.clone();
        for site in
            sites.iter_mut().filter(|site| site.image.is_some_and(|image| written.contains(&image)))
        {
            site.kind = as_access(site).map_or(site.kind, SiteKind::Access);
        }
        Self::new(launch, sites, objects, |index, step| {
            let site = launch.site(step.site);
            match site.kind {
                // A trace does not say which barriers fence images.
                SiteKind::Barrier(_) => {
                    launch.steps.values(step).map(|(item, fence)| (item, fence | 2)).collect()
                }
                SiteKind::Stored => launch.steps.values(step).collect(),
                SiteKind::Image(_, scalar)
                    if !scalar.is_float()
                        && site.image.is_some_and(|own| written.contains(&own)) =>
                {
                    pixels(launch, index)
                        .map(|(item, image, pixel)| {
                            (item, Address::new(image, pixel * i64::from(PIXEL_BYTES)).0)
                        })
                        .collect()
                }
                _ => Vec::new(),
            }
        })
    }

    /// `values` gives the lanes that a step keeps, with their new values.
    fn new(
        launch: &Launch,
        sites: Vec<Site>,
        objects: Vec<Object>,
        values: impl Fn(usize, Step) -> Vec<(usize, i64)>,
    ) -> Option<Self> {
        let mut recorder = Recorder::default();
        let mut origins = Vec::new();
        for group in launch.steps.groups() {
            for (index, step) in launch.steps.of(group) {
                let (items, values): (Vec<_>, Vec<_>) = values(index, step).into_iter().unzip();
                if !items.is_empty() {
                    let mut lanes = Lanes::none(launch.info.geometry.items());
                    items.into_iter().for_each(|item| lanes.insert(item));
                    recorder.push(step.site, 0, &lanes, &values);
                    origins.push(index);
                }
            }
            recorder.end_group(group.index, group.cut);
        }
        let mut journal = Journal::default();
        journal.append(recorder).ok()?;
        let launch =
            Launch::new(launch.info.clone(), Vec::new(), sites, objects, journal.finish().ok()?);
        Some(Self { launch, origins })
    }
}

/// A site's access, with an image's as one to global memory.
pub fn as_access(site: &Site) -> Option<Access> {
    match site.kind {
        SiteKind::Image(op, _) => Some(Access {
            space: Space::Global,
            op,
            role: Role::Plain,
            span: PIXEL_BYTES,
            components: 1,
        }),
        _ => site.access(),
    }
}

/// For each lane of an image access that lies inside: the image, and the pixel's linear index.
pub fn pixels(launch: &Launch, index: usize) -> impl Iterator<Item = (usize, ObjectId, i64)> {
    let steps = &launch.steps;
    let image = launch.site(steps.get(index).site).image;
    let shape = image.map_or(&[][..], |image| &launch.objects[usize::from(image.0)].shape);
    let mut pixels =
        Vec::from_iter(steps.values(steps.get(index)).map(|(item, _)| (item, Some(0i64))));
    // The further coordinates follow, and the shape has the outermost extent first.
    for (axis, &extent) in (0..shape.len()).rev().zip(shape) {
        let coordinates =
            (index + axis < steps.len()).then(|| steps.values(steps.get(index + axis)));
        for ((_, pixel), (_, bits)) in pixels.iter_mut().zip(coordinates.into_iter().flatten()) {
            let coordinate = Some(bits as u32).filter(|&own| u64::from(own) < extent);
            *pixel = pixel
                .zip(coordinate)
                .and_then(|(outer, own)| outer.checked_mul(extent as i64)?.checked_add(own.into()));
        }
    }
    pixels.into_iter().filter_map(move |(item, pixel)| {
        Some((item, image?, pixel.filter(|own| (0..1 << 32).contains(own))?))
    })
}
