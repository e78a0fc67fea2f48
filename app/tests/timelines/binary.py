"""Writes the made-up samples in binary formats into the current folder."""

import sqlite3
import zlib
from pathlib import Path
from typing import Any

from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace, TrackEvent

Packet = dict[str, Any]
BEGIN, END = TrackEvent.TYPE_SLICE_BEGIN, TrackEvent.TYPE_SLICE_END
REALTIME, MONOTONIC, BOOTTIME, INCREMENTAL = 1, 3, 6, 64
PROCESS: Packet = {"track_descriptor": {"uuid": 1, "process": {"pid": 77, "process_name": "train"}}}
THREAD: Packet = {"track_descriptor": {"uuid": 2, "parent_uuid": 1, "thread": {"pid": 77, "tid": 78}}}


def encode(packets: list[Packet], sequence: int) -> bytes:
    return Trace(packet=[{"trusted_packet_sequence_id": sequence, **each} for each in packets]).SerializeToString()


def track(uuid: int, name: str, **more: Any) -> Packet:
    return {"track_descriptor": {"uuid": uuid, "parent_uuid": 1, "name": name, **more}}


def event(time: int, kind: int, **fields: Any) -> Packet:
    return {"timestamp": time, "track_event": {"type": kind, **fields}}


def record(uuid: int, category: str, name: str, start: int, end: int, **arguments: int | str) -> list[Packet]:
    """rocprofv3 writes each record's two events together, whatever lies between them."""
    annotations = [
        {"name": key, "string_value" if isinstance(value, str) else "uint_value": value}
        for key, value in {"delta_ns": end - start, **arguments}.items()
    ]
    begin = event(start, BEGIN, track_uuid=uuid, categories=[category], name=name, debug_annotations=annotations)
    return [begin, event(end, END, track_uuid=uuid)]


def rocprofv3() -> bytes:
    sizes: dict[str, int] = {"grid_size": 1024, "workgroup_size": 256, "VGPR_Count": 24}
    packets = [
        PROCESS,
        THREAD,
        track(3, 'STREAM [" 1 "] '),
        track(4, "COPY to AGENT [0] THREAD [0] (CPU)"),
        track(5, "COPY BYTES to AGENT [2] (GPU)", counter={"unit_multiplier": 1024}),
        *record(2, "hip_api", "hipMemcpyAsync", 1100, 1200, corr_id=2),
        *record(2, "hip_api", "hipLaunchKernel", 1300, 1350, corr_id=3),
        *record(2, "hip_api", "hipDeviceSynchronize", 1400, 5100, corr_id=4),
        *record(2, "marker_api", "step", 1000, 6000, corr_id=1),
        *record(3, "memory_copy", "MEMORY_COPY_HOST_TO_DEVICE", 1250, 1900,
                src_agent="Agent-0", dst_agent="Agent-2", copy_bytes=4096, corr_id=2),
        *record(4, "memory_copy", "MEMORY_COPY_DEVICE_TO_HOST", 5200, 5300,
                src_agent=2, dst_agent=0, copy_bytes=64, corr_id=5),
        *record(3, "kernel_dispatch", "blur(float*) [clone .kd]", 2000, 5001, agent="Agent-2", corr_id=3, **sizes),
        event(1250, TrackEvent.TYPE_COUNTER, track_uuid=5, counter_value=4),
        event(1900, TrackEvent.TYPE_COUNTER, track_uuid=5, counter_value=0),
    ]
    return encode(packets, 1)


def clocks() -> bytes:
    """As Perfetto's SDK writes: texts by number, times as differences, and packets compressed."""
    readings = {BOOTTIME: 50_000, MONOTONIC: 20_000, REALTIME: 1_700_000_000_000_000_000}
    snapshot = {"clocks": [{"clock_id": id, "timestamp": time} for id, time in readings.items()]}
    own = {"clock_id": INCREMENTAL, "timestamp": 7, "is_incremental": True, "unit_multiplier_ns": 1000}
    start: Packet = {
        "sequence_flags": 1,
        "trace_packet_defaults": {"timestamp_clock_id": INCREMENTAL, "track_event_defaults": {"track_uuid": 2}},
        "clock_snapshot": {"clocks": [{"clock_id": MONOTONIC, "timestamp": 21_000}, own]},
    }
    interned = {
        "event_names": [{"iid": 1, "name": "outer"}, {"iid": 2, "name": "inner"}],
        "debug_annotation_names": [{"iid": 1, "name": "file"}],
        "debug_annotation_string_values": [{"iid": 1, "str": b"a.cc"}],
    }
    shape = {"name": "shape", "array_values": [{"int_value": -1}, {"double_value": 0.5}]}
    events = [
        {**event(1, BEGIN, name_iid=1, debug_annotations=[{"name_iid": 1, "string_value_iid": 1}]),
         "interned_data": interned},
        event(2, BEGIN, name_iid=2),
        event(3, END, debug_annotations=[shape]),
        {**event(28_500, TrackEvent.TYPE_INSTANT, name="mark"), "timestamp_clock_id": MONOTONIC},
        event(1, TrackEvent.TYPE_COUNTER, track_uuid=3, counter_value=5),
        event(1, TrackEvent.TYPE_COUNTER, track_uuid=3, counter_value=-2),
        event(2, END),
    ]
    packed = zlib.compress(encode([{**each, "sequence_flags": 2} for each in events], 2))
    head = [start, PROCESS, THREAD, track(3, "queued", counter={"is_incremental": True})]
    return encode([{"clock_snapshot": snapshot}], 1) + encode(head, 2) + encode([{"compressed_packets": packed}], 1)


Path("rocprofv3.pftrace").write_bytes(rocprofv3())
Path("clocks.pftrace").write_bytes(clocks())
sqlite3.connect("nsight.sqlite").executescript(Path(__file__).with_name("nsight.sql").read_text())
sqlite3.connect("rocpd.db").execute("CREATE TABLE rocpd_string (id INTEGER)")
sqlite3.connect("other.db").execute("CREATE TABLE people (id INTEGER)")
