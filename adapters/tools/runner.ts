import { setTimeout as sleep } from 'node:timers/promises';
import type { JobResult } from '../../engine/call/job.js';
import type { Json } from '../../engine/json.js';
import type { Plan } from '../../engine/plan/plan.js';
import type { Vault } from '../../engine/sealed.js';
import {
  type Attempt,
  attemptUntilSettled,
  type Clock,
  DEFERRED_RETRY_POLICY,
  failed,
  LIVE_RETRY_POLICY,
  notStarted,
  TOO_LATE,
} from '../../engine/tools/attempts.js';
import type { ToolRequest } from '../../engine/tools/request.js';
import type { Database } from '../database/topic.js';
import type { Logger } from '../logger.js';
import { messageOf } from '../user-error.js';
import { type Backend, type ToolContext, ToolError } from './define.js';
import { BusyBackend, codeOf, wasCutOff } from './failures.js';
import { callHttp, envNames, type HttpSpec, isIdempotent } from './http.js';
import { loadTool, type ModuleSpec } from './load.js';
import { callModule, maskingLogger } from './module.js';
import { playbookTool } from './playbook.js';
import { Secrets } from './secrets.js';

export interface ToolRunnerDependencies {
  database: Database;
  vault: Vault;
  logger: Logger;
  /** Default: the process's own. */
  env?: ToolContext['env'];
  /** Clients that stand in for backends, by the name given to `defineBackend`. */
  backends?: Record<string, unknown>;
}

export interface AttemptOptions {
  folder: string;
  number: number;
  /** An earlier attempt may have taken effect. */
  inDoubt: boolean;
  /** How long past the deadline to wait for an answer, which is then late but known. */
  graceMs?: number;
  now?: () => number;
}

export interface ToolRunner {
  /** One attempt, for an activity whose workflow does the retrying. It never rejects. */
  attempt(request: ToolRequest, options: AttemptOptions): Promise<Attempt>;
  /** Every attempt, by the workflow's rules. Given `now`, time is virtual and waits between attempts take none. */
  run(request: ToolRequest, options: { folder: string; now?: number }): Promise<JobResult & { tookMs: number }>;
  /** Loads a flow's modules, so that no caller waits for that. */
  warm(folder: string, plan: Plan): Promise<void>;
}

/** Work with a day to its deadline must not spend it all on one attempt that hangs. */
const LONGEST_ATTEMPT_MS = { http: 2 * 60_000, module: 15 * 60_000 };
const MAX_MESSAGE_CHARS = 500;
/** Nobody holds the line for longer, so a later deadline belongs to work after the call. */
const LONGEST_HOLD_MS = 5 * 60_000;
/** Virtual time moves in such steps, so that a quick tool takes none and simulations repeat exactly. */
const VIRTUAL_STEP_MS = 500;

export interface Callable {
  idempotent: boolean;
  /** `due` fires at the deadline, `abandoned` when no answer is awaited any more. */
  call(signals: { due: AbortSignal; abandoned: AbortSignal }): Promise<Json>;
}

function httpTool(deps: ToolRunnerDependencies, request: ToolRequest, spec: HttpSpec, secrets: Secrets): Callable {
  const { env: all = process.env } = deps;
  const env = Object.fromEntries(
    envNames(spec).flatMap((name) => (all[name] === undefined ? [] : [[name, all[name]]])),
  );
  for (const value of Object.values(env)) secrets.addEnv(value);
  const args = secrets.open(request.args);
  const scope = { ...secrets.open(request.scope ?? {}), args, config: request.config, env };
  return {
    idempotent: isIdempotent(spec),
    call: ({ abandoned }) =>
      callHttp(spec, { args, scope, key: request.key, timezone: request.timezone, signal: abandoned }),
  };
}

