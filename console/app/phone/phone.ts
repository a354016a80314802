import type { Caption, MaxTypedChars, PhoneTicket, ServerMessage, Status } from '../../api/types.js';
import { Connection } from './connection.js';
import { type Microphone, openMicrophone } from './microphone.js';
import { Speaker } from './speaker.js';

export const MAX_TYPED_CHARS: MaxTypedChars = 2_000;
export const KEYS = [...'123456789*0#'];

/** Time to answer the browser's question about the microphone. Then the call starts, and it can join later. */
const PERMISSION_WAIT_MS = 6_000;
const TYPING_EVERY_MS = 1_000;
const MAX_CAPTIONS = 300;

export interface PhoneView {
  phase: 'idle' | 'connecting' | 'live' | 'reconnecting' | 'ended';
  microphone: 'off' | 'asking' | 'on' | 'muted' | 'refused';
  captions: Caption[];
  call?: string;
  status?: Status;
  outcome?: string;
  error?: string;
}

export const inCall = ({ phase }: PhoneView): boolean => phase !== 'idle' && phase !== 'ended';

export const takesInput = ({ phase }: PhoneView): boolean => phase === 'live' || phase === 'reconnecting';

const LINE_WORDS = { speaking: 'Speaking', listening: 'Listening', hearing: 'Hearing you', waiting: 'One moment' };
const PHASE_WORDS = { idle: 'Ready', connecting: 'Connecting', reconnecting: 'Reconnecting', ended: 'Call ended' };

export const describePhone = ({ phase, status }: PhoneView): string =>
  phase === 'live' ? LINE_WORDS[status?.line ?? 'waiting'] : PHASE_WORDS[phase];

interface Line {
  speaker: Speaker;
  connection?: Connection;
  microphone?: Microphone;
}

/** A browser phone with no screen of its own, shared by the console and the call button. */
export class Phone {
  readonly #server: string;
  readonly #listeners = new Set<() => void>();
  #view: PhoneView = { phase: 'idle', microphone: 'off', captions: [] };
  #line: Line | undefined;
  #typedAt = 0;

  /** `server` is Riff's origin. */
  constructor(server: string) {
    this.#server = server;
    // Leaving the page is a hang-up, not a dropped line for the watchdog to wait on.
    addEventListener('pagehide', () => this.hangUp());
  }

  readonly view = (): PhoneView => this.#view;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  /** Call it from a click, or the browser will allow no sound. */
  async call(dial: () => Promise<PhoneTicket>, { microphone = true } = {}): Promise<void> {
    if (this.#line) return;
    const line: Line = { speaker: new Speaker() };
    this.#line = line;
    this.#view = { phase: 'idle', microphone: 'off', captions: [] };
    this.#show({ phase: 'connecting' });
    try {
      const permissionWait = new Promise((resolve) => setTimeout(resolve, PERMISSION_WAIT_MS));
      if (microphone) await Promise.race([this.#listen(line), permissionWait]);
      if (this.#line !== line) return;
      const { id, socket } = await dial();
      if (this.#line !== line) return;
      this.#show({ call: id });
      line.connection = this.#connect(line, socket);
    } catch (error) {
      if (this.#line === line) this.#end({ error: error instanceof Error ? error.message : String(error) });
    }
  }

  press(key: string): void {
    this.#line?.connection?.sendInput({ type: 'key', key });
  }

  say(text: string): void {
    this.#line?.connection?.sendInput({ type: 'text', text: text.slice(0, MAX_TYPED_CHARS) });
  }

  /** Call it as the text in the box changes, so that the caller is not taken to be silent. */
  typing(): void {
    if (Date.now() - this.#typedAt < TYPING_EVERY_MS) return;
    this.#typedAt = Date.now();
    this.#line?.connection?.send({ type: 'typing' });
  }

  toggleMicrophone(): void {
    const line = this.#line;
    if (!line || this.#view.microphone === 'asking') return;
    if (!line.microphone) {
      void this.#listen(line);
      return;
    }
    const muted = this.#view.microphone === 'on';
    line.microphone.mute(muted);
    this.#show({ microphone: muted ? 'muted' : 'on' });
  }

  hangUp(): void {
    if (!this.#line) return;
    this.#line.connection?.send({ type: 'hangup' });
    this.#end({});
  }

  async #listen(line: Line): Promise<void> {
    this.#show({ microphone: 'asking' });
    const microphone = await openMicrophone(this.#server, (frame) => line.connection?.sendAudio(frame)).catch(
      () => undefined,
    );
    if (this.#line !== line) return microphone?.close();
    line.microphone = microphone;
    this.#show({ microphone: microphone ? 'on' : 'refused' });
  }

  #connect(line: Line, socket: string): Connection {
    return new Connection(this.#server, socket, {
      onMessage: (message) => this.#receive(line, message),
      onAudio: (mulaw) => line.speaker.play(mulaw),
      onDropped: () => {
        line.speaker.clear();
        this.#show({ phase: 'reconnecting' });
      },
      onLost: () => this.#end({ error: 'The connection was lost and did not come back.' }),
    });
  }

  #receive(line: Line, message: ServerMessage): void {
    switch (message.type) {
      case 'ready':
        this.#show({ phase: 'live' });
        break;
      case 'mark':
        line.speaker.whenPlayed(() => line.connection?.send(message));
        break;
      case 'clear':
        line.speaker.clear();
        break;
      case 'caption':
        this.#show({ captions: withCaption(this.#view.captions, message) });
        break;
      case 'status':
        this.#show({ status: message });
        break;
      case 'error':
        this.#show({ error: message.message });
        break;
      case 'end':
        this.#end({ outcome: message.outcome });
        break;
    }
  }

  #end(how: Partial<PhoneView>): void {
    this.#line?.connection?.close();
    this.#line?.microphone?.close();
    this.#line?.speaker.close();
    this.#line = undefined;
    this.#show({ ...how, phase: 'ended', microphone: 'off', status: undefined });
  }

  #show(change: Partial<PhoneView>): void {
    this.#view = { ...this.#view, ...change };
    for (const listener of this.#listeners) listener();
  }
}

function withCaption(captions: Caption[], caption: Caption): Caption[] {
  const index = captions.findIndex(({ id }) => id === caption.id);
  const all = index < 0 ? [...captions, caption] : captions.with(index, caption);
  return all.filter(({ text }) => text !== '').slice(-MAX_CAPTIONS);
}
