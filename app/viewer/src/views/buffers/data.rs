//! The buffers view's queries.

use std::sync::Arc;

use eframe::egui::ColorImage;
use lanescope_analysis::Analysis;
use lanescope_analysis::views::{BufferValues, Element, Moment, Sheet};
use lanescope_trace::{ObjectId, Space};

use super::image;
use super::state::BuffersState;
use crate::background::ByAddress;
use crate::state::AnalysedLaunch;
use crate::view_kit::{Form, Scene};
use crate::widgets::heatmap::Heatmap;

/// The error says why there is nothing to show.
pub type Loaded = Arc<Result<BufferData, String>>;

#[derive(Clone, PartialEq)]
struct Wanted {
    name: Option<String>,
    moment: Moment,
    component: usize,
    width: Option<u64>,
    form: Option<Form>,
}

pub struct BufferData {
    pub values: BufferValues,
    pub object: ObjectId,
    is_image: bool,
    /// The columns and rows.
    pub size: [u64; 2],
    pub component: usize,
    pub heatmap: Option<Arc<Heatmap>>,
    /// With the values that are black and white in it.
    pub image: Option<(Arc<ColorImage>, [f64; 2])>,
    /// For a difference: how many elements differ.
    pub nonzero: Option<u64>,
}

impl BufferData {
    fn new(analysis: &Analysis, values: BufferValues, wanted: &Wanted) -> Self {
        let Analysis { launch, model, .. } = analysis;
        let index =
            launch.objects.iter().position(|own| own.name == values.name).expect("it has values");
        let object = &launch.objects[index];
        let width = wanted
            .width
            .unwrap_or(Sheet::natural_width(launch, model, object))
            .clamp(1, values.elements.max(1));
        let size = [width, values.elements.div_ceil(width)];
        let count = values.components.len();
        let component = wanted.component.min(count - 1);
        let differs = |&element: &u64| (0..count).any(|own| values.value(element, own) != 0.0);
        let mut data = Self {
            object: ObjectId(index as u8),
            is_image: object.space == Space::Image,
            heatmap: Heatmap::of_cells(size, values.elements, |[column, row]| {
                Some(values.value(row * width + column, component))
            }),
            image: None,
            nonzero: values
                .is_difference()
                .then(|| (0..values.elements).filter(differs).count() as u64),
            size,
            component,
            values,
        };
        if wanted.form.unwrap_or(data.natural_form()) == Form::Image {
            data.image = Some(image::pixels(&data.values, size));
        }
        data
    }

    pub fn natural_form(&self) -> Form {
        match self.values.elements {
            _ if self.is_image && !self.values.is_difference() => Form::Image,
            ..=32 => Form::Table,
            _ => Form::Heatmap,
        }
    }

    pub fn element(&self, index: u64) -> Element {
        Element { object: self.object, index: index as i64 }
    }

    /// The index of the selected element, if it is in this buffer.
    pub fn selected(&self, analysed: &AnalysedLaunch) -> Option<u64> {
        let element = analysed.selection.element.filter(|own| own.object == self.object)?;
        u64::try_from(element.index).ok().filter(|&index| index < self.values.elements)
    }
}

pub fn chosen_name(scene: &mut Scene) -> Option<String> {
    let analysed = &scene.launches[scene.active];
    let names = BufferValues::names(analysed.launch());
    let selected = analysed.selection.element.and_then(|own| analysed.launch().object(own.object));
    let selected = selected.map(|own| own.name.as_str()).filter(|own| names.contains(own));
    let chosen = scene.state.view::<BuffersState>().name.clone();
    chosen.or(selected.or(names.first().copied()).map(String::from))
}

fn wanted(scene: &mut Scene) -> Wanted {
    let name = chosen_name(scene);
    let &mut BuffersState { moment, component, width, form, .. } = scene.state.view();
    Wanted { name, moment, component, width, form }
}

impl Wanted {
    fn name(&self) -> Result<&str, String> {
        self.name.as_deref().ok_or_else(|| "This launch has no buffer or image.".to_owned())
    }
}

pub fn query_each(scene: &mut Scene) -> Vec<Option<Loaded>> {
    let wanted = wanted(scene);
    scene.query_each(|analysed, runner| {
        analysed.query_exact(runner, wanted.clone(), |analysis, wanted| {
            let values = BufferValues::new(&analysis.launch, wanted.name()?, wanted.moment)?;
            Ok(BufferData::new(analysis, values, wanted))
        })
    })
}

pub fn query_difference(scene: &mut Scene) -> Option<Loaded> {
    let sides = [0, 1].map(|side| ByAddress(scene.launches[side].analysis.clone()));
    let key = (sides, wanted(scene));
    scene.queries.of_launches.get_exact(scene.runner, key, |([a, b], wanted)| {
        let values =
            BufferValues::difference([&a.0.launch, &b.0.launch], wanted.name()?, wanted.moment)?;
        Ok(BufferData::new(&b.0, values, wanted))
    })
}
