import express, { Router } from 'express';
import { packagePath } from '../../adapters/package-paths.js';
import { notFound } from './errors.js';

export const PUBLIC_DIR = packagePath('dist/console/public');

const PAGES = ['/', '/calls{/*rest}', '/flows{/*rest}', '/queue{/*rest}', '/quality{/*rest}'];

/** The built app. It holds no data, so it needs no token. */
export function pageRoutes(): Router {
  return Router()
    .get(['/embed.js', '/capture.js'], (_request, response, next) => {
      // Other sites load these two. Whether they may place a call is decided when they try.
      response.set({ 'Access-Control-Allow-Origin': '*', 'Cross-Origin-Resource-Policy': 'cross-origin' });
      next();
    })
    .get(PAGES, (_request, response) => response.sendFile('index.html', { root: PUBLIC_DIR }))
    .use('/assets', express.static(`${PUBLIC_DIR}/assets`, { immutable: true, maxAge: '1y' }))
    .use(express.static(PUBLIC_DIR))
    .use(() => {
      throw notFound('page');
    });
}
