//! Files of numbers, as inputs and as expected outputs.

use crate::support::{Scratch, assert_says, fixture, kernel, message, repository, rows, utf16};

pub fn with_files(element: &str) -> Scratch {
    let scratch = Scratch::new();
    let mut python = scratch.command(fixture("pyopencl").join("bin/python"));
    assert!(python.arg(repository("app/tests/suite/data_files.py")).status().unwrap().success());
    let source = format!(
        "typedef struct {{ float x, y, z; }} Point;
        kernel void k(global const {element} *in, global float *out) {{
            int i = get_global_id(0);
            out[i] = in[i].x + 10 * in[i].y + 100 * in[i].z;
        }}"
    );
    scratch.write("k.cl", source);
    // The rows are 0.5, 1.5, 2.5 and so on.
    scratch.write("sums.txt", "265.5\n598.5\n931.5\n1264.5\n");
    scratch
}

fn set_input(scratch: &Scratch, keys: &str) {
    let launch = format!(
        "source = 'k.cl'\nkernel = 'k'\nglobal = [4]\n[args]\nin = {{ {keys} }}\nout = {{ expect = 'sums.txt' }}\n"
    );
    scratch.write("k.toml", launch);
}

#[track_caller]
fn assert_is_read(scratch: &Scratch, keys: &str) {
    set_input(scratch, keys);
    let ran = scratch.run(&["run", "k.toml"]);
    assert_says(&format!("{keys}: {}", ran.errors), &["Verified. `out` is as expected."]);
}

#[test]
fn every_format_gives_the_same_3_vectors() {
    let scratch = with_files("float3");
    let spreadsheet =
        "x;y;z\r\n0,5;1,5;2,5\r\n3,5;4,5;5,5\r\n6,5;7,5;8,5\r\n9,5;10,5;11,5\r\n;;\r\n";
    scratch.write("sheet.csv", utf16(spreadsheet));
    let files = "points.npy points.bin big-endian.npy padded.npy one.npz points.txt points.csv records.npy points.raw sheet.csv";
    files.split(' ').for_each(|name| assert_is_read(&scratch, &format!("file = '{name}'")));
    assert_is_read(&scratch, "file = 'several.npz', array = 'points'");
    assert_is_read(&scratch, "file = 'flat.npy', len = 4");
}

#[test]
fn doubles_become_a_struct_of_floats() {
    let scratch = with_files("Point");
    for name in ["points.npy", "records.npy", "flat.npy"] {
        assert_is_read(&scratch, &format!("file = '{name}'"));
    }
}

#[test]
fn what_cannot_be_read_rightly_is_refused() {
    let scratch = with_files("float3");
    scratch.write("typo.csv", "1,2,3\n4,S,6\n");
    scratch.write("ragged.csv", "1,2,3\n4,5\n6,7,8\n");
    scratch.write("indexed.csv", ",x,y,z\n0,1,2,3\n");
    let refusals = [
        ("indexed.csv", "`index=False`"),
        ("several.npz", "several arrays (other, points)"),
        ("points.txt.gz", "compressed with gzip"),
        ("words.npy", "no numbers of its type"),
        ("flat.npy", "could be 4 elements of 3, or 3 with their padding"),
        ("typo.csv", "`S`, in line 2 and column 2, is not a number"),
        ("ragged.csv", "its first row has 3 numbers, and line 2 has 2"),
    ];
    for (name, why) in refusals {
        set_input(&scratch, &format!("file = '{name}'"));
        scratch.fails(&["run", "k.toml"], &[name, why]);
    }
}

#[test]
fn prose_stays_bytes_for_a_kernel_that_takes_bytes() {
    let source = "kernel void k(global const uchar *in, global int *out) { out[get_global_id(0)] = in[get_global_id(0)]; }";
    let launch = "global = [3]\n[args]\nin = { file = 'in.txt' }\nout = { expect = 'codes.csv' }\n";
    let scratch = Scratch::with_kernel(source, launch);
    scratch.write("in.txt", "A b");
    scratch.write("codes.csv", "65,32,98");
    assert_says(&scratch.run(&["run", "k.toml"]).errors, &["`out` is as expected."]);
}

#[test]
fn a_wrong_element_names_its_last_writer_even_outside_the_sample() {
    let body = "out[i] = in[i];\nif (i == 300) out[i] = -1;";
    let launch = "global = [1024]\nlocal = [32]\n[args]\nin = { len = 1024, init = 'iota' }\nout = { expect = 'want.txt' }\n";
    let scratch = Scratch::with_kernel(&kernel(body), launch);
    scratch.write("want.txt", String::from_iter((0..1024).map(|own| format!("{own}\n"))));
    let report = scratch.trace(&["--groups", "4"]);
    let finding = &rows(&report["findings"])[0];
    assert_eq!((&finding["kind"], &finding["line"]), (&"wrong-output".into(), &4.into()));
    assert_says(
        message(finding),
        &[
            "`out[300]` is -1, and `want.txt` has 300",
            "Item 12 of group 9",
            "1 of the buffer's 1,024",
        ],
    );
    scratch.fails(&["report", "k.lanes", "--fail-on", "bugs"], &["1 finding"]);

    scratch.write("k.cl", kernel("if (i != 7) out[i] = in[i];"));
    assert_says(
        message(&scratch.trace(&[])["findings"][0]),
        &["`out[7]` is 0", "No item wrote it"],
    );
}
