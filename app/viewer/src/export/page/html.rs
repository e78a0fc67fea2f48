//! Writes HTML. Whatever comes from a trace or a user goes through [`Html::text`].

use base64::Engine;
use lanescope_analysis::in_language;
use lanescope_trace::Language;

#[derive(Default)]
pub struct Html {
    out: String,
    /// Of the kernel, for the words in [`Self::prose`].
    pub language: Language,
}

impl Html {
    pub fn finish(self) -> String {
        self.out
    }

    pub fn markup(&mut self, markup: &str) {
        self.out += markup;
    }

    pub fn text(&mut self, text: &str) {
        let is_barred = |letter: char| letter.is_control() && !letter.is_ascii_whitespace();
        self.out += &quick_xml::escape::escape(text.replace(is_barred, "\u{fffd}"));
    }

    fn open(&mut self, tag: &str, class: &str) {
        self.out += &if class.is_empty() {
            format!("<{tag}>")
        } else {
            format!("<{tag} class=\"{class}\">")
        };
    }

    pub fn element(&mut self, tag: &str, class: &str, text: &str) {
        self.open(tag, class);
        self.text(text);
        self.out += &format!("</{tag}>");
    }

    /// What is between backticks becomes code.
    pub fn prose(&mut self, tag: &str, class: &str, text: &str) {
        self.open(tag, class);
        for (index, part) in in_language(self.language, text).split('`').enumerate() {
            if index % 2 == 0 { self.text(part) } else { self.element("code", "", part) }
        }
        self.out += &format!("</{tag}>\n");
    }

    /// A line of source, with its number.
    pub fn code_line(&mut self, class: &str, number: &str, code: &str) {
        self.open("div", class);
        self.element("span", "number", number);
        self.element("code", "", code);
        self.out += "</div>\n";
    }

    /// The first column is a name, and the others are numbers.
    pub fn table(&mut self, heading: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        self.out += "<div class=\"scroll\"><table>\n<tr>";
        heading.iter().for_each(|title| self.element("th", "", title));
        for row in rows {
            self.out += "</tr>\n<tr>";
            row.iter().for_each(|cell| self.element("td", "", cell));
        }
        self.out += "</tr>\n</table></div>\n";
    }

    /// Opens a part that is folded away. [`Self::end_fold`] closes it.
    pub fn fold(&mut self, summary: &str) {
        self.out += "<details>";
        self.element("summary", "", summary);
    }

    pub fn end_fold(&mut self) {
        self.out += "</details>\n";
    }

    pub fn figure(&mut self, svg: &[u8], description: &str) {
        self.out += "<figure><img alt=\"";
        self.text(description);
        let data = base64::prelude::BASE64_STANDARD.encode(svg);
        self.out += &format!("\" src=\"data:image/svg+xml;base64,{data}\"></figure>\n");
    }
}
