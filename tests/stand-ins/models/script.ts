import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** One request to a stand-in, in the same terms for every provider. */
export interface ModelRequest {
  kind: 'verdict' | 'talk' | 'speech';
  model: string;
  system: string;
  messages: { role: 'user' | 'assistant'; text: string }[];
  /** The last message's text. */
  text: string;
  schema?: unknown;
  body: unknown;
  headers: IncomingMessage['headers'];
}

/** How to answer. A bare string is `{ text }`. */
export interface Reply {
  json?: unknown;
  text?: string;
  /** A stream's pieces. Without them, `text` is streamed word by word. */
  pieces?: string[];
  /** Before the first byte. */
  delayMs?: number;
  betweenPiecesMs?: number;
  /** Answers with this status and the provider's own error for it. */
  status?: number;
  /** Ends as the provider does when it runs out of tokens, refuses the prompt, or gives up for no stated reason. */
  ends?: 'length' | 'blocked' | 'other';
  /** Drops the connection: after the pieces if there are any, else at once. */
  drop?: boolean;
  /** Never finishes answering. */
  hang?: boolean;
  /** For speech: none, a WAV cut off, a whole file that says too little, or bare samples as older models send. */
  audio?: 'empty' | 'cut' | 'short' | 'pcm';
}

export type Responder = (request: ModelRequest) => Reply | string | Promise<Reply | string>;

/** What a test sets and reads. Queued replies are used first, in order; then the kind's responder. */
export class Script {
  /** Those that passed the provider's checks. */
  readonly requests: ModelRequest[] = [];
  /** Why each malformed request was refused. A test of correct use expects none. */
  readonly refusals: string[] = [];
  onVerdict: Responder = () => ({ json: { ok: true } });
  onTalk: Responder = () => 'How can I help?';
  onSpeech: Responder = () => ({});
  private readonly queued: Record<ModelRequest['kind'], (Reply | string)[]> = { verdict: [], talk: [], speech: [] };

  /** Change `key` to revoke the one in use. */
  constructor(public key: string) {}

  next(kind: ModelRequest['kind'], ...replies: (Reply | string)[]): void {
    this.queued[kind].push(...replies);
  }

  asked(kind: ModelRequest['kind']): ModelRequest[] {
    return this.requests.filter((request) => request.kind === kind);
  }

  async replyTo(request: ModelRequest): Promise<Reply & { text: string; pieces: string[] }> {
    this.requests.push(request);
    const respond = { verdict: this.onVerdict, talk: this.onTalk, speech: this.onSpeech }[request.kind];
    const scripted = this.queued[request.kind].shift() ?? (await respond(request));
    const reply = typeof scripted === 'string' ? { text: scripted } : scripted;
    if (reply.delayMs) await sleep(reply.delayMs, undefined, { ref: false });
    const text = reply.text ?? reply.pieces?.join('') ?? JSON.stringify(reply.json) ?? '';
    return { ...reply, text, pieces: reply.pieces ?? text.match(/\s*\S+/g) ?? [] };
  }
}

/** About four characters a token, as for English. */
export const tokensIn = (text: string): number => Math.ceil(text.length / 4);

export const promptTokens = ({ system, messages }: ModelRequest): number =>
  tokensIn(system + messages.map(({ text }) => text).join(''));

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** Sends an event for each piece, then `closing`, unless the reply drops or hangs first. */
export async function sendEvents(response: ServerResponse, reply: Reply, pieces: unknown[], closing: unknown[]) {
  const send = (event: unknown) =>
    new Promise((sent) =>
      response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`, sent),
    );
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const piece of pieces) {
    await send(piece);
    await sleep(reply.betweenPiecesMs ?? 0, undefined, { ref: false });
  }
  if (reply.drop) response.destroy();
  if (reply.drop || reply.hang) return;
  for (const event of closing) await send(event);
  response.end();
}

export async function listen(handle: (request: IncomingMessage, body: unknown, response: ServerResponse) => unknown) {
  const server = createServer(async (request, response) => {
    try {
      await handle(request, await json(request), response);
    } catch (error) {
      sendJson(response, 500, { error: { message: `The stand-in or its script failed: ${error}` } });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = async () => {
    server.close();
    server.closeAllConnections();
  };
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close };
}
