use std::path::PathBuf;

use anyhow::{Result, ensure};
use lanescope_analysis::{Analysis, Model, report};
use lanescope_opencl::{Job, LaunchFile};
use lanescope_trace::Trace;
use lanescope_viewer::{Picture, View};

use super::run::record_variants;
use super::view;
use crate::cli::Demo;
use crate::display;
use crate::examples::Example;
use crate::recording::Recorder;
use crate::terminal::{print, tell, wants_colour};
use crate::trace_argument::TraceArgument;

pub fn run(demo: &Demo) -> Result<()> {
    let example = Example::named(&demo.example)?;
    let scratch = tempfile::tempdir()?;
    let default_folder =
        if display::exists() { scratch.path().to_owned() } else { PathBuf::from("lanescope-demo") };
    let folder = demo.output.clone().unwrap_or(default_folder);
    let launch_file = example.unpack(&folder)?;
    let variants = LaunchFile::read(&launch_file)?.select(&[])?;
    let (launches, failures) =
        record_variants(&Recorder::new()?, Job::new(launch_file.clone()), variants)?;
    let path = launch_file.with_extension("lanes");
    if !launches.is_empty() {
        Trace::new(launches).write(&path)?;
    }
    ensure!(failures.is_empty(), "{}", failures.join("\nerror: "));

    let traces = example
        .shown
        .iter()
        .map(|variant| TraceArgument::read(&format!("{}@{variant}", path.display())));
    let traces = traces.collect::<Result<Vec<_>>>()?;
    if display::exists() {
        let mut sides = view::sides(&traces);
        for side in &mut sides {
            // A temporary file must not appear in the list of recent files.
            side.path = demo.output.as_ref().map(|_| launch_file.clone());
            side.name = format!("{}.toml", example.name);
            side.launch_file = Some(launch_file.clone());
            side.launches.clone_from(&traces[0].launches);
        }
        return view::show(sides);
    }
    let model = &Model::for_launches(&traces[0].launches);
    let analyses: Vec<_> = traces[0]
        .launches
        .iter()
        .map(|launch| Analysis::new(launch.clone(), model.clone()))
        .collect();
    print(&report::text(&analyses, &[], wants_colour()))?;
    let views = [View::Overview].into_iter().chain((traces.len() == 2).then_some(View::Compare));
    for view in views {
        let picture = folder.join(format!("{}-{view}.png", example.name));
        lanescope_viewer::export(
            view::sides(&traces),
            model.clone(),
            &Picture::new(view),
            &picture,
        )?;
        tell(&format!("Wrote {}", picture.display()));
    }
    tell(&format!(
        "There is no display. Where there is one, `lanescope {}` opens the trace.",
        path.display()
    ));
    Ok(())
}
