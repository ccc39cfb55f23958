//! A description of what a file holds, for `atomscope info` and the window's preview.

use ndarray::ArrayD;

use super::Scene;
use crate::coding::METHOD;
use crate::data::{Image, PatchShape, Thumbnail};
use crate::files::{self, Input, Pages, Source, Table, TableInfo};
use crate::numbers::{self, plural};
use crate::{Error, Result, memory};

/// How many of a table's values are read at a time.
const PART: usize = 1 << 21;

/// The description of one file.
#[derive(Debug, Clone)]
pub struct FileInfo {
    /// `picture`, `table`, `model` or `scene`.
    pub kind: &'static str,
    /// The dimensions. A table or a dictionary is n×d. An image is height × width, preceded by the number of pages if
    /// it is a stack, and followed by 3 if it is in colour.
    pub shape: Vec<usize>,
    /// What the file is, in a few words.
    pub summary: String,
    /// Further notes and warnings about how the file was read.
    pub info: TableInfo,
    /// The smallest and largest values, as they were read.
    pub range: [f32; 2],
    /// A small preview.
    pub thumbnail: Thumbnail,
    /// All the values, with the dimensions in `shape`, if they were asked for.
    pub values: Option<ArrayD<f32>>,
}

impl FileInfo {
    /// Reads all of `source`, so that any fault in it is found now.
    pub fn of(source: &Source, keeps_values: bool) -> Result<Self> {
        let tally = Tally { range: [f32::MAX, f32::MIN], values: keeps_values.then(Vec::new) };
        match source.path().filter(|path| Scene::is_at(path)) {
            Some(path) => of_scene(&Scene::read(path)?, files::is_scene(path), tally),
            None if source.is_table() => of_table(Table::open(source)?, tally),
            None => match source.open(None)? {
                Input::Images(pages) => of_pages(*pages, source, tally),
                Input::Table(table) => of_table(*table, tally),
            },
        }
    }
}

/// The range of the values read so far, and the values themselves if they are to be kept.
struct Tally {
    range: [f32; 2],
    values: Option<Vec<f32>>,
}

impl Tally {
    fn add(&mut self, values: &[f32]) -> Result<()> {
        self.range = values.iter().fold(self.range, |[low, high], &value| [value.min(low), value.max(high)]);
        let Some(kept) = &mut self.values else { return Ok(()) };
        memory::check(8 * (kept.len() + values.len()), "its values", "leave out --out")?;
        kept.extend_from_slice(values);
        Ok(())
    }

    fn into_file_info(
        self,
        kind: &'static str,
        shape: Vec<usize>,
        summary: String,
        info: TableInfo,
        thumbnail: Thumbnail,
    ) -> Result<FileInfo> {
        let values = self.values.map(|values| ArrayD::from_shape_vec(shape.clone(), values)).transpose();
        Ok(FileInfo {
            kind,
            shape,
            summary,
            info,
            range: self.range,
            thumbnail,
            values: values.map_err(Error::input)?,
        })
    }
}

fn sides(shape: PatchShape) -> String {
    format!("{}×{} in {}", shape.width, shape.height, if shape.channels == 3 { "colour" } else { "grey" })
}

