import { createContext, useContext } from 'react';
import type { Session } from '../../api/types.js';

export const SessionContext = createContext<Session>({ role: 'read_only', temporal_url: null, carrier: false });

export const useSession = (): Session => useContext(SessionContext);

export const useIsOperator = (): boolean => useSession().role === 'operator';
