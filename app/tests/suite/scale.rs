//! Generated kernels and launches that are very large. Limits on CPU time and memory turn a blow-up into a failure.

use crate::support::{BINARY, ONE_WARP, Ran, Scratch, assert_says, bugs, checksum, kernel, total};

fn limited(scratch: &Scratch, mib: u32, words: &str) -> Ran {
    let script = format!("ulimit -t 200; ulimit -d {}; exec \"$0\" {words}", mib << 10);
    let output = scratch.command("sh").args(["-c", &script, BINARY]).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        errors: text(output.stderr),
    }
}

fn sum(terms: usize) -> String {
    kernel(&format!("out[i] = in[0]{};", " + in[t]".repeat(terms - 1)))
}

#[test]
fn a_deep_expression_is_read_in_little_memory_or_refused() {
    let scratch = Scratch::with_kernel(&sum(1500), ONE_WARP).env("OCL_ICD_VENDORS", "/none");
    // Clang's JSON for this has about 900 MB.
    let ran = limited(&scratch, 1500, "instrument k.cl");
    assert_eq!(ran.out.matches("__ls_global_access(__ls,").count(), 1501, "{}", ran.errors);
    scratch.write("k.cl", sum(5000));
    assert_says(&limited(&scratch, 1500, "instrument k.cl").errors, &["more than 4096 levels"]);
}

#[test]
fn fifty_helpers_in_a_chain_are_traced() {
    let helper = |own: usize| {
        format!("int f{own}(global const int *p) {{ return p[{own}] + f{}(p); }}\n", own - 1)
    };
    let helpers = String::from_iter((1..50).map(helper));
    let source = format!(
        "int f0(global const int *p) {{ return p[0]; }}\n{helpers}{}",
        kernel("out[i] = f49(in);")
    );
    let scratch = Scratch::with_kernel(&source, ONE_WARP);
    assert_says(&limited(&scratch, 4000, "run k.toml").errors, &["Verified"]);
    let launch = &scratch.json(&["report", "k.lanes"])["launches"][0];
    assert_eq!(total(launch, "global.load.accesses"), 50 * 32);
}

#[test]
fn too_many_accesses_are_refused() {
    let scratch = Scratch::with_kernel(&kernel(&"*out = *in;\n".repeat(35_000)), ONE_WARP);
    assert_says(&limited(&scratch, 4000, "run k.toml").errors, &["65533 accesses and branches"]);
}

#[test]
fn plainly_too_many_accesses_are_refused_before_they_are_parsed() {
    let body = "t += in[t];\n".repeat(70_000);
    let cuda = format!("__global__ void k(const int *in, int *out) {{ int t = 0; {body} }}");
    let in_helper = format!(
        "int f(global const int *in, int t) {{ {body} return t; }}\nkernel void small() {{}}\n{}",
        kernel("out[t] = f(in, t);")
    );
    for scratch in [
        Scratch::with_kernel(&kernel(&body), ONE_WARP),
        Scratch::with_kernel(&in_helper, ONE_WARP),
        Scratch::with_cuda(&(cuda + "__global__ void small() {}"), ONE_WARP),
    ] {
        let errors = limited(&scratch, 4000, "run k.toml -vv").errors;
        assert_says(&errors, &["65533 accesses and branches"]);
        assert!(!errors.contains("-ast-dump") && !errors.contains("-emit-llvm"), "{errors}");
    }
}

#[test]
fn an_overrun_among_hundreds_of_accesses_is_suppressed() {
    let source = sum(300).replace("out[i] =", "out[i] = in[t + 250] +");
    let launch = Scratch::with_kernel(&source, ONE_WARP).trace(&[]);
    assert_eq!(bugs(&launch["findings"]), [("out-of-bounds", 3)]);
    let item = |t: u32| 299 * t + if t < 6 { t + 250 } else { 0 };
    assert_eq!(launch["outputs"]["out"], checksum((0..32).map(item).chain([0; 224])));
}

#[test]
fn the_time_out_covers_all_the_groups_of_a_huge_launch() {
    let launch =
        ONE_WARP.replace("global = [32]\nlocal = [32]", "global = [2000000000]\nlocal = [1]");
    let scratch = Scratch::with_kernel(&kernel("if (i == 0) out[0] = in[0];"), &launch);
    assert_says(
        &limited(&scratch, 3000, "run k.toml --timeout 1").errors,
        &["still running after 1 s"],
    );
}

#[test]
fn buffers_beyond_the_memory_are_refused_with_the_amount() {
    let launch = ONE_WARP
        .replace("len = 256", "len = '1 << 27'")
        .replace("[args]", "[args]\nmore = { len = '1 << 27' }");
    let scratch = Scratch::with_kernel(
        &kernel("out[i] = in[i];").replace("*out)", "*out, global int *more)"),
        &launch,
    );
    let errors = limited(&scratch, 3000, "run k.toml").errors;
    assert_says(
        &errors,
        &["out of memory", "the buffers have 1536 MiB, so recording needs 3072 MiB"],
    );
}
