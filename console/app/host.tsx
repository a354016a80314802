import { createContext, type ReactNode, useContext } from 'react';
import { createRoot } from 'react-dom/client';
import './styles/index.css';

/** What the call view needs from around it, which differs between the console and an exported replay.html. */
export interface Host {
  startLayoutWorker(): Worker;
  /** Audio by its API path. An exported page has only the recording. */
  audio(path: string): Promise<Blob>;
  offline: boolean;
}

const HostContext = createContext<Host | null>(null);

export function useHost(): Host {
  const host = useContext(HostContext);
  if (!host) throw new Error('The call view was drawn with no host.');
  return host;
}

export function mount(host: Host, page: ReactNode): void {
  createRoot(document.getElementById('root') ?? document.body).render(<HostContext value={host}>{page}</HostContext>);
}
