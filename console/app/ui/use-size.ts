import { type RefObject, useLayoutEffect, useState } from 'react';

/** An element's outer size, which its own scroll bars do not change. */
export function useSize(element: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return;
    const observer = new ResizeObserver(() => setSize({ width: target.offsetWidth, height: target.offsetHeight }));
    observer.observe(target, { box: 'border-box' });
    return () => observer.disconnect();
  }, [element]);
  return size;
}
