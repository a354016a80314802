import { WebSocket } from 'ws';
import { encodeG711, FRAME_MS, lengthMs, SAMPLES_PER_MS } from '../../engine/audio/g711.js';
import { type ClientMessage, microphoneFrame, type ServerMessage } from '../../line/browser.js';
import type { Status } from '../../line/transport.js';

const FRAME_SAMPLES = FRAME_MS * SAMPLES_PER_MS;
const SILENT_FRAME = encodeG711(new Int16Array(FRAME_SAMPLES), 'PCMU');
const RECONNECT_AFTER_MS = 200;
/** As long as a workflow waits for a line to come back. */
const RECONNECT_FOR_MS = 60_000;

export interface BrowserLineOptions {
  /** Gateways, as `http://HOST:PORT`. After a drop the next one is tried. */
  gateways: string[];
  /** From `POST /phone/calls`. */
  socket: string;
  /** False for a browser whose microphone was refused. */
  microphone?: boolean;
  onMessage?(message: ServerMessage): void;
  /** `playsAt` is when the first sample reaches the ear, on the clock of `performance.now()`. */
  onAudio?(mulaw: Uint8Array, playsAt: number): void;
}

/** What a browser does on a call, in real time: it sends its microphone, plays what comes, and resumes after a drop. */
export class BrowserLine {
  status: Status | undefined;
  /** Set once the call is over. `disconnected` if no gateway took it back. */
  outcome: string | undefined;
  /** Like the status's own counts, but over all of the call's sockets. */
  heard = 0;
  timeouts = 0;
  /** How many sockets have been greeted. */
  connections = 0;
  private socket: WebSocket | undefined;
  private attempts = 0;
  private lastLiveAt = performance.now();
  private playedBy = 0;
  private readonly marks = new Set<NodeJS.Timeout>();
  private readonly waiters = new Set<() => void>();
  private readonly microphone: NodeJS.Timeout | undefined;
  private capture = { since: 0, frames: 0 };
  private voice: Uint8Array[] = [];
  private presses = 0;

  constructor(private readonly options: BrowserLineOptions) {
    this.connect();
    if (options.microphone ?? true) this.microphone = setInterval(() => this.sendMicrophone(), FRAME_MS);
  }

  /** Resolves when `done` holds, or the call is over. */
  until(done: () => unknown): Promise<void> {
    return new Promise((resolve) => {
      const check = () => {
        if (!done() && this.outcome === undefined) return;
        this.waiters.delete(check);
        resolve();
      };
      this.waiters.add(check);
      check();
    });
  }

  press(key: string): void {
    this.send({ type: 'key', key, id: ++this.presses });
  }

  /** Resolves once the last sample has been sent. */
  speak(samples: Int16Array): Promise<void> {
    for (let at = 0; at < samples.length; at += FRAME_SAMPLES) {
      const frame = new Int16Array(FRAME_SAMPLES);
      frame.set(samples.subarray(at, at + FRAME_SAMPLES));
      this.voice.push(encodeG711(frame, 'PCMU'));
    }
    return this.until(() => this.voice.length === 0);
  }

  send(message: ClientMessage): void {
    this.sendRaw(JSON.stringify(message));
  }

  sendRaw(data: string | Uint8Array): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(data);
  }

  /** Cuts the socket as a network would. The line then connects again. */
  drop(): void {
    this.socket?.terminate();
  }

  close(outcome = 'disconnected'): void {
    this.outcome ??= outcome;
    clearInterval(this.microphone);
    this.stopPlaying();
    this.socket?.close();
    this.wake();
  }

  private connect(): void {
    if (this.outcome !== undefined) return;
    const { gateways, socket: path } = this.options;
    const socket = new WebSocket(`${gateways[this.attempts++ % gateways.length]?.replace(/^http/, 'ws')}${path}`);
    this.socket = socket;
    socket.on('open', () => {
      this.capture = { since: performance.now(), frames: 0 };
    });
    socket.on('message', (data: Buffer, isBinary) =>
      isBinary ? this.play(data) : this.read(JSON.parse(String(data))),
    );
    // A close follows every error.
    socket.on('error', () => {});
    socket.on('close', () => {
      if (this.status) this.lastLiveAt = performance.now();
      this.status = undefined;
      this.stopPlaying();
      this.wake();
      if (performance.now() - this.lastLiveAt > RECONNECT_FOR_MS) this.close();
      else if (this.outcome === undefined) setTimeout(() => this.connect(), RECONNECT_AFTER_MS);
    });
  }

  private read(message: ServerMessage): void {
    if (message.type === 'ready') this.connections++;
    if (message.type === 'clear') this.stopPlaying();
    if (message.type === 'mark') {
      const acknowledge = () => this.marks.delete(timer) && this.send({ type: 'mark', name: message.name });
      const timer = setTimeout(acknowledge, Math.max(0, this.playedBy - performance.now()));
      this.marks.add(timer);
    }
    if (message.type === 'status') {
      this.heard += message.heard - (this.status?.heard ?? 0);
      this.timeouts += message.timeouts - (this.status?.timeouts ?? 0);
      this.status = message;
    }
    this.options.onMessage?.(message);
    if (message.type === 'end') this.close(message.outcome);
    this.wake();
  }

  private play(mulaw: Uint8Array): void {
    const playsAt = Math.max(this.playedBy, performance.now());
    this.playedBy = playsAt + lengthMs(mulaw);
    this.options.onAudio?.(mulaw, playsAt);
  }

  private stopPlaying(): void {
    for (const timer of this.marks) clearTimeout(timer);
    this.marks.clear();
    this.playedBy = 0;
  }

  /** Timers drift, so each beat sends whatever the clock says is due. */
  private sendMicrophone(): void {
    if (this.socket?.readyState !== WebSocket.OPEN) return;
    const wasSpeaking = this.voice.length > 0;
    while ((this.capture.frames + 1) * FRAME_MS <= performance.now() - this.capture.since) {
      this.sendRaw(microphoneFrame(this.capture.frames++ * FRAME_SAMPLES, this.voice.shift() ?? SILENT_FRAME));
    }
    if (wasSpeaking) this.wake();
  }

  private wake(): void {
    for (const check of [...this.waiters]) check();
  }
}
