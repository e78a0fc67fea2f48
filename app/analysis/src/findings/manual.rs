//! What the manual says about a kind of finding. `docs/findings.md` is generated from these.

use super::facts::Wording;

/// Its texts are Markdown.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ManualEntry {
    /// When it is reported.
    pub found_when: &'static str,
    /// When it is only a note, if ever.
    pub note_when: Option<&'static str>,
    pub example: Example,
}

/// Wrong code and its fix, as a diff: a line starts with `-` if the fix removes it, with `+` if the
/// fix adds it, and otherwise with a space.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Example {
    /// The body of the kernel at the top of `docs/findings.md`. The tests run both versions: the wrong
    /// one must give this finding, and the fixed one none at all.
    Kernel(&'static str),
    /// Host code, and the message of a finding with made-up figures.
    Program { diff: &'static str, message: fn() -> String },
    /// As `Kernel`, in a launch that fills a GPU.
    LargeKernel(&'static str),
    /// As `Program`, for a finding in a kernel that the one at the top cannot show.
    Described { diff: &'static str, message: fn() -> String },
}

impl Wording {
    /// As the terminal's report lays it out.
    pub fn for_manual(self) -> String {
        let advice = self.advice.map(|advice| format!("\n  = help: {advice}"));
        format!("{}\n  = {}{}", self.cause, self.cost, advice.unwrap_or_default())
    }
}
