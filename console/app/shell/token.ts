import { useSyncExternalStore } from 'react';

const STORAGE_KEY = 'riff.token';
const listeners = new Set<() => void>();

export const currentToken = (): string | null => localStorage.getItem(STORAGE_KEY);

export function setToken(token: string | null): void {
  if (token) localStorage.setItem(STORAGE_KEY, token);
  else localStorage.removeItem(STORAGE_KEY);
  for (const notify of listeners) notify();
}

/** Takes the token from the link that `riff dev` prints, and leaves it in neither the address bar nor the history. */
export function adoptTokenFromLink(): void {
  const token = /^#token=(.+)/.exec(location.hash)?.[1];
  if (!token) return;
  history.replaceState(null, '', location.pathname + location.search);
  setToken(new URLSearchParams(`token=${token.replaceAll('+', '%2B')}`).get('token'));
}

function subscribe(notify: () => void): () => void {
  listeners.add(notify);
  addEventListener('storage', notify);
  return () => {
    listeners.delete(notify);
    removeEventListener('storage', notify);
  };
}

export const useToken = (): string | null => useSyncExternalStore(subscribe, currentToken);
