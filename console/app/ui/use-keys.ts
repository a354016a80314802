import { useEffect, useEffectEvent } from 'react';

/** Page-wide shortcuts, off while someone types or a dialog is open. `handle` returns whether it took the key. */
export function useKeys(handle: (key: string, target: Element | null) => boolean): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const target = event.target instanceof Element ? event.target : null;
    const typing = target?.closest('input:not([type=range]), textarea, select, dialog');
    if (typing || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (handle(event.key, target)) event.preventDefault();
  });
  useEffect(() => {
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
}
