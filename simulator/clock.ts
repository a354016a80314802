/** More than any call does in one instant. Past it, something is asking to be woken at a time that never passes. */
const MAX_TASKS_AT_ONCE = 50_000;

export interface Task {
  at: number;
  run(): void;
}

/** Time that moves only from one task to the next. Tasks due together run in the order in which they were set. */
export class VirtualClock {
  /** Latest first, so that the next is at the end. */
  private readonly tasks: Task[] = [];
  private readonly waits: Promise<() => void>[] = [];

  constructor(public now: number) {}

  at(time: number, run: () => void): Task {
    const task = { at: Math.max(time, this.now), run };
    this.tasks.splice(this.tasks.findLastIndex(({ at }) => at > task.at) + 1, 0, task);
    return task;
  }

  after(delayMs: number, run: () => void): Task {
    return this.at(this.now + delayMs, run);
  }

  cancel(task: Task | undefined): void {
    const index = task ? this.tasks.lastIndexOf(task) : -1;
    if (index >= 0) this.tasks.splice(index, 1);
  }

  /** Uses a value from the real world. Time stands still until it has come. */
  with<T>(value: T | Promise<T>, use: (value: T) => void): void {
    if (value instanceof Promise) {
      const wait = value.then((settled) => () => use(settled));
      // `run` reports a rejection, which may come before its turn does.
      wait.catch(() => {});
      this.waits.push(wait);
    } else use(value);
  }

  /** Runs until `done`. False if nothing was left to do before that, or `until` came. */
  async run(done: () => boolean, until = Infinity): Promise<boolean> {
    for (let atOnce = 0; !done(); atOnce++) {
      const wait = this.waits.shift();
      if (wait) {
        (await wait)();
        continue;
      }
      const task = this.tasks.at(-1);
      if (!task || task.at > until) return false;
      if (task.at > this.now) atOnce = 0;
      if (atOnce > MAX_TASKS_AT_ONCE) throw new Error('The simulation is spinning: its clock has stopped moving.');
      this.tasks.pop();
      this.now = task.at;
      task.run();
    }
    return true;
  }
}
