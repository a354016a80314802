import { setTimeout as sleep } from 'node:timers/promises';
import { inboundCallId } from '../../adapters/carriers/carrier.js';
import { BrowserLine } from '../../cli/caller/browser-line.js';
import { requestBrowserCall } from '../../cli/caller/requests.js';
import { decodeG711 } from '../../engine/audio/g711.js';
import { TOKEN } from '../support/stack.js';
import { type Prompt, promptIn } from './line.js';

const KEYS = '11213';
const THINK_MS = 2500;
/** A caller who has heard no menu for this long has lost the call. */
const PATIENCE_MS = 60_000;
const LOOK_EVERY_MS = 50;

export interface Turn {
  key: string;
  pressedAt: number;
  /** The longest stretch with no audio before the menu came back. */
  silenceMs: number;
  /** When each prompt was first heard. */
  heard: Partial<Record<Prompt, number>>;
}

interface Handset {
  id: string;
  press(key: string): void;
  /** How many sockets the call has had. */
  sockets(): number;
  isOver(): boolean;
  close(): void;
}

/** Someone who works through the menu by ear until told to finish. Times are those of `performance.now()`. */
export class Caller {
  readonly turns: Turn[] = [{ key: '', pressedAt: performance.now(), silenceMs: 0, heard: {} }];
  /** When a prompt first came on each socket after the first. */
  readonly resumedAt: number[] = [];
  finishing = false;
  handset: Handset;
  private quietFrom = 0;
  private playing: Prompt | undefined;
  private heardOnSocket = 1;

  constructor(readonly transport: 'browser' | 'phone') {}

  /** `gateways` is read again at each reconnection, as a load balancer's list would be. */
  static async inBrowser(gateways: string[], number: number): Promise<Caller> {
    const caller = new Caller('browser');
    const { id, socket } = await requestBrowserCall({ url: gateways[0], token: TOKEN }, { flow: 'chaos' });
    const balanced = new Proxy(gateways, {
      get: (list, key) => (key === 'length' ? list.length : list[(Number(key) + number) % list.length]),
    });
    const line = new BrowserLine({
      gateways: balanced,
      socket,
      onAudio: (audio, at) => caller.hear(decodeG711(audio, 'PCMU'), at),
    });
    caller.handset = {
      id,
      press: (key) => line.press(key),
      sockets: () => line.connections,
      isOver: () => line.outcome !== undefined,
      close: () => line.close(),
    };
    return caller;
  }

  static onPhone(telnyx, reconnects: boolean): Caller {
    const caller = new Caller('phone');
    const leg = telnyx.callIn({ reconnects });
    leg.hear = (samples) => caller.hear(samples, performance.now());
    caller.handset = {
      id: inboundCallId(leg.id),
      press: (key) => leg.press(key),
      sockets: () => leg.streams,
      isOver: () => leg.state === 'ended',
      close: () => leg.hangUp(),
    };
    return caller;
  }

  private hear(samples: Int16Array, at: number) {
    const turn = this.turns.at(-1);
    if (turn.heard.menu === undefined)
      turn.silenceMs = Math.max(turn.silenceMs, at - Math.max(this.quietFrom, turn.pressedAt));
    const prompt = promptIn(samples.subarray(0, 160));
    const goesOn = prompt === this.playing && at < this.quietFrom + 200;
    this.quietFrom = at + samples.length / 8;
    this.playing = prompt;
    // A prompt that was already playing when the key was pressed is no answer to it.
    const answers =
      prompt === 'menu' ? turn.key === '' || turn.silenceMs > 0 || Object.keys(turn.heard).length > 0 : !goesOn;
    if (prompt && answers) turn.heard[prompt] ??= at;
    // A hold line is not yet the call.
    if (!prompt || this.handset.sockets() <= this.heardOnSocket) return;
    this.resumedAt.push(at);
    this.heardOnSocket = this.handset.sockets();
  }

  private async until(done: () => boolean): Promise<boolean> {
    for (
      const giveUpAt = performance.now() + PATIENCE_MS;
      !done() && !this.handset.isOver() && performance.now() < giveUpAt;
    )
      await sleep(LOOK_EVERY_MS);
    return done();
  }

  /** False if the call was lost before its caller chose to end it. */
  async run(number: number): Promise<boolean> {
    const hasMenu = () => this.turns.at(-1).heard.menu !== undefined && performance.now() > this.quietFrom + 200;
    for (let lap = number; await this.until(hasMenu); lap++) {
      await sleep(THINK_MS * (0.5 + ((lap * 0.618) % 1)));
      if (this.handset.isOver()) break;
      const key = this.finishing ? '9' : KEYS[lap % KEYS.length];
      this.turns.push({ key, pressedAt: performance.now(), silenceMs: 0, heard: {} });
      this.handset.press(key);
      if (key === '9' && (await this.until(() => this.handset.isOver() || hasMenu())) && this.handset.isOver())
        return true;
    }
    this.handset.close();
    return false;
  }
}
