/** The header by which an activity knows the run that first asked for it. */
export const ORIGINAL_RUN_HEADER = 'riff-original-run';

export const RESET_REFUSED =
  'A call or an action cannot be reset, since what it did would be done again. Riff finishes it from its original run.';
