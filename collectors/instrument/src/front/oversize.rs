//! Refuses a kernel that plainly has too many accesses, before clang spends a minute on its syntax tree.

use std::collections::HashSet;

use super::lexer::lex;
use crate::Error;
use crate::abi::{MOST_PROBES, too_many_probes};

/// `expanded` is the preprocessor's output. It fails only if no kernel in that could be recorded.
pub fn check(expanded: &str) -> Result<(), Error> {
    if expanded.matches('[').count() <= MOST_PROBES {
        return Ok(());
    }
    let code = expanded.lines().filter(|line| !line.trim_start().starts_with('#'));
    let tokens = Vec::from_iter(code.flat_map(lex));
    let kernels =
        tokens.split(|&token| matches!(token, "__kernel" | "kernel" | "__global__")).skip(1);
    match kernels.filter_map(least_accesses).min() {
        Some(count) if count > MOST_PROBES => Err(too_many_probes()),
        _ => Ok(()),
    }
}

/// The subscripts of a kernel's own parameters and local arrays, which are not in private memory. None for a prototype.
fn least_accesses(kernel: &[&str]) -> Option<usize> {
    let open = kernel.iter().position(|&token| token == "{" || token == ";")?;
    let (head, rest) = Some(kernel.split_at(open)).filter(|(_, rest)| rest[0] == "{")?;
    let names = head.windows(2).filter(|pair| matches!(pair[1], "," | ")")).map(|pair| pair[0]);
    let mut depth = 0;
    let length = rest.iter().position(|&token| {
        depth += i32::from(token == "{") - i32::from(token == "}");
        depth == 0
    })?;
    let is_local =
        |near: &&[&str]| matches!(near[0], "__local" | "local" | "__shared__") && near[3] == "[";
    let arrays = rest[..length].windows(4).filter(is_local).map(|near| near[2]);
    let names: HashSet<_> = names.chain(arrays).collect();
    let is_access = |near: &&[&str]| {
        let is_other = |token: &&str| matches!(*token, "&" | "." | "->" | "sizeof");
        near[3] == "[" && names.contains(near[2]) && !near[..2].iter().any(is_other)
    };
    // An array's declaration looks like an access too.
    Some(rest[..length].windows(4).filter(is_access).count().saturating_sub(names.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_sure_accesses_count_and_a_small_kernel_saves_the_file() {
        let kernel = |statement: &str| {
            format!(
                "kernel void k(global int *in, int n) {{ int own[1]; {} }}",
                statement.repeat(70_000)
            )
        };
        assert!(check(&kernel("n += in[0];")).is_err());
        assert!(check(&kernel("n += own[0];").replace("{ int", "{ local int")).is_err());
        assert!(
            check(&format!("kernel void k(global int *, int);\n{}", kernel("in[n]++;"))).is_err()
        );
        assert!(check(&(kernel("n += in[0];") + "kernel void small() {}")).is_ok());
        for statement in ["n += own[0];", "f(&in[0]);", "n = sizeof(in[0]);", "n = s.in[0];"] {
            assert!(check(&kernel(statement)).is_ok(), "{statement}");
        }
    }
}