async function moduleTool(
  deps: ToolRunnerDependencies,
  request: ToolRequest,
  spec: ModuleSpec,
  secrets: Secrets,
  options: AttemptOptions,
): Promise<Callable> {
  const tool = await loadTool(options.folder, spec);
  const idempotent = spec.idempotent ?? tool.idempotent ?? false;
  const args = secrets.open(request.args);
  const env = new Proxy(deps.env ?? process.env, {
    get(target, name: string) {
      if (typeof target[name] === 'string') secrets.addEnv(target[name], { mayBeReturned: true });
      return target[name];
    },
  });
  function call({ due }: { due: AbortSignal }) {
    const context: ToolContext = {
      idempotencyKey: request.key,
      signal: due,
      callId: request.callId,
      attempt: options.number,
      log: maskingLogger(deps.logger.child({ call: request.callId, tool: request.name }), secrets),
      database: { ...deps.database, tables: (topic) => deps.database.tables({ ...topic, ofFlow: true }) },
      config: request.config,
      env,
      folder: options.folder,
      timezone: request.timezone,
      now: options.now ?? Date.now,
      // A stand-in comes from a user's module, where alone its type can be checked.
      use: <Client>(backend: Backend<Client>) =>
        (deps.backends?.[backend.name] as Client | undefined) ?? backend.connect(context),
    };
    return callModule(tool, args, context, idempotent);
  }
  return { idempotent, call };
}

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

const timedOut = (result: JobResult) => result.status === 'unknown' && result.code === 'deadline';

export function createToolRunner(deps: ToolRunnerDependencies): ToolRunner {
  async function attempt(request: ToolRequest, options: AttemptOptions): Promise<Attempt> {
    const { spec } = request;
    if (!spec) return { result: failed(`The flow declares no tool "${request.name}".`, 'no_such_tool'), retry: false };
    const secrets = new Secrets(deps.vault);
    let callable: Callable;
    try {
      callable =
        spec.kind === 'http'
          ? spec.playbook
            ? await playbookTool(spec, spec.playbook, { ...deps, request, secrets, folder: options.folder })
            : httpTool(deps, request, spec, secrets)
          : await moduleTool(deps, request, spec, secrets, options);
    } catch (error) {
      return { result: failed(messageOf(error), 'cannot_load'), retry: false };
    }
    if (options.inDoubt && !callable.idempotent)
      return { result: notStarted('The tool is not idempotent.', 'in_doubt'), retry: false };
    const leftMs = request.deadlineAt - (options.now ?? Date.now)();
    if (leftMs <= 0) return { result: TOO_LATE, retry: false };
    try {
      const value = await callWithin(callable, Math.min(leftMs, LONGEST_ATTEMPT_MS[spec.kind]), options.graceMs ?? 0);
      return { result: { status: 'ok', value: secrets.reseal(value) }, retry: false };
    } catch (error) {
      return attemptThatThrew(error, callable.idempotent, secrets);
    }
  }

  async function preload(folder: string, specs: ToolRequest['spec'][]) {
    // A module that cannot load is reported by the attempt that needs it.
    for (const spec of specs) if (spec?.kind === 'module') await loadTool(folder, spec).catch(() => {});
  }

  async function run(request: ToolRequest, { folder, now: virtualStart }: { folder: string; now?: number }) {
    await preload(folder, [request.spec]);
    const clock = virtualStart === undefined ? realClock : virtualClock(virtualStart);
    const startedAt = clock.now();
    async function next(number: number, inDoubt: boolean) {
      const tried = await attempt(request, { folder, number, inDoubt, now: clock.now });
      // A hang costs real time even in a simulation, so one is enough.
      return timedOut(tried.result) ? { ...tried, retry: false } : tried;
    }
    const result = await attemptUntilSettled(
      { ...clock, attempt: next },
      request.deadlineAt,
      virtualStart !== undefined && request.deadlineAt - startedAt > LONGEST_HOLD_MS
        ? DEFERRED_RETRY_POLICY
        : LIVE_RETRY_POLICY,
    );
    return { ...result, tookMs: Math.max(clock.now(), timedOut(result) ? request.deadlineAt : 0) - startedAt };
  }

  return {
    attempt,
    run,
    warm: (folder, plan) =>
      preload(
        folder,
        [plan, ...Object.values(plan.flows)].flatMap(({ tools }) => Object.values(tools)),
      ),
  };
}

const realClock: Clock = { now: Date.now, sleepUntil: (at) => sleep(Math.max(0, at - Date.now()), true) };

/** Waits take no real time. A slow tool's real time still counts, so its hold line and its deadline are simulated. */
function virtualClock(start: number): Clock {
  let [virtual, real] = [start, performance.now()];
  return {
    now: () => virtual + Math.floor((performance.now() - real) / VIRTUAL_STEP_MS) * VIRTUAL_STEP_MS,
    async sleepUntil(at) {
      [virtual, real] = [at, performance.now()];
      return true;
    },
  };
}
