use anyhow::{Result, bail, ensure};
use lanescope_analysis::compare::{Comparison, Tolerance};
use lanescope_analysis::{Analysis, Model, report};

use super::{print, wants_colour};
use crate::cli::Compare;
use crate::pick::Pick;

pub fn run(request: &Compare) -> Result<()> {
    let (first, model) = (Pick::read(&request.a)?, Model::find(&request.model.model)?);
    let launches = match (&request.b, first.selected()) {
        (Some(b), _) => [first.single()?, Pick::read(b)?.single()?],
        (None, [a, b]) => [a.clone(), b.clone()],
        (None, _) => {
            bail!("name two launches, as in `lanescope compare {0}@A {0}@B`", first.path.display())
        }
    };
    let [a, b] = launches.map(|launch| Analysis::new(launch, model.clone()));
    let comparison =
        Comparison::new(&a, &b, Tolerance { relative: request.rtol, absolute: request.atol });
    print(&match request.json {
        true => serde_json::to_string_pretty(&report::comparison_json(&a, &b, &comparison))?,
        false => report::comparison_text(&a, &b, &comparison, wants_colour()),
    })?;
    let regressed = request.fail_on_regression && !comparison.regressions.is_empty();
    ensure!(!regressed, "B is worse than A:\n  {}", comparison.regressions.join("\n  "));
    Ok(())
}
