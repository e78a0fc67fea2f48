//! Opens a line of a file in the user's editor.

use std::path::Path;
use std::process::{Command, Stdio};

const VARIABLES: [&str; 3] = ["LANESCOPE_EDITOR", "VISUAL", "EDITOR"];
const IN_A_TERMINAL: [&str; 9] =
    ["vi", "vim", "nvim", "nano", "micro", "hx", "kak", "joe", "mcedit"];

pub fn open(file: &Path, line: u32) -> Result<(), String> {
    if !file.is_file() {
        return Err(format!("cannot open {} in an editor, as it is not there", file.display()));
    }
    let named = VARIABLES
        .iter()
        .find_map(|name| std::env::var(name).ok().filter(|own| !own.trim().is_empty()));
    let opener = if cfg!(target_os = "macos") { "open -t {file}" } else { "xdg-open {file}" };
    let terminal = std::env::var("TERMINAL").unwrap_or("x-terminal-emulator".to_owned());
    let words =
        command(named.as_deref().unwrap_or(opener), &terminal, &file.to_string_lossy(), line)?;
    let mut child = Command::new(&words[0]).args(&words[1..]).stdin(Stdio::null()).spawn().map_err(|cause| {
        format!(
            "cannot start `{}`: {cause}. Name your editor in LANESCOPE_EDITOR, as in `code -g {{file}}:{{line}}`",
            words[0]
        )
    })?;
    std::thread::spawn(move || child.wait());
    Ok(())
}

/// An `editor` without `{file}` gets the arguments that it is known to take.
fn command(editor: &str, terminal: &str, file: &str, line: u32) -> Result<Vec<String>, String> {
    let words = shlex::split(editor).filter(|words| !words.is_empty());
    let mut words =
        words.ok_or_else(|| format!("the editor's command, `{editor}`, has an open quote"))?;
    if !editor.contains("{file}") {
        let name =
            Path::new(&words[0]).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let arguments: &[_] = match &*name {
            "code" | "codium" | "cursor" => &["-g", "{file}:{line}"],
            "subl" | "zed" | "hx" => &["{file}:{line}"],
            "kate" | "clion" | "idea" => &["--line", "{line}", "{file}"],
            _ => &["+{line}", "{file}"],
        };
        words.extend(arguments.iter().map(|&own| own.to_owned()));
        if IN_A_TERMINAL.contains(&&*name) {
            words.splice(0..0, [terminal.to_owned(), "-e".to_owned()]);
        }
    }
    Ok(words
        .iter()
        .map(|word| word.replace("{line}", &line.to_string()).replace("{file}", file))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_editor_is_told_the_line_in_its_own_way() {
        let words = |editor| command(editor, "xterm", "/my kernels/a.cl", 7).unwrap();
        assert_eq!(words("code --wait"), ["code", "--wait", "-g", "/my kernels/a.cl:7"]);
        assert_eq!(
            words("/usr/bin/vim"),
            ["xterm", "-e", "/usr/bin/vim", "+7", "/my kernels/a.cl"]
        );
        assert_eq!(
            words("'my editor' -l {line} {file}"),
            ["my editor", "-l", "7", "/my kernels/a.cl"]
        );
    }
}
