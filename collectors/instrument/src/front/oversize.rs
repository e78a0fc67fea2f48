//! Refuses a kernel that plainly has too many accesses, before clang spends a minute on its syntax tree.

use std::collections::HashSet;

use super::lexer::lex;
use crate::Error;
use crate::abi::{MOST_PROBES, too_many_probes};

/// `expanded` is the preprocessor's output. Without a `kernel`, it fails only if none in that could be recorded.
pub fn check(expanded: &str, kernel: Option<&str>) -> Result<(), Error> {
    if expanded.matches('[').count() <= MOST_PROBES {
        return Ok(());
    }
    let code = expanded.lines().filter(|line| !line.trim_start().starts_with('#'));
    let tokens = Vec::from_iter(code.flat_map(lex));
    let functions = functions(&tokens);
    let kernels = functions.iter().filter(|own| own.is_kernel());
    // The name may have a namespace or a template's arguments, and then any kernel may be meant.
    let kernel = kernel.filter(|&name| kernels.clone().any(|own| own.name == name));
    let meant = kernels.filter(|own| kernel.is_none_or(|name| own.name == name));
    match meant.map(|own| least_accesses(own, &functions)).min() {
        Some(count) if count > MOST_PROBES => Err(too_many_probes()),
        _ => Ok(()),
    }
}

struct Function<'a> {
    name: &'a str,
    head: &'a [&'a str],
    body: &'a [&'a str],
}

fn functions<'a>(mut tokens: &'a [&'a str]) -> Vec<Function<'a>> {
    let mut found = Vec::new();
    while let Some(end) = tokens.iter().position(|&token| matches!(token, ";" | "{" | "}")) {
        let (head, rest) = tokens.split_at(end);
        tokens = &rest[1..];
        if rest[0] == "{" && head.last() == Some(&")") {
            let body;
            (body, tokens) = rest.split_at(length_within(rest, ["{", "}"]));
            found.extend(name_in(head).map(|name| Function { name, head, body }));
        }
    }
    found
}

/// How many tokens there are up to the bracket that closes the first one, with both.
fn length_within(tokens: &[&str], [open, close]: [&str; 2]) -> usize {
    let mut depth = 0;
    let end = tokens.iter().position(|&token| {
        depth += i32::from(token == open) - i32::from(token == close);
        depth == 0
    });
    end.map_or(tokens.len(), |end| end + 1)
}

/// The word before the first brackets that are not an attribute's.
fn name_in<'a>(mut head: &[&'a str]) -> Option<&'a str> {
    loop {
        let open = head.iter().position(|&token| token == "(")?;
        match *head[..open].last()? {
            "__attribute__" | "__attribute" | "__launch_bounds__" => {
                head = &head[open + length_within(&head[open..], ["(", ")"])..]
            }
            name => return Some(name),
        }
    }
}

/// With those of the helpers that it calls. A name with overloads is not followed.
fn least_accesses(kernel: &Function, functions: &[Function]) -> usize {
    let mut reached = vec![kernel];
    let mut named = HashSet::from([kernel.name]);
    let mut count = 0;
    while let Some(function) = reached.pop() {
        count += function.own_accesses();
        let calls = function.body.windows(2).filter(|pair| pair[1] == "(").map(|pair| pair[0]);
        for name in calls.filter(|&name| named.insert(name)) {
            if let [only] = Vec::from_iter(functions.iter().filter(|own| own.name == name))[..] {
                reached.push(only);
            }
        }
    }
    count
}

