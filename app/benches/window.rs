//! Usage: `window-bench LANESCOPE views BIG.lanes TIMELINE.lanes`, or `window-bench LANESCOPE saves LAUNCH.toml...`.
//! Prints how long the viewer takes to open, to draw a frame, and to answer. A frame is laid out and tessellated,
//! and not rasterised.

mod saves;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use eframe::egui::epaint::{ClippedShape, Shape};
use eframe::egui::{
    Context, Event, Galley, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2, vec2,
};
use lanescope::Host;
use lanescope_viewer::Viewer;

const FRAMES: usize = 400;

struct Window {
    ctx: Context,
    viewer: Viewer,
    start: Instant,
    /// When a frame first had the views' panes.
    first_picture: Option<Instant>,
    /// When the viewer wants its next frame.
    due: Arc<Mutex<Option<Instant>>>,
    texts: Vec<(Arc<Galley>, Rect)>,
}

impl Window {
    fn new(binary: &Path) -> Self {
        let ctx = Context::default();
        Viewer::prepare(&ctx);
        let due = Arc::new(Mutex::new(None));
        let asked = due.clone();
        ctx.set_request_repaint_callback(move |request| {
            let mut due = asked.lock().expect("no holder panics");
            *due = due.iter().copied().chain(Instant::now().checked_add(request.delay)).min();
        });
        Self {
            due,
            viewer: Viewer::new(&ctx, Vec::new(), Arc::new(Host::new(binary.to_owned()))),
            ctx,
            start: Instant::now(),
            first_picture: None,
            texts: Vec::new(),
        }
    }

    fn frame(&mut self, events: Vec<Event>) -> Duration {
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0)));
        let input = RawInput {
            screen_rect,
            events,
            time: Some(self.start.elapsed().as_secs_f64()),
            ..Default::default()
        };
        let start = Instant::now();
        let mut output = self.ctx.run_ui(input, |ui| self.viewer.ui(ui));
        output.textures_delta.set.clear();
        output.textures_delta.free.clear();
        let is_title = |own: &ClippedShape| matches!(&own.shape, Shape::Text(text) if ["Findings", "Where the time went"].contains(&text.galley.text()));
        if self.first_picture.is_none() && output.shapes.iter().any(is_title) {
            self.first_picture = Some(Instant::now());
        }
        self.texts = Vec::from_iter(output.shapes.iter().filter_map(|own| match &own.shape {
            Shape::Text(text) => Some((text.galley.clone(), text.visual_bounding_rect())),
            _ => None,
        }));
        self.ctx.tessellate(output.shapes, 1.0);
        start.elapsed()
    }

    /// As a real window, it draws only when the viewer has asked for that, and at most 60 times a second.
    fn frame_when_asked(&mut self) {
        std::thread::sleep(Duration::from_millis(4));
        let is_due =
            self.due.lock().expect("no holder panics").take_if(|due| *due <= Instant::now());
        if is_due.is_some() {
            std::thread::sleep(Duration::from_millis(12).saturating_sub(self.frame(Vec::new())));
        }
    }

    /// Draws frames until the viewer is idle.
    fn settle(&mut self, events: Vec<Event>) -> Duration {
        let start = Instant::now();
        let mut calm = 0;
        self.frame(events);
        while calm < 2 {
            self.frame(Vec::new());
            calm = if self.viewer.is_busy() { 0 } else { calm + 1 };
            std::thread::sleep(Duration::from_millis(if calm == 0 { 8 } else { 0 }));
        }
        start.elapsed()
    }

    fn open(&mut self, what: &str, path: &Path) {
        let start = Instant::now();
        self.viewer.open(vec![path.to_owned()]);
        let whole = self.settle(Vec::new());
        tell(
            &format!("Open {what}: the first picture"),
            self.first_picture.expect("it has views") - start,
        );
        tell(&format!("Open {what}: every pane"), whole);
    }

    fn type_in(&mut self, shortcut: Key, text: &str) -> Duration {
        self.settle(vec![key(shortcut, Modifiers::COMMAND)]);
        self.settle(vec![Event::Text(text.to_owned())]);
        self.settle(vec![key(Key::Enter, Modifiers::NONE)])
    }

    /// Searches for the kernel of every launch, and then sums all slices of all tracks.
    fn search_and_sum(&mut self) {
        self.settle(vec![key(Key::Escape, Modifiers::NONE)]);
        self.settle(vec![key(Key::F, Modifiers::COMMAND)]);
        tell("Search a million commands", self.settle(vec![Event::Text("add".to_owned())]));
        println!("    {}", self.find_text(|text| text.ends_with(" matches")).0);
        tell("Go to the next match", self.settle(vec![key(Key::Enter, Modifiers::NONE)]));
        self.settle(vec![key(Key::Escape, Modifiers::NONE)]);
        let all = self.find_text(|text| text == "All").1.center();
        self.settle(vec![Event::PointerMoved(all), button(all, true), button(all, false)]);
        let from = pos2(all.x, all.y + 50.0);
        let to = self.find_text(|text| text.starts_with("time, in")).1.left_top();
        self.settle(vec![Event::PointerMoved(from), button(from, true)]);
        tell("Sum a range of a million commands", self.settle(vec![Event::PointerMoved(to)]));
        self.settle(vec![button(to, false)]);
        println!("    {}", self.find_text(|text| text.starts_with("Range of")).0);
        self.settle(vec![key(Key::Escape, Modifiers::NONE)]);
    }

    /// A text of the last frame, and its place.
    fn find_text(&self, is_wanted: impl Fn(&str) -> bool) -> (&str, Rect) {
        let mut texts = self.texts.iter().map(|(galley, rect)| (galley.text(), *rect));
        texts.find(|(text, _)| is_wanted(text)).expect("the window shows it")
    }

    /// The 99th percentile of each kind of frame.
    fn handle(&mut self, name: &str, pans_with: PointerButton) {
        let at = |frame: usize| {
            pos2(800.0, 380.0)
                + 220.0 * eframe::egui::Vec2::angled(frame as f32 * 0.09) * vec2(1.0, 0.7)
        };
        let moved = |frame| vec![Event::PointerMoved(at(frame))];
        let zoomed =
            |frame| vec![Event::Zoom(if frame < FRAMES * 3 / 5 { 1.03 } else { 1.0 / 1.03 })];
        let dragged = |frame| match frame {
            0 => vec![Event::PointerMoved(at(0)), press(pans_with, at(0), true)],
            _ if frame + 1 == FRAMES => vec![press(pans_with, at(frame), false)],
            _ => moved(frame),
        };
        let stepped = |frame| {
            vec![key(
                if frame / 20 % 2 == 0 { Key::ArrowRight } else { Key::ArrowLeft },
                Modifiers::NONE,
            )]
        };
        let kinds: [&dyn Fn(usize) -> Vec<Event>; 4] = [&moved, &zoomed, &dragged, &stepped];
        let slow = kinds.map(|events| {
            let mut times: Vec<_> = (0..FRAMES).map(|frame| self.frame(events(frame))).collect();
            self.settle(Vec::new());
            times.sort_unstable();
            format!("{:>8.1}", milliseconds(times[FRAMES * 99 / 100]))
        });
        println!("{name:<10}{}", slow.concat());
    }
}

