//! Each mistake gets a message that names the cause and the fix, and leaves files as they were.

use crate::support::{Driver, ONE_WARP, Scratch, kernel};

#[test]
fn in_the_launch_file() {
    let cases: [(&str, &str, &[&str]); 12] = [
        ("local =", "locla =", &["k.toml:4: `locla`", "did you mean `local`?"]),
        ("global = [32]", "", &["`global` is missing"]),
        ("global = [32]", "global = [40]", &["k.toml:4", "round it up to 64"]),
        ("global = [32]", "global = ['M * 2']", &["k.toml:3", "`M` is in neither"]),
        ("global = [32]", "global = [32", &["k.toml", "line 4"]),
        ("out = {", "otu = {", &["k.toml:7", "did you mean `out`?"]),
        ("out = { len = 256 }", "", &["`out` (__global int *)", "out = { len = 1024 }"]),
        ("out = { len = 256 }", "out = 5", &["`args.out`", "__global int *"]),
        (
            "out = { len = 256 }",
            "out = { len = '1 << 50' }",
            &["`args.out.len`", "the device allows"],
        ),
        (
            "out = { len = 256 }",
            "out = { len = 2, init = 0.5 }",
            &["0.5 does not fit the type `int`"],
        ),
        ("out = { len = 256 }", "out = { file = 'none.npy' }", &["none.npy"]),
        ("'iota'", "'itoa'", &["`args.in.init`", "\"iota\""]),
    ];
    for (old, new, expected) in cases {
        let scratch = Scratch::with_kernel(&kernel("out[t] = in[t];"), &ONE_WARP.replace(old, new));
        scratch.write("k.lanes", "an earlier trace");
        scratch.fails(&["run", "k.toml"], expected);
        assert_eq!(std::fs::read_to_string(scratch.path("k.lanes")).unwrap(), "an earlier trace");
        assert_eq!(scratch.path("").read_dir().unwrap().count(), 3);
    }
}

#[test]
fn in_the_kernel() {
    let fails = |source: &str, expected| {
        Scratch::with_kernel(source, ONE_WARP).fails(&["run", "k.toml"], expected)
    };
    fails(
        &kernel("out[t] = total;"),
        &["k.cl:3:10: error: use of undeclared identifier 'total'\nout[t] = total;\n         ^"],
    );
    fails("#include \"gone.h\"", &["k.cl:1:", "'gone.h' file not found"]);
    fails(
        &kernel("typedef struct { int a[70000]; } S; *(__global S *)out = *(__global S *)in;"),
        &["more than 262144 bytes in one access"],
    );
    fails("__kernel void other(void) {}", &["no kernel `k`", "`other`"]);
    fails(
        &format!("int f(int x) {{ return f(x); }}\n{}", kernel("out[t] = f(t);")),
        &["k.cl:1:5", "recursion"],
    );
}

#[test]
fn on_the_command_line() {
    let scratch =
        Scratch::with_kernel(&kernel("out[t] = in[t];"), &format!("params.SIZE = 1\n{ONE_WARP}"));
    scratch.fails(&["run", "none.toml"], &["cannot read none.toml"]);
    scratch.fails(&["run", "k.toml", "--variant", "fast"], &["no variant `fast`"]);
    scratch.fails(&["run", "k.toml", "--set", "SIEZ=2"], &["did you mean `SIZE`?"]);
    scratch.fails(&["run", "k.toml", "--device", "abacus"], &["no device matches `abacus`", "0  "]);
    scratch.fails(&["run", "k.toml", "-o", "gone/k.lanes"], &["no folder gone"]);
    scratch.fails(&["run", "k.toml", "-o", "k.cl"], &["would be lost"]);
    scratch.fails(&["report", "k.toml"], &["k.toml is not a Lanescope trace", "lanescope run"]);
    scratch.fails(&[], &["no display"]);
    for usage in [
        &["run"][..],
        &["run", "k.toml", "--groups", "some"],
        &["report", "k.lanes", "--fail-on", "typo"],
        &["--fast"],
        &["reprot", "k.lanes"],
    ] {
        assert_eq!(scratch.run(usage).status, 2, "{usage:?}");
    }
}

#[test]
fn on_the_machine() {
    let scratch = || Scratch::with_kernel(&kernel("out[t] = in[t];"), ONE_WARP);
    scratch()
        .env("LANESCOPE_CLANG", "no-such-clang")
        .fails(&["run", "k.toml"], &["no-such-clang", "apt-get install clang"]);
    let no_driver = scratch().on(Driver::None);
    no_driver.fails(&["run", "k.toml"], &["no OpenCL device", "pocl-opencl-icd"]);
    assert!(no_driver.ok(&["instrument", "k.cl"]).contains("__ls_global_access"));

    let no_adapter =
        scratch().env("VK_ICD_FILENAMES", "/no/such/file").env("WGPU_BACKEND", "vulkan");
    no_adapter.ok(&["run", "k.toml"]);
    no_adapter.fails(
        &["export", "k.lanes", "-o", "k.png"],
        &["no graphics adapter", "mesa-vulkan-drivers"],
    );
    assert!(!no_adapter.path("k.png").exists());
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_nothing_behind() {
    let scratch = Scratch::with_kernel(
        &kernel("while (((volatile __global int *)out)[0] == 0) {}"),
        ONE_WARP,
    );
    scratch.write("k.lanes", "the trace before");
    std::fs::create_dir(scratch.path("tmp")).unwrap();
    let mut command = scratch.command_to_signal(crate::support::BINARY);
    let mut run =
        command.args(["run", "k.toml"]).env("TMPDIR", scratch.path("tmp")).spawn().unwrap();
    let left = || {
        std::fs::read_dir(scratch.path("tmp"))
            .unwrap()
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("lanescope"))
            .count()
    };
    while left() == 0 {
        assert!(run.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    scratch.command("sh").args(["-c", &format!("kill -TERM {}", run.id())]).status().unwrap();
    assert_eq!(std::os::unix::process::ExitStatusExt::signal(&run.wait().unwrap()), Some(15));
    assert_eq!(
        (left(), std::fs::read(scratch.path("k.lanes")).unwrap()),
        (0, b"the trace before".to_vec())
    );
}

#[cfg(unix)]
#[test]
fn a_trace_replaces_only_a_trace() {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
    let scratch = Scratch::with_kernel(&kernel("out[t] = in[t];"), ONE_WARP);
    scratch.write("program", "a day's work");
    scratch.fails(&["record", "-o", "program", "--", "./program"], &["would be lost"]);
    assert_eq!(std::fs::read(scratch.path("program")).unwrap(), b"a day's work");

    // An empty file is as `mktemp` leaves it.
    scratch.write("private", "");
    std::fs::set_permissions(scratch.path("private"), PermissionsExt::from_mode(0o600)).unwrap();
    symlink("private", scratch.path("link")).unwrap();
    (0..2).for_each(|_| _ = scratch.ok(&["run", "k.toml", "-o", "link"]));
    assert!(scratch.path("link").is_symlink());
    assert_eq!(scratch.path("private").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    assert!(scratch.command("mkfifo").arg("pipe.csv").status().unwrap().success());
    for command in [["run", "k.toml"], ["export", "private"]] {
        scratch.fails(&[&command[..], &["-o", "pipe.csv"]].concat(), &["a device or a pipe"]);
    }
    assert!(scratch.path("pipe.csv").metadata().unwrap().file_type().is_fifo());
}
