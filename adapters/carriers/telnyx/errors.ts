import { APIConnectionError, APIError } from 'telnyx';
import { z } from 'zod';
import { messageOf } from '../../user-error.js';

const bodySchema = z.object({
  errors: z.array(z.object({ code: z.coerce.string(), title: z.string().optional(), detail: z.string().optional() })),
});

const CALL_HAS_ENDED = '90018';

export class CarrierError extends Error {
  override name = 'CarrierError';

  constructor(
    message: string,
    /** `refused`: nothing happened. `unknown`: the request may have taken effect. `ended`: the leg is gone. */
    readonly kind: 'refused' | 'unknown' | 'ended',
    readonly status?: number,
  ) {
    super(message);
  }
}

export const legHasEnded = (error: unknown): boolean => error instanceof CarrierError && error.kind === 'ended';

/** The provider's own words, sorted by what the caller of the API may assume. */
export function toCarrierError(error: unknown): CarrierError {
  if (!(error instanceof APIError) || error instanceof APIConnectionError || error.status === undefined) {
    return new CarrierError(`Telnyx did not answer: ${messageOf(error)}`, 'unknown');
  }
  const first = bodySchema.safeParse(error.error).data?.errors[0];
  const words = first ? [first.code, first.title, first.detail].filter(Boolean).join(': ') : error.message;
  const mayHaveRun = error.status >= 500 || error.status === 408;
  const kind = first?.code === CALL_HAS_ENDED ? 'ended' : mayHaveRun ? 'unknown' : 'refused';
  return new CarrierError(`Telnyx answered ${error.status}, ${words}`, kind, error.status);
}
