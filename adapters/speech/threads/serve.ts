import { messageOf, UserError } from '../../user-error.js';

/** What a thread can be asked, by name. Arguments and results are copied between threads. */
export type Tasks = Record<string, (input: never) => unknown>;

/** With no task, it only loads the models. */
export type Request = { task?: string; input?: unknown };

/** A task's own error is a reply, so that the pool can tell it from the loss of the thread. */
export type Reply = { output: never } | { error: string; fromUser: boolean; loading: boolean };

/** A thread's default export. If `load` fails, the next request tries it again. */
export function serve(load: () => Promise<Tasks>) {
  let tasks: Tasks | undefined;
  return async ({ task, input }: Request) => {
    try {
      tasks ??= await load();
      return { output: task && (await tasks[task]?.(input as never)) };
    } catch (error) {
      // After a trap, a WebAssembly module's memory cannot be trusted: an uncaught error gets this thread replaced.
      if (error instanceof WebAssembly.RuntimeError) {
        await new Promise(() =>
          setImmediate(() => {
            throw error;
          }),
        );
      }
      return { error: messageOf(error), fromUser: error instanceof UserError, loading: !tasks };
    }
  };
}
