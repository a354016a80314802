// All that workflows may know of activities.

export type { DreamRequest } from './dream.js';
export type { ContentOfVersion, Rendered } from './prepare.js';

/** Every activity runs on every task queue. */
export type Activities = ReturnType<typeof import('./actions.js').createActionActivities> &
  ReturnType<typeof import('./archive.js').createArchiveActivities> &
  ReturnType<typeof import('./cleanup.js').createCleanupActivities> &
  ReturnType<typeof import('./dream.js').createDreamActivities> &
  ReturnType<typeof import('./prepare.js').createPrepareActivities> &
  ReturnType<typeof import('./telephony.js').createTelephonyActivities> &
  ReturnType<typeof import('./tools.js').createToolActivities> &
  ReturnType<typeof import('./verdict.js').createVerdictActivities>;
