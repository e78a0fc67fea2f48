//! Perfetto's protobuf: a list of packets, of which those with track events are read.

mod clocks;
mod messages;
mod sequence;
mod tracks;

use std::io::{self, Read};

use flate2::read::ZlibDecoder;
use foldhash::HashMap;
use prost::Message;

use crate::builder::{Builder, Outcome};
use crate::error::FileProblem;
use crate::imported::Imported;
use crate::producers;
use crate::slices::Slice;
use crate::source::{PACKET_TAG, RECORD_LIMIT, Source};
use clocks::Clocks;
use messages::{Packet, STATE_CLEARED, TrackEvent, kind};
use sequence::Sequence;
use tracks::{Event, Tracks};

#[derive(Default)]
struct Reader {
    out: Builder,
    clocks: Clocks,
    sequences: HashMap<u32, Sequence>,
    tracks: Tracks,
}

pub fn read(source: &mut Source) -> Result<Imported, FileProblem> {
    let mut reader = Reader::default();
    reader.packets(source.bytes(), false)?;
    let Reader { mut out, clocks, tracks, .. } = reader;
    let mut file = tracks.finish(&mut out);
    file.base = clocks.base();
    file.counts_uptime = clocks.counts_uptime();
    Ok(producers::interpret(file, out))
}

/// What the next bytes of a list of packets turned out to be.
enum Next {
    /// With the length of all that was read for it.
    Packet(usize),
    End,
    Cut,
    NoPacket,
}

/// Reads the next packet into `buffer`.
fn next_packet(bytes: &mut dyn Read, buffer: &mut Vec<u8>) -> io::Result<Next> {
    buffer.clear();
    while buffer.len() < 2 || buffer.last() >= Some(&0x80) {
        if bytes.take(1).read_to_end(buffer)? == 0 {
            return Ok(if buffer.is_empty() { Next::End } else { Next::Cut });
        }
        if buffer[0] != PACKET_TAG || buffer.len() > 11 {
            return Ok(Next::NoPacket);
        }
    }
    let head = buffer.len();
    let Ok(length @ ..=RECORD_LIMIT) = prost::decode_length_delimiter(&buffer[1..]) else {
        return Ok(Next::NoPacket);
    };
    buffer.clear();
    let is_whole = bytes.take(length as u64).read_to_end(buffer)? == length;
    Ok(if is_whole { Next::Packet(head + length) } else { Next::Cut })
}

impl Reader {
    fn packets(&mut self, bytes: &mut dyn Read, is_unpacked: bool) -> Result<(), FileProblem> {
        let mut buffer = Vec::new();
        let mut offset = 0;
        loop {
            match next_packet(bytes, &mut buffer)? {
                Next::Packet(length) => offset += length,
                Next::End => return Ok(()),
                Next::Cut => {
                    self.out.incomplete("the file stops inside a packet");
                    return Ok(());
                }
                Next::NoPacket => {
                    let detail = format!("no packet of Perfetto's starts at byte {offset}");
                    return Err(FileProblem::Damaged(detail));
                }
            }
            let Ok(mut packet) = Packet::decode(&*buffer) else {
                self.out.not_understood("that are not valid protobuf");
                continue;
            };
            if let Some(packed) = packet.compressed_packets.take() {
                let mut inner = io::BufReader::new(ZlibDecoder::new(&*packed));
                if is_unpacked || self.packets(&mut inner, true).is_err() {
                    self.out.not_understood("with compressed packets that cannot be unpacked");
                }
            } else if let Err(why) = self.packet(packet) {
                self.out.not_understood(why);
            }
        }
    }

    fn packet(&mut self, packet: Packet) -> Outcome {
        let id = packet.sequence;
        // A sequence's first packet says so too.
        if packet.previous_packet_dropped && self.sequences.contains_key(&id) {
            self.out.incomplete("the profiler's buffer was full, and packets were lost");
        }
        let sequence = self.sequences.entry(id).or_default();
        if packet.incremental_state_cleared || packet.sequence_flags & STATE_CLEARED != 0 {
            *sequence = Sequence::default();
        }
        if let Some(defaults) = packet.defaults {
            sequence.clock = defaults.clock;
            sequence.track = defaults.track_event.and_then(|defaults| defaults.track);
        }
        packet.interned_data.into_iter().for_each(|data| sequence.intern(data));
        packet.track_descriptor.into_iter().for_each(|track| self.tracks.describe(track));
        if let Some(snapshot) = &packet.clock_snapshot {
            return self.clocks.add(id, snapshot).ok_or("without a valid time");
        }
        let clock = packet.clock.or(sequence.clock);
        let time = packet.timestamp.and_then(|reading| self.clocks.time(id, clock, reading));
        for (other, what) in [
            (packet.ftrace_events, "packets of the Linux kernel's events"),
            (packet.gpu_render_stage_event, "stages of rendering"),
            (packet.zstd_compressed_packets, "packets that are compressed with zstd"),
        ] {
            other.iter().for_each(|_| self.out.leave_out(what));
        }
        let Some(event) = packet.track_event else { return Ok(()) };
        self.event(id, time.ok_or("without a valid time")?, &event)
    }

    fn event(&mut self, id: u32, time: i64, event: &TrackEvent) -> Outcome {
        let (sequence, out) = (&self.sequences[&id], &mut self.out);
        let slice = |out: &mut Builder| Slice {
            category: sequence.category(event).map(|category| out.shared(&category)),
            arguments: sequence.arguments(event, out),
            ..Slice::new(
                0,
                time,
                0,
                out.shared(sequence.name(event).as_deref().unwrap_or("unnamed")),
            )
        };
        let value = event.double_counter_value.unwrap_or(event.counter_value as f64);
        let read = match event.kind {
            kind::BEGIN => Event::Begin(slice(out)),
            kind::INSTANT => Event::Instant(slice(out)),
            kind::END => Event::End(sequence.arguments(event, out)),
            kind::COUNTER => Event::Value(value, id),
            _ => return Err("of an old or unknown type of event"),
        };
        self.tracks.add(event.track.or(sequence.track).unwrap_or(0), time, read);
        Ok(())
    }
}
