import { useSyncExternalStore } from 'react';
import type { PhoneInbox } from '../../api/types.js';
import { useApi } from '../api.js';
import { useSession } from '../shell/session.js';
import { Phone, type PhoneView } from './phone.js';

/** One for the whole console, so that a call goes on while its caller looks at other pages. */
export const phone = new Phone(location.origin);

export const usePhone = (): PhoneView => useSyncExternalStore(phone.subscribe, phone.view);

/** The calls and texts that would have gone to real phones, had there been a carrier. */
export function useInbox(): PhoneInbox {
  const path = useSession().carrier ? null : '/phone';
  return (
    useApi<PhoneInbox>(path, { refreshInterval: 1500, refreshWhenHidden: true }).data ?? { ringing: [], texts: [] }
  );
}
