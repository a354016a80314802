import { UserError } from '../adapters/user-error.js';

/** A request that the gateway turns down, with the HTTP status that says why. */
export class Refusal extends UserError {
  override name = 'Refusal';

  constructor(
    readonly status: 400 | 401 | 403 | 404 | 409 | 429 | 503,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const notRinging = () =>
  new Refusal(409, 'not_ringing', 'That call is not ringing: it was answered, declined or given up already.');
