//! A worker's process, and the pipes to it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};

use super::log::LOG_VARIABLE;
use super::protocol::{Message, Request};

const TUNABLES: &str = "GLIBC_TUNABLES";
/// Has `malloc` take huge pages, grow in large steps and keep what was freed.
const FEWER_PAGE_FAULTS: &str = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x1000000:\
    glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.trim_threshold=0x8000000";

/// Dropping it ends the process.
pub struct Process {
    child: Child,
    pub messages: Receiver<Message>,
    driver_output: File,
    /// How many requests it has been sent.
    pub requests: usize,
}

impl Process {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let driver_output = tempfile::tempfile()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(driver_output.try_clone()?);
        if std::env::var_os(TUNABLES).is_none() {
            command.env(TUNABLES, FEWER_PAGE_FAULTS);
        }
        let mut child = command.env_remove(LOG_VARIABLE).spawn()?;
        let answers = child.stdout.take().expect("it is piped");
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let lines = BufReader::new(answers).split(b'\n').map_while(Result::ok);
            let mut parsed = lines.filter_map(|line| Message::parse(&line));
            parsed.try_for_each(|message| sender.send(message).ok())
        });
        Ok(Self { child, messages, driver_output, requests: 0 })
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    pub fn send(&mut self, request: &Request) -> io::Result<()> {
        let line = serde_json::to_string(request)?;
        self.requests += 1;
        // If it has died already, its messages end.
        let _ = writeln!(self.child.stdin.as_mut().expect("it is piped"), "{line}");
        Ok(())
    }

    /// Waits for it to end. Gives its status, and the last lines of its standard error.
    pub fn ending(mut self) -> io::Result<(ExitStatus, String)> {
        // Waiting closes its input, and it would take that for the parent's end.
        let _input = self.child.stdin.take();
        let status = self.child.wait()?;
        let mut bytes = Vec::new();
        self.driver_output.rewind()?;
        self.driver_output.read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<_> = text.lines().collect();
        let last = &lines[lines.len().saturating_sub(10)..];
        Ok((status, last.iter().map(|line| format!("\n  {line}")).collect()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
