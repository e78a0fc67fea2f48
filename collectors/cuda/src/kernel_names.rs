//! Lists a file's kernels from its text, without compiling it.

use lanescope_instrument::foreign::source_tokens;
use lanescope_instrument::{Error, Request};

/// As a launch file names them. A template gets the arguments of its first launch in the file if those
/// are plain, and otherwise likely ones.
pub fn kernel_names(request: &Request) -> Result<Vec<String>, Error> {
    let tokens = source_tokens(request)?;
    let tokens = Vec::from_iter(tokens.iter().map(String::as_str));
    let mut scopes = Vec::<Option<&str>>::new();
    let mut start = 0;
    let mut names = Vec::new();
    for (index, &token) in tokens.iter().enumerate() {
        let head = &tokens[start..index];
        match token {
            "{" => {
                if let Some(name) = kernel_name(head) {
                    let path = scopes.iter().flatten().copied().chain([name]);
                    names.push(Vec::from_iter(path).join("::") + &arguments(head, name, &tokens));
                }
                scopes.push(if let [.., "namespace", name] = head { Some(name) } else { None });
            }
            "}" => drop(scopes.pop()),
            ";" => {}
            _ => continue,
        }
        start = index + 1;
    }
    names.dedup();
    Ok(names)
}

/// `head` is what comes before a brace.
fn kernel_name<'a>(head: &[&'a str]) -> Option<&'a str> {
    let rest = &head[head.iter().position(|&own| own == "__global__")?..];
    let is_name = |own: &str| {
        !own.starts_with("__")
            && own.starts_with(|first: char| first.is_alphabetic() || first == '_')
    };
    rest.windows(2).find(|pair| pair[1] == "(" && is_name(pair[0])).map(|pair| pair[0])
}

/// Such as `<float, 32>`. Empty unless `head` declares a template.
fn arguments(head: &[&str], name: &str, all: &[&str]) -> String {
    let Some(start) = head.iter().position(|&own| own == "template") else { return String::new() };
    let list = |tokens: &'_ [&str]| {
        Vec::from_iter(
            tokens.iter().take_while(|own| !own.starts_with('>')).copied().map(String::from),
        )
    };
    let is_plain = |own: &String| {
        own.parse::<u32>().is_ok()
            || [",", "float", "double", "int", "unsigned", "true", "false"].contains(&&**own)
    };
    let uses = (0..all.len()).filter(|&at| all[at..].starts_with(&[name, "<"]));
    if let Some(used) = uses.map(|at| list(&all[at + 2..])).find(|own| own.iter().all(is_plain)) {
        return format!("<{}>", used.join(" ").replace(" ,", ","));
    }
    let parameters = list(head.get(start + 2..).unwrap_or_default());
    let required =
        parameters.split(|own| own == ",").filter(|own| !own.iter().any(|own| own == "="));
    let likely = required.map(|own| match own.first().map(String::as_str) {
        Some("typename" | "class") => "float",
        _ if own.iter().any(|own| own == "bool") => "true",
        _ => "32",
    });
    format!("<{}>", Vec::from_iter(likely).join(", "))
}
