import { setTimeout as sleep } from 'node:timers/promises';
import type { Json } from '../../engine/json.js';
import type { Plan } from '../../engine/plan/plan.js';
import type { Vault } from '../../engine/sealed.js';
import {
  type Attempt,
  attemptUntilSettled,
  failed,
  LIVE_RETRY_POLICY,
  notStarted,
  TOO_LATE,
} from '../../engine/tools/attempts.js';
import type { ToolRequest } from '../../engine/tools/request.js';
import { messageOf } from '../user-error.js';
import type { Callable } from './callable.js';
import { ToolError } from './define.js';
import { BusyBackend, codeOf, wasCutOff } from './failures.js';
import { httpTool } from './http.js';
import { preloadTool } from './load.js';
import { type ModuleAttempt, moduleTool } from './module.js';
import { Secrets } from './secrets.js';

export interface ToolRunnerDependencies extends Pick<ModuleAttempt, 'database' | 'logger' | 'backends'> {
  vault: Vault;
  /** Default: the process's own. */
  env?: ModuleAttempt['env'];
}

export interface AttemptOptions extends Pick<ModuleAttempt, 'folder' | 'number'> {
  /** An earlier attempt may have taken effect. */
  inDoubt: boolean;
  /** How long past the deadline to wait for an answer, which is then late but known. */
  graceMs?: number;
  now?: () => number;
}

export type ToolRunner = ReturnType<typeof createToolRunner>;

/** Work with a day to its deadline must not spend it all on one attempt that hangs. */
const LONGEST_ATTEMPT_MS = { http: 2 * 60_000, module: 15 * 60_000 };
const MAX_MESSAGE_CHARS = 500;

async function callWithin(callable: Callable, limitMs: number, graceMs: number): Promise<Json> {
  const [due, abandoned] = [new AbortController(), new AbortController()];
  const noAnswer = new ToolError('No answer came in time. The request may still have taken effect.', {
    code: 'deadline',
    unknown: true,
  });
  const timers = [
    setTimeout(() => due.abort(noAnswer), limitMs),
    setTimeout(() => abandoned.abort(noAnswer), limitMs + graceMs),
  ];
  const givenUp = new Promise<never>((_, reject) => abandoned.signal.addEventListener('abort', () => reject(noAnswer)));
  try {
    return await Promise.race([callable.call({ due: due.signal, abandoned: abandoned.signal }), givenUp]);
  } catch (error) {
    // However a tool words being stopped, it was stopped partway.
    throw due.signal.aborted && !(error instanceof ToolError) ? noAnswer : error;
  } finally {
    timers.forEach(clearTimeout);
  }
}

function attemptThatThrew(error: unknown, idempotent: boolean, secrets: Secrets): Attempt {
  const own = error instanceof ToolError ? error.options : undefined;
  const unknown = own ? own.unknown === true : wasCutOff(error);
  const code = own ? own.code : codeOf(error);
  return {
    result: {
      status: unknown ? 'unknown' : 'failed',
      message: secrets.mask(messageOf(error)).slice(0, MAX_MESSAGE_CHARS),
      ...(code === undefined ? {} : { code: secrets.mask(String(code)) }),
      ...(own?.value === undefined ? {} : { value: secrets.reseal(own.value) }),
    },
    // An error that the tool did not expect says nothing of how far it had come.
    retry: own && !unknown ? own.retry === true : idempotent && own?.retry !== false,
    ...(error instanceof BusyBackend ? { waitMs: error.waitMs } : {}),
  };
}

export function createToolRunner({ vault, env = process.env, ...deps }: ToolRunnerDependencies) {
  /** One attempt, for a workflow or a simulation that does the retrying. It never rejects. */
  async function attempt(request: ToolRequest, options: AttemptOptions): Promise<Attempt> {
    const { spec } = request;
    const { now = Date.now, inDoubt, graceMs = 0 } = options;
    if (!spec) return { result: failed(`The flow declares no tool "${request.name}".`, 'no_such_tool'), retry: false };
    const secrets = new Secrets(vault);
    const given = { ...deps, ...options, request, env, secrets, now };
    let callable: Callable;
    try {
      callable = await (spec.kind === 'http' ? httpTool(spec, given) : moduleTool(spec, given));
    } catch (error) {
      return { result: failed(messageOf(error), 'cannot_load'), retry: false };
    }
    if (inDoubt && !callable.idempotent)
      return { result: notStarted('The tool is not idempotent.', 'in_doubt'), retry: false };
    const leftMs = request.deadlineAt - now();
    if (leftMs <= 0) return { result: TOO_LATE, retry: false };
    try {
      const value = await callWithin(callable, Math.min(leftMs, LONGEST_ATTEMPT_MS[spec.kind]), graceMs);
      return { result: { status: 'ok', value: secrets.reseal(value) }, retry: false };
    } catch (error) {
      return attemptThatThrew(error, callable.idempotent, secrets);
    }
  }

  return {
    attempt,

    /** Every attempt, in this process, for work that no workflow retries. */
    run(request: ToolRequest, folder: string) {
      const clock = { now: Date.now, sleepUntil: (at: number) => sleep(Math.max(0, at - Date.now()), true) };
      const next = (number: number, inDoubt: boolean) => attempt(request, { folder, number, inDoubt });
      return attemptUntilSettled({ ...clock, attempt: next }, request.deadlineAt, LIVE_RETRY_POLICY);
    },

    /** Loads a flow's modules, so that no caller waits for that. */
    async warm(folder: string, plan: Plan): Promise<void> {
      for (const { tools } of [plan, ...Object.values(plan.flows)]) {
        for (const spec of Object.values(tools)) await preloadTool(folder, spec);
      }
    },
  };
}
