// All that workflows may know of activities. Every activity runs on both task queues.
export type { ContentOfVersion, PrepareActivities, Rendered } from './prepare.js';
export type { TelephonyActivities } from './telephony.js';
