import { UserError } from '../../adapters/user-error.js';

/** Its message is for the person who asked, and `status` is the HTTP status that says the same. */
export class ActionRefusal extends UserError {
  constructor(
    readonly status: 400 | 404 | 409 | 503,
    message: string,
  ) {
    super(message);
  }
}
