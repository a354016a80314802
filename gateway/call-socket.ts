import type { RawData, WebSocket } from 'ws';
import type { WireMessage } from '../line/transport.js';

/** How often every socket is checked. One that was silent for two checks, pings unanswered, is dead. */
export const SOCKET_CHECK_MS = 5000;
/** Twenty times what a phone sends between two checks, which leaves room for a stall delivered at once. */
const MAX_MESSAGES_PER_CHECK = 5000;
/** About 25 s of audio that the far end has not read. */
const MAX_UNSENT_BYTES = 256 * 1024;
/** What is kept while a call is being claimed: about 15 s of audio. */
const MAX_HELD_BYTES = 256 * 1024;
/** A far end that does not finish the closing handshake is cut off. */
const CLOSE_MS = 2000;

const CLOSE_CODES = { ended: 1000, refused: 1008, moved: 1012 } as const;

interface SocketListener {
  onMessage(data: WireMessage): void;
  onFlood(): void;
  onClose(): void;
}

/** One socket, with its limits. It holds what arrives while nobody is listening. */
export class CallSocket {
  readonly connectedAt = Date.now();
  readonly closed: Promise<unknown>;
  private listener: SocketListener | undefined;
  private held: WireMessage[] = [];
  private heldBytes = 0;
  private messages = 0;
  private silentChecks = 0;

  constructor(private readonly socket: WebSocket) {
    this.closed = new Promise((resolve) => socket.once('close', resolve));
    socket.on('message', (data, isBinary) => this.receive(data, isBinary));
    socket.on('pong', () => {
      this.silentChecks = 0;
    });
    // A close follows every error, and is handled as a dropped line.
    socket.on('error', () => {});
    socket.on('close', () => this.listener?.onClose());
  }

  get open(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  /** Hands over what was held, then all that follows. */
  listen(listener: SocketListener): void {
    this.listener = listener;
    const held = this.held;
    this.held = [];
    this.heldBytes = 0;
    for (const data of held) this.deliver(data);
    if (this.socket.readyState === this.socket.CLOSED) this.listener?.onClose();
  }

  /** Goes back to holding. */
  hold(): void {
    this.listener = undefined;
  }

  /** What `read` makes of the first message that it knows. Those after it are held. */
  first<T>(read: (data: WireMessage) => T | undefined, withinMs: number): Promise<T | undefined> {
    return new Promise((resolve) => {
      const settle = (found?: T) => {
        clearTimeout(timer);
        this.hold();
        resolve(found);
      };
      const timer = setTimeout(settle, withinMs);
      const onMessage = (data: WireMessage) => {
        const found = read(data);
        if (found) settle(found);
      };
      this.listen({ onMessage, onFlood: settle, onClose: settle });
    });
  }

  send(data: WireMessage): void {
    if (this.socket.bufferedAmount > MAX_UNSENT_BYTES) this.socket.terminate();
    else if (this.open) this.socket.send(data);
  }

  close(reason: keyof typeof CLOSE_CODES): void {
    this.listener = undefined;
    this.socket.close(CLOSE_CODES[reason]);
    setTimeout(() => this.socket.terminate(), CLOSE_MS).unref();
  }

  check(): void {
    this.messages = 0;
    if (this.silentChecks > 2) this.socket.terminate();
    else if (this.silentChecks > 0 && this.open) this.socket.ping();
    this.silentChecks++;
  }

  private receive(raw: RawData, isBinary: boolean): void {
    this.silentChecks = 0;
    if (++this.messages === MAX_MESSAGES_PER_CHECK) this.listener?.onFlood();
    if (this.messages < MAX_MESSAGES_PER_CHECK && Buffer.isBuffer(raw)) this.deliver(isBinary ? raw : raw.toString());
  }

  private deliver(data: WireMessage): void {
    if (this.listener) this.listener.onMessage(data);
    else if (this.heldBytes + data.length <= MAX_HELD_BYTES) {
      this.held.push(data);
      this.heldBytes += data.length;
    }
  }
}
