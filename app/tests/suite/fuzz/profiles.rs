//! Other profilers' files: text with lines lost, repeated and moved, and with extreme fields, and
//! binary files with bytes changed.

use fastrand::Rng;
use lanescope_trace::Trace;

use super::changes::HOSTILE_TEXT;
use super::{any, misbehaviour, seeds};
use crate::imports::{BINARY_SAMPLES, binary_samples};
use crate::support::{Scratch, repository};

const FILES: [&str; 4] = ["starpu.trace", "tasks.prv", "tasks.pcf", "tasks.row"];

fn mangled(text: &str, random: &mut Rng) -> String {
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    for _ in 0..random.usize(..4) {
        let at = random.usize(..lines.len());
        let other = random.usize(..lines.len());
        match random.u8(..6) {
            0 => lines[at].clear(),
            1 => lines.insert(at, lines[other].clone()),
            2 => lines.swap(at, other),
            _ => {
                let line = &lines[at];
                let mut fields: Vec<_> = line.split_inclusive([':', ' ', '\t', '(', ')']).collect();
                if fields.is_empty() {
                    continue;
                }
                let field = random.usize(..fields.len());
                let power = 1u64 << random.u32(..64);
                let new =
                    any(random, &["0", "-1", "nan", "1e12", HOSTILE_TEXT, &power.to_string()])
                        .to_owned();
                let new = new
                    + fields[field].trim_start_matches(|c: char| c.is_alphanumeric() || c == '.');
                fields[field] = &new;
                lines[at] = fields.concat();
            }
        }
    }
    lines.join(any(random, &["\n", "\r\n"])) + "\n"
}

#[test]
fn whatever_is_imported_can_be_reported_and_drawn() {
    let texts = FILES
        .map(|name| std::fs::read_to_string(repository("app/tests/timelines").join(name)).unwrap());
    let scratch = Scratch::new();
    let mut accepted = 0;
    for (seed, mut random) in seeds(0..60) {
        FILES
            .iter()
            .zip(&texts)
            .for_each(|(name, text)| scratch.write(name, mangled(text, &mut random)));
        let name = any(&mut random, &FILES[..2]);
        for words in [format!("report {name}"), format!("export {name} -o p.svg")] {
            assert_eq!(misbehaviour(&scratch, &words), None, "seed {seed}");
        }
        accepted += usize::from(std::fs::remove_file(scratch.path("p.svg")).is_ok());
    }
    assert!(accepted > 0);
}

/// Changes bytes near those in use, as most of a database's pages are empty.
fn with_changed_bytes(whole: &[u8], random: &mut Rng) -> Vec<u8> {
    let used: Vec<_> = (0..whole.len()).filter(|&at| whole[at] != 0).collect();
    let mut bytes = whole.to_vec();
    for _ in 0..random.usize(1..6) {
        let at = any(random, &used);
        bytes[at] = match random.u8(..3) {
            0 => any(random, &[0, 1, 0x1b, 0x7f, 0x80, 0xff]),
            1 => bytes[at] ^ 1 << random.u8(..8),
            _ => whole[any(random, &used)],
        };
    }
    if random.u8(..8) == 0 {
        bytes.truncate(random.usize(..whole.len()));
    }
    bytes
}

#[test]
fn binary_files_are_refused_or_sound() {
    let scratch = binary_samples();
    for name in BINARY_SAMPLES {
        let whole = std::fs::read(scratch.path(name)).unwrap();
        let mut accepted = 0;
        for (seed, mut random) in seeds(0..400) {
            scratch.write(name, with_changed_bytes(&whole, &mut random));
            let Ok(trace) = lanescope_import::read(&scratch.path(name)) else { continue };
            trace.write(&scratch.path("k.lanes")).unwrap();
            let timeline = Trace::read(&scratch.path("k.lanes")).unwrap().timeline.unwrap();
            lanescope_import::write_chrome(&timeline, std::io::sink()).unwrap();
            if accepted % 30 == 0 {
                for words in [format!("report {name}"), format!("export {name} -o p.svg")] {
                    assert_eq!(misbehaviour(&scratch, &words), None, "seed {seed}");
                }
            }
            accepted += 1;
        }
        assert!(accepted > 0, "{name}");
    }
}
