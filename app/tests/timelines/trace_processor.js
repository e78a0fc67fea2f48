// Runs Perfetto's trace processor, which is built for a browser's worker, from the folder that is named.
// Requests come from standard input, and replies go to standard output.
const fs = require("fs");
const path = require("path");
const vm = require("vm");

const read = (name) => fs.readFileSync(path.join(process.argv[2], path.basename(name)));
class XMLHttpRequest {
  open(_, name) {
    this.response = read(name);
  }
  send() {}
}
const self = { location: { href: "" } };
const quiet = { ...console, log: console.error };
const worker = { self, XMLHttpRequest, WorkerGlobalScope: class {}, console: quiet };
vm.runInNewContext(read("engine_bundle.js").toString(), {
  ...worker, Uint8Array, TextDecoder, URL, performance, setTimeout, crypto: require("crypto").webcrypto,
});
setImmediate(() => {
  const port = { postMessage: (reply) => process.stdout.write(reply) };
  self.onmessage({ data: port });
  port.onmessage({ data: fs.readFileSync(0) });
});
