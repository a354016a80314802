import type { AudioHeaderBytes, ClientMessage, ServerMessage } from '../../api/types.js';

const HEADER_BYTES: AudioHeaderBytes = 4;
/** Longer than the watchdog waits for a line to come back. */
const GIVE_UP_AFTER_MS = 45_000;
const RETRY_MS = 500;
/** A socket that neither opens nor fails is tried afresh. */
const OPEN_WITHIN_MS = 5_000;
/** Two seconds of audio. Past that the network is stalled, and old speech is worth nothing. */
const MAX_BUFFERED_BYTES = 16_000;
/** More than anyone keys during a drop. */
const MAX_UNCONFIRMED = 64;

type CallerInput = Extract<ClientMessage, { type: 'key' | 'text' }>;

interface ConnectionEvents {
  onMessage(message: ServerMessage): void;
  onAudio(mulaw: Uint8Array): void;
  onDropped(): void;
  onLost(): void;
}

/** One call's socket. It reconnects after a drop, and sends again what the server had not dealt with. */
export class Connection {
  readonly #server: string;
  readonly #events: ConnectionEvents;
  #path: string;
  #socket: WebSocket | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #droppedAt: number | undefined;
  #unconfirmed: CallerInput[] = [];
  #inputs = 0;
  /** Both count from the start of the present socket. */
  #heard = 0;
  #samples = 0;

  constructor(server: string, path: string, events: ConnectionEvents) {
    this.#server = server;
    this.#path = path;
    this.#events = events;
    this.#open();
  }

  send(message: ClientMessage): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  sendInput(input: CallerInput): void {
    if (this.#unconfirmed.length >= MAX_UNCONFIRMED) return;
    const numbered = { ...input, id: ++this.#inputs };
    this.#unconfirmed.push(numbered);
    this.send(numbered);
  }

  sendAudio(mulaw: Uint8Array): void {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    const frame = new Uint8Array(HEADER_BYTES + mulaw.length);
    new DataView(frame.buffer).setUint32(0, this.#samples);
    frame.set(mulaw, HEADER_BYTES);
    this.#samples += mulaw.length;
    if (this.#socket.bufferedAmount < MAX_BUFFERED_BYTES) this.#socket.send(frame);
  }

  close(): void {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = undefined;
  }

  #open(): void {
    const socket = new WebSocket(new URL(this.#path, this.#server.replace(/^http/, 'ws')));
    socket.binaryType = 'arraybuffer';
    this.#socket = socket;
    this.#heard = 0;
    this.#samples = 0;
    this.#timer = setTimeout(() => this.#dropped(), OPEN_WITHIN_MS);
    socket.onopen = () => {
      clearTimeout(this.#timer);
      for (const input of this.#unconfirmed) this.send(input);
    };
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data === 'string') this.#receive(JSON.parse(data));
      else this.#events.onAudio(new Uint8Array(data));
    };
    socket.onclose = () => this.#dropped();
  }

  #receive(message: ServerMessage): void {
    if (message.type === 'ready') {
      this.#path = message.resume;
      this.#droppedAt = undefined;
    } else if (message.type === 'status') {
      this.#unconfirmed.splice(0, message.heard - this.#heard);
      this.#heard = message.heard;
    }
    this.#events.onMessage(message);
  }

  #dropped(): void {
    this.close();
    const first = this.#droppedAt === undefined;
    this.#droppedAt ??= Date.now();
    if (Date.now() - this.#droppedAt > GIVE_UP_AFTER_MS) {
      this.#events.onLost();
      return;
    }
    this.#timer = setTimeout(() => this.#open(), first ? 0 : RETRY_MS);
    this.#events.onDropped();
  }
}
