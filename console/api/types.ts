/** What the API sends and takes. This is all that the web app may know of the server. */

export type Role = 'operator' | 'read_only';
