/** Something the user can put right. The command line prints its message alone, with no stack, and exits 1. */
export class UserError extends Error {
  override name = 'UserError';
  readonly exitCode: number = 1;
}

/** The command itself was wrong, such as a bad argument or a path that does not exist. Exits 2. */
export class UsageError extends UserError {
  override name = 'UsageError';
  override readonly exitCode = 2;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