impl Function<'_> {
    fn is_kernel(&self) -> bool {
        self.head.iter().any(|&token| matches!(token, "__kernel" | "kernel" | "__global__"))
    }

    /// The subscripts that surely are accesses.
    fn own_accesses(&self) -> usize {
        let (body, names) = (self.kept_part(), self.traced_names());
        let is_access = |&at: &usize| {
            let is_other = |token: &&str| matches!(*token, "&" | "." | "->" | "sizeof");
            body[at] == "["
                && names.contains(body[at - 1])
                && !body[at - 3..at - 1].iter().any(is_other)
                // A member may be an array, of which only the address is taken.
                && body.get(at + length_within(&body[at..], ["[", "]"])) != Some(&".")
        };
        // An array's declaration looks like an access too.
        (3..body.len()).filter(is_access).count().saturating_sub(names.len())
    }

    /// CUDA is compiled first, which drops the code under a constant condition. A guard that returns is not that.
    fn kept_part(&self) -> &[&str] {
        let may_drop = |&at: &usize| match self.body[at..] {
            ["if", "(", ..] => {
                let after = at + 1 + length_within(&self.body[at + 1..], ["(", ")"]);
                self.body.get(after) != Some(&"return")
            }
            _ => matches!(self.body[at], "if" | "else" | "switch" | "for" | "while" | "?"),
        };
        let end = self.head.contains(&"__global__").then(|| (0..self.body.len()).find(may_drop));
        &self.body[..end.flatten().unwrap_or(self.body.len())]
    }

    /// Its parameters and local arrays that have one dimension, are not in private memory, and are never hidden.
    fn traced_names(&self) -> HashSet<&str> {
        let is_space =
            |token: &&str| matches!(token.trim_start_matches('_'), "global" | "local" | "constant");
        let is_traced = |own: &&[&str]| {
            own.iter().filter(|&&token| token == "*").count() == 1
                && !own.windows(2).any(|pair| pair == ["(", "*"])
                && (self.is_kernel() || own.iter().any(is_space))
        };
        let parameters = self.head.split(|&token| matches!(token, "," | ")")).filter(is_traced);
        let mut names: HashSet<_> = parameters.filter_map(|own| own.last().copied()).collect();
        let mut hidden = HashSet::new();
        for (at, near) in self.body.windows(4).enumerate() {
            let is_type = |word: &str| {
                word.starts_with(char::is_alphabetic) && !matches!(word, "return" | "else" | "do")
            };
            match *near {
                ["__local" | "local" | "__shared__", _, name, "["] => {
                    let rest = &self.body[at + 3..];
                    match rest.get(length_within(rest, ["[", "]"])) {
                        Some(&"[") => hidden.insert(name),
                        _ => names.insert(name),
                    };
                }
                [_, before, name, after] if after == "=" || after == "[" && is_type(before) => {
                    hidden.insert(name);
                }
                _ => {}
            }
        }
        &names - &hidden
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kernel(statement: &str) -> String {
        format!(
            "kernel void k(global int *in, int n) {{ int own[1]; {} }}",
            statement.repeat(70_000)
        )
    }

    #[test]
    fn only_sure_accesses_count() {
        let check = |source: &str| check(source, None);
        assert!(check(&kernel("n += in[0];")).is_err());
        assert!(check(&kernel("n += own[0];").replace("{ int", "{ local int")).is_err());
        assert!(
            check(&format!("kernel void k(global int *, int);\n{}", kernel("in[n]++;"))).is_err()
        );
        for statement in [
            "n += own[0];",
            "f(&in[0]);",
            "n = sizeof(in[0]);",
            "n = s.in[0];",
            "p = in[0].row;",
            "{ int in[1]; }",
            "{ int *in = own; n = in[0]; }",
        ] {
            assert!(check(&kernel(statement)).is_ok(), "{statement}");
        }
        assert!(check(&kernel("p = own[0];").replace("int own[1]", "local int own[1][2]")).is_ok());
    }

    #[test]
    fn cuda_that_may_be_dropped_does_not_count() {
        let is_refused = |start: &str| {
            let body = "n += in[0];".repeat(70_000);
            check(&format!("__global__ void k(int *in, int n) {{ {start} {{ {body} }} }}"), None)
                .is_err()
        };
        let starts = ["if (n > 9) return;", "if (0)", "if constexpr (N > 1)"];
        assert_eq!(starts.map(is_refused), [true, false, false]);
    }

    #[test]
    fn only_the_kernel_that_is_meant_counts() {
        let large = kernel("n += in[0];")
            .replace("void", "__attribute__((reqd_work_group_size(1, 1, 1))) void");
        let source = large + "kernel void small() {}";
        let refusals = [Some("k"), Some("small"), Some("small<1>"), None]
            .map(|name| check(&source, name).is_err());
        assert_eq!(refusals, [true, false, false, false]);
    }

    #[test]
    fn a_helper_counts_once_if_it_is_called_and_its_memory_is_not_private() {
        let is_refused = |space: &str, calls: &str| {
            let body = "n += in[0];".repeat(35_000);
            let helpers =
                ["f", "g"].map(|name| format!("void {name}({space} int *in, int n) {{ {body} }}"));
            check(
                &format!("{} kernel void k(global int *in) {{ {calls} }}", helpers.concat()),
                None,
            )
            .is_err()
        };
        assert!(is_refused("__global", "f(in, 0); g(in, 0);"));
        assert!(!is_refused("__global", "f(in, 0); f(in, 1);"));
        assert!(!is_refused("", "int own[1]; f(own, 0); g(own, 0);"));
    }
}
