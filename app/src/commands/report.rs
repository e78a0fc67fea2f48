use anyhow::{Result, ensure};
use lanescope_analysis::compare::GpuRow;
use lanescope_analysis::program::Program;
use lanescope_analysis::ranking::Ranking;
use lanescope_analysis::sweep::Results;
use lanescope_analysis::{Analysis, Kind, Model, report, words};

use crate::cli::Report;
use crate::terminal::{print, wants_colour};
use crate::trace_argument::TraceArgument;

pub fn run(request: &Report) -> Result<()> {
    // They are parsed while the trace is read.
    std::thread::spawn(Model::built_in);
    let input = TraceArgument::read(&request.trace)?;
    let model = request.model.find(input.selected())?;
    let analyses: Vec<_> = input
        .selected()
        .iter()
        .map(|launch| Analysis::new(launch.clone(), model.clone()))
        .collect();
    let timeline = input.timeline.as_deref();
    let whole = input.program().map(|timeline| {
        let program = Program::new(timeline, &input.launches);
        (timeline, Ranking::new(timeline, &program, &analyses), program)
    });
    let sweep = input.sweep.as_deref().filter(|_| input.chosen.is_none());
    let sweep = sweep.map(|sweep| Results::new(sweep, &input.launches, &model));
    let asked = analyses.iter().filter(|_| request.all_gpus);
    let tables: Vec<_> = asked.map(|analysis| GpuRow::all(&[&analysis.launch])).collect();
    print(&if request.sarif {
        let program = whole.as_ref().map(|(.., program)| program);
        serde_json::to_string_pretty(&report::sarif(&analyses, program, &std::env::current_dir()?))?
    } else if request.json {
        let mut json = report::Report::new(&analyses, timeline, &model, &request.per);
        if let Some((timeline, ranking, program)) = &whole {
            json.add_program(timeline, program, request.per_command);
            json.add_ranking(ranking);
        }
        if let Some(results) = &sweep {
            json.add_sweep(results, &model);
        }
        json.add_gpus(&tables);
        serde_json::to_string_pretty(&json)?
    } else {
        let mut parts = Vec::new();
        let colour = wants_colour();
        if let Some((timeline, ranking, program)) = &whole {
            parts.push(report::whole_program_text(timeline, program, ranking, colour));
        }
        parts.extend(sweep.map(|results| report::sweep_text(&results, &model, &[], colour)));
        let text = if request.minor { report::unfolded_text } else { report::text };
        parts.push(text(&analyses, &request.per, colour));
        for (analysis, rows) in analyses.iter().zip(&tables) {
            parts.push(report::gpus_text(analysis.launch.name(), rows, colour));
        }
        parts.join("\n\n").trim_end().to_owned()
    })?;
    let is_gated = |kind: &Kind| {
        request
            .fail_on
            .iter()
            .any(|name| name == kind.name() || name == "any" || (name == "bugs" && kind.is_bug()))
    };
    let kinds = analyses.iter().flat_map(|analysis| &analysis.findings).map(|finding| finding.kind);
    let of_program =
        whole.iter().flat_map(|(.., program)| &program.findings).map(|finding| finding.kind);
    let tripped = kinds.chain(of_program).filter(is_gated).count() as u64;
    ensure!(
        tripped == 0,
        "--fail-on {} matches {}",
        request.fail_on.join(","),
        words::counted(tripped, "finding")
    );
    Ok(())
}
