"""Usage: trace_processor.py FOLDER TRACE...

Prints, as JSON, the slices, counter values and errors that Perfetto's trace processor finds in each trace.
"""

import subprocess
import sys
from pathlib import Path

from perfetto.trace_processor.platform import PlatformDelegate
from perfetto.trace_processor.protos import ProtoFactory

QUERY = """
SELECT json_object(
    'slices', (SELECT json_group_array(json_array(name, ts, dur)) FROM slice),
    'values', (SELECT json_group_array(json_array(ts, value)) FROM counter),
    'arrows', (SELECT count(*) FROM flow),
    'errors', (SELECT json_group_array(name) FROM stats WHERE severity != 'info' AND value > 0)
)
"""

protos = ProtoFactory(PlatformDelegate())
Rpc, Stream = protos.TraceProcessorRpc, protos.TraceProcessorRpcStream
requests = Stream()
for trace in sys.argv[2:]:
    requests.msg.add(request=Rpc.TPM_RESET_TRACE_PROCESSOR)
    requests.msg.add(request=Rpc.TPM_APPEND_TRACE_DATA, append_trace_data=Path(trace).read_bytes())
    requests.msg.add(request=Rpc.TPM_FINALIZE_TRACE_DATA)
    requests.msg.add(request=Rpc.TPM_QUERY_STREAMING, query_args={"sql_query": QUERY})
command = ["node", str(Path(__file__).with_suffix(".js")), sys.argv[1]]
replies = subprocess.run(command, input=requests.SerializeToString(), stdout=subprocess.PIPE, check=True).stdout
results = []
for reply in Stream.FromString(replies).msg:
    if error := reply.fatal_error or reply.append_result.error or reply.query_result.error:
        sys.exit(error)
    results += [batch.string_cells.rstrip("\0") for batch in reply.query_result.batch if batch.string_cells]
print(f"[{','.join(results)}]")
