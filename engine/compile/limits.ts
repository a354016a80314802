/** A thousand wordy states fit in a third of this. */
export const MAX_FILE_BYTES = 1024 * 1024;
/** Real flows nest about eight deep. */
export const MAX_NESTING_LEVELS = 40;
/** Values that YAML aliases may add to one file, which stops a small file from expanding into a huge one. */
export const MAX_ALIASED_VALUES = 50_000;
/** Counted after subflows are inlined, since a few files that use each other twice multiply. */
export const MAX_STATES = 5000;
export const MAX_FLOW_FILES = 100;
/** While the blob store is away, a plan must fit a call's first Temporal payload, at most 2 MiB, along with content. */
export const MAX_PLAN_BYTES = 1536 * 1024;
/** Past this many the first are what matters, and a file that is no flow at all is refused quickly. */
export const MAX_PROBLEMS = 500;
