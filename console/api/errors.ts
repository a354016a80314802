import type { ErrorRequestHandler } from 'express';
import { z } from 'zod';
import { DamageError, saysDiskIsFull } from '../../adapters/damage.js';
import type { Logger } from '../../adapters/logger.js';
import { UsageError, UserError } from '../../adapters/user-error.js';
import { Refusal } from '../../gateway/refusal.js';
import { ActionRefusal } from '../../postflow/actions/types.js';
import type { ErrorReply } from './types.js';

export const MAX_BODY_KB = 100;

/** A request's body or query, or a refusal that names each field that is wrong. */
export function parsed<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(input ?? {});
  if (!error) return data;
  const reasons = error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  );
  throw new Refusal(400, 'bad_request', `${reasons.slice(0, 5).join('. ')}.`);
}

/** A word or phrase in a query. PostgreSQL refuses NUL in any text. */
export const queryText = z
  .string()
  .max(200)
  .regex(/^[^\0]*$/, 'Control characters are not allowed')
  .optional();

export const notFound = (what: string): Refusal => new Refusal(404, 'not_found', `There is no such ${what}.`);

export function found<T>(value: T | undefined | null | false, what: string): T {
  if (!value) throw notFound(what);
  return value;
}

const CODES = { 400: 'bad_request', 404: 'not_found', 409: 'conflict', 503: 'temporal_away' };

function replyTo(error: Error & { status?: number }): [status: number, code: string, message: string] | undefined {
  if (error instanceof Refusal) return [error.status, error.code, error.message];
  if (error instanceof ActionRefusal) return [error.status, CODES[error.status], error.message];
  if (error instanceof DamageError) return [500, 'damaged', error.message];
  if (saysDiskIsFull(error)) return [507, 'disk_full', 'The disk is full. Free some space, then try again.'];
  if (error instanceof UsageError) return [400, 'bad_request', error.message];
  if (error instanceof UserError) return [422, 'cannot_do', error.message];
  if (error.status === 413) return [413, 'too_large', `The body is larger than ${MAX_BODY_KB} kB.`];
  if (error.status === 404) return [404, 'not_found', 'There is no such file. Was the console built?'];
  if (error.status && error.status < 500) return [400, 'bad_request', `The request cannot be read: ${error.message}`];
  return undefined;
}

export function errorReplies(logger: Logger): ErrorRequestHandler {
  return (err: Error, _request, response, _next) => {
    // A download that was abandoned, or that failed part of the way.
    if (response.headersSent || response.destroyed) return void response.destroy();
    const known = replyTo(err);
    if (!known) logger.error({ err }, 'A request to the console failed');
    const [status, code, message] = known ?? [500, 'internal', "Something went wrong. Riff's log has the cause."];
    response.removeHeader('Content-Disposition');
    response
      .status(status)
      .type('json')
      .json({ error: { code, message } } satisfies ErrorReply);
  };
}
