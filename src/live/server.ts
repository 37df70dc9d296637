/** The proxy's own address: TLS on 127.0.0.1, for whoever has its token. */
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { type Relay, reply } from './relay.js';
import { failure } from './statuses.js';
import { answerWith } from './upstream.js';

export const LOOPBACK = '127.0.0.1';
const IP_ADDRESS = 7;

export interface ProxyServer {
  url: string;
  certificate: string;
  token: string;
  /** Hangs up on every client. */
  close(): void;
  /** Settles once every request so far is recorded. */
  idle(): Promise<unknown>;
}

export const makeCertificate = async () =>
  (await import('selfsigned')).generate([{ name: 'commonName', value: 'kubemortem' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: IP_ADDRESS, ip: LOOPBACK }] }],
  });

export async function startServer(
  relay: Relay,
  { cert, private: key }: Awaited<ReturnType<typeof makeCertificate>>,
): Promise<ProxyServer> {
  const token = randomBytes(32).toString('hex');
  const expected = Buffer.from(`Bearer ${token}`);
  const isAllowed = ({ headers, url }: IncomingMessage) => {
    const given = Buffer.from((headers.authorization ?? '').replace(/^bearer/i, 'Bearer'));
    return given.length === expected.length && timingSafeEqual(given, expected) && url?.startsWith('/');
  };
  const [sockets, serving] = [new Set<Socket>(), new Set<Promise<unknown>>()];
  const track = (work: Promise<void>) => {
    serving.add(work);
    work.then(() => serving.delete(work));
  };
  // A client would send its next write into a connection that has just timed out.
  const server = createServer({ cert, key, keepAliveTimeout: 0, requestTimeout: 0, noDelay: true })
    .on('connection', (socket: Socket) => sockets.add(socket.on('close', () => sockets.delete(socket))))
    .on('request', (incoming, outgoing) => {
      if (isAllowed(incoming)) track(relay.serve(incoming, outgoing));
      else reply(outgoing, answerWith(failure(401, 'Unauthorized', 'Unauthorized')));
    })
    .on('upgrade', (incoming, client, head) => {
      client.on('error', () => {});
      if (isAllowed(incoming)) track(relay.upgrade(incoming, client, head));
      else client.end('HTTP/1.1 401 Unauthorized\r\nconnection: close\r\n\r\n');
    });
  await once(server.listen(0, LOOPBACK), 'listening');
  return {
    url: `https://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    certificate: cert,
    token,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
    idle: () => Promise.all(serving),
  };
}
