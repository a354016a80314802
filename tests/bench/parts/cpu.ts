import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { setPriority } from 'node:os';

/** About a third of the default weight. */
const NICENESS = 5;

/** Gives a process that leads its own session the smaller share of a busy machine, as the Compose file does. Linux only. */
export function yieldCpu(pid: number): void {
  if (process.platform !== 'linux') return;
  for (const thread of readdirSync(`/proc/${pid}/task`)) setPriority(Number(thread), NICENESS);
  // Where the kernel schedules sessions as groups, a thread's priority counts only within its own.
  if (existsSync(`/proc/${pid}/autogroup`)) writeFileSync(`/proc/${pid}/autogroup`, String(NICENESS));
}

/** Starts counting processes' use of the CPU. The function that it returns gives each one's cores since. Linux only. */
export function cpuMeter(pids: Record<string, number>): () => string {
  const seconds = (pid: number) => {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    return (Number(fields[11]) + Number(fields[12])) / 100;
  };
  if (process.platform !== 'linux') return () => 'not measured on this system';
  const began = performance.now();
  const before = Object.values(pids).map(seconds);
  return () =>
    Object.entries(pids)
      .map(
        ([name, pid], index) =>
          `${name} ${((1000 * (seconds(pid) - before[index])) / (performance.now() - began)).toFixed(2)}`,
      )
      .join(', ');
}
