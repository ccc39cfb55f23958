//! Splitting a line into its cells.

use super::dialect::Dialect;

/// Splits one line at a time into cells, and reuses its buffers from line to line.
pub struct Cells {
    pub dialect: Dialect,
    reader: csv_core::Reader,
    text: String,
    ends: Vec<usize>,
}

impl Cells {
    pub fn new(dialect: Dialect) -> Self {
        let reader = csv_core::ReaderBuilder::new().delimiter(dialect.separator).build();
        Self { dialect, reader, text: String::new(), ends: Vec::new() }
    }

    pub fn split(&mut self, line: &str) -> &Self {
        let line = if self.dialect.separator == b' ' && line.contains('\t') {
            &line.replace('\t', " ")
        } else {
            line
        };
        let mut bytes = std::mem::take(&mut self.text).into_bytes();
        bytes.resize(line.len() + 1, 0);
        self.ends.resize(line.len() + 2, 0);
        self.reader.reset();
        let (_, _, written, ended) = self.reader.read_record(line.as_bytes(), &mut bytes, &mut self.ends);
        let (.., last) = self.reader.read_record(&[], &mut bytes[written..], &mut self.ends[ended..]);
        bytes.truncate(written);
        self.ends.truncate(ended + last);
        self.text = String::from_utf8(bytes).expect("only ASCII was taken out");
        self
    }

    /// The cells of the last line that was split, trimmed. Where spaces separate, a run of them is one
    /// separator.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        let starts = std::iter::once(&0).chain(&self.ends);
        let cells = starts.zip(&self.ends).map(|(&start, &end)| self.text[start..end].trim());
        cells.filter(|cell| self.dialect.separator != b' ' || !cell.is_empty())
    }

    pub fn has_number(&self) -> bool {
        self.iter().any(|cell| self.dialect.number::<f32>(cell).is_some())
    }
}
