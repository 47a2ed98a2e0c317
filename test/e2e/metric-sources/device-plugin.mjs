// A device plugin with two imaginary devices, and their exporter behind TLS and a bearer token.
// It runs in a pod, with only Node.js: device-plugin.mjs FOLDER, where FOLDER holds key.pem, cert.pem and token.
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:http2';
import { createServer as createHttpsServer } from 'node:https';
import { connect as connectSocket } from 'node:net';

const SOCKETS = '/var/lib/kubelet/device-plugins';
const read = (name) => readFileSync(`${process.argv[2]}/${name}`, 'utf8');
// Each counts the times it was handed out, from a start that tells the two apart.
const uses = { 'widget-a': 100, 'widget-b': 200 };

// Every message here is shorter than 128 bytes, so a length takes one byte.
const field = (number, ...parts) => {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([(number << 3) | 2, body.length]), body]);
};
const framed = (...fields) => {
  const message = Buffer.concat(fields);
  return Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), message]);
};
const ON_NUMA_NODE_0 = field(3, field(1));

function serve(call, { ':path': path }) {
  call.on('error', () => undefined);
  call.respond({ 'content-type': 'application/grpc' }, { waitForTrailers: true });
  call.on('wantTrailers', () => call.sendTrailers({ 'grpc-status': '0' }));
  call.once('data', (request) => {
    if (path.endsWith('/ListAndWatch')) {
      const devices = Object.keys(uses).map((id) =>
        field(1, field(1, id), field(2, 'Healthy'), ON_NUMA_NODE_0),
      );
      call.write(framed(...devices));
    } else if (path.endsWith('/Allocate')) {
      const id = Object.keys(uses).find((candidate) => request.includes(candidate));
      uses[id]++;
      call.end(framed(field(1)));
    } else call.end(framed());
  });
}

createHttpsServer({ key: read('key.pem'), cert: read('cert.pem') }, (request, response) => {
  if (request.headers.authorization !== `Bearer ${read('token').trim()}`)
    return response.writeHead(401).end();
  const lines = Object.entries(uses).map(([id, count]) => `widget_uses_total{serial="${id}"} ${count}\n`);
  response.end(lines.join(''));
}).listen(9443);

createServer()
  .on('stream', serve)
  .listen(`${SOCKETS}/widget.sock`, () => {
    connect('http://localhost', { createConnection: () => connectSocket(`${SOCKETS}/kubelet.sock`) })
      .request({
        ':method': 'POST',
        ':path': '/v1beta1.Registration/Register',
        'content-type': 'application/grpc',
      })
      .end(framed(field(1, 'v1beta1'), field(2, 'widget.sock'), field(3, 'nodebench.example/widget')))
      .resume();
  });
