import { createHash, timingSafeEqual } from 'node:crypto';
import type { RequestHandler } from 'express';
import type { Role } from './types.js';

export interface Tokens {
  /** May do everything. */
  operator: string;
  /** May look, and change nothing. */
  readOnly?: string;
}

// Digests have one length, so the comparison does not reveal the token's.
const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** The role that an `Authorization` header earns, if any. */
export function roleOf(tokens: Tokens, authorization: string | undefined): Role | undefined {
  const offered = /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
  if (!offered) return undefined;
  const matches = (token: string | undefined) =>
    Boolean(token) && timingSafeEqual(digest(offered), digest(token ?? ''));
  const [operator, readOnly] = [matches(tokens.operator), matches(tokens.readOnly)];
  return operator ? 'operator' : readOnly ? 'read_only' : undefined;
}

/** Refuses a request that has neither token. */
export function requireToken(tokens: Tokens): RequestHandler {
  return (request, response, next) => {
    if (roleOf(tokens, request.headers.authorization)) return next();
    response
      .status(401)
      .set('WWW-Authenticate', 'Bearer')
      .json({ error: { code: 'unauthorized', message: 'Send the token as "Authorization: Bearer TOKEN".' } });
  };
}

/** For what comes after `requireToken`: the read-only token may only look. */
export function requireOperatorToChange(tokens: Tokens): RequestHandler {
  return ({ method, headers }, response, next) => {
    if (method === 'GET' || method === 'HEAD' || roleOf(tokens, headers.authorization) === 'operator') return next();
    response.status(403).json({ error: { code: 'read_only', message: 'The read-only token cannot change anything.' } });
  };
}
