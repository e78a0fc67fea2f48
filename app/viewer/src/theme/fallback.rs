//! The system's fonts, for letters that the built-in ones lack. Fontconfig is first asked when such a
//! letter is drawn, so that start-up pays nothing.

use std::ops::RangeInclusive;
use std::process::Command;
use std::sync::{LazyLock, OnceLock};

use eframe::egui::FontData;
use eframe::egui::epaint::text::{FallbackRequest, FontInsert};

struct Font {
    path: String,
    /// Within a collection.
    index: u32,
    letters: Vec<RangeInclusive<u32>>,
    /// None if the file cannot be read.
    data: OnceLock<Option<FontData>>,
}

/// The best first. Empty where there is no fontconfig.
static FONTS: LazyLock<Vec<Font>> = LazyLock::new(|| {
    let words = ["--sort", "--format", "%{index}\t%{charset}\t%{file}\n", "sans-serif"];
    let list = Command::new("fc-match").args(words).output().map(|output| output.stdout);
    String::from_utf8_lossy(&list.unwrap_or_default()).lines().filter_map(Font::parse).collect()
});

impl Font {
    /// Its letters are in hexadecimal, as in `20-7e a0`.
    fn parse(line: &str) -> Option<Self> {
        let (index, rest) = line.split_once('\t')?;
        let (letters, path) = rest.split_once('\t')?;
        let range = |text: &str| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            Some(u32::from_str_radix(first, 16).ok()?..=u32::from_str_radix(last, 16).ok()?)
        };
        Some(Self {
            path: path.to_owned(),
            // The upper half names an instance of a variable font.
            index: index.parse::<u32>().ok()? & 0xffff,
            letters: letters.split(' ').filter_map(range).collect(),
            data: OnceLock::new(),
        })
    }

    fn load(&self) -> Option<FontInsert> {
        let read = || {
            let bytes = std::fs::read(&self.path).ok()?;
            Some(FontData { index: self.index, ..FontData::from_owned(bytes) })
        };
        let name = format!("{}:{}", self.path, self.index);
        Some(FontInsert::new(&name, self.data.get_or_init(read).clone()?, Vec::new()))
    }
}

pub fn font_for(request: &FallbackRequest) -> Option<FontInsert> {
    let letter = u32::from(request.cluster.chars().next()?);
    let has_letter = |font: &&Font| font.letters.iter().any(|range| range.contains(&letter));
    FONTS.iter().filter(has_letter).find_map(Font::load)
}
