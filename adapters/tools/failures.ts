import { ToolError } from './define.js';

/** A result is kept in the call's history, whose whole size Temporal limits. */
export const MAX_RESULT_BYTES = 256 * 1024;

const NEVER_SENT =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|EADDRNOTAVAIL|UND_ERR_CONNECT_TIMEOUT)$|CERT|^ERR_(SSL|TLS)_|^UNABLE_TO_VERIFY/;
const CUT_OFF = /^(ECONNRESET|ECONNABORTED|EPIPE|ETIMEDOUT|UND_ERR_(SOCKET|HEADERS_TIMEOUT|BODY_TIMEOUT))$/;

/** The system's code for an error, which `fetch` keeps on the cause. */
export function codeOf(error: unknown): string | undefined {
  for (const candidate of [error, error instanceof Error ? error.cause : undefined]) {
    if (candidate instanceof Error && 'code' in candidate && typeof candidate.code === 'string') return candidate.code;
  }
  return undefined;
}

export const wasNeverSent = (error: unknown): boolean => NEVER_SENT.test(codeOf(error) ?? '');

/** A request went out and no answer came back. */
export const wasCutOff = (error: unknown): boolean =>
  CUT_OFF.test(codeOf(error) ?? '') || (error instanceof Error && ['AbortError', 'TimeoutError'].includes(error.name));

/** The work ran and its answer is of no use. Unless doing it again is harmless, that must not pass for "not done". */
export const unusableResult = (message: string, code: string, idempotent: boolean): ToolError =>
  new ToolError(message, { code, unknown: !idempotent, retry: false });

export const tooLarge = (what: string, idempotent: boolean): ToolError =>
  unusableResult(
    `The ${what} is larger than ${MAX_RESULT_BYTES / 1024} KB. Return only what the flow needs.`,
    'too_large',
    idempotent,
  );

/** A failed request whose backend said how long to stay away. */
export class BusyBackend extends ToolError {
  constructor(
    message: string,
    code: string,
    readonly waitMs: number,
  ) {
    super(message, { code, retry: true });
  }
}
