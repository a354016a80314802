import { SingleBar } from 'cli-progress';
import { note } from './output.js';

/** A step that ends sooner is not worth a line. */
const QUIET_MS = 400;
/** How often a log, which cannot redraw a line, is told that the step goes on. */
const LOG_EVERY_MS = 5000;

let log: ((text: string) => void) | undefined;

/** For a process whose standard error must hold nothing but JSON lines. */
export function logProgressWith(write: (text: string) => void): void {
  log = write;
}

export type ReportProgress = (done: number, total: number) => void;

/** Shows `label` on standard error while `work` runs: with a bar once it reports a total, else with its time so far. */
export async function withProgress<T>(label: string, work: (report: ReportProgress) => Promise<T>): Promise<T> {
  const startedAt = Date.now();
  const count = { done: 0, total: 0 };
  const seconds = () => `${Math.round((Date.now() - startedAt) / 1000)} s`;
  const status = () => (count.total > 0 ? `${count.done} of ${count.total}` : seconds());
  const bar = new SingleBar({
    clearOnComplete: true,
    linewrap: true,
    format: (_options, { progress }) =>
      `${label}... ${count.total > 0 ? `[${'#'.repeat(Math.round(progress * 20)).padEnd(20, '-')}] ` : ''}${status()}`,
  });
  const show = () => {
    if (process.stderr.isTTY && !log) return bar.start(count.total || 1, count.done);
    const say = log ?? note;
    say(`${label}...`);
    timer = setInterval(() => say(`${label}... ${status()}`), LOG_EVERY_MS);
  };
  let timer = setTimeout(show, QUIET_MS);
  try {
    return await work((done, total) => {
      Object.assign(count, { done, total });
      bar.setTotal(total);
      bar.update(done);
    });
  } finally {
    clearTimeout(timer);
    bar.stop();
  }
}
