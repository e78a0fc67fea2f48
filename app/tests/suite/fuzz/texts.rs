//! Filters, pragmas and launch files with words swapped, dropped and added.

use std::path::Path;

use fastrand::Rng;
use lanescope_analysis::{Condition, Filter, Model, Profile};
use lanescope_instrument::{BuildOptions, Clang, Error, Focus, Parsed, Request};
use lanescope_trace::Trace;

use super::{any, seeds};
use crate::support::{Scratch, kept_trace, kernel};

/// One of `texts`, whose words lie between spaces, with some changed to others or to `strangers`.
pub fn mangled(texts: &[&str], strangers: &str, random: &mut Rng) -> String {
    let known: Vec<_> = texts.iter().flat_map(|text| text.split(' ')).collect();
    let strangers: Vec<_> = strangers.split(' ').collect();
    let mut words: Vec<_> = any(random, texts).split(' ').collect();
    for _ in 0..random.usize(1..3) {
        let at = random.usize(..words.len());
        let from = any(random, &[&known, &strangers]);
        match random.u8(..6) {
            0 => words[at] = "",
            1 => words.insert(at, any(random, from)),
            _ => words[at] = any(random, from),
        }
    }
    words.join(" ")
}

#[test]
fn a_filter_and_its_opposite_share_out_the_launch() {
    const FILTERS: [&str; 5] = [
        "0 <= local_id.x < 16 && sum > 2",
        "buffer == 'tile' && index % 8 != lane / 3",
        "! ( warp | group ) || abs ( - sum * 2.5 ) >= step - line",
        "kind != 'load' && ( global_id.x ^ 5 & item ) + outcome",
        "isnan ( `sum` / 0 ) || phase == \"fill\" || 18446744073709551615 * 18446744073709551615 * -9",
    ];
    const STRANGERS: &str = "0 -1 1e999 0x 0xffffffffffffffff . ' ` é = , site space isinf";
    let launch = &Trace::read(&kept_trace("launch")).unwrap().launches[0];
    let lanes = |text: &str| {
        let filter =
            Filter { condition: Condition::new(text, &[launch]).ok()?, ..Filter::default() };
        let profile = Profile::new(launch, &Model::built_in()[0], &filter);
        Some(profile.sites().map(|(_, cost)| cost.lanes).sum::<u64>())
    };
    let all = lanes("").unwrap();
    let mut accepted = 0;
    for (_, mut random) in seeds(0..3000) {
        let text = mangled(&FILTERS, STRANGERS, &mut random);
        let Some(kept) = lanes(&text) else { continue };
        // Where a value is missing, neither holds.
        assert!(kept + lanes(&format!("!({text})")).unwrap() <= all, "{text}");
        assert_eq!(lanes(&format!("({text}) || ({text})")), Some(kept), "{text}");
        accepted += 1;
    }
    assert!(accepted > 0);
}

#[test]
fn a_pragma_is_taken_or_shown_at_its_line() {
    const PRAGMAS: [&str; 8] = [
        "record ( local , global ) when ( t < N )",
        "watch ( t , in [ i ] * 2.0f )",
        "snapshot ( tile ) when ( i == 0 )",
        "snapshot ( out , 4 )",
        "phase ( \"fill\" )",
        "assert ( ! t )",
        "shape ( out , N , 16 )",
        "allow ( race )",
    ];
    const STRANGERS: &str =
        "{ } ; \" ' é /* // # & * -1 1e30 k int (void)0 (float4)(1) t++ sizeof ({t;})";
    let scratch = Scratch::new();
    let options = BuildOptions::default();
    let folder = scratch.path("");
    let defines = [("N".to_owned(), "16".to_owned())];
    let path = Path::new("k.cl");
    let request =
        Request { path, folder: &folder, defines: &defines, options: &options, driver: None };
    for (seed, mut random) in seeds(0..40) {
        let pragma = format!("\n#pragma lanescope {}\n", mangled(&PRAGMAS, STRANGERS, &mut random));
        let mut parts =
            vec!["__local int tile[4];", "if (t)", "out[i] = in[t];", "else", "tile[0] = 1;"];
        parts.insert(random.usize(1..=parts.len()), &pragma);
        scratch.write("k.cl", kernel(&parts.join(" ")));
        eprintln!("Seed {seed}: {parts:?}");
        let parsed = Parsed::new(&Clang::from_environment(), &request);
        match parsed.and_then(|parsed| parsed.instrument(None, &Focus::default())) {
            Ok(_) => {}
            Err(Error::Source(message)) => assert!(message.contains("k.cl:"), "{message}"),
            Err(other) => panic!("{other}"),
        }
    }
}

#[test]
fn a_launch_file_runs_or_is_blamed() {
    const LAUNCH: &str = "global = [ 'N*2' , 2 ] \n local = [ 4 , 1 ] \n offset = [ 0 , 1 ] \n params.N = 4 \n \
        args.in = { len = 'N<<4' , init = 'random' , min = 1 , max = 6 , seed = 3 } \n \
        args.out = { bytes = 64 , init = [ 1 , 2 ] , memory = 'm' , offset = 0 }";
    const VALUES: [&str; 16] = [
        "0",
        "-1",
        "0.5",
        "nan",
        "inf",
        "true",
        "''",
        "'é'",
        "[]",
        "[[1]]",
        "{}",
        "'N'",
        "'1<<64'",
        "'-(1<<126)'",
        "9223372036854775807",
        "'(1<<64)-1'",
    ];
    let scratch = Scratch::with_kernel(&kernel("out[t] = in[t];"), "");
    for (seed, mut random) in seeds(0..40) {
        let mut words: Vec<_> = LAUNCH.split(' ').collect();
        let values = (1..words.len())
            .filter(|&at| words[at].starts_with(|c: char| c == '\'' || c.is_numeric()));
        let at = any(&mut random, &values.collect::<Vec<_>>());
        words[at] = any(&mut random, &VALUES);
        let text = words.join(" ");
        scratch.write("k.toml", format!("source = 'k.cl'\nkernel = 'k'\n{text}"));
        let ran = scratch.run(&["run", "k.toml"]);
        let is_blamed = ran.status == 1 && ran.errors.starts_with("error: k.toml:");
        assert!(ran.status == 0 || is_blamed, "seed {seed}:\n{text}\n{}", ran.errors);
    }
}
