//! A click in one view, and what the others then show.

mod algorithms;
mod comparing;
#[cfg(target_os = "linux")]
mod device_loss;
mod editing;
mod opening;
mod overview;
mod panics;
mod performance;
mod selection;
mod structure;
#[cfg(target_os = "linux")]
mod timeline;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use lanescope::Host;
use lanescope_trace::Trace;
use lanescope_viewer::{Opened, Viewer};

use crate::support::{Scratch, wrapped_binary};

/// What a pane says if its query or its drawing panicked.
const INTERNAL_ERROR: &str = "failed with an internal error";

struct Window {
    harness: Harness<'static, Option<Viewer>>,
    /// The viewer catches panics, so [`Self::settle`] looks for them unless a test expects one.
    may_panic: bool,
}

impl Window {
    fn with(sides: Vec<Opened>) -> Self {
        let mut window = Self::unsettled(sides, Arc::new(Host::new(wrapped_binary())));
        window.settle();
        window
    }

    fn unsettled(sides: Vec<Opened>, host: Arc<dyn lanescope_viewer::Host>) -> Self {
        let builder =
            Harness::builder().with_size(vec2(1600.0, 900.0)).with_context_setup(Viewer::prepare);
        let show = move |ui: &mut eframe::egui::Ui, viewer: &mut Option<Viewer>| {
            viewer.get_or_insert_with(|| Viewer::new(ui.ctx(), sides.clone(), host.clone())).ui(ui)
        };
        let harness = builder.with_step_dt(0.02).with_max_steps(1000).build_ui_state(show, None);
        Self { harness, may_panic: false }
    }

    /// Opens launches of `k.lanes`.
    fn new(scratch: &Scratch, variants: &[&str]) -> Self {
        let mut opened =
            Opened::new("k.lanes".as_ref(), Trace::read(&scratch.path("k.lanes")).unwrap());
        opened.path = None;
        let side = |&variant: &&str| {
            opened.at(opened.launches.iter().position(|launch| launch.name() == variant).unwrap())
        };
        Self::with(variants.iter().map(side).collect())
    }

    /// Opens traces with no launch chosen.
    fn whole(scratch: &Scratch, traces: &[&str]) -> Self {
        let open = |name: &&str| {
            Opened::new(&scratch.path(name), Trace::read(&scratch.path(name)).unwrap())
        };
        Self::with(traces.iter().map(open).collect())
    }

    fn of(example: &str, variants: &[&str]) -> Self {
        Self::new(&Scratch::with_example(example), variants)
    }

    /// Records and opens a kernel with this body. See [`crate::support::kernel`].
    fn of_body(body: &str, launch: &str) -> Self {
        let scratch = Scratch::with_kernel(&crate::support::kernel(body), launch);
        scratch.ok(&["run", "k.toml"]);
        Self::new(&scratch, &["k"])
    }

    /// Opens a file as the command line does.
    fn live(path: &Path) -> Self {
        let mut window = Self::with(Vec::new());
        window.harness.state_mut().as_mut().unwrap().open(vec![path.to_owned()]);
        window.settle();
        window
    }

    /// Draws frames until no work is running, and the window asks for no more.
    fn settle(&mut self) {
        let mut idle_frames = 0;
        let mut repaints = 0;
        while idle_frames < 4 {
            self.harness.step();
            if !self.may_panic {
                self.lacks(INTERNAL_ERROR);
            }
            let is_busy = self.harness.state().as_ref().unwrap().is_busy();
            let wants_repaint = self
                .harness
                .output()
                .viewport_output
                .values()
                .any(|own| own.repaint_delay.is_zero());
            repaints = if wants_repaint && !is_busy { repaints + 1 } else { 0 };
            assert!(repaints < 1000, "an idle window draws for ever");
            idle_frames = if is_busy || wants_repaint { 0 } else { idle_frames + 1 };
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    /// Waits for text that an outside event, such as a saved file, will bring.
    #[track_caller]
    fn wait_for(&mut self, text: &str) {
        let start = Instant::now();
        while !self.has(text) && start.elapsed() < Duration::from_secs(300) {
            self.settle();
        }
        self.shows(&[text]);
    }

    /// The same for text that goes again when the work ends.
    #[track_caller]
    fn wait_while_busy_for(&mut self, text: &str) {
        let start = Instant::now();
        while !self.has(text) && start.elapsed() < Duration::from_secs(300) {
            self.harness.step();
            std::thread::sleep(Duration::from_millis(50));
        }
        self.shows(&[text]);
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.settle();
    }

    #[track_caller]
    fn click_start(&mut self, start: &str) {
        self.click(&self.labels().into_iter().find(|label| label.starts_with(start)).unwrap());
    }

    /// Replaces the text of a field.
    #[track_caller]
    fn enter(&mut self, label: &str, text: &str) {
        self.click(label);
        self.press(Modifiers::COMMAND, Key::A);
        self.press(Modifiers::NONE, Key::Backspace);
        self.harness.event(Event::Text(text.to_owned()));
        self.settle();
        self.press(Modifiers::NONE, Key::Enter);
    }

    /// Runs a command through the palette.
    fn command(&mut self, words: &str) {
        self.press(Modifiers::COMMAND, Key::P);
        self.enter("Command", words);
    }

    /// The middle of `cell`, in a widget that is divided into `cells`.
    #[track_caller]
    fn cell(&self, label: &str, cell: [u32; 2], cells: [u32; 2]) -> Pos2 {
        let share = [0, 1].map(|axis| (cell[axis] as f32 + 0.5) / cells[axis] as f32);
        self.harness.get_by_label(label).rect().lerp_inside(share)
    }

    #[track_caller]
    fn hover_cell(&mut self, label: &str, cell: [u32; 2], cells: [u32; 2]) {
        self.harness.hover_at(self.cell(label, cell, cells));
        self.harness.run_steps(40);
    }

    #[track_caller]
    fn click_cell(&mut self, label: &str, cell: [u32; 2], cells: [u32; 2]) {
        self.click_at(self.cell(label, cell, cells));
    }

    fn click_at(&mut self, position: Pos2) {
        self.harness.hover_at(position);
        self.harness.drag_at(position);
        self.harness.drop_at(position);
        // Long enough for the next click not to make a double one.
        self.harness.run_steps(20);
        self.settle();
    }

    /// Drags from one cell to another with Shift.
    #[track_caller]
    fn brush(&mut self, label: &str, corners: [[u32; 2]; 2], cells: [u32; 2]) {
        let [from, to] = corners.map(|corner| self.cell(label, corner, cells));
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::SHIFT,
        };
        for event in [
            Event::PointerMoved(from),
            button(from, true),
            Event::PointerMoved(to),
            button(to, false),
        ] {
            self.harness.event_modifiers(event, Modifiers::SHIFT);
            self.harness.step();
        }
        self.settle();
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    fn labels(&self) -> Vec<String> {
        let nodes = self.harness.root().children_recursive();
        nodes.filter_map(|node| node.accesskit_node().label().or(node.value())).collect()
    }

    fn has(&self, text: &str) -> bool {
        self.labels().iter().any(|label| label.contains(text))
    }

    #[track_caller]
    fn shows(&self, texts: &[&str]) {
        for text in texts {
            assert!(self.has(text), "`{text}` is missing from: {}", self.labels().join(" | "));
        }
    }

    #[track_caller]
    fn lacks(&self, text: &str) {
        assert!(!self.has(text), "`{text}` is among: {}", self.labels().join(" | "));
    }
}