fn of_table(mut table: Table, mut tally: Tally) -> Result<FileInfo> {
    if let Some(shape @ PatchShape { height, width, channels }) = table.only_image() {
        let samples = table.next_rows(1)?.into_shape_with_order((height, width, channels));
        let image = Image::new(samples.map_err(Error::input)?)?;
        let image = image.with_channels(channels);
        tally.add(image.flat())?;
        let extents = [height, width, channels][..2 + channels / 3].to_vec();
        let summary = format!("an image of {}", sides(shape));
        return tally.into_file_info("picture", extents, summary, table.info, Thumbnail::of_image(&image));
    }
    let (rows, columns) = table.shape();
    let mut thumbnail = None;
    let part = (PART / columns).max(Thumbnail::MOST_ROWS);
    for _ in 0..rows.div_ceil(part) {
        let some = table.next_rows(part)?;
        tally.add(some.as_slice().expect("stored by rows"))?;
        thumbnail.get_or_insert_with(|| Thumbnail::of_rows(some.view()));
    }
    let mut thumbnail = thumbnail.expect("a table has a row");
    let mut info = table.info;
    if let (Thumbnail::Rows(_, guess), Some(stated)) = (&mut thumbnail, info.image)
        && stated.length() == columns
    {
        *guess = Some(stated);
    }
    let summary = match thumbnail {
        Thumbnail::Rows(_, Some(shape)) => {
            format!("{}, each an image of {}", plural(rows, "signal"), sides(shape))
        }
        Thumbnail::Rows(..) => {
            format!("{} of {} each, one a row", plural(rows, "signal"), plural(columns, "sample"))
        }
        _ => format!("a long signal of {}, to be cut into windows", plural(rows * columns, "sample")),
    };
    if (2..=16).contains(&columns) && rows > 100 * columns {
        info.notes.push(
            "if its columns are channels of a recording, --columns picks one as a long signal".to_owned(),
        );
    }
    tally.into_file_info("table", vec![rows, columns], summary, info, thumbnail)
}

fn of_pages(mut pages: Pages, source: &Source, mut tally: Tally) -> Result<FileInfo> {
    let count = pages.len();
    let first = pages.next().expect("an image has a page")?;
    let mut info = TableInfo::default();
    info.notes = vec![pages.description.clone()];
    info.warnings = pages.warnings.clone();
    tally.add(first.flat())?;
    let (height, width, channels) = first.samples().dim();
    let mut are_alike = true;
    for page in pages {
        let page = page?;
        // A blank page of a colour stack reads as grey.
        let page = page.with_channels(channels.max(page.channels()));
        are_alike &= page.samples().dim() == (height, width, channels);
        tally.add(page.flat())?;
    }
    if !are_alike && tally.values.is_some() {
        return Err(source.blame(Error::input(
            "its pages differ in size or colour, so they do not form one array: pick one with --page",
        )));
    }
    if !are_alike {
        info.notes.push("its pages differ in size or colour, and this describes the first page".to_owned());
    }
    if let [black, white] = first.levels()
        && [black, white] != first.range()
    {
        info.notes.push(format!(
            "it is dim, so it is shown with black at {} and white at {}",
            numbers::figure(black.into()),
            numbers::figure(white.into())
        ));
    }
    let what = if count > 1 { format!("a stack of {count} images") } else { "an image".to_owned() };
    let summary = format!("{what} of {}", sides(PatchShape { height, width, channels }));
    let shape = [(count > 1).then_some(count), Some(height), Some(width), (channels > 1).then_some(channels)];
    tally.into_file_info(
        "picture",
        shape.into_iter().flatten().collect(),
        summary,
        info,
        Thumbnail::of_image(&first),
    )
}

fn of_scene(scene: &Scene, is_scene: bool, mut tally: Tally) -> Result<FileInfo> {
    let saved = &scene.runs[0].saved;
    let mut info = TableInfo::default();
    let model = &saved.model;
    let atoms = saved.model.dictionary.atoms();
    tally.add(atoms.to_slice().expect("stored by rows"))?;
    let each = model.layout().map_or(plural(atoms.ncols(), "sample"), sides);
    let summary = format!(
        "{} of {each}, after {} of {}",
        plural(atoms.nrows(), "atom"),
        plural(saved.progress.steps, "step"),
        model.settings.get(&METHOD).label()
    );
    let names: Vec<_> = saved.sources.iter().take(5).map(Source::name).collect();
    let more = saved.sources.len() - names.len();
    info.notes.push(format!(
        "learned from {}{}",
        names.join(", "),
        if more > 0 { format!(" and {more} more") } else { String::new() }
    ));
    info.notes.push(format!("its preprocessing is `{}`", model.preprocessing.kind.name()));
    let gone = saved.sources.iter().filter_map(Source::path).find(|path| !path.exists());
    info.warnings.extend(gone.map(|path| format!("its data, {}, is gone", path.display())));
    tally.into_file_info(
        if is_scene { "scene" } else { "model" },
        atoms.shape().to_vec(),
        summary,
        info,
        Thumbnail::of_rows(atoms),
    )
}
