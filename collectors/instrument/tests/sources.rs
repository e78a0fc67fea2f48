//! Kernel files as editors and generators leave them.

use std::path::Path;

use lanescope_instrument::{BuildOptions, Clang, Focus, Instrumented, Parsed, Request};

const KERNEL: &str = "// größer\n__kernel void k(__global int *out) {\n    out[0] = 1;\n}\n";

fn parse(contents: impl AsRef<[u8]>) -> Parsed {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.cl"), contents).unwrap();
    let request = Request {
        path: Path::new("k.cl"),
        folder: folder.path(),
        defines: &[],
        options: &BuildOptions::default(),
        driver: None,
    };
    Parsed::new(&Clang::from_environment(), &request).unwrap()
}

fn instrument(contents: impl AsRef<[u8]>) -> Instrumented {
    parse(contents).instrument(None, &Focus::default()).unwrap()
}

#[test]
fn a_byte_order_mark_decides_the_encoding() {
    let marked = format!("\u{feff}{KERNEL}");
    for contents in [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        let program = instrument(contents);
        assert_eq!(program.sources[0].text, KERNEL);
        assert_eq!((program.sites[0].at.line, program.sites[0].at.column), (3, 5));
    }
}

#[test]
fn a_line_directive_may_give_any_number() {
    for number in [0, u32::MAX] {
        let source = format!("#line {number}\nint spare(void) {{ return 1; }}\n#line 10\n{KERNEL}");
        assert_eq!(instrument(source).sites[0].at.line, 12);
    }
}

#[test]
fn a_nul_does_not_end_the_drivers_source() {
    assert!(parse(format!("//\0\n{KERNEL}")).plain().contains(&format!("// \n{KERNEL}")));
}
