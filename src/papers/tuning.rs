//! The tuning curves of Mou and Barbu (2018): FSA's error against passes for several η, N and μ.

use super::images;
use super::notebook::Notebook;
use crate::Result;
use crate::data::PATCHES;
use crate::files::Source;
use crate::jobs::{Cell, Grid, Origin, Plan, Results, Runner, Status, Sweep};
use crate::learning::Limit;

pub fn run(notebook: &mut Notebook<'_>) -> Result<()> {
    let (name, image, _) = images::read(notebook)?;
    let mut grid = Grid::poster();
    let (patches, passes) = notebook.full_or_quick((image.flat().len(), 20), (4000, 10));
    grid.settings = grid.settings.overlaid(&notebook.settings("")?).with(&PATCHES, patches)?;
    grid.limit = Some(Limit::Steps(passes));
    let plan =
        Plan { sources: vec![Source::Image(image)], origin: Origin::Fresh, settings: grid.settings.clone() };
    let sweep = Sweep { plan, grid: grid.clone() };
    let mut runner = Runner::default();
    let mut results = Results::new(&grid, &runner.base(&sweep, &Default::default())?);

    notebook.row(["Setting", "Value", "Held-out MSE", "Seconds", "Remark"]);
    for run in 0..grid.runs() {
        let cell: Cell = notebook.cell(&grid.label(run), (grid.settings_of(run), passes), |watch| {
            watch.tell("Learning", run as f64 / grid.runs() as f64)?;
            runner.run(&sweep, run, &watch.cancel)
        })?;
        let (spec, value) = grid.changes(run)[0];
        let error =
            if cell.status == Status::Ok { format!("{:.4}", cell.held_out_mse) } else { String::new() };
        let remark = match cell.status {
            Status::Ok if grid.settings.value(spec) == value => "the published value",
            Status::Ok => "",
            failure => failure.name(),
        };
        notebook.row([
            spec.short_name().to_owned(),
            value.to_string(),
            error,
            format!("{:.1}", cell.seconds),
            remark.to_owned(),
        ]);
        results.cells.insert(run, cell);
    }
    results.curves().iter().try_for_each(|(name, plot)| notebook.plot(name, plot))?;
    notebook.assume("Mou and Barbu (2018) show these curves but give no numbers, so the values tried are ours. Each setting varies alone, around the `poster` preset.");
    notebook.assume(format!(
        "Each run takes {passes} passes over {} patches of {name}, with 256 atoms and k = 3. The MSE is that of a whole patch, as in the paper, and is measured on a held-out band of the image.",
        notebook.full_or_quick("all the", "4,000")
    ));
    Ok(())
}
