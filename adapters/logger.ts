import { type Logger as Pino, pino } from 'pino';

/** Messages are fixed text. Put a call's id in `call`, and an error in `err`; never log what a caller said or keyed. */
export type Logger = Pino;

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;

export interface LoggerOptions {
  level?: (typeof LOG_LEVELS)[number];
  /** Lines for a person to read, in place of JSON. */
  readable?: boolean;
}

/** A second guard, for fields that would hold callers' data or a secret if someone logged a whole object. */
const PRIVATE_FIELDS = ['from', 'to', 'text', 'heard', 'slots', 'args', 'token', 'authorization', 'apiKey'];

/** Only these parts of an error: SDKs hang whole requests, with their keys and bodies, on theirs. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  const cause = error.cause instanceof Error ? error.cause.message : undefined;
  return { type: error.name, message: error.message, cause, stack: error.stack };
}

function writeReadable(json: string): void {
  const { time, level, msg, err, ...fields } = JSON.parse(json);
  const details = Object.entries(fields).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
  const reason = err ? `: ${err.message}${err.cause ? ` (${err.cause})` : ''}` : '';
  process.stderr.write(`${new Date(time).toTimeString().slice(0, 8)} ${level} ${msg}${reason}${details.join('')}\n`);
}

/** Logs go to standard error, since standard output belongs to `--json`. */
export function createLogger({ level = 'info', readable = false }: LoggerOptions = {}): Logger {
  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
      redact: PRIVATE_FIELDS.flatMap((field) => [field, `*.${field}`]),
    },
    readable ? { write: writeReadable } : process.stderr,
  );
}

export const silentLogger: Logger = createLogger({ level: 'silent' });
