import { Download } from 'lucide-react';
import { download } from '../api.js';
import { useTask } from './task.js';

export function DownloadButton({ path, filename, label }: { path: string; filename: string; label: string }) {
  const { busy, run, failure } = useTask();
  return (
    <>
      {failure}
      <button type="button" disabled={busy} onClick={() => run(() => download(path, filename))}>
        <Download size={15} /> {label}
      </button>
    </>
  );
}
