// All that workflows may know of activities. Every activity runs on every task queue.

export type { ActionActivities } from './actions.js';
export type { ArchiveActivities } from './archive.js';
export type { CleanupActivities } from './cleanup.js';
export type { DreamActivities, DreamRequest } from './dream.js';
export type { ContentOfVersion, PrepareActivities, Rendered } from './prepare.js';
export type { TelephonyActivities } from './telephony.js';
export type { ToolActivities } from './tools.js';
export type { VerdictActivities } from './verdict.js';
