import { setTimeout as sleep } from 'node:timers/promises';
import { BrowserLine } from '../../../cli/caller/browser-line.js';
import { requestBrowserCall } from '../../../cli/caller/requests.js';
import { startCluster } from '../../support/cluster.js';
import { TOKEN } from '../../support/stack.js';

export const WORDS = ['launches', 'news', 'weather', 'missions', 'network', 'radio'];

const FLOW = `
riff: 1
name: bench
start: menu
states:
  menu:
    choose: Pick a topic.
    no_input_after: 30s
    options:
${WORDS.map((word, index) => `      ${word}: { key: ${index + 1}, to: briefing }`).join('\n')}
      stop: { key: 9, to: done }
  briefing: { say: "Here is the briefing that you asked for, read out from audio that was rendered ahead.", next: menu }
  done: { end: completed }
`;

/** Temporal, a worker and a gateway, each a process of its own, answering a menu of six briefings. Calls are recorded. */
export async function startBenchLine({ workerArgs = [], settings = '', gatewayEnv = {} } = {}) {
  const cluster = await startCluster({ 'flow.yaml': FLOW, 'riff.yaml': settings });
  const preparer = await cluster.addWorker();
  await cluster.publish();
  const worker = workerArgs.length === 0 ? preparer : await preparer.stop().then(() => cluster.addWorker(workerArgs));
  return { cluster, worker, gateway: await cluster.addGateway({ ownEnv: gatewayEnv }) };
}

/** A gap this short between two frames is timer jitter that a playout buffer hides. */
const UNDERRUN_MS = 20;
const REPLY_LIMIT_MS = 8000;

/** A browser that times replies. It works against any server that sends `clear` before a reply that interrupts. */
export class TimedCaller {
  readonly line: BrowserLine;
  /** Times that the audio ran dry in the middle of a stage. */
  underruns = 0;
  private playsUntil: number | undefined;
  private waiting: { fresh: boolean; heard(at: number): void } | undefined;

  constructor(
    url: string,
    socket: string,
    readonly id = '',
    microphone = true,
  ) {
    this.line = new BrowserLine({
      gateways: [url],
      socket,
      microphone,
      onMessage: ({ type }) => {
        if (type === 'mark' || type === 'clear') this.playsUntil = undefined;
        if (type === 'clear' && this.waiting) this.waiting.fresh = true;
      },
      onAudio: (audio, playsAt) => {
        if (this.waiting?.fresh) this.waiting.heard(performance.now());
        if (playsAt > (this.playsUntil ?? playsAt) + UNDERRUN_MS) this.underruns++;
        this.playsUntil = playsAt + audio.length / 8;
      },
    });
  }

  static async ring(url: string, microphone = true): Promise<TimedCaller> {
    const { id, socket } = await requestBrowserCall({ url, token: TOKEN }, { flow: 'bench' });
    return new TimedCaller(url, socket, id, microphone);
  }

  listening() {
    return this.line.until(() => this.line.status?.line === 'listening');
  }

  /** Milliseconds from `from` to the first frame of the reply. While something plays, that is the first after a clear. */
  private reply(from: number, interrupts: boolean): Promise<number> {
    const heard = new Promise<number>((resolve) => {
      this.waiting = { fresh: !interrupts, heard: (at) => resolve(at - from) };
    });
    return Promise.race([heard, sleep(REPLY_LIMIT_MS, Number.POSITIVE_INFINITY, { ref: false })]).finally(() => {
      this.waiting = undefined;
    });
  }

  timeKey(key: string, interrupts = this.line.status?.line === 'speaking'): Promise<number> {
    const reply = this.reply(performance.now(), interrupts);
    this.line.press(key);
    return reply;
  }

  /** `samples` must end where the speech does. */
  async timeWord(samples: Int16Array): Promise<number> {
    await this.line.speak(samples);
    return this.reply(performance.now(), false);
  }

  hangUp() {
    this.line.send({ type: 'hangup' });
    return this.line.until(() => false);
  }
}