fn key(key: Key, modifiers: Modifiers) -> Event {
    Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }
}

fn button(pos: Pos2, pressed: bool) -> Event {
    press(PointerButton::Primary, pos, pressed)
}

fn press(button: PointerButton, pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE }
}

fn milliseconds(time: Duration) -> f64 {
    1e3 * time.as_secs_f64()
}

fn tell(what: &str, time: Duration) {
    println!("{what:<52}{:>6.0} ms", milliseconds(time));
}

fn main() {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    match &arguments[..] {
        [binary, part, big, timeline] if part == "views" => views(binary, big, timeline),
        [binary, part, launch_files @ ..] if part == "saves" => saves::run(binary, launch_files),
        _ => panic!("the first lines of window.rs have the usage"),
    }
}

fn views(binary: &Path, big: &Path, timeline: &Path) {
    let mut launch = Window::new(binary);
    let mut program = Window::new(binary);
    launch.open("the large trace", big);
    program.open("a million commands", timeline);
    tell("Another model, for the whole launch", launch.type_in(Key::P, "model amd-cdna"));
    let spot = pos2(780.0, 800.0);
    tell(
        "Select in the grid",
        launch.settle(vec![Event::PointerMoved(spot), button(spot, true), button(spot, false)]),
    );
    tell("Filter one group", launch.type_in(Key::F, "group == 77 && lane < 16"));
    (0..2).for_each(|_| _ = launch.settle(vec![key(Key::Escape, Modifiers::NONE)]));
    tell("Filter the whole launch", launch.type_in(Key::F, "lane < 16"));
    (0..2).for_each(|_| _ = launch.settle(vec![key(Key::Escape, Modifiers::NONE)]));
    program.search_and_sum();

    println!("\nMilliseconds for a frame at 1920 x 1080, at the 99th percentile of {FRAMES}");
    println!("{:<10}{:>8}{:>8}{:>8}{:>8}", "view", "hover", "zoom", "pan", "step");
    for view in ["overview", "grid", "banks", "memory", "warps", "dataflow"] {
        launch.type_in(Key::P, &format!("view: {view}"));
        launch.handle(view, PointerButton::Primary);
    }
    program.handle("timeline", PointerButton::Secondary);
}
